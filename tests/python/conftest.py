"""The package is imported from the build tree: see pytest.ini and python/CMakeLists.txt."""

import os
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def isolate_test(tmp_path, monkeypatch):
    """Runs each test in an empty working directory, with no display."""
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


GAME_TITLES = ["Flappy", "Flutter", "Runner", "Platformer", "Cannon", "CartPole"]
GAME_TITLES += [
    f"MinAtar-{title}" for title in ("Breakout", "Asterix", "Freeway", "Seaquest", "SpaceInvaders")
]
CLASSIC_IDS = ["Acrobot-v1", "Pendulum-v1", "MountainCar-v0", "MountainCarContinuous-v0"]


@pytest.fixture(params=[f"{title}-v1" for title in GAME_TITLES] + CLASSIC_IDS)
def env_id(request):
    return f"evocade/{request.param}"


@pytest.fixture
def program(evocade):
    """The `evocade` fixture, under a name that does not shadow the package."""
    return evocade


@pytest.fixture
def two_poles(build):
    return build / "examples/libtwo_poles.so"


@pytest.fixture
def run():
    """Runs a command, asserts exit status 0, and returns its stdout."""

    def run_command(*command, env=None, timeout=1200):
        process = subprocess.run(
            list(map(str, command)),
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert process.returncode == 0, f"{command}:\n{process.stdout}\n{process.stderr}"
        return process.stdout

    return run_command


@pytest.fixture
def python(run, build):
    """Runs a Python subprocess that can import the package; `launcher` prefixes the command."""

    def run_command(*args, launcher=()):
        environment = {"PYTHONPATH": str(build / "python"), "OPENBLAS_NUM_THREADS": "1"}
        return run(*launcher, sys.executable, *args, env=environment)

    return run_command
