import os
import pty
import re
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy import stats


def read_svg_texts(svg):
    elements = ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(element.itertext()) for element in elements]


def export_script(program, *args):
    program("plot", *args, "--script", "plot.gp")
    return (program.directory / "plot.gp").read_text()


def parse_data_block(text, name):
    rows = re.search(rf"\${name} << END\n(.*?)END", text, re.S)[1]
    return np.array([row.split() for row in rows.splitlines()], float)


def get_group_labels(program, *args):
    return [group["label"] for group in program.json("plot", *args)["groups"]]


def test_single_run_curves_match_log(evocade, quick_flags, sql):
    evocade("train", "flappy", "--seed", 1, *quick_flags, "--generations", 30)
    text = export_script(evocade, "--x", "generations", "--show", "fitness,score")
    columns = {"0_0": "best_fitness", "0_1": "mean_fitness", "1_2": "validation_score"}
    for name, column in columns.items():
        logged = sql(f"SELECT generation, {column} FROM generations WHERE {column} NOT NULL")
        np.testing.assert_allclose(
            parse_data_block(text, f"curve_{name}")[:, :2], logged, rtol=1e-8
        )


def test_long_run_shows_mean_and_range_per_bin(evocade, sql):
    small_flags = "--population", 4, "--episodes", 1, "--horizon", 5, "--test-episodes", 0
    evocade("train", "flappy", "--algo", "random", "--seed", 1, "--generations", 600, *small_flags)
    logged = np.array(sql("SELECT generation, mean_fitness FROM generations"))
    bins = np.split(logged, [1, *range(10, 600, 10), 599])
    expected = [(*rows.mean(axis=0), rows[:, 1].min(), rows[:, 1].max()) for rows in bins]
    text = export_script(evocade, "--x", "generations", "--show", "fitness")
    np.testing.assert_allclose(parse_data_block(text, "curve_0_1"), expected, rtol=1e-8)


def test_group_curve_is_interquartile_mean(evocade, quick_flags, sql):
    evocade("sweep", "flappy", "--algo", "es", "--seeds", 10, "--generations", 20, *quick_flags[2:])
    sql("""UPDATE generations SET validation_score =
           iif(generation = 1 OR generation % run = 0, generation * run * 37 % 101, NULL)""")
    query = """SELECT generation, validation_score FROM generations
               WHERE run = ? AND validation_score NOT NULL"""
    runs = [np.transpose(sql(query, run)) for run in range(1, 11)]
    x, y, low, high = parse_data_block(export_script(evocade, "--x", "generations"), "curve_0_0").T
    assert (x[0], x[-1]) == (1, min(run[0][-1] for run in runs))
    expected = stats.trim_mean([np.interp(x, *run) for run in runs], 0.25)
    np.testing.assert_allclose(y, expected, rtol=1e-6)
    assert (low < y).all()
    assert (y < high).all()


def test_group_curves_span_training_steps_that_all_runs_validated(evocade_with_sweep, sql):
    sql("UPDATE generations SET validation_score = NULL WHERE run = 1 AND generation > 20")
    spans = sql("""SELECT max(first), min(last) FROM (
                       SELECT algo, min(g.training_steps) AS first, max(g.training_steps) AS last
                       FROM generations g JOIN runs ON id = run
                       WHERE g.validation_score NOT NULL GROUP BY run)
                   GROUP BY algo ORDER BY algo""")
    text = export_script(evocade_with_sweep)
    plotted = [parse_data_block(text, f"curve_0_{group}")[[0, -1], 0] for group in range(3)]
    np.testing.assert_allclose(1000 * np.array(plotted), spans)


def test_band_of_few_runs_is_their_range(evocade, quick_flags, sql):
    evocade("sweep", "flappy", "--algo", "ga", "--seeds", 3, "--generations", 5, *quick_flags[2:])
    sql("UPDATE generations SET validation_score = run * run")
    curve = parse_data_block(export_script(evocade, "--x", "generations"), "curve_0_0")
    np.testing.assert_allclose(curve[0, 1:], [14 / 3, 1, 9])
    evocade("plot", "--out", "plot.svg")
    caption = "Interquartile mean of 3 runs, with their range; a 95% band needs 10"
    assert caption in read_svg_texts(evocade.directory / "plot.svg")


def test_logarithmic_axis_has_geometric_grid_and_decade_ticks(evocade_with_sweep):
    x = parse_data_block(export_script(evocade_with_sweep, "--log-x"), "curve_0_0")[:, 0]
    np.testing.assert_allclose(x, np.geomspace(x[0], x[-1], len(x)), rtol=1e-7)
    evocade_with_sweep("plot", "--log-x", "--out", "plot.svg")
    assert "10k" in read_svg_texts(evocade_with_sweep.directory / "plot.svg")
    assert re.search(r" 1k +10k\b", evocade_with_sweep("plot", "--log-x").stdout)


