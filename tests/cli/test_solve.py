"""`evocade solve`, and the replay of the play that it finds."""

import shlex
import signal

import pytest

GAMES = ["flappy", "flutter", "runner", "platformer", "cannon", "cartpole"]
# The bird is 24 high.
UNSOLVABLE = ["flappy", "--set", "gap=20"]


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_won(evocade, game):
    result = evocade.json("solve", game, "--episodes", 3)
    assert (result["episodes"], result["won"], result["not_won"]) == (3, 3, [])


def test_single_level_returns_its_actions(evocade):
    flight = evocade.json("solve", "flappy", "--set", "max_steps=300")
    assert len(flight["actions"]) == 300
    assert set(flight["actions"]) == {0, 1}
    # Pair k has its centre at 314 + 180 k, and moves 900 toward the bird at 60.
    assert flight["score"] == 4
    shots = evocade.json("solve", "cannon", "--seed", 2**64 - 1)
    assert shots["seed"] == str(2**64 - 1)
    assert shots["score"] == 7
    assert 2 <= len(shots["actions"]) <= 7
    assert all(-1 <= angle <= 1 and -1 <= power <= 1 for angle, power in shots["actions"])


def test_episodes_count_up_from_the_seed_on_any_threads(evocade):
    alone = sum(evocade.json("solve", "cannon", "--seed", s)["searched"] for s in range(5, 15))
    for threads in (1, 3):
        shared = evocade.json("solve", "cannon", "--seed=5", "--episodes=10", "--threads", threads)
        assert shared["searched"] == alone


@pytest.mark.parametrize("game", ["cannon", "platformer"])
def test_every_instruction_set_finds_the_same_play(evocade, game):
    plays = [
        evocade.json("solve", game, "--set", "difficulty=hard", env={"EVOCADE_SIMD": level})
        for level in ("baseline", "avx2", "avx512")
    ]
    assert plays[0] == plays[1] == plays[2]


def test_the_suggested_replay_shows_the_play(evocade):
    (evocade.directory / "my level.txt").write_text("shots = 3\n\n..o..#\n\n.o....\n......o\n")
    solve = ["solve", "cannon", "--seed", 7, "--budget", 1e6, "--set", "level=my level.txt"]
    play = evocade.json(*solve)
    command = shlex.split(evocade(*solve).stdout.split("Watch it:")[1])
    shown = evocade(*command[1:], "--out", "play.png").stdout
    assert f"scores 3 in {len(play['actions'])} step" in shown
    assert (evocade.directory / "play.png").read_bytes().startswith(b"\x89PNG")


def test_a_level_that_is_not_won_fails_and_names_the_budget(evocade):
    process = evocade("solve", *UNSOLVABLE, "--budget", "1e5", status=1)
    assert "no winning play within 100k steps" in process.stderr
    assert process.stdout == ""
    result = evocade.json("solve", *UNSOLVABLE, "--budget", "1e5", status=1)
    assert (result["won"], result["not_won"]) == (0, ["0"])
    assert 50_000 < result["searched"] <= 100_000
    assert "actions" not in result


def test_the_levels_that_were_not_won_are_named(evocade):
    many = ["solve", "cannon", "--budget", 112, "--episodes", 100]  # one try of 16 by 7 shots
    result = evocade.json(*many, status=1)
    lost = result["not_won"]
    assert 0 < result["won"] == 100 - len(lost)
    evocade("solve", "cannon", "--budget", 112, "--seed", lost[0], status=1)
    words = evocade(*many, status=1).stdout.split("Not won")[1].split()
    assert words == [*lost[:20], "and", str(len(lost) - 20), "more"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "GAME"),
        (["canon"], "cannon"),
        (["cannon", "--episodes", "0"], "episodes"),
        (["cannon", "--budget", "0"], "budget"),
        (["cannon", "--seed", "-1"], "seed"),
        (["cannon", "--set", "shot=3"], "shots"),
    ],
)
def test_wrong_usage_is_refused(evocade, arguments, cause):
    assert cause in evocade("solve", *arguments, status=2).stderr


def test_ctrl_c_reports_the_levels_so_far(evocade):
    with evocade.start("solve", "flappy", "--episodes", "1e6", "--threads", 1) as process:
        assert "levels searched" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    _, won, _, searched, *_ = out.split()
    assert 0 < int(won) == int(searched) < 1e6


def test_no_file_is_written(evocade):
    evocade("solve", "cannon")
    assert not list(evocade.directory.iterdir())
