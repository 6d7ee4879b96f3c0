"""Kills, signals, full disks, closed streams and shared databases lose nothing."""

import contextlib
import ctypes
import os
import random
import shlex
import signal
import sqlite3
import subprocess
import time

import pytest

# Short episodes, all logged: a commit comes every 20 generations, and takes much of the time.
LOG_HEAVY_FLAGS = shlex.split(
    "cartpole --set max_steps=30 --population 256 --episodes 16 --log all "
    "--generations 64 --test-episodes 16 --threads 1"
)
ROWS = "SELECT count(*), sum(steps), sum(score * member) FROM episodes"


def assert_database_consistent(sql, db="evocade.db"):
    assert sql("PRAGMA integrity_check", db=db) == [("ok",)]
    for run, count in sql("SELECT id, generations FROM runs", db=db):
        for table in "generations", "genomes", "episodes":
            logged = sql(f"SELECT DISTINCT generation FROM {table} WHERE run = ?", run, db=db)
            assert logged == [(generation + 1,) for generation in range(count)]


def kill_until_done(evocade, sql, command, duration, rng):
    """Runs command(has_runs) until it completes, killing it at random. Returns the kill count."""
    has_runs, kills = False, 0
    (evocade.directory / "evocade.db").unlink(missing_ok=True)
    while True:
        with evocade.start(*command(has_runs)) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(rng.uniform(0, duration * (0.5 + kills / 8)))
            process.kill()
            assert process.wait() in (0, -signal.SIGKILL), process.stderr.read()
        if process.returncode == 0:
            return kills
        kills += 1
        if has_runs := bool(evocade.json("runs")["runs"]):
            assert_database_consistent(sql)


def assert_survives_kills(evocade, sql, first_command, resume_command, required_kills):
    start_time = time.monotonic()
    evocade(*first_command, "--db", "uninterrupted.db")
    duration, kills, rng = time.monotonic() - start_time, 0, random.Random(" ".join(first_command))
    runs = "SELECT algo, seed, state, digest, steps, test_score FROM runs ORDER BY algo, seed"
    while kills < required_kills:
        kills += kill_until_done(
            evocade,
            sql,
            lambda has_runs: resume_command if has_runs else first_command,
            duration,
            rng,
        )
        assert_database_consistent(sql)
        for rows in runs, ROWS:
            assert sql(rows) == sql(rows, db="uninterrupted.db")


@pytest.mark.parametrize("kills", [1, pytest.param(29, marks=pytest.mark.slow)])
def test_kill_and_resume(evocade, sql, algo, kills):
    train = ["train", *LOG_HEAVY_FLAGS, "--algo", algo, "--seed", "1"]
    assert_survives_kills(evocade, sql, train, ["resume", "--threads", "2"], kills)