def test_logged_metric_is_plotted_against_its_generations(evocade_with_sweep, sql):
    sql("""INSERT INTO generation_metrics (run, name, generation, value)
           VALUES (1, 'policy_loss', 2, 0.5), (1, 'policy_loss', 3, -1)""")
    text = export_script(evocade_with_sweep, 1, "--show", "policy-loss", "--x", "generations")
    assert parse_data_block(text, "curve_0_0")[:, :2].tolist() == [[2, 0.5], [3, -1]]


def test_legend_shows_options_of_named_runs(evocade, quick_flags):
    evocade("train", "flappy", "--name", "first", *quick_flags)
    evocade("train", "flappy", "--name", "second", "--set", "difficulty=easy", *quick_flags)
    assert "second (flappy, difficulty=easy)" in evocade("plot", "--all").stdout


@pytest.mark.slow
def test_curve_agrees_with_independent_evaluation(evocade, sql):
    """The runs continue after they solve the game, and their generations' bests fluctuate."""
    evocade("sweep", "flappy", "--algo", "ga", "--seeds", 10, "--steps", "3e7")
    text = export_script(evocade, "--x", "generations", "--show", "score")
    x, _, low, high = parse_data_block(text, "curve_0_0").T
    generations = np.linspace(x[0], x[-1], 12).round().astype(int)
    evaluated = [
        [
            evocade.json("eval", run, "--generation", generation, "--episodes", 200)["mean_score"]
            for generation in generations
        ]
        for (run,) in sql("SELECT id FROM runs")
    ]
    means = stats.trim_mean(evaluated, 0.25)
    lows, highs = np.interp(generations, x, low), np.interp(generations, x, high)
    print(np.c_[generations, lows, means, highs])
    # The band is pointwise, so a few of the points may lie outside it.
    assert ((lows <= means) & (means <= highs)).sum() >= 10


def test_default_selection_is_latest_run_or_its_sweep(evocade_with_sweep, quick_flags):
    assert get_group_labels(evocade_with_sweep) == ["es", "ga", "random"]
    evocade_with_sweep("train", "cartpole", "--algo", "ga", *quick_flags)
    assert get_group_labels(evocade_with_sweep) == ["ga"]
    assert get_group_labels(evocade_with_sweep, "--all", "--by", "game") == ["cartpole", "flappy"]


def test_baseline_is_added_for_same_task_and_budget(evocade_with_sweep, quick_flags):
    assert get_group_labels(evocade_with_sweep, 1, 2) == ["es", "ga", "random"]
    evocade_with_sweep(
        "sweep",
        "flappy",
        "--algo",
        "ga",
        "--seeds",
        2,
        "--set",
        "gap=150",
        "--name",
        "w",
        *quick_flags,
    )
    assert get_group_labels(evocade_with_sweep, "w") == ["ga"]


