"""cmake --install, and external projects as docs/c.md describes them."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def prefix(run, build, tmp_path):
    """An install prefix, moved to a path with a space to check that it is relocatable."""
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "my prefix")


@pytest.fixture
def project(run, code_blocks, root):
    """Builds the programs of docs/c.md with a CMakeLists.txt; returns the build directory."""
    for name, source in zip(["play.c", "evolve.c"], code_blocks("docs/c.md", "c"), strict=True):
        Path(name).write_text(source)
    shutil.copy(root / "examples/two_poles.c", "mygame.c")

    def build_project(cmake_lists, *options, env=None):
        Path("CMakeLists.txt").write_text(cmake_lists)
        run("cmake", "-B", "out", *options, env=env)
        run("cmake", "--build", "out", "--parallel", 2)
        return Path("out").resolve()

    return build_project


@pytest.fixture
def no_libraries(tmp_path):
    """An environment in which pkg-config finds nothing."""
    return {"PKG_CONFIG_LIBDIR": str(tmp_path / "missing"), "PKG_CONFIG_PATH": ""}


def test_external_project_links_the_installed_libraries(run, prefix, project, code_blocks):
    build_directory = project(code_blocks("docs/c.md", "cmake")[0], f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(build_directory / "play").startswith("score 0 after ")
    assert run(build_directory / "evolve") == "best mean score 500\n"
    installed = prefix / "bin/evocade"
    run(
        installed,
        "train",
        build_directory / "libmygame.so",
        "--generations",
        2,
        "--set",
        "max_steps=100",
    )
    assert (prefix / "share/man/man1/evocade.1").exists()


def test_every_library_links_from_cxx(run, prefix, project):
    Path("all.cpp").write_text("""
        #include <evocade/experiments.h>
        #include <evocade/render.h>
        int main() {
            evc_store *store;
            evc_renderer *renderer;
            return evc_store_open("created.db", EVC_STORE_CREATE, &store) ||
                   evc_renderer_create(evc_game_at(0), 9, 9, &renderer);
        }""")
    cmake_lists = """
        cmake_minimum_required(VERSION 4.4)
        project(outside CXX)
        find_package(evocade 0.1 REQUIRED COMPONENTS render experiments)
        add_executable(everything all.cpp)
        target_link_libraries(everything evocade::render evocade::experiments)"""
    run(project(cmake_lists, f"-DCMAKE_PREFIX_PATH={prefix}") / "everything")
    assert Path("created.db").exists()


def test_the_games_need_none_of_the_other_dependencies(run, prefix, project, no_libraries):
    cmake_lists = """
        cmake_minimum_required(VERSION 4.4)
        project(outside C)
        find_package(evocade REQUIRED COMPONENTS {})
        add_executable(play play.c)
        target_link_libraries(play evocade::env)"""
    run(
        project(cmake_lists.format("env"), f"-DCMAKE_PREFIX_PATH={prefix}", env=no_libraries)
        / "play"
    )
    with pytest.raises(AssertionError, match="evocade::render needs cairo"):
        project(cmake_lists.format("render"), env=no_libraries)


def test_pkg_config(run, prefix, code_blocks):
    Path("play.c").write_text(code_blocks("docs/c.md", "c")[0])
    moved = prefix.rename(prefix.with_name("plain"))  # a shell would split the flags at a space
    (command,) = (block for block in code_blocks("docs/c.md", "sh") if "pkg-config" in block)
    directory = next(moved.rglob("pkgconfig"))
    assert run("sh", "-ec", command, env={"PKG_CONFIG_PATH": str(directory)}).startswith("score 0")


def test_a_project_builds_the_games_alone(run, root, project, code_blocks, no_libraries):
    Path("evocade").symlink_to(root)
    build_directory = project(
        code_blocks("docs/c.md", "cmake")[1], "-DCMAKE_BUILD_TYPE=Release", env=no_libraries
    )
    assert run(build_directory / "play").startswith("score 0 after ")
    assert [path.name for path in build_directory.rglob("*.a")] == ["libevocade-env.a"]
    run("cmake", "--install", build_directory, "--prefix", "games")
    assert list(Path("games").rglob("evocadeConfig.cmake"))
