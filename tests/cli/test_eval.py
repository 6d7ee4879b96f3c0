"""eval: one agent, and a directory of genome files."""

import csv
import json
import os
import signal
import statistics
import time
from pathlib import Path

import pytest


def test_statistics_match_the_logged_tests(evocade, train, sql):
    train("--generations", 2)
    scores = [row[0] for row in sql("SELECT score FROM tests")]
    result = evocade.json("eval", "--episodes", 32)
    assert result["episodes"] == 32
    assert result["mean_score"] == pytest.approx(statistics.mean(scores))
    assert result["deviation"] == pytest.approx(statistics.stdev(scores))
    assert (result["min_score"], result["max_score"]) == (min(scores), max(scores))


def test_seed_text_selects_the_levels(evocade, train):
    train("--generations", 1, "--population", 2)

    def mean(*flags):
        return evocade.json("eval", *flags)["mean_score"]

    assert mean("--seed", "open sesame") == mean("--seed", "open sesame", "--threads", 3)
    assert len({mean(), mean("--seed", "open sesame"), mean("--seed", "open sesamf")}) == 3


def test_exported_genome_scores_as_its_run(evocade, train, algo):
    network_flags = [] if algo == "neat" else ["--recurrent"]
    train("--algo", algo, *network_flags, "--set", "gravity=12")
    evocade("export", "--out", "agent.json")
    assert evocade.json("eval", "agent.json") | {"player": "run 1"} == evocade.json("eval")


def test_options_can_be_changed_if_the_network_still_fits(evocade, train):
    train()
    assert evocade.json("eval", "--set", "max_steps=3")["max_score"] == 3
    assert "inputs" in evocade("eval", "--set", "velocity=false", status=2).stderr


@pytest.fixture
def directory(evocade, train):
    """A class's files: an honest one, one with an easier game, and two broken ones."""
    path = evocade.directory / "class é"
    path.mkdir()
    for name, flags in ("=ana", []), ("ben, jr", ["--set", "max_steps=5"]):
        train(*flags)
        evocade("export", "--out", path / f"{name}.json")
    (path / "cut.JSON").write_text((path / "=ana.json").read_text()[:200])
    (path / "empty.json").touch()
    (path / "notes.txt").touch()
    return path


def test_directory_is_graded_on_the_same_options(evocade, directory):
    result = evocade.json("eval", directory.name, "--seed", "secret", "--out", "grades.csv")
    ana, ben, cut, empty = result["players"]
    assert result["broken"] == 2
    assert ana == evocade.json("eval", ana["player"], "--seed", "secret")
    assert ben["options"]["max_steps"] == "500"
    assert "cut.JSON:" in cut["error"]
    assert "mean_score" not in empty
    with open(evocade.directory / "grades.csv") as file:
        rows = list(csv.DictReader(file))
    assert [row["player"] for row in rows] == [row["player"] for row in result["players"]]
    assert float(rows[0]["mean_score"]) == pytest.approx(ana["mean_score"], abs=1e-3)
    assert (rows[2]["mean_score"], rows[2]["error"]) == ("", cut["error"])


def test_set_applies_to_every_file(evocade, directory):
    players = evocade.json("eval", directory, "--set", "max_steps=4")["players"]
    assert [row.get("max_score") for row in players] == [4, 4, None, None]


def test_out_and_file_count_do_not_change_a_score(evocade, train):
    (evocade.directory / "class").mkdir()
    train("--set", "max_steps=5")
    evocade("export", "--out", "class/a.json")

    def get_max_steps(*arguments):
        result = evocade.json("eval", *arguments, "--episodes", 16)
        return result.get("players", [result])[0]["options"]["max_steps"]

    for flags in [], ["--set", "gravity=5"]:
        for extra in [], ["--out", "g.csv"], [1]:
            assert get_max_steps("class/", *flags, *extra) == "500", (flags, extra)
            assert get_max_steps("class/a.json", *flags, *extra) == "5", (flags, extra)
    assert "not comparable" in evocade("eval", "class/", 1).stderr


def test_fifo_in_a_directory_gets_an_error_row(evocade, directory):
    os.mkfifo(directory / "pipe.json")
    players = evocade.json("eval", directory, timeout=60)["players"]
    assert "pipe.json is not a regular file" in players[-1]["error"]


def test_signal_ends_a_blocked_open(evocade):
    os.mkfifo(evocade.directory / "pipe.json")
    with evocade.start("eval", "pipe.json", "--threads", 1) as process:
        while Path(f"/proc/{process.pid}/stat").read_text().split()[2] != "S":
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) in (130, -signal.SIGTERM)


def test_csv_escapes_formula_names(evocade, directory):
    (directory / "=ana.json").rename(evocade.directory / "=ana.json")
    evocade("eval", "=ana.json", "--out", "grades.csv")
    assert "\n'=ana.json," in (evocade.directory / "grades.csv").read_text()


def test_fails_if_no_file_can_be_scored(evocade):
    assert evocade.json("eval", "a.json", "b.json", status=1)["broken"] == 2


def test_each_champion_file_is_built_in(evocade, root):
    assert "did you mean 'flappy'" in evocade("eval", "--champion", "flapy", status=2).stderr
    for path in (root / "data/champions").glob("*.json"):
        built_in = evocade.json("eval", "--champion", path.stem, "--episodes", 16)
        assert built_in["game"] == json.loads(path.read_text())["game"] == path.stem
        assert built_in["mean_score"] == evocade.json("eval", path, "--episodes", 16)["mean_score"]
