"""Files of every format so far are fully readable, and replay while their versions are current.

tests/fixtures/make_format.sh writes the current format's fixtures. Released ones never change.
"""

import json
import shutil
from pathlib import Path

import pytest

FORMATS = sorted((Path(__file__).parent.parent / "fixtures").glob("format*"))
pytestmark = pytest.mark.parametrize("fixture_directory", FORMATS, ids=lambda path: path.name)


@pytest.fixture
def runs(evocade, fixture_directory):
    """The runs as they were listed when the database was created."""
    shutil.copy(fixture_directory / "database.sqlite", evocade.directory / "evocade.db")
    return json.loads((fixture_directory / "runs.txt").read_text())["runs"]


def is_current(evocade, record):
    return evocade.json("games", record["game"])["version"] == record["game_version"]


def test_the_database_is_fully_readable(evocade, runs):
    for stored, current in zip(runs, evocade.json("runs")["runs"], strict=True):
        assert stored.items() <= current.items()
        evocade("export", stored["run"], "--out", "log.csv")
        assert (evocade.directory / "log.csv").read_text().count("\n") == stored["generations"] + 1
    evocade("plot")
    evocade("report")
    assert evocade.json("merge", "evocade.db", "--db", "new.db")["added"] == len(runs)


def test_stored_runs_replay_and_resume(evocade, runs):
    for run in runs:
        if not is_current(evocade, run):
            assert "needs version" in evocade("eval", run["run"], status=1).stderr
            continue
        score = evocade.json("eval", run["run"], "--episodes", run["test_episodes"])
        assert score["mean_score"] == run["test_score"]
        assert evocade.json("replay", run["run"], "--out", "frame.png")["logged"]
        fresh = evocade.json("train", "cartpole", "--algo", run["algo"], "--generations", 1)
        if any(fresh[key] != run.get(key) for key in ("algo_version", "protocol_version")):
            assert "needs version" in evocade("verify", run["run"], status=1).stderr
            continue
        evocade("resume", run["run"], "--generations", run["generations"] + 1)
        evocade("verify", run["run"])
    if all(is_current(evocade, run) for run in runs):
        assert evocade.json("leaderboard", "--check")["boards"]


@pytest.mark.parametrize("name", ["layered.json", "graph.json"])
def test_a_genome_replays(evocade, fixture_directory, name):
    if is_current(evocade, json.loads((fixture_directory / name).read_text())):
        assert evocade.json("replay", fixture_directory / name, "--out", "frame.png")["logged"]
    else:
        assert "needs version" in evocade("eval", fixture_directory / name, status=1).stderr