@pytest.mark.parametrize("extension", ["png", "svg", "pdf"])
def test_saved_script_reproduces_image(evocade_with_sweep, extension):
    evocade_with_sweep("plot", "--out", f"plot.{extension}", "--script", "plot.gp")
    image = (evocade_with_sweep.directory / f"plot.{extension}").read_bytes()
    redrawn = subprocess.check_output(
        ["gnuplot", "-d", "plot.gp"], cwd=evocade_with_sweep.directory
    )
    assert image.startswith({"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}[extension])
    assert redrawn == image or extension == "pdf"  # a PDF contains its creation date


def test_png_has_title_and_palette(evocade_with_sweep):
    evocade_with_sweep("plot", "--out", "plot.png")
    pixels = np.array(Image.open(evocade_with_sweep.directory / "plot.png").convert("RGB"))
    assert (pixels[:70].max(axis=2) < 60).sum() > 200
    for colour in (0, 114, 178), (213, 94, 0), (119, 119, 119):
        assert (pixels[250:] == colour).all(axis=2).sum() > 200


def test_level_pool_adds_training_curve(evocade, quick_flags):
    evocade("sweep", "flappy", "--algo", "ga", "--seeds", 2, "--train-levels", 4, *quick_flags)
    evocade("plot", "--out", "all.svg")
    assert {"ga", "ga, in training"} <= set(read_svg_texts(evocade.directory / "all.svg"))
    single_run_plot = evocade("plot", 1).stdout
    for label in "best, in training", "best, in validation":
        assert label in single_run_plot
    assert "success (%)" in single_run_plot


def test_archive_is_drawn_as_heat_map(evocade, quick_flags):
    evocade("train", "flappy", "--algo", "map-elites", "--seed", 1, *quick_flags)
    cells = parse_data_block(export_script(evocade), "cells")
    assert len(np.unique(cells[:, :2], axis=0)) == len(cells) > 3
    assert "██" in evocade("plot").stdout
    evocade("plot", "--show", "archive", "--out", "map.png")


def test_plot_escapes_run_name(evocade, name_with_metacharacters):
    for runs in [1], [1, 2]:
        assert name_with_metacharacters in evocade("plot", *runs).stdout
        evocade("plot", *runs, "--out", "|touch y.svg")
        assert name_with_metacharacters in read_svg_texts(evocade.directory / "|touch y.svg")
    assert sorted(os.listdir(evocade.directory)) == ["evocade.db", "|touch y.svg"]


def test_non_printable_bytes_are_hex_escaped(evocade_with_sweep, sql):
    sql("UPDATE runs SET name = CAST(? AS TEXT) WHERE id = 1", b"a\n\x1b[2J\xff")
    evocade_with_sweep("plot", 1, "--out", "plot.svg")
    assert r"a\x0a\x1b[2J\xff" in read_svg_texts(evocade_with_sweep.directory / "plot.svg")


def test_image_widens_for_long_title(evocade_with_sweep):
    evocade_with_sweep("plot", "--title", "a long title " * 15, "--out", "plot.png")
    pixels = np.array(Image.open(evocade_with_sweep.directory / "plot.png").convert("L"))
    assert pixels[:70, 2000:].min() < 60
    assert pixels[:, -10:].min() == 255


def test_pdf_escapes_run_name(evocade, name_with_metacharacters, require_program):
    evocade("plot", 1, 2, "--out", "plot.pdf")
    assert name_with_metacharacters in subprocess.check_output(
        [require_program("pdftotext"), evocade.directory / "plot.pdf", "-"], text=True
    )


def test_colour_is_used_only_on_terminal(evocade_with_sweep):
    piped = evocade_with_sweep("plot").stdout
    assert "\033" not in piped
    assert max(map(len, piped.splitlines())) <= 80
    controller_fd, terminal_fd = pty.openpty()
    with evocade_with_sweep.start("plot", stdout=terminal_fd, env={"NO_COLOR": ""}) as process:
        output = b""
        while b"steps" not in output:
            output += os.read(controller_fd, 1 << 16)
        assert process.wait() == 0
    os.close(controller_fd)
    os.close(terminal_fd)
    assert re.search("\033\\[38;5;\\d+m[\u2801-\u28ff]", output.decode(errors="ignore"))


def test_missing_gnuplot_is_reported_and_leaves_no_file(evocade_with_sweep):
    failed = evocade_with_sweep(
        "plot", "--out", "plot.png", env={"PATH": str(evocade_with_sweep.directory)}, status=1
    )
    assert "gnuplot" in failed.stderr
    assert os.listdir(evocade_with_sweep.directory) == ["evocade.db"]


def test_gnuplot_failure_is_reported(evocade_with_sweep):
    mock_gnuplot = evocade_with_sweep.directory / "gnuplot"
    mock_gnuplot.write_text("#!/bin/sh\necho no such terminal >&2\nexit 1\n")
    mock_gnuplot.chmod(0o755)
    args = "plot", "--by", "run", "--out", "plot.png"
    assert (
        "no such terminal"
        in evocade_with_sweep(
            *args, env={"PATH": str(evocade_with_sweep.directory)}, status=1
        ).stderr
    )


@pytest.mark.parametrize("value", ["NULL", "9e999", "1e308", "-1e308", "5"])
def test_extreme_logged_values_are_plottable(evocade_with_sweep, sql, value):
    sql(f"UPDATE generations SET best_fitness = {value}, mean_fitness = {value}")
    for runs in [1], []:
        evocade_with_sweep("plot", *runs, "--show", "fitness")
        evocade_with_sweep("plot", *runs, "--show", "fitness", "--out", "plot.svg")


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        (("--out", "plot.jpg"), "png"),
        (("--show", "scor"), "'score'"),
        (("--show", "archive"), "one run"),
        (("--by", "algos"), "'algo'"),
        (("--all", 1), "not both"),
    ],
)
def test_usage_error_names_its_cause(evocade_with_sweep, args, expected_message):
    assert expected_message in evocade_with_sweep("plot", *args, status=2).stderr