@pytest.mark.slow
def test_kill_a_sweep(evocade, sql):
    sweep = shlex.split("--algo ga,neat --seeds 2 --threads 2")
    assert_survives_kills(
        evocade, sql, ["sweep", *LOG_HEAVY_FLAGS, *sweep], ["sweep", *LOG_HEAVY_FLAGS, *sweep], 26
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_run(evocade, start_unbounded_run, number):
    process = start_unbounded_run(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    observed = int(process.stderr.readline().split()[1])
    process.send_signal(number)
    assert "evocade resume 1" in process.communicate()[0]
    assert process.returncode == 130
    saved = evocade.json("runs", 1)["generations"]
    assert saved >= observed
    resumed = evocade.json("resume", "--generations", saved + 2)
    uninterrupted = evocade.json("train", "cartpole", "--seed", 1, "--generations", saved + 2)
    assert resumed["digest"] == uninterrupted["digest"]


def test_ctrl_c_stops_a_long_generation(evocade, start_unbounded_run):
    process = start_unbounded_run(
        "--population", "1e5", "--episodes", 100, "--hidden", "32,32", "--algo", "es"
    )
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert evocade.json("runs", 1)["generations"] == 0


@pytest.mark.parametrize("size", [20_000, 100_000, 5_000_000])
def test_a_file_size_limit(evocade, sql, limit_resources, size):
    train = ["train", *LOG_HEAVY_FLAGS, "--seed", 1]
    process = evocade(*train, status=1, **limit_resources(FSIZE=size))
    assert "File too large" in process.stderr
    has_run = bool(evocade.json("runs")["runs"])
    assert has_run == ("evocade resume 1" in process.stderr) == (size > 20_000)
    resumed = evocade.json(*(["resume"] if has_run else train))
    assert_database_consistent(sql)
    assert resumed["digest"] == evocade.json(*train)["digest"]


def test_a_full_disk(evocade, sql):
    """On a small tmpfs in a private mount namespace."""
    unshare_command = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mkdir -p disk && mount -t tmpfs -o size=5m none disk"
    if subprocess.run(
        [*unshare_command, mount], cwd=evocade.directory, capture_output=True
    ).returncode:
        pytest.skip("this system allows no private mounts")
    train = ["train", *LOG_HEAVY_FLAGS, "--seed", "1"]
    script = f'{mount} && "$0" "$@" --db disk/evocade.db; echo $?; cp disk/* .'
    command = [*unshare_command, script, evocade.path, *train]
    process = subprocess.run(command, cwd=evocade.directory, capture_output=True, text=True)
    assert process.stdout == "1\n"
    assert "disk is full" in process.stderr
    assert evocade.json("runs", 1)["generations"] > 0
    assert_database_consistent(sql)
    assert evocade.json("resume")["digest"] == evocade.json(*train)["digest"]


@pytest.mark.parametrize("stream", ["closed", "pipe", "full"])
def test_run_survives_unwritable_output(evocade, sql, stream):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as pipe:
        options = dict.fromkeys(["stdout", "stderr"], full if stream == "full" else pipe)
        if stream == "closed":
            options = {"preexec_fn": lambda: os.closerange(0, 3)}
        evocade("train", "cartpole", "--generations", 5, status=1, **options)
    assert_database_consistent(sql)
    assert evocade.json("verify")["state"] == "finished"


def test_four_trainers_and_a_reader_share_a_database(evocade, sql):
    commands = [
        ["train", *LOG_HEAVY_FLAGS, "--generations", 40, "--seed", seed] for seed in range(4)
    ]
    trainers = [evocade.start(*command) for command in commands]
    while any(trainer.poll() is None for trainer in trainers):
        evocade("runs")
    for trainer in trainers:
        errors = trainer.communicate()[1]
        assert trainer.returncode == 0, errors
    assert_database_consistent(sql)
    assert sorted(sql("SELECT seed, generations FROM runs")) == [(seed, 40) for seed in range(4)]
    for run in range(1, 5):
        evocade("verify", run)


def test_run_lock_excludes_a_second_trainer(evocade, start_unbounded_run):
    process = start_unbounded_run()
    (evocade.directory / "link.db").symlink_to("evocade.db")
    for name in "evocade.db", "link.db":
        assert "another process" in evocade("resume", "--db", name, status=1).stderr
    process.kill()
    process.wait()
    assert evocade.json("runs", 1)["state"] == "stopped"
    evocade("resume", "--generations", 1)
    assert not list(evocade.directory.glob("*.lock"))


def test_run_waits_for_a_locked_database(evocade, start_unbounded_run, sql):
    process = start_unbounded_run(*LOG_HEAVY_FLAGS[1:], "--generations", "1e9")
    path = evocade.directory / "evocade.db"
    with contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert any("waiting" in line for line in process.stderr)
        committed_count = other.execute("SELECT generations FROM runs").fetchone()[0]
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 130
    assert evocade.json("runs", 1)["generations"] > committed_count
    assert_database_consistent(sql)


def drop_permission_override():
    """Drops CAP_DAC_OVERRIDE for root's next exec, with prctl(PR_CAPBSET_DROP)."""
    assert os.geteuid() or ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


def test_read_only_directory_can_be_read(evocade, train):
    directory_path = evocade.directory / "locked"
    directory_path.mkdir()
    train("--db", "locked/a.db")
    (directory_path / "a.db").chmod(0o444)
    directory_path.chmod(0o555)
    options = {"preexec_fn": drop_permission_override}
    try:
        for words in "runs", "eval", "verify", "plot", "resume", "export --out a.json":
            evocade(*words.split(), "--db", "locked/a.db", **options)
        evocade("merge", "locked/a.db", **options)
        for words in "resume --generations 9", "rename 1 x", "delete 1 --yes", "train cartpole":
            assert (
                "a.db" in evocade(*words.split(), "--db", "locked/a.db", status=1, **options).stderr
            )
    finally:
        directory_path.chmod(0o755)
    assert [path.name for path in directory_path.iterdir()] == ["a.db"]
