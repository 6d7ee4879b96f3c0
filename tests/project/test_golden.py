"""Every game gives its pinned hashes on every instruction set, and on another architecture.

After a deliberate change of rules: build/tests/game_hashes > tests/fixtures/game_hashes.txt
"""

import os
import subprocess

import pytest


def run_command(*command, **environment):
    process = subprocess.run(
        command, env=os.environ | environment, check=True, text=True, stdout=subprocess.PIPE
    )
    return process.stdout


@pytest.fixture
def pinned(root):
    return (root / "tests/fixtures/game_hashes.txt").read_text()


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_each_instruction_set(build, other_builds, pinned, level):
    for directory in [build, *other_builds]:
        assert run_command(directory / "tests/game_hashes", EVOCADE_SIMD=level) == pinned


@pytest.mark.slow
def test_aarch64(root, tmp_path, pinned):
    program = tmp_path / "game_hashes"
    run_command("cmake", "-S", root, "--preset", "aarch64", "-B", tmp_path)
    run_command("cmake", "--build", tmp_path)
    compiler = ["clang-22", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-std=c23", "-O2"]
    includes = [f"-I{root / path}" for path in (".", "base/include", "env/include")]
    sources = [root / "tests/tools/game_hashes.c", root / "tests/support/random_rollout.c"]
    libraries = [tmp_path / "env/libevocade-env.a", "-lm"]
    run_command(*compiler, "-ffp-contract=off", *includes, *sources, *libraries, "-o", program)
    assert run_command("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program) == pinned
