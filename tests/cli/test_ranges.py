"""Option ranges and schedules, wherever the program takes options."""

import shlex
import statistics
import sys

import pytest

RANGE = "gravity=0.4..0.7"


def test_a_range_is_stored_exported_and_verified(evocade, train):
    run = train("--set", "gravity=.40..7e-1", game="flappy")
    assert f"--set {RANGE}" in run["command"]
    assert evocade.json("verify")["verified"]
    evocade("export", "--out", "agent.json")
    assert evocade.json("eval", "agent.json") == evocade.json("eval", "agent.json", "--set", RANGE)


def test_threads_and_ini_files_give_the_same_run(evocade, train):
    (evocade.directory / "range.ini").write_bytes(b"[game]\r\nGravity = 0.4 .. 0.7 ; wide\r\n")
    expected = train("--set", RANGE, game="flappy")
    actual = train("--config", "range.ini", "--threads", 3, game="flappy")
    assert actual["digest"] == expected["digest"]


def test_a_level_range_is_not_a_fixed_level(evocade, train):
    train("--set", "level=1..3", game="platformer")
    assert evocade.json("verify")["verified"]
    assert evocade.json("replay", "--out", "frame.png")["logged"]
    assert evocade.json("solve", "platformer", "--set", "level=1..2", "--episodes", 3)["won"] == 3


def test_a_level_file_may_have_a_range(evocade, root):
    text = (root / "data/levels/platformer/1.txt").read_text()
    (evocade.directory / "mine.txt").write_text("sticky = 0..0.5\n" + text)
    command = "train platformer --set level=./mine.txt --generations 2 --test-episodes 4"
    evocade(*command.split())
    assert evocade.json("eval", "--episodes", 4)["options"]["sticky"] == "0..0.5"
    (evocade.directory / "mine.txt").unlink()
    assert evocade.json("verify")["verified"]


def test_training_episodes_follow_the_schedule_and_validation_uses_its_end(train, sql):
    """Random actions do not end pendulum's episodes, so their length is max_steps."""
    train("--schedule", "max_steps=10:42", "--generations", 10, "--schedule-generations", 8,
          game="pendulum")  # fmt: skip
    lengths = "SELECT DISTINCT generation, steps FROM episodes WHERE {} ORDER BY generation"
    training = [steps for _, steps in sql(lengths.format("NOT validation"))]
    assert training == [10, 14, 18, 22, 26, 30, 34, 38, 42, 42]
    assert {steps for _, steps in sql(lengths.format("validation"))} == {42}


@pytest.mark.parametrize("flags", ["--algo ga", "--algo ppo --num-envs 40 --rollout-steps 16"])
def test_a_scheduled_run_resumes_verifies_and_replays(evocade, flags):
    command = (
        f"train flappy {flags} --seed 1 --hidden 8 --test-episodes 16 --schedule-generations 8 "
        "--schedule gap=140:96 --schedule sticky=0:0..0.2 --generations"
    )
    expected = evocade.json(*command.split(), 10)
    evocade(*command.split(), 5, "--db", "split.db")
    resumed = evocade.json("resume", "--generations", 10, "--db", "split.db")
    assert resumed["digest"] == expected["digest"]
    assert evocade.json("verify", "--db", "split.db")["verified"]
    repeated = evocade.json(*shlex.split(expected["command"])[1:], "--db", "repeated.db")
    assert repeated["digest"] == expected["digest"]
    evocade("replay", "--generation", 2, "--out", "frame.png")


def test_the_length_is_half_of_the_limit_and_survives_a_new_limit(evocade, train):
    run = train("--schedule", "gap=140:96", game="flappy")
    assert "--schedule gap=140:96 --schedule-generations 3" in run["command"]
    evocade("resume", "--generations", 12)
    assert evocade.json("verify")["verified"]


def test_a_sweep_compares_schedules_and_ranges(evocade):
    evocade(*shlex.split(
        "sweep flappy --seeds 2 --generations 2 --population 8 --test-episodes 8 "
        "--set gap=96 --set gravity=0.55,0.4..0.7 --schedule 'none|gap=140:96'"
    ))  # fmt: skip
    labels = [group["label"] for group in evocade.json("report")["groups"]]
    assert len(labels) == 4
    assert sum("gap=140:96" in label for label in labels) == 2
    assert sum("0.4..0.7" in label for label in labels) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--schedule gap=140", "is not KEY=FIRST:LAST"),
        ("--schedule gapp=140:96", "did you mean 'gap'"),
        ("--schedule gap=140:5", "gap must be a number in 20..400"),
        ("--schedule gap=140:96,gap=100:90", "scheduled twice"),
        ("--schedule difficulty=easy:hard", "difficulty is not a number"),
        ("--schedule pipe_spacing=60:180", "at pipe_spacing=60: flappy: pipe spacing must"),
        ("--schedule rays=4:8 --set observation=rays", "observation or action space"),
        ("--schedule gap=140:96 --set gap=100", "gap is set to 100, but its schedule ends at 96"),
        ("--schedule gap=140:96 --seconds 5", "set schedule_steps"),
        ("--schedule-steps 100", "no effect without a schedule"),
        ("--set pipe_spacing=60..180", "with pipe_spacing=60: flappy: pipe spacing must"),
    ],
)
def test_invalid_values_are_refused_before_a_database_exists(evocade, flags, cause):
    assert cause in evocade("train", "flappy", *flags.split(), status=2).stderr
    assert not (evocade.directory / "evocade.db").exists()


def test_validation_covers_the_range_evenly(train, sql):
    """The length of a pendulum's episode is its max_steps."""
    train("--set", "max_steps=1..64", game="pendulum")
    rows = sql("SELECT steps FROM episodes WHERE validation AND generation = 1 ORDER BY steps")
    first = rows[0][0]
    assert [steps for (steps,) in rows] == [first + 8 * (index // 4) for index in range(32)]


def test_the_manuals_code_runs(shell, build, code_blocks):
    for script in code_blocks("docs/randomisation.md", "sh"):
        shell(script)
    code = code_blocks("docs/randomisation.md", "python")[0]
    output = shell(shlex.join([sys.executable, "-c", code]), PYTHONPATH=str(build / "python"))
    assert 0.4 <= float(output) <= 0.7


@pytest.mark.slow
def test_training_on_a_range_beats_training_at_its_centre(evocade):
    def measure_success(seed, *flags):
        evocade("train", "flappy", "--seed", seed, "--steps", "4e7", "--test-episodes", 0, *flags)
        return evocade.json("eval", "--set", RANGE, "--episodes", 256)["success_rate"]

    fixed = [measure_success(seed) for seed in range(1, 6)]
    randomised = [measure_success(seed, "--set", RANGE) for seed in range(1, 6)]
    assert statistics.mean(randomised) > statistics.mean(fixed) + 0.1
