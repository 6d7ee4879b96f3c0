"""Fixtures for the commands that compare runs."""

import csv
import shutil

import pytest

QUICK_FLAGS = ("--steps", "2e5", "--population", 16, "--test-episodes", 20, "--threads", 1)


@pytest.fixture(scope="session")
def quick_flags():
    """Flags for a run that takes a few milliseconds."""
    return QUICK_FLAGS


@pytest.fixture(scope="session")
def sweep_database(make_evocade):
    program = make_evocade()
    program("sweep", "flappy", "--algo", "ga,es,random", "--seeds", 10, *QUICK_FLAGS)
    return program.directory / "evocade.db"


@pytest.fixture
def evocade_with_sweep(evocade, sweep_database):
    """The program, with 10 seeds each of ga, es and random in its database."""
    shutil.copy(sweep_database, evocade.directory)
    return evocade


@pytest.fixture(
    params=[
        "=1+1 \"a\" 'b' `touch x` <script> _ 50% été",
        "@m $c #d &#x41; ]]> {e} \\f ~ ^ -- |g",
    ]
)
def name_with_metacharacters(request, evocade):
    """The name of run 1, which every output format must escape. Run 2 uses another method."""
    evocade("train", "flappy", "--algo", "ga", "--seed", 1, "--name", request.param, *QUICK_FLAGS)
    evocade("train", "flappy", "--algo", "es", "--seed", 1, *QUICK_FLAGS)
    return request.param


@pytest.fixture
def read_csv(evocade):
    """Runs a command with --out table.csv, and returns the rows."""

    def run_and_read(*args):
        evocade(*args, "--out", "table.csv")
        with (evocade.directory / "table.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return run_and_read


@pytest.fixture
def read_report_formats(evocade):
    """Returns the text of a report in each format."""

    def read(*args, extensions=("csv", "tex", "html")):
        texts = {"text": evocade("report", *args).stdout}
        texts["json"] = evocade("report", *args, "--json").stdout
        for extension in extensions:
            evocade("report", *args, "--out", f"report.{extension}")
            texts[extension] = (evocade.directory / f"report.{extension}").read_text()
        return texts

    return read


@pytest.fixture
def require_program():
    def find_or_skip(program):
        return shutil.which(program) or pytest.skip(f"{program} is not installed")

    return find_or_skip
