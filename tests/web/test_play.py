"""Playing in the arcade, with real key, mouse and touch events."""

import pytest

PHONE_SIZE = (390, 750, 2)
# Every flight of this game ends at once, with a score above zero.
SHORT_GAME = "play=cartpole"


def send_press(browser, device):
    if device == "keyboard":
        browser.press_keys(" ")
    else:
        browser.drag_pointer("canvas", [(0.5, 0.08)], device)


def press_until(browser, device, state):
    """The game-over screen ignores presses at first."""
    for _ in range(200):
        send_press(browser, device)
        browser.evaluate("new Promise(r => requestAnimationFrame(() => setTimeout(r, 50)))")
        if state in browser.evaluate("document.title"):
            return
    pytest.fail(f"the title never contained {state}")


@pytest.mark.parametrize(
    "device", ["keyboard", *(pytest.param(d, marks=pytest.mark.slow) for d in ("mouse", "touch"))]
)
def test_play_die_and_restart(browser, arcade, wait_for_title, device):
    if device == "touch":
        browser.set_viewport(*PHONE_SIZE)
    browser.open_page(arcade, "play=flappy")
    wait_for_title("flappy - Ready")
    send_press(browser, device)
    wait_for_title("Game over")
    press_until(browser, device, "Ready")


@pytest.mark.slow
def test_best_score_survives_reload(browser, arcade, wait_for_title):
    browser.open_page(arcade, SHORT_GAME)
    browser.evaluate("localStorage.clear()")
    browser.open_page(arcade, SHORT_GAME)
    assert "best" not in wait_for_title("Ready")
    browser.press_keys(" ")
    best = wait_for_title(r"best [1-9]").split(" - ")[-2]
    browser.open_page(arcade, SHORT_GAME)
    assert f"Ready - {best} -" in wait_for_title("Ready")
    browser.open_page(arcade, SHORT_GAME + "&set=sticky=0.1")
    assert "best" not in wait_for_title("Ready")


@pytest.mark.slow
@pytest.mark.parametrize("device", ["keyboard", "mouse", "touch"])
def test_cannon_fires_with_sound(browser, arcade, wait_for_title, device):
    browser.open_page(arcade, "play=cannon&set=level=1")
    wait_for_title("cannon")
    browser.evaluate("""(() => {
        window.titles = new Set();
        window.peaks = [];
        new MutationObserver(() => titles.add(document.title))
            .observe(document.querySelector("title"), {childList: true});
        const copy = AudioBuffer.prototype.copyToChannel;
        AudioBuffer.prototype.copyToChannel = function (samples, channel) {
            peaks.push(samples.reduce((a, b) => Math.max(a, b)));
            copy.call(this, samples, channel);
        };
    })()""")
    browser.press_keys("b", "b")
    if device == "keyboard":
        browser.press_keys(" ", hold_milliseconds=1500)
    else:
        browser.drag_pointer("canvas", [(0.4, 0.4), (0.5, 0.3)], device, hold_milliseconds=1500)
    browser.wait_for_text("html", "^0[.][1-9]", "ownerDocument.defaultView.peaks[0]?.toString()")
    assert any("Charging" in title for title in browser.evaluate("[...titles]"))


@pytest.mark.slow
def test_menu_and_toolbar_select_games_and_modes(browser, arcade, wait_for_title):
    browser.open_page(arcade)
    wait_for_title("Evocade")
    browser.press_keys("ArrowRight", "Enter")
    wait_for_title("flutter - Ready")
    browser.click("#watch")
    wait_for_title("flutter champion")
    browser.click("#race")
    wait_for_title("flutter - Ready")
    browser.press_keys(" ")
    wait_for_title("Game over")
    browser.click("#menu")
    wait_for_title("^(?!flutter)")


@pytest.mark.slow
@pytest.mark.parametrize("size", [PHONE_SIZE, (750, 340, 2), (1920, 1080, 1)], ids=str)
@pytest.mark.parametrize("link", ["play=flappy", "watch=runner"])
def test_canvas_fills_the_stage(browser, arcade, wait_for_title, size, link):
    browser.set_viewport(*size)
    browser.open_page(arcade, link)
    wait_for_title(link.split("=")[1])
    stage, canvas = (browser.query(s, "getBoundingClientRect()") for s in (".stage", "canvas"))
    fraction = max(canvas["width"] / stage["width"], canvas["height"] / stage["height"])
    assert fraction == pytest.approx(1, abs=0.01)
    assert stage["height"] > 0.85 * size[1]
    assert browser.query("nav", "scrollWidth") <= size[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "link, message",
    [
        ("play=flapy", "did you mean 'flappy'"),
        ("play=flappy&set=gap=1", "gap"),
        ("play=flappy&set=gap", "not KEY=VALUE"),
        ("play=flappy&algo=ga", "unknown key 'algo'"),
        ("play=platformer&set=level=../mine.txt", "mine.txt"),
        ("train=flappy&population=0", "population"),
        ("train=flappy&algo=%3Cimg%20src=x%3E", "<img src=x>"),
    ],
)
def test_invalid_link_gets_a_message(browser, arcade, link, message):
    browser.open_page(arcade, link)
    browser.wait_for_text("#error", message)
    assert browser.query("#error", "childElementCount") == 0
