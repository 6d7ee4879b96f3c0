"""A format 1 database is read in place, and migrated atomically by its first write."""

import contextlib
import fcntl
import random
import shutil
import sqlite3
import subprocess
import time

import pytest

FORMAT1_TABLES = ["generations", "episodes", "tests", "genomes", "checkpoints", "leaderboard"]
READ_COMMANDS = [
    "runs",
    "runs 7",
    "eval 7",
    "replay 7 --generation 2 --out frame.png",
    "plot 5",
    "report",
    "export 5 --out log.csv",
    "leaderboard --check",
    "merge evocade.db --db merged.db",
]


@pytest.fixture
def database(evocade, root):
    path = evocade.directory / "evocade.db"
    shutil.copyfile(root / "tests/fixtures/format1/database.sqlite", path)
    return path


@pytest.fixture
def large_database(database, sql):
    """The fixture with 100,000 more generation rows, so that its migration takes a while."""
    sql(
        "WITH counter(n) AS (SELECT 4 UNION ALL SELECT n + 1 FROM counter WHERE n < 100003) "
        "INSERT INTO generations (run, generation, steps) SELECT 1, n, 2000 + n FROM counter"
    )
    return database


def get_format(sql):
    return sql("PRAGMA user_version")[0][0]


@pytest.mark.parametrize("command", READ_COMMANDS)
def test_reading_leaves_the_file_unchanged(evocade, database, command):
    original = database.read_bytes()
    evocade(*command.split())
    assert database.read_bytes() == original


def test_migration_preserves_every_row(evocade, database, sql):
    listing = evocade.json("runs")
    original = {table: sql(f"SELECT * FROM {table}") for table in FORMAT1_TABLES}
    evocade("rename", 8, "")
    assert get_format(sql) == 2
    assert evocade.json("runs") == listing
    for table, rows in original.items():
        assert [row[: len(rows[0])] for row in sql(f"SELECT * FROM {table}")] == rows, table


@pytest.mark.parametrize("command", ["rename 8 x", "merge evocade.db --db merged.db"])
def test_training_steps_equal_the_logged_training_episodes(evocade, database, sql, command):
    """Run 7 has --log all, so the expected value does not use its validation episodes."""
    steps = "SELECT sum(steps) FROM episodes WHERE run = 7 AND NOT validation AND generation <= ?"
    expected = [sql(steps, generation)[0] for generation in (1, 2, 3)]
    evocade(*command.split())
    db = "merged.db" if "merge" in command else "evocade.db"
    assert sql("SELECT training_steps FROM generations WHERE run = 7", db=db) == expected
    assert sql("SELECT training_steps FROM runs WHERE id = 7", db=db) == expected[-1:]
    assert sql("SELECT DISTINCT protocol_version FROM runs", db=db) == [(1,)]


def test_migration_preserves_user_objects(evocade, database, sql):
    sql("CREATE TABLE metrics AS SELECT 'mine' AS note")
    sql("CREATE VIEW scores AS SELECT id, test_score FROM runs")
    sql("CREATE INDEX by_score ON generations (score)")
    sql("CREATE TRIGGER erase AFTER UPDATE ON runs BEGIN DELETE FROM metrics; END")
    scores = sql("SELECT * FROM scores")
    evocade("rename", 8, "x")
    assert sql("SELECT * FROM metrics") == [("mine",)]
    assert sql("SELECT * FROM scores") == scores
    assert len(sql("SELECT 1 FROM sqlite_master WHERE name IN ('by_score', 'erase')")) == 2


def test_a_user_table_with_a_format2_name_is_never_replaced(evocade, database, sql):
    sql("CREATE TABLE Archive_Cells AS SELECT 'mine' AS note")
    original = database.read_bytes()
    evocade("plot", 5)
    assert "table name archive_cells" in evocade("rename", 8, "x", status=1).stderr
    assert database.read_bytes() == original


def test_a_refused_write_does_not_migrate(evocade, database):
    original = database.read_bytes()
    evocade("rename", 8, "flappy", status=2)
    assert database.read_bytes() == original


def test_migration_is_refused_while_an_older_version_trains(evocade, database, sql):
    sql("UPDATE runs SET state = 'stopped' WHERE id = 1")
    with open(f"{database}-run1.lock", "w") as lock_file:
        fcntl.lockf(lock_file, fcntl.LOCK_EX)
        assert "older Evocade is training run 1" in evocade("rename", 8, "x", status=1).stderr
    assert get_format(sql) == 1


@pytest.mark.parametrize("kill_count", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_a_killed_migration_is_rolled_back(evocade, large_database, sql, kill_count):
    original = large_database.read_bytes()
    listing = evocade.json("runs")
    journal = large_database.with_name("evocade.db-journal")
    rng = random.Random(kill_count)
    for _ in range(kill_count):
        journal.unlink(missing_ok=True)
        large_database.write_bytes(original)
        with evocade.start("rename", 8, "") as process:
            while not journal.exists() and process.poll() is None:
                time.sleep(0.001)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0, 0.3))
            process.kill()
        assert evocade.json("runs") == listing
        assert sql("PRAGMA integrity_check") == [("ok",)]
        evocade("rename", 8, "")
        assert sql("SELECT count(*) FROM generations WHERE training_steps IS NULL") == [(0,)]


@pytest.mark.parametrize("size_factor", [0.1, 1])
def test_a_migration_without_space_changes_nothing(
    evocade, large_database, sql, limit_resources, size_factor
):
    """The limit stops the journal's growth in one case, and the database's in the other."""
    with contextlib.closing(sqlite3.connect(large_database)) as connection:
        original = list(connection.iterdump())
    limit = int(size_factor * large_database.stat().st_size)
    process = evocade("rename", 8, "x", status=1, **limit_resources(FSIZE=limit))
    assert "File too large" in process.stderr
    evocade("runs")
    with contextlib.closing(sqlite3.connect(large_database)) as connection:
        assert list(connection.iterdump()) == original
    evocade("rename", 8, "x")
    assert get_format(sql) == 2
