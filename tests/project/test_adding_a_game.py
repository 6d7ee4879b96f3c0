"""docs/adding-a-game.md works as printed, and a faulty game is refused with its cause."""

import os
import subprocess

import pytest
from PIL import Image

PAGE = "docs/adding-a-game.md"


@pytest.fixture
def source(code_blocks):
    return code_blocks(PAGE, "c")[0]


def test_following_the_page_trains_and_replays(build, evocade, tmp_path, code_blocks, source):
    lists, prefix = code_blocks(PAGE, "cmake")[0], tmp_path / "installed"
    assert len((source + lists).splitlines()) < 100
    (tmp_path / "catch.c").write_text(source)
    (tmp_path / "CMakeLists.txt").write_text(lists)
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True)
    environment = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    script = code_blocks(PAGE, "sh")[0]
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True)
    assert evocade.json("runs", 1)["solved"]
    assert Image.open(tmp_path / "catch.gif").n_frames > 100
    assert evocade.json("solve", "build/libcatch.so", "--episodes", 3)["won"] == 3


def compile_game(root, directory, sources):
    """A library from a source for each instruction set that is named."""
    for level, text in sources.items():
        (directory / f"{level}.c").write_text(f"#define EVC_SIMD {level}\n{text}")
    files = [f"{level}.c" for level in sources]
    command = [
        "gcc",
        "-shared",
        "-fPIC",
        f"-I{root}/base/include",
        f"-I{root}/env/include",
        *files,
        "-o",
        "game.so",
    ]
    subprocess.run(command, cwd=directory, check=True)


@pytest.mark.parametrize(
    ("original", "replacement", "cause"),
    [
        (".abi = EVC_GAME_ABI", ".abi = 99", "ABI 99"),
        ("EVC_GAME = ", "const evc_game other = ", "no EVC_GAME"),
        (".step = step, ", "", "reset, step, observe and shapes"),
        (".state_size = sizeof(state)", ".state_size = 12", "a state made of"),
        (".max_steps = 2000, ", "", "max_steps"),
        ("EVC_VARIABLE(state, score,", "EVC_VARIABLE(state, x,", "score"),
        ('fall, "3"', 'fall, "30"', "fall"),
    ],
)
def test_a_faulty_game_is_refused(root, evocade, source, original, replacement, cause):
    assert original in source
    compile_game(root, evocade.directory, {"baseline": source.replace(original, replacement)})
    with evocade.start("train", "game.so") as process:
        assert cause in process.communicate()[1]
    assert process.returncode in (1, 2)
    assert not (evocade.directory / "evocade.db").exists()


def test_instruction_sets_must_agree(root, evocade, source):
    with open("/proc/cpuinfo") as processor:
        if "avx2" not in processor.read():
            pytest.skip("needs two instruction sets")
    differing = source.replace("+= settings.fall", "+= settings.fall * 1.000001f")
    compile_game(root, evocade.directory, {"baseline": source, "avx2": differing})
    rejection = evocade("train", "game.so", status=1, env={"EVOCADE_SIMD": "avx2"})
    assert "plays differently under avx2" in rejection.stderr
    report = evocade("check", "game.so", status=1, env={"EVOCADE_SIMD": "avx2"})
    assert "FAILED instruction-sets" in report.stdout


STEP_LINE = "game->apple_y[lane] += settings.fall;"
# The first check that fails, the change to the source, and the cause.
FAULTS = [
    ("descriptor", ".low = 0, .high = 1", ".low = 1, .high = 0", "'apple_y' has bounds 1..0"),
    ("descriptor", "config, speed,", "config, fall,", "'fall' is declared twice"),
    ("step", "distance / WIDTH : 0", "distance / 0.0f : 0", "reward is -inf"),
    ("step", "? EVC_LOST :", "? 7 :", "outcome is 7"),
    ("step", "turn->reward[lane] = ", "if (landed) turn->reward[lane] = ", "not set turn->reward"),
    ("reset", "game->x[lane] = WIDTH / 2;", "", "field at byte offset 0 "),
    ("reset", "game->score[lane] = 0;", "", "reset does not set the state's field"),
    ("observations", "game->x[lane]) / WIDTH", "game->x[lane]) / 50", "outside its bounds -1..1"),
    ("observations", "/ BASKET_Y, 1)", "/ BASKET_Y, 1) / game->apple_y[lane]", "not finite"),
    ("observations", "senses[1][lane] =", "(void)", "'apple_y' is not set"),
    ("determinism", STEP_LINE, "static int n; game->apple_y[lane] += 2 + n++ % 7;", "global"),
    ("lane-index", STEP_LINE, "game->apple_y[lane] += 2 + lane;", "depends on its lane index"),
    ("other-lanes", STEP_LINE, "game->apple_y[lane] += 2 + turn->live[15];", "other lanes"),
    ("shapes", "12, EVC_HERO", "12, EVC_SOLID", "first shape is not EVC_HERO"),
    ("shapes", "return 2;", "return 3;", "does not set shape 2"),
]


@pytest.mark.parametrize(("check", "original", "replacement", "cause"), FAULTS)
def test_check_names_the_cause(root, evocade, source, check, original, replacement, cause):
    assert original in source
    compile_game(root, evocade.directory, {"baseline": source.replace(original, replacement)})
    result = evocade.json("check", "game.so", status=1)
    first_failure = next(row for row in result["checks"] if not row["passed"])
    assert first_failure["name"] == check
    assert cause in first_failure["cause"]
    if check != "shapes":
        assert cause in evocade("train", "game.so", status=1).stderr
        assert not (evocade.directory / "evocade.db").exists()


def test_check_accepts_the_example_with_and_without_ranges(root, evocade, source):
    compile_game(root, evocade.directory, {"baseline": source})
    assert evocade.json("check", "game.so")["passed"]
    assert evocade.json("check", "game.so", "--set", "basket=30..60")["passed"]


def test_check_accepts_the_example_with_controls(root, evocade):
    source = (root / "examples/two_poles.c").read_text()
    compile_game(root, evocade.directory, {"baseline": source})
    assert evocade.json("check", "game.so")["passed"]


def test_check_finds_a_fault_that_only_other_options_show(root, evocade, source):
    faulty = source.replace("/ BASKET_Y, 1)", "/ BASKET_Y, ((const config *)options)->fall / 10)")
    compile_game(root, evocade.directory, {"baseline": faulty})
    assert "with the options" in evocade("check", "game.so", status=1).stdout
