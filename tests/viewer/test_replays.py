"""`replay` to files, and `leaderboard`."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import product

import pytest
from PIL import Image, ImageSequence

GAMES = ["flappy", "flutter", "runner", "platformer", "cannon", "cartpole"]
MINATAR_GAMES = [
    f"minatar-{name}" for name in ("breakout", "asterix", "freeway", "seaquest", "space-invaders")
]
METHODS = ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"]
SMALL_RUN_FLAGS = ("--seed", 1, "--threads", 1, "--population", 16, "--generations", 4)
PNG_FLAGS = ("--out", "a.png", "--scale", 0.1)


def execute_sql(evocade, statement, *values):
    with closing(sqlite3.connect(evocade.directory / "evocade.db")) as db, db:
        return db.execute(statement, values).fetchall()


def get_gif_duration(path):
    with Image.open(path) as gif:
        return sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) / 1000


def to_signed_int64(seed):
    return (int(seed) + 2**63) % 2**64 - 2**63


@pytest.mark.parametrize(
    ("game", "method"),
    [*product(GAMES, METHODS), *zip(MINATAR_GAMES, METHODS, strict=False)],
)
def test_a_replay_ends_with_the_logged_score(evocade, game, method):
    evocade("train", game, "--algo", method, "--set", "max_steps=300", *SMALL_RUN_FLAGS)
    summary = evocade.json("replay", "--generation", 3, *PNG_FLAGS)
    # If generation 3 is the champion, the default level is a test level.
    query = """SELECT score, steps FROM episodes WHERE generation = 3 AND seed = ?1
        UNION SELECT score, steps FROM tests WHERE seed = ?1"""
    assert execute_sql(evocade, query, to_signed_int64(summary["seed"])) == [
        (summary["score"], summary["steps"])
    ]
    assert summary["logged"]
    assert evocade.json("replay", "--network", *PNG_FLAGS)["logged"]
    flock = evocade.json("replay", "--generation", 3, "--flock", *PNG_FLAGS)
    assert [(flock["agents"],)] == execute_sql(
        evocade, "SELECT population FROM generations WHERE generation = 3"
    )


@pytest.mark.parametrize("extra_flags", [(), ("--seed", 5), ("--set", "gap=120"), ("--bests",)])
def test_a_replay_that_differs_from_its_log_fails(evocade, extra_flags):
    evocade("train", "flappy", *SMALL_RUN_FLAGS)
    execute_sql(evocade, "UPDATE episodes SET score = score + 1")
    result = evocade("replay", "--generation", 2, *extra_flags, *PNG_FLAGS, status=1)
    assert "differs from its log" in result.stderr
    assert not (evocade.directory / "a.png").exists()


def test_a_truncated_episode_replays_to_the_horizon(evocade):
    evocade("train", "flappy", "--horizon", 20, *SMALL_RUN_FLAGS)
    query = "SELECT seed FROM episodes WHERE generation = 2 AND steps = 20"
    seed = execute_sql(evocade, query)[0][0]
    summary = evocade.json("replay", "--generation", 2, "--seed", seed, *PNG_FLAGS)
    assert summary["steps"] == 20
    assert summary["logged"]


@pytest.mark.slow
def test_a_long_episode_is_fully_verified_and_displayed_to_the_step_limit(evocade):
    long_episode_flags = ("--set", "max_steps=1100000", "--horizon", 3000, "--test-episodes", 1)
    evocade("train", "flutter", *long_episode_flags, "--seed", 1, "--generations", 150)
    assert execute_sql(evocade, "SELECT steps FROM tests") == [(1100000,)]
    summary = evocade.json("replay", *PNG_FLAGS)
    assert (summary["steps"], summary["logged"]) == (1000000, False)


def test_the_solver_respects_its_budget(evocade):
    result = evocade("replay", "--solve", "runner", "--budget", 100, *PNG_FLAGS, status=1)
    assert "no winning play" in result.stderr


def test_a_cell_of_the_archive_plays(evocade):
    evocade("train", "cartpole", "--algo", "map-elites", "--grid", 1, *SMALL_RUN_FLAGS)
    assert evocade.json("replay", "--cell", "0,0", *PNG_FLAGS)["agents"] == 1


@pytest.mark.parametrize("game", GAMES)
def test_the_solver_wins(evocade, game):
    assert evocade.json("replay", "--solve", game, "--seed", 3, *PNG_FLAGS)["success"]


@pytest.mark.parametrize("game", GAMES)
def test_the_champion_plays_before_any_training(evocade, game):
    summary = evocade.json("replay", "--champion", game, "--network", *PNG_FLAGS)
    assert summary["logged"]
    assert summary["score"] > 0
    assert not (evocade.directory / "evocade.db").exists()


def test_a_genome_file_replays_its_run_without_the_database(evocade):
    evocade("train", "runner", "--algo", "neat", *SMALL_RUN_FLAGS)
    from_run = evocade.json("replay", *PNG_FLAGS)
    evocade("export", "--out", "best.json")
    (evocade.directory / "evocade.db").unlink()
    from_file = evocade.json("replay", "best.json", "--network", *PNG_FLAGS)
    for key in ("seed", "score", "steps", "logged"):
        assert from_file[key] == from_run[key]


def test_a_plugin_game_replays_with_the_game_flag(evocade, build):
    library = build / "examples" / "libtwo_poles.so"
    evocade("train", library, "--set", "max_steps=200", *SMALL_RUN_FLAGS)
    assert "--game" in evocade("replay", *PNG_FLAGS, status=1).stderr
    assert evocade.json("replay", "--game", library, "--network", *PNG_FLAGS)["logged"]
    assert evocade.json("replay", "--game", library, "--flock", *PNG_FLAGS)["agents"] == 16
    evocade("leaderboard", library, "--enter", 1)
    assert "a board is skipped" in evocade("leaderboard").stderr
    assert len(evocade.json("leaderboard", library, "--check")["boards"]) == 1


def test_clip_duration_follows_start_and_length(evocade):
    gif = evocade.directory / "a.gif"
    replay = ("replay", "--solve", "flappy", "--out", gif, "--scale", 0.25)
    for extra_flags, seconds in [((), 12), (("--length", 2), 2), (("--start", -1), 1.8)]:
        evocade(*replay, *extra_flags)
        assert get_gif_duration(gif) == pytest.approx(seconds, abs=0.06)
    assert Image.open(gif).size == (72, 128)


def test_a_png_shows_the_requested_frame(evocade):
    def render_png(*extra_flags):
        evocade("replay", "--solve", "runner", "--out", "a.png", *extra_flags)
        return Image.open(evocade.directory / "a.png").tobytes()

    assert (
        render_png("--start", 0)
        != render_png()
        != render_png("--start", 1)
        != render_png("--start", 1, "--boxes")
    )
    assert render_png("--start", -200) == render_png("--start", 0)


def test_an_mp4_needs_ffmpeg(evocade):
    replay = ("replay", "--solve", "cartpole", "--length", 1, "--scale", 0.33, "--out", "a.mp4")
    assert "ffmpeg" in evocade(*replay, env={"PATH": "/nowhere"}, status=1).stderr
    assert not list(evocade.directory.iterdir())
    if not shutil.which("ffprobe"):
        pytest.skip("ffmpeg is not installed")
    evocade(*replay)
    probe = ["ffprobe", "-show_entries", "format=duration", "-of", "csv=p=0", "a.mp4"]
    seconds = subprocess.run(probe, cwd=evocade.directory, capture_output=True, check=True).stdout
    assert float(seconds) == pytest.approx(1, abs=0.05)


def test_without_a_display_a_gif_is_written_to_an_unused_path(evocade):
    (evocade.directory / "replay.gif").write_text("mine")
    result = evocade("replay", "--solve", "cartpole", "--length", 0.2)
    assert "no display" in result.stderr
    assert "replay-2.gif" in result.stderr
    assert (evocade.directory / "replay.gif").read_text() == "mine"
    assert Image.open(evocade.directory / "replay-2.gif").format == "GIF"
    assert "no display" in evocade("play", "flappy", status=1).stderr
    assert not (evocade.directory / "evocade.db").exists()


def test_the_program_does_not_link_sdl(evocade):
    assert b"SDL" not in subprocess.run(["ldd", evocade.path], capture_output=True).stdout


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (("--solve", "flappy", "--network"), "no network"),
        (("--solve", "flappy", "--flock"), "generations of a run"),
        (("--solve", "flappy", "--start", 999), "past the episode's end"),
        (("--solve", "flappy", "--champion", "flappy"), "only one"),
        (("--flock", "--bests"), "not both"),
        (("--budget", 5), "--solve"),
        (("--solve", "flapy"), "flappy"),
        (("--champion", "flappy", "--generation", 2), "of a run"),
        (("--entry", 1, "--seed", 2), "its own level"),
    ],
)
def test_usage_errors_name_their_cause(evocade, args, expected_text):
    assert expected_text in evocade("replay", *args, *PNG_FLAGS, status=2).stderr


def test_the_leaderboard_ranks_by_game_and_options_and_checks_scores(evocade):
    evocade("train", "flappy", "--name", "novice", *SMALL_RUN_FLAGS)
    for seed in (1, 2, 2):
        evocade("leaderboard", "flappy", "--enter", "novice", "--seed", seed)
    evocade("train", "flappy", "--name", "expert", "--seed", 1, "--threads", 1)
    evocade("leaderboard", "flappy", "--enter", "expert")
    evocade("leaderboard", "flappy", "--enter", "novice", "--set", "gap=150")

    default_board, wide_gap_board = evocade.json("leaderboard", "--check")["boards"]
    assert (default_board["options"], list(wide_gap_board["options"])) == ({}, ["gap"])
    assert [entry["player"] == "novice" for entry in default_board["entries"]] == [False, True]
    (full_board,) = evocade.json("leaderboard", "flappy", "--set", "gap=110", "--all")["boards"]
    scores = [entry["score"] for entry in full_board["entries"]]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)
    assert evocade.json("leaderboard", "runner")["boards"] == []
    assert "flappy" in evocade("leaderboard", "runner", "--enter", "novice", status=1).stderr

    execute_sql(evocade, "UPDATE leaderboard SET score = 999 WHERE id = 1")
    assert "WRONG" in evocade("leaderboard", "--check", status=1).stdout
    assert "entry 1" in evocade("replay", "--entry", 1, *PNG_FLAGS, status=1).stderr
