"""End-to-end window tests. Each synchronises on the title, the pixels or the database."""

import array
import re
import signal
import sqlite3
from contextlib import closing

import pytest

SMALL_RUN_FLAGS = ("--seed", 1, "--threads", 1, "--population", 32)


def make_set_flags(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


# With low gravity and full-height gaps, the bird scores regardless of input timing.
EASY_FLAPPY_FLAGS = make_set_flags(
    gap=400, gap_min=200, gap_max=200, gravity=0.05, flap=0, start_y=40, pipe_speed=12
)


def read_entries(evocade):
    with closing(sqlite3.connect(evocade.directory / "evocade.db")) as db:
        db.row_factory = sqlite3.Row
        return db.execute("SELECT * FROM leaderboard ORDER BY id").fetchall()


def parse_tick(title):
    return int(re.search(r"at tick (\d+)", title)[1])


def test_play_records_scores_and_shows_the_best_in_the_next_session(evocade, launch_window):
    window = launch_window("play", "flappy", "--name", "Zoë", *EASY_FLAPPY_FLAGS)
    assert "best" not in window.wait_for_title("Ready")
    window.press_keys("space")
    title = window.wait_for_title("Game over")
    (first,) = read_entries(evocade)
    assert first["score"] >= 3
    assert first["player"] == "Zoë"
    assert not first["agent"]
    assert 1 in array.array("i", first["actions"])
    assert f"best {first['score']:.0f}" in title
    window.wait_for_title("Ready", on_retry=lambda: window.press_keys("r"))
    window.click(100, 30)
    window.wait_for_title("Game over")
    assert "games played: 2" in window.quit()

    best = max(entry["score"] for entry in read_entries(evocade))
    assert (
        f"Ready - best {best:.0f}"
        in launch_window("play", "flappy", *EASY_FLAPPY_FLAGS).get_title()
    )
    assert evocade.json("replay", "--entry", 1, "--out", "a.png")["score"] == first["score"]


def test_hold_a_key_in_a_grid_game_and_replay_the_entry(evocade, launch_window):
    # No enemy spawns in the first 20 steps.
    window = launch_window("play", "minatar-seaquest", "--set", "max_steps=20", width=480)
    window.wait_for_title("Ready")
    window.run_xdotool("keydown", "Down")
    window.wait_until(
        lambda: "Ready" not in (title := window.get_title()) and "Playing" not in title
    )
    window.run_xdotool("keyup", "Down")
    window.quit()
    (entry,) = read_entries(evocade)
    assert list(array.array("i", entry["actions"])) == [4] * 20
    assert evocade.json("replay", "--entry", 1, "--out", "a.png")["steps"] == 20


def test_fire_the_cannon_and_win_a_level(evocade, launch_window):
    # With a fixed power, a horizontal shot wins level 1 regardless of the charge time.
    window = launch_window(
        "play", "cannon", *make_set_flags(power_min=100, ball_radius=30), width=550
    )
    window.wait_for_title("Menu")
    window.press_keys("Return")
    window.wait_for_title("level 1 - Playing")
    window.move_pointer(320, 240, "mousedown", 1)
    window.wait_for_title("Charging")
    window.run_xdotool("mouseup", 1)
    window.wait_for_title("Level won")
    assert read_entries(evocade)[0]["success"]
    window.wait_for_title("level 2", on_retry=lambda: window.press_keys("Return"))
    window.click(20, 419)
    window.wait_for_title("Menu")


def test_pause_scrub_and_take_over_a_replay(evocade, launch_window):
    window = launch_window("replay", "--solve", "flappy")
    window.wait_for_title("playing")
    window.press_keys("space")
    paused = parse_tick(window.wait_for_title("paused"))
    window.press_keys("period")
    window.wait_for_title(f"paused at tick {paused + 1} ")
    window.move_pointer(30, 544, "mousedown", 1)
    window.move_pointer(144, 544, "mouseup", 1)
    window.wait_until(lambda: 4900 < parse_tick(window.get_title()) < 5100)
    window.press_keys("t")
    middle = parse_tick(window.wait_for_title("your turn"))
    window.press_keys("space")
    # A pair of pipes passes every 60 ticks, and one flap does not last long.
    score = int(re.search(r"ended with (\d+)", window.wait_for_title("ended"))[1])
    assert score == pytest.approx(middle / 60, abs=2)
    window.press_keys("End")
    window.wait_for_title("ended with 166")
    window.quit()


def test_generation_keys_network_toggle_and_letterboxed_resize(evocade, launch_window):
    evocade("train", "flappy", "--generations", 3, *SMALL_RUN_FLAGS)
    window = launch_window("replay", "--generation", 2, "--flock")
    window.wait_for_title("generation 2 of 3")
    window.press_keys("bracketright")
    window.wait_for_title("generation 3 of 3")
    window.press_keys("1")
    window.wait_for_title("generation 1 of 3")
    initial_width = window.get_size()[0]
    window.press_keys("n")
    window.wait_until(lambda: window.get_size()[0] > 2 * initial_width)
    window.run_xdotool("windowmove", window.id, 0, 0, "windowsize", window.id, 900, 294)

    def is_centred_at_half_size():
        box = window.capture_image().getbbox()
        return box == pytest.approx((450 - 172, 0, 450 + 172, 294), abs=2)

    window.wait_until(is_centred_at_half_size)


def test_the_opponent_gets_its_own_entry(evocade, launch_window):
    evocade("train", "flappy", "--generations", 2, "--name", "opponent", *SMALL_RUN_FLAGS)
    window = launch_window("play", "flappy", "--against", "opponent", "--seed", 7)
    window.press_keys("space")
    window.wait_for_title("Game over")
    user_entry, agent = read_entries(evocade)
    assert (user_entry["agent"], agent["agent"], agent["player"]) == (0, 1, "opponent")
    assert user_entry["seed"] == agent["seed"] == 7
    assert agent["score"] == evocade.json("replay", "--seed", 7, "--out", "a.png")["score"]


@pytest.mark.parametrize("muted", [False, True])
def test_sounds_reach_the_device_unless_muted(evocade, launch_window, muted):
    audio_path = evocade.directory / "audio_path.raw"
    env = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(audio_path)}
    window = launch_window("play", "flappy", env=env)
    window.press_keys(*["m"] * muted, "space")
    window.wait_for_title("Game over")
    size = audio_path.stat().st_size
    window.wait_until(lambda: audio_path.stat().st_size > size + 20000)
    assert any(audio_path.read_bytes()) != muted


