"""Fixtures for the tests of the command line."""

import contextlib
import os
import resource
import shlex
import sqlite3

import pytest

# A sanitizer exits with 1 by default, which a test would mistake for an expected error.
for sanitizer in "ASAN", "UBSAN":
    os.environ.setdefault(f"{sanitizer}_OPTIONS", "exitcode=99")

METHODS = ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"]


@pytest.fixture(params=METHODS)
def algo(request):
    return request.param


@pytest.fixture
def sql(evocade):
    """Runs one statement with stock SQLite, and returns its rows."""

    def run(statement, *values, db="evocade.db"):
        path = evocade.directory / db
        with contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as file:
            return file.execute(statement, values).fetchall()

    return run


@pytest.fixture
def train(evocade):
    """Trains a small run, and returns its JSON. Flags override those here."""

    def run(*flags, game="cartpole", **options):
        small = "--seed 1 --population 16 --generations 6 --test-episodes 32 --threads 1"
        return evocade.json("train", game, *small.split(), *flags, **options)

    return run


@pytest.fixture
def start_unbounded_run(evocade):
    """Starts a run with no practical limit, and returns its process once it is training."""
    with contextlib.ExitStack() as stack:

        def start(*flags, **popen):
            command = shlex.split("train cartpole --seed 1 --generations 1e9 --threads 1")
            process = stack.enter_context(evocade.start(*command, *flags, **popen))
            stack.callback(process.kill)
            assert process.stderr.readline().startswith("Starting run")
            return process

        yield start


@pytest.fixture
def limit_resources():
    """Popen arguments that set resource limits, such as limit_resources(AS=2**30)."""

    def arguments(**limits):
        def apply():
            for name, limit in limits.items():
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))

        return {"preexec_fn": apply}

    return arguments
