"""Other programs' actions on a database neither lose data nor give a misleading error."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

SWEEP = ["sweep", "cartpole", "--seeds", 1, "--generations", 2, "--test-episodes", 4]


def connect(path):
    return contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None))


@contextlib.contextmanager
def pause_between_commits(process, path):
    with connect(path) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def test_a_backup_copied_over_the_database_is_not_written(evocade, start_unbounded_run):
    """The backup's run 1 has the trainer's settings, so only its progress differs."""
    evocade("train", "cartpole", "--seed", 1, "--generations", 2, "--db", "backup.db")
    backup, path = evocade.directory / "backup.db", evocade.directory / "evocade.db"
    process = start_unbounded_run()
    with pause_between_commits(process, path):
        shutil.copyfile(backup, path)
    assert "another program overwrote evocade.db" in process.communicate(timeout=100)[1]
    assert process.returncode == 1
    assert path.read_bytes() == backup.read_bytes()


def test_a_format1_backup_copied_over_the_database_is_not_migrated(
    evocade, root, start_unbounded_run
):
    backup, path = root / "tests/fixtures/format1/database.sqlite", evocade.directory / "evocade.db"
    process = start_unbounded_run()
    with pause_between_commits(process, path):
        shutil.copyfile(backup, path)
    assert "overwrote" in process.communicate(timeout=100)[1]
    assert path.read_bytes() == backup.read_bytes()


@pytest.mark.parametrize("action", ["delete", "replace"])
def test_a_deleted_database_is_reported(evocade, train, start_unbounded_run, action):
    train("--db", "backup.db")
    path = evocade.directory / "evocade.db"
    process = start_unbounded_run()
    with pause_between_commits(process, path):
        path.unlink()
        if action == "replace":
            (evocade.directory / "backup.db").rename(path)
    assert "was deleted, moved or replaced" in process.communicate(timeout=100)[1]


def test_a_removed_lock_file_is_reported(evocade, start_unbounded_run):
    process = start_unbounded_run()
    with pause_between_commits(process, evocade.directory / "evocade.db"):
        (evocade.directory / "evocade.db-run1.lock").unlink()
        evocade("resume", "--generations", evocade.json("runs", 1)["generations"] + 1)
    assert "evocade.db-run1.lock was removed" in process.communicate(timeout=100)[1]
    evocade("verify")


def test_a_removed_lock_file_is_recreated(evocade, start_unbounded_run):
    process = start_unbounded_run()
    (evocade.directory / "evocade.db-run1.lock").unlink()
    while evocade.json("runs", 1)["state"] != "running":
        assert process.poll() is None


@pytest.mark.parametrize("command", [SWEEP, ["rename", 1, "x"], ["runs"]], ids=lambda c: c[0])
def test_a_waiting_command_says_so(evocade, train, command):
    train()
    with connect(evocade.directory / "evocade.db") as connection:
        connection.execute("BEGIN EXCLUSIVE")
        process = evocade.start(*command)
        assert any("waiting for another program to unlock" in line for line in process.stderr)
    process.communicate()
    assert process.returncode == 0


@pytest.mark.parametrize("command", [SWEEP, ["train", "cartpole", "--generations", 2]])
@pytest.mark.parametrize("has_reader", [False, True])
def test_a_wal_database_is_complete_after_a_command(evocade, train, sql, command, has_reader):
    train()
    sql("PRAGMA journal_mode = wal")
    with connect(evocade.directory / "evocade.db") as connection:
        if has_reader:
            connection.execute("SELECT count(*) FROM runs").fetchall()
        evocade(*command)
        subprocess.run(["cp", "evocade.db", "copy.db"], cwd=evocade.directory, check=True)
    assert evocade.json("runs", 2, "--db", "copy.db")["state"] == "finished"


def test_merge_never_writes_to_a_source(evocade, train):
    """A connection with write access would roll back the killed writer's journal."""
    train("--db", "shard.db")
    killed_writer = """import os, sqlite3
connection = sqlite3.connect("shard.db")
connection.executescript(
    "PRAGMA cache_size = 1; BEGIN; CREATE TABLE padding AS SELECT zeroblob(1000000)")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", killed_writer], cwd=evocade.directory, check=True)
    original = {path: path.read_bytes() for path in evocade.directory.iterdir()}
    assert "unfinished commit" in evocade("merge", "shard.db", status=1).stderr
    assert {path: path.read_bytes() for path in evocade.directory.iterdir()} == original
    evocade("runs", "--db", "shard.db")
    assert evocade.json("merge", "shard.db")["added"] == 1


def test_runs_and_sweeps_cannot_share_a_name(evocade, train, sql):
    train("--name", "study")
    assert "run 1 is already named 'study'" in evocade(*SWEEP, "--name", "study", status=2).stderr
    assert len(sql("SELECT id FROM runs")) == 1
    evocade(*SWEEP, "--name", "grid")
    assert "sweep is already named" in train("--name", "grid", status=2)["error"]
    assert "sweep is already named" in evocade("rename", 1, "grid", status=2).stderr


@pytest.mark.parametrize("command", ["report study", "plot study", "delete study --yes"])
def test_a_merged_name_collision_is_reported(evocade, train, command):
    train("--name", "study")
    evocade(*SWEEP, "--name", "study", "--db", "shard.db")
    evocade("merge", "shard.db")
    assert "names both run 1 and a sweep" in evocade(*command.split(), status=2).stderr


@pytest.mark.parametrize("change", ["edit", "delete", "fifo"])
def test_a_changed_level_file_is_reported(evocade, train, root, shell, change):
    levels = sorted((root / "data/levels/platformer").iterdir())
    path = evocade.directory / "my level.txt"
    shutil.copyfile(levels[0], path)
    run = train("--set", "level=my level.txt", "--generations", 2, game="platformer")
    assert "differs" not in evocade("runs", 1).stdout
    path.unlink()
    if change == "edit":
        shutil.copyfile(levels[1], path)
    if change == "fifo":
        os.mkfifo(path)
    description = evocade("runs", 1).stdout
    assert "my level.txt is missing, or differs" in description
    shell(description.split("repeat with")[1])
    assert evocade.json("runs", 2)["digest"] == run["digest"]


def test_a_builtin_level_is_not_reported_as_a_file(evocade, train):
    train("--set", "level=1", "--generations", 1, game="platformer")
    assert "repeat_command" not in evocade.json("runs", 1)


def test_a_game_name_in_place_of_a_run_suggests_the_champion(evocade, train):
    assert "--champion flappy" in evocade("replay", "flappy", status=1).stderr
    train()
    for command in "replay", "eval", "export --out a.json":
        assert "--champion flappy" in evocade(*command.split(), "flappy", status=1).stderr, command


@pytest.mark.parametrize(
    ("population", "min_size"), [(8, 32e6), pytest.param(242, 1e9, marks=pytest.mark.slow)]
)
def test_a_large_checkpoint_is_stored_in_chunks(evocade, train, sql, population, min_size):
    """SQLite limits a value to 1e9 bytes."""
    flags = ["--algo", "ga", "--hidden", "1024,1024", "--population", population, "--survival", 1]
    flags += ["--episodes", 1, "--set", "max_steps=2", "--test-episodes", 1]
    train(*flags, "--generations", 1, game="flappy")
    chunk_bytes = sql("SELECT sum(length(bytes)) FROM checkpoint_chunks")[0][0]
    assert chunk_bytes + 2**24 > min_size
    evocade("merge", "evocade.db", "--db", "merged.db")
    resumed = evocade.json("resume", "--generations", 2, "--db", "merged.db")
    evocade("delete", 1, "--yes")
    assert not sql("SELECT chunk FROM checkpoint_chunks")
    assert resumed["digest"] == train(*flags, "--generations", 2, game="flappy")["digest"]
    for path in evocade.directory.glob("*.db"):
        path.unlink()