def test_play_is_silent_where_there_is_no_audio_device(launch_window):
    window = launch_window("play", "flutter", width=320, env={"SDL_AUDIODRIVER": "none-such"})
    window.press_keys("space")
    window.wait_for_title("Game over")
    window.quit()


def test_watching_does_not_change_the_run(evocade, launch_window):
    train = ("train", "flappy", "--generations", 5, *SMALL_RUN_FLAGS)
    digest = evocade.json(*train)["digest"]
    window = launch_window(*train, "--watch", "--json", width=688)
    window.wait_for_title("run 2, generation 2 of 5")
    assert digest in window.quit()
    assert evocade.json(*train, "--watch")["digest"] == digest


@pytest.mark.parametrize("algo", ["ga", "ppo"])
def test_watch_navigates_generations_during_training(launch_window, algo):
    flags = ("--algo", algo, "--seed", 1, "--threads", 1, "--seconds", 600, "--watch")
    window = launch_window("train", "pendulum", *flags, width=800)
    # A pendulum's generation is displayed for 8 seconds, however fast training is.
    window.wait_for_title("run 1, generation 1 of")
    window.press_keys("e")
    window.wait_until(lambda: int(re.search(r" of (\d+)", window.get_title())[1]) >= 4)
    for key, generation in [("bracketright", 2), ("j", 4), ("bracketleft", 3)]:
        window.press_keys(key)
        window.wait_for_title(f"generation {generation} of")
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(timeout=120) == 130


def test_the_menu_starts_games_and_escape_returns_to_it(evocade, launch_window):
    window = launch_window("play", "--name", "Ada", width=800)
    window.click(80, 90)
    window.wait_for_title("flappy - Ready")
    window.press_keys("space")
    window.wait_for_title("Game over")
    window.wait_for_title("Ready", on_retry=lambda: window.press_keys("k"))
    window.press_keys("Escape")
    window.wait_for_title("Choose a game: flappy")
    window.press_keys("Right", "Return")
    window.wait_for_title("flutter - Ready")
    assert "games played: 1" in window.quit()
    assert [entry["game"] for entry in read_entries(evocade)] == ["flappy"]


@pytest.mark.parametrize("flags", [("--set", "gap=100"), ("--against", "champion")])
def test_the_menu_refuses_flags_that_depend_on_a_game(evocade, flags):
    with evocade.start("play", *flags) as process:
        assert f"{flags[0]} requires a GAME" in process.communicate()[1]


def test_an_interrupt_closes_the_window(launch_window):
    window = launch_window("replay", "--solve", "cartpole", width=600)
    window.press_keys("p")
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(timeout=120) == 130
