"""Sweeps, plots, reports and replays from Python. Expected output comes from the program."""

import base64
import io
import os
from pathlib import Path

import evocade
import pytest
from PIL import Image

SETTINGS = {"generations": 2, "test_episodes": 10, "progress": False}


@pytest.fixture
def runs():
    return evocade.sweep("cartpole", algo=["ga", "es"], seeds=2, **SETTINGS)


def test_a_sweep_is_the_programs(program):
    axes = {"algo": "ga", "hidden": [(4, 4), ()], "sticky": [0, 0.1], "population": 8}
    runs = evocade.sweep("cartpole", seeds=[5], **axes, **SETTINGS)
    flags = "--algo ga --hidden 4,4 --hidden none --set sticky=0,0.1 --population 8 --seeds 5-5"
    output = program("sweep", "cartpole", *flags.split(), "--generations", 2, "--test-episodes", 10)
    assert len(runs) == 4
    assert "4 had finished before" in output.stdout


def test_a_suite_takes_game_options():
    runs = evocade.sweep("classic", algo="ga", seeds=1, max_steps=20, hidden=(2, 2), **SETTINGS)
    assert len({run.game for run in runs}) == 5
    assert {(run.options["max_steps"], run.settings["hidden"]) for run in runs} == {(20, "2,2")}


@pytest.mark.parametrize("keywords", [{"algo": []}, {"seeds": []}, {"population": [8, -1]}])
def test_a_bad_sweep_trains_nothing(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        evocade.sweep("cartpole", **keywords)
    assert not Path("evocade.db").exists()


def test_a_plot_is_the_programs(runs, program):
    plot = evocade.plot(runs, x="generations", show=["score"], title="Mine")
    flags = ["--x", "generations", "--show", "score", "--title", "Mine"]
    program("plot", "--all", *flags, "--out", "expected.png")
    plot.save("actual.png")
    assert Path("actual.png").read_bytes() == Path("expected.png").read_bytes()
    assert plot._repr_png_() == Path("expected.png").read_bytes()
    assert str(plot).startswith("Mine")


def test_a_report_is_the_programs(runs, program):
    report = evocade.report("cartpole-sweep", at_steps=4e3)
    assert f"{report}\n" == program("report", "--at-steps", "4e3").stdout
    program("report", "--at-steps", "4e3", "--out", "expected.csv")
    report.save("actual.csv")
    assert Path("actual.csv").read_text() == Path("expected.csv").read_text()


def test_a_report_escapes_names():
    run = evocade.train("cartpole", name="<script>", **SETTINGS)
    other = evocade.train("cartpole", algo="es", **SETTINGS)
    assert "<script>" not in evocade.report([run, other], by="name")._repr_html_()


def test_a_replay_is_the_episode_of_evaluate():
    agent = evocade.champion("cartpole")
    replay = agent.replay(seed=7, length=0.2)
    assert replay.score == evocade.evaluate(agent.network, [agent.genome], [7]).scores[0, 0]
    replay.save("replay.gif")
    with Image.open("replay.gif") as clip:
        assert clip.size == (agent.game.width, agent.game.height)


def test_bad_arguments_leave_files_unchanged(runs):
    other = evocade.train("cartpole", db="other.db", **SETTINGS)
    with pytest.raises(ValueError, match="one database"):
        evocade.plot([*runs, other])
    with pytest.raises(ValueError, match="at least one run"):
        evocade.report([])
    Path("notes.txt").write_text("mine")
    for figure in (runs[0].plot(), evocade.report(runs), runs[0].agent().replay(length=0.1)):
        with pytest.raises(ValueError, match=r"notes\.txt"):
            figure.save("notes.txt")
    assert Path("notes.txt").read_text() == "mine"


@pytest.mark.slow
def test_the_example_notebook_runs_in_a_kernel(root, build, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PYTHONPATH", str(build / "python"))
    notebook = nbformat.read(root / "examples/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=os.getcwd(), timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    displays = [output.data for output in outputs if "data" in output]
    plots = [data["image/png"] for data in displays if "image/png" in data]
    pages = [data["text/html"] for data in displays if "text/html" in data]
    assert [Image.open(io.BytesIO(base64.b64decode(plot))).format for plot in plots] == ["PNG"] * 3
    assert len(pages) == 3
    assert "python:SNES" in pages[1]
    assert pages[2].startswith(("<iframe", "<img"))
