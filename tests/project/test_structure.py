"""The structure of the code: includes run one way, and all headers can be compiled together."""

import graphlib
import json
import re
import shlex
import subprocess
from collections import defaultdict

import pytest

ALLOWED_LIBRARIES = {
    "base": set(),
    "env": {"base"},
    "agents": {"env", "base"},
    "render": {"env", "base"},
    "experiments": {"agents", "env", "base"},
    "viewer": {"experiments", "render", "agents", "env", "base"},
    "cli": {"viewer", "experiments", "render", "agents", "env", "base"},
    "python": {"cli", "viewer", "experiments", "render", "agents", "env", "base"},
}
STORE_FREE_DIRECTORIES = ["viewer/playback", "viewer/ui", "viewer/screens"]


def list_includes(root, source):
    """The project's headers that a file includes directly, relative to the root."""
    text = source.read_text()
    headers = [root / path for path in re.findall(r'#include "(.+/.+\.h)"', text)]
    for name in re.findall(r"#include <(evocade/.+)>", text):
        headers += root.glob(f"*/include/{name}")
    return [header.relative_to(root) for header in headers]


def list_sources(directory):
    sources = sorted(directory.rglob("*.[ch]"))
    assert sources, directory
    return sources


@pytest.mark.parametrize("library", ALLOWED_LIBRARIES)
def test_includes_between_libraries_run_one_way(root, library):
    for source in list_sources(root / library):
        used = {header.parts[0] for header in list_includes(root, source)}
        assert used <= ALLOWED_LIBRARIES[library] | {library}, source


@pytest.mark.parametrize("library", ALLOWED_LIBRARIES)
def test_includes_between_subdirectories_have_no_cycle(root, library):
    dependencies = defaultdict(set)
    for source in list_sources(root / library):
        directory = source.relative_to(root).parent
        used = {header.parent for header in list_includes(root, source)}
        dependencies[directory] |= used - {directory}
    assert len(list(graphlib.TopologicalSorter(dependencies).static_order())) >= len(dependencies)


@pytest.mark.parametrize("directory", STORE_FREE_DIRECTORIES)
def test_playback_depends_on_neither_training_nor_the_store(root, directory):
    pending, visited = list_sources(root / directory), set()
    while pending:
        source = pending.pop()
        for header in set(list_includes(root, source)) - visited:
            assert header.parts[0] != "experiments", f"{source} includes {header}"
            visited.add(header)
            pending.append(root / header)


@pytest.mark.parametrize("library", ALLOWED_LIBRARIES)
def test_only_the_store_uses_sqlite(root, library):
    for source in list_sources(root / library):
        if not source.is_relative_to(root / "experiments/store"):
            assert not re.search(r'sqlite3|"(SELECT|INSERT|UPDATE) ', source.read_text()), source


@pytest.mark.parametrize(
    "compiler", [["g++", "-std=c++17", "-xc++"], ["gcc", "-std=gnu17", "-xc"]], ids=["c++", "c17"]
)
def test_each_installed_header_compiles_alone(root, compiler):
    includes = [f"-I{path}" for path in root.glob("*/include")]
    headers = list(root.glob("*/include/evocade/*.h"))
    command = [*compiler, "-Wall", "-Werror", "-fsyntax-only", *includes, *headers]
    assert subprocess.run(command).returncode == 0


def test_all_headers_compile_together(root, build):
    """No type or function name is defined twice. Each game's own headers are private to it."""
    headers = [
        header
        for library in ALLOWED_LIBRARIES
        for header in sorted((root / library).rglob("*.h"))
        if not header.is_relative_to(root / "env/games") and library != "python"
        if not header.is_relative_to(root / "viewer/platform/web/compat")
    ]
    flags = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags |= {
            flag.replace("-isystem ", "-I")
            for flag in re.findall(r"-I\S+|-isystem \S+", entry["command"])
        }
    source = "".join(f'#include "{header}"\n' for header in headers)
    command = shlex.split("gcc -std=c23 -D_GNU_SOURCE -Werror -fsyntax-only -xc -")
    assert subprocess.run([*command, *sorted(flags)], input=source, text=True).returncode == 0
