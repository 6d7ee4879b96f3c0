"""Fixtures for tests that run the `evocade` program."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("EVOCADE_BUILD", ROOT / "build")).resolve()


# A background job, or one under nohup, starts with these ignored, and tests send them.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def get_headless_environment():
    return {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}


class Program:
    """Runs the program in its own directory, with no display."""

    path = BUILD / "evocade"

    def __init__(self, directory):
        self.directory = directory

    def start(self, *args, env=None, **popen):
        environment = get_headless_environment()
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | popen
        popen.setdefault("stdin", subprocess.DEVNULL)
        command = [self.path, *map(str, args)]
        return subprocess.Popen(command, cwd=self.directory, env=environment | (env or {}), **popen)

    def __call__(self, *args, status=0, timeout=300, **start):
        with self.start(*args, **start) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert process.returncode == status, f"{args} exited {process.returncode}: {err}"
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def json(self, *args, **run):
        return json.loads(self(*args, "--json", **run).stdout)


@pytest.fixture
def evocade(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def make_evocade(tmp_path_factory):
    """For fixtures that several tests share."""
    return lambda: Program(tmp_path_factory.mktemp("evocade"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def other_builds():
    """Builds by other compilers or with other flags, which must give the same bits."""
    return [Path(p) for p in os.environ.get("EVOCADE_OTHER_BUILDS", "").split(":") if p]


@pytest.fixture
def check_generated_tables():
    """Checks, or with EVOCADE_UPDATE_DOCS=1 rewrites, the text between <!-- tables --> marks."""

    def check(page, tables):
        before, rest = page.read_text().split("<!-- tables -->\n")
        after = rest.split("<!-- /tables -->")[1]
        current = f"{before}<!-- tables -->\n{tables}<!-- /tables -->{after}"
        if os.environ.get("EVOCADE_UPDATE_DOCS"):
            page.write_text(current)
        assert page.read_text() == current, "run ./dev docs"

    return check


@pytest.fixture(scope="session")
def code_blocks():
    """Returns the code blocks in one language on a page of the manual."""

    def read(page, language):
        pattern = rf"^```{language}\n(.*?)^```"
        blocks = re.findall(pattern, (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
        assert blocks
        return blocks

    return read


@pytest.fixture
def shell(evocade):
    """Runs a script from the manual with the program on the PATH, and returns its stdout."""

    def run(script, **variables):
        variables["PATH"] = f"{evocade.path.parent}:{os.environ['PATH']}"
        options = {
            "cwd": evocade.directory,
            "env": get_headless_environment() | variables,
            "stdin": subprocess.DEVNULL,
        }
        return subprocess.check_output(["sh", "-ec", script], text=True, **options)

    return run


@pytest.fixture(scope="session")
def has_web_module(make_evocade):
    """Whether the build has the WebAssembly module."""
    with make_evocade().start("web") as process:
        return "no WebAssembly module" not in process.communicate()[1]
