"""The database from Python: a second copy of SQLite, and the checks of log_run."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import apsw
import evocade
import numpy as np
import pytest

SHORT_RUN = {"seed": 1, "generations": 2, "test_episodes": 4, "progress": False}


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "runs.db"
    evocade.train("cartpole", db=path, **SHORT_RUN)
    return path


@pytest.fixture
def second_sqlite(db):
    """A connection of apsw, whose wheel has its own copy of SQLite."""
    connection = apsw.Connection(str(db))
    connection.set_busy_timeout(60_000)
    yield connection
    connection.close()


def is_locked_for_other_processes(db):
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    process = subprocess.run([sys.executable, "-c", script, db], capture_output=True, text=True)
    return "locked" in process.stderr


def test_training_waits_for_a_second_sqlite(db, second_sqlite):
    second_sqlite.execute("BEGIN IMMEDIATE; CREATE TABLE notes AS SELECT 'pending' AS text")
    with ThreadPoolExecutor() as executor:
        training = executor.submit(evocade.train, "cartpole", db=db, **SHORT_RUN)
        try:
            with pytest.raises(TimeoutError):
                training.result(timeout=0.5)
        finally:
            second_sqlite.execute("COMMIT")
        assert training.result().id == 2
    assert second_sqlite.execute("SELECT text FROM notes").get == "pending"
    assert second_sqlite.execute("PRAGMA integrity_check").get == "ok"


def test_reading_preserves_the_locks_of_a_second_sqlite(db, second_sqlite):
    second_sqlite.execute("BEGIN IMMEDIATE")
    evocade.runs(db)
    assert is_locked_for_other_processes(db)


def test_deferred_descriptors_are_reused_and_closed(db, second_sqlite):
    evocade.runs(db)
    initial_count = len(os.listdir("/proc/self/fd"))
    second_sqlite.execute("BEGIN; SELECT count(*) FROM runs").fetchall()
    for _ in range(20):
        evocade.runs(db)
    assert len(os.listdir("/proc/self/fd")) <= initial_count + 2
    second_sqlite.execute("COMMIT")
    evocade.runs(db)
    assert len(os.listdir("/proc/self/fd")) <= initial_count


def test_a_wal_database_that_this_process_has_open_is_refused(db, second_sqlite):
    second_sqlite.pragma("journal_mode", "wal")
    second_sqlite.execute("CREATE TABLE notes AS SELECT 'committed' AS text")
    with pytest.raises(OSError, match="WAL mode and is open through another connection"):
        evocade.train("cartpole", db=db, **SHORT_RUN)
    assert second_sqlite.execute("SELECT text FROM notes").get == "committed"
    second_sqlite.close()
    assert evocade.train("cartpole", db=db, **SHORT_RUN).id == 2


def never_act(observations):
    return np.zeros(len(observations), np.int32)


@pytest.mark.parametrize(
    ("game", "options", "seeds", "message"),
    [
        ("flappy", {"max_steps": 10}, evocade.exam_levels(4), "played with max_steps=10"),
        ("flappy", {"max_episode_steps": 10}, evocade.exam_levels(4), "max_episode_steps=10"),
        ("cartpole", {}, evocade.exam_levels(4), "played on cartpole"),
        ("flappy", {}, [1, 2], "seed 1, which is not in the test set"),
    ],
)
def test_log_run_refuses_mismatched_tests(db, game, options, seeds, message):
    tests = evocade.rollout(never_act, game, seeds, **options)
    with pytest.raises(ValueError, match=message):
        evocade.log_run("flappy", "mine", tests=tests, db=db)
    assert len(evocade.runs(db)) == 1


def test_log_run_stores_the_options_of_its_tests(db, second_sqlite):
    game = evocade.Game("flappy", max_steps=10)
    tests = evocade.rollout(never_act, game, evocade.exam_levels(4))
    assert evocade.log_run(game, "mine", tests=tests, db=db).options["max_steps"] == 10
    stored = second_sqlite.execute("SELECT test_options ->> 'max_steps' FROM runs WHERE id = 2")
    assert int(stored.get) == 10


def test_a_score_only_game_stores_null_for_success(db, second_sqlite):
    evocade.train("minatar-breakout", algo="es", population=4, db=db, **SHORT_RUN)
    for query in [
        "SELECT count(solved) + count(test_success) FROM runs WHERE id = 2",
        "SELECT count(success) FROM generations WHERE run = 2",
        "SELECT count(success) FROM episodes WHERE run = 2",
        "SELECT count(success) FROM tests WHERE run = 2",
    ]:
        assert second_sqlite.execute(query).get == 0, query


def test_metrics_are_read_by_name_in_order_of_generation(db, second_sqlite):
    rows = [("loss", 2, 0.25), ("entropy", 1, 0.7), ("loss", 1, 0.5)]
    second_sqlite.executemany("INSERT INTO generation_metrics VALUES (1, ?, ?, ?)", rows)
    metrics = evocade.runs(db)[0].metrics
    assert list(metrics) == ["entropy", "loss"]
    assert metrics["loss"]["value"].tolist() == [0.5, 0.25]


def test_an_omitted_generation_is_recomputed(db):
    """A genome has 1.07 MB, so generation 61 is the last before the log is thinned."""
    settings = {**SHORT_RUN, "algo": "ga", "hidden": (512, 512), "population": 4, "episodes": 1}
    game = evocade.Game("cartpole", max_steps=12)
    thinned = evocade.train(game, db=db, **settings | {"generations": 70})
    stopped = evocade.train(game, db=db, **settings | {"generations": 63})
    assert np.array_equal(thinned.agent(63).genome, stopped.agent(63).genome)
    assert thinned.episodes(63)["seed"][0] == stopped.episodes(63)["seed"][0]
    db.unlink()
