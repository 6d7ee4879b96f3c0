"""Tests with real Open MPI, restricted to the loopback interface."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

LOOPBACK_SETTINGS = {
    "ALLOW_RUN_AS_ROOT": "1",
    "ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "MCA_rmaps_base_oversubscribe": "1",
    "MCA_pml": "ob1",
    "MCA_btl": "self,vader",
    "MCA_oob_tcp_if_include": "lo",
}


@pytest.fixture(autouse=True)
def open_mpi(build, require_program, monkeypatch):
    if not (build / "libevocade-mpi.so").exists():
        pytest.skip("built without MPI")
    require_program("mpirun")
    for name, value in LOOPBACK_SETTINGS.items():
        monkeypatch.setenv(f"OMPI_{name}", value)


@pytest.fixture
def mpirun(evocade):
    launchers = []

    def start(ranks, *args, threads=1):
        command = ["mpirun", "--bind-to", "none", "-n", ranks, evocade.path, *args]
        command = [*map(str, command), "--mpi", "--json"]
        command += ["--threads", str(threads)] if threads else []
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        launchers.append(subprocess.Popen(command, cwd=evocade.directory, text=True, **pipes))
        return launchers[-1]

    yield start
    for launcher in launchers:
        launcher.terminate()
        launcher.communicate()


def wait_for_result(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    return json.loads(out)  # which fails if a second rank printed


@pytest.mark.parametrize(
    "algo", ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"]
)
def test_digest_is_independent_of_rank_count(evocade, mpirun, sql, algo):
    args = "train", "flappy", "--algo", algo, "--seed", 3, "--generations", 25, "--population", 50
    single_process = evocade.json(*args, "--threads", 1)
    for ranks in 1, 2, 3:
        distributed = wait_for_result(mpirun(ranks, *args))
        assert (distributed["digest"], distributed["steps"]) == (
            single_process["digest"],
            single_process["steps"],
        )
    assert sql("SELECT count(*), count(DISTINCT test_score) FROM runs") == [(4, 1)]


def test_random_seed_is_equal_on_all_ranks(evocade, mpirun):
    wait_for_result(mpirun(3, "train", "cannon", "--generations", 5, "--episodes", 2))
    evocade("verify")


def test_ranks_on_one_host_divide_its_cores(evocade, mpirun):
    args = "train", "cartpole", "--generations", 2
    cores = evocade.json(*args)["time"]["threads"]
    assert wait_for_result(mpirun(2, *args, threads=None))["time"]["threads"] == max(1, cores // 2)


def wait_for_commit(evocade, launcher):
    while True:
        assert launcher.poll() is None
        time.sleep(0.2)
        with evocade.start("runs", 1, "--json") as reader:
            if json.loads(reader.communicate()[0]).get("generations"):
                return


@pytest.mark.parametrize(
    ("rank", "signal_number"), [(0, signal.SIGKILL), (1, signal.SIGKILL), (0, signal.SIGTERM)]
)
def test_resume_after_killed_rank_reproduces_digest(evocade, mpirun, rank, signal_number):
    args = "train", "flappy", "--algo", "es", "--seed", 3, "--population", 32
    launcher = mpirun(2, *args, "--seconds", 100)
    wait_for_commit(evocade, launcher)
    ranks = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    os.kill(int(ranks[rank]), signal_number)
    assert launcher.wait(timeout=60) != 0
    limit = "--generations", evocade.json("runs", 1)["generations"] + 20
    resumed = wait_for_result(mpirun(3, "resume", 1, *limit))
    assert resumed["digest"] == evocade.json(*args, *limit, "--threads", 1)["digest"]


def test_error_on_rank_zero_terminates_all_ranks(mpirun):
    launcher = mpirun(2, "resume", 7)
    error = launcher.communicate(timeout=60)[1]
    assert launcher.returncode != 0
    assert "evocade.db" in error


def test_documented_job_starts_then_resumes_run(evocade, code_blocks, shell, sql):
    job = code_blocks("docs/clusters.md", "sh")[2]
    (evocade.directory / "long.ini").write_text("seed = 1\ngenerations = 5\n")
    shell(job)
    sql("UPDATE runs SET state = 'stopped'", db="long.db")
    shell(job)
    single_process = evocade.json("train", "flappy", "--config", "long.ini")
    assert sql("SELECT state, digest FROM runs", db="long.db") == [
        ("finished", single_process["digest"])
    ]
