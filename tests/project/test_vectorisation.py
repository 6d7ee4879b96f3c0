"""Lane loops stay vectorised."""

import json
import platform
import re
import shlex
import subprocess
from pathlib import Path

import pytest


def list_lane_loop_lines(path):
    """The numbers of the lines that an EVC_EACH_LANE loop covers, found by indentation."""
    lines, covered = Path(path).read_text().splitlines(), set()
    for start, line in enumerate(lines):
        if line.lstrip().startswith(("EVC_EACH_LANE (", "EACH_CANDIDATE (")):
            end, deeper = start + 1, line[: line.index("E")] + " "
            while lines[end].startswith(deeper) or (not lines[end] and line.endswith("{")):
                end += 1
            covered |= set(range(start + 1, end + 1))
    return covered


def classify_lane_loops(command, directory):
    """Lane loops that GCC says it did and did not vectorise."""
    command = [*command, "-o", "/dev/null", "-fopt-info-vec-optimized-missed"]
    report = subprocess.run(
        command, cwd=directory, capture_output=True, text=True, check=True
    ).stderr
    found = {"optimized": set(), "missed": set()}
    pattern = r"^(\S.*?):(\d+):\d+: (optimized|missed): (?:loop vectorized|couldn't vectorize loop)"
    for path, line, outcome in set(re.findall(pattern, report, re.MULTILINE)):
        if int(line) in list_lane_loop_lines(Path(directory, path)):
            found[outcome].add(f"{path}:{line}")
    return found


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 instruction sets")
@pytest.mark.parametrize("level", ["avx2", pytest.param("avx512", marks=pytest.mark.slow)])
def test_lane_loops_are_vectorised(build, level):
    vectorised, missed = set(), set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if f"-DEVC_SIMD={level}" in words:
            offset = words.index("-o")
            found = classify_lane_loops(
                ["gcc", *words[1:offset], *words[offset + 2 :]], entry["directory"]
            )
            vectorised |= found["optimized"]
            missed |= found["missed"]
    assert len(vectorised) > 20
    assert not missed


def test_the_check_notices_a_scalar_loop(root, tmp_path):
    (tmp_path / "slow.c").write_text(
        "#include <evocade/lanes.h>\nfloat call(float);\nvoid f(evc_floats x) {\n"
        "    EVC_EACH_LANE (i) {\n        x[i] = call(x[i]);\n    }\n}\n"
    )
    command = [
        "gcc",
        "-O3",
        "-fopenmp-simd",
        "-DEVC_SIMD=baseline",
        f"-I{root}/base/include",
        "-c",
        "slow.c",
    ]
    assert classify_lane_loops(command, tmp_path)["missed"]
