"""Replay pages, alone and in reports."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

HOSTILE_NAME = "</title></script><img src=x onerror=alert(1)>'\"&amp;%s"


@pytest.fixture
def open_replay(browser, evocade, wait_for_title):
    def open_page(*arguments):
        result = evocade.json("replay", *arguments, "--out", "replay.html")
        browser.open_page(evocade.directory / "replay.html")
        wait_for_title("Evocade")
        return result

    return open_page


def get_tick(title):
    return int(re.search(r"tick (\d+)", title)[1])


@pytest.mark.parametrize("device", ["mouse", pytest.param("touch", marks=pytest.mark.slow)])
def test_scrubbing(browser, open_replay, wait_for_title, device):
    result = open_replay("--champion", "flappy", "--network")
    browser.press_keys("p", "End", ",")
    last_tick = get_tick(wait_for_title(r"paused at tick \d{4}"))
    browser.press_keys("r")
    wait_for_title("paused at tick 0 ")
    # The bar is 32 units below the game, whose height is 512 of the image's 588.
    bar_y = (512 + 32) / 588
    browser.drag_pointer("canvas", [(0.1, bar_y), (0.3, 0.5), (0.5, 0.2)], device)
    tick = get_tick(wait_for_title(r"paused at tick \d{4}"))
    assert tick == pytest.approx(last_tick / 2, rel=0.02)
    browser.press_keys("End")
    wait_for_title(f"ended with {result['score']:.0f} ")


@pytest.mark.slow
def test_generations_and_flocks_equal_the_programs(browser, evocade, open_replay, wait_for_title):
    evocade("train", "flappy", "--seed", 2, "--generations", 9, "--name", HOSTILE_NAME)
    seed = open_replay("--generation", 6)["seed"]
    assert HOSTILE_NAME in wait_for_title("generation 6 of 9")
    assert browser.query("img", "tagName") is None
    steps = [("]", 7, []), ("g[", 6, ["--flock"]), ("g[", 5, ["--bests"])]
    for keys, generation, flags in steps:
        browser.press_keys(*keys)
        wait_for_title(f"generation {generation} of 9 - (playing|ended)")
        arguments = ["--generation", generation, "--seed", seed, "--out", "a.png", *flags]
        expected_score = evocade.json("replay", *arguments)["score"]
        browser.press_keys("End")
        wait_for_title(f"ended with {expected_score:.0f} ")


@pytest.mark.slow
def test_action_log_with_level_file(browser, evocade, root, open_replay, wait_for_title):
    level = root / "data/levels/platformer/1.txt"
    result = open_replay("--solve", "platformer", "--set", f"level={level}")
    browser.press_keys("End")
    wait_for_title(f"the solver - ended with {int(result['score'])} ")


@pytest.mark.slow
def test_damaged_page_gets_a_message(browser, evocade):
    evocade("replay", "--champion", "flappy", "--out", "replay.html")
    path = evocade.directory / "replay.html"
    path.write_text(re.sub("data-replay='....", "data-replay='", path.read_text()))
    browser.open_page(path)
    browser.wait_for_text("body > p", "damaged")


@pytest.mark.slow
def test_report_replays_are_independent(browser, evocade):
    evocade("sweep", "flappy", "--algo", "ga,es", "--seeds", 1, "--generations", 20)
    evocade("report", "--out", "report.html")
    browser.open_page(evocade.directory / "report.html")
    browser.query(".stage", "scrollIntoView()")
    first, second = (f"figure:nth-child({index}) .stage" for index in (1, 2))
    for stage in (first, second):
        browser.wait_for_text(stage, "generation", "ariaLabel")
    browser.click(second)
    browser.press_keys(",", "r", ".")
    browser.wait_for_text(second, "paused at tick 1 ", "ariaLabel")
    assert "paused" not in browser.query(first, "ariaLabel")


@pytest.mark.slow
def test_pictures_match_the_native_ones(browser, evocade, open_replay, wait_for_title):
    """Rasterisers differ at edges, so only the pixels that differ visibly are counted."""
    fractions = {}
    for game in evocade.json("games")["games"]:
        name = game["name"]
        evocade(*f"train {name} --algo ga --seed 1 --generations 2 --test-episodes 0".split())
        flags = ["--flock", "--boxes"]
        evocade("replay", *flags, "--start", -2, "--scale", 1.5, "--out", "native.png")
        expected = Image.open(evocade.directory / "native.png").convert("RGB")
        browser.set_viewport(round(expected.width / 1.5), 2 * expected.height, 1.5)
        open_replay(*flags)
        browser.press_keys(",", "End", "ArrowLeft")
        wait_for_title("paused at tick")
        # Seeking spreads the ghosts' ticks over several frames.
        browser.evaluate("new Promise(r => setTimeout(() => requestAnimationFrame(r), 500))")
        data = base64.b64decode(browser.query("canvas", "toDataURL()").split(",")[1])
        actual = Image.open(io.BytesIO(data)).convert("RGB").crop((0, 0, *expected.size))
        actual.save(evocade.directory / f"{name}-page.png")
        expected.save(evocade.directory / f"{name}-native.png")
        difference = np.abs(np.asarray(actual, int) - np.asarray(expected))
        fractions[name] = (difference.max(axis=2) > 48).mean()
    assert {name: fraction for name, fraction in fractions.items() if fraction > 0.01} == {}
