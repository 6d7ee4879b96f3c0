"""Opening genome files in the arcade. The program's reader is the reference."""

import json

import pytest

HOSTILE_TEXT = "<img src=x onerror=alert(1)><script>alert(2)"


@pytest.fixture
def champion(root):
    return (root / "data/champions/runner.json").read_text()


@pytest.fixture
def open_file(browser, arcade, wait_for_title, tmp_path):
    browser.open_page(arcade, "play=flappy")
    wait_for_title("flappy - Ready")

    def open_contents(contents, name="genome.json"):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        browser.select_file("#file", path)
        return path

    return open_contents


def replace_value(text, *keys, value):
    file = parent = json.loads(text)
    for key in keys[:-1]:
        parent = parent[key]
    parent[keys[-1]] = value
    return json.dumps(file)


def test_invalid_files_get_messages(browser, evocade, open_file, champion, wait_for_title):
    cases = [
        ("", "not valid JSON"),
        (champion[: len(champion) // 2], "not valid JSON"),
        (champion.encode("utf-16"), "UTF-16 or binary"),
        (b"\x89PNG\r\n\x1a\n\0", "UTF-16 or binary"),
        (champion.encode().replace(b"runner", b"\xff"), "not valid JSON"),
        ("[" * 100_000 + "]" * 100_000, "not valid JSON"),
        (" " * (33 << 20), "larger than the limit"),
        ('{"weights": [1, 2]}', "not an Evocade genome"),
        ("null", "not an Evocade genome"),
        (replace_value(champion, "version", value=99), "from a newer Evocade"),
        (replace_value(champion, "game", value=7), "'game' must be a string"),
        (replace_value(champion, "game", value="two_poles"), "two_poles"),
        (replace_value(champion, "game", value="runner\0"), "u0000"),
        (replace_value(champion, "game", value=HOSTILE_TEXT), "<img src=x"),
        (replace_value(champion, "game_version", value=99), "version 99"),
        (replace_value(champion, "network", value=[]), "in network"),
        (replace_value(champion, "network", "weights", 0, value=0.5), "were edited"),
        (replace_value(champion, "network", "weights", 0, value=1e300), "fits a float"),
        (replace_value(champion, "network", "hidden", value=[4000]), "weights"),
        (replace_value(champion, "options", "level", value="/etc/passwd"), "level"),
        (replace_value(champion, HOSTILE_TEXT, value=1), "unknown key '<img"),
    ]
    for index, (contents, message) in enumerate(cases):
        path = open_file(contents, f"case-{index}.json")
        assert message in browser.wait_for_text("#error", f"^case-{index}.json"), index
        assert browser.query("#error", "childElementCount") == 0, index
        evocade("eval", path, status=1)
    wait_for_title("flappy - Ready")


@pytest.mark.slow
def test_saved_variants_open(browser, open_file, champion, wait_for_title):
    variants = {
        "bom": "\ufeff" + champion,
        "crlf": champion.replace("\n", "\r\n"),
        "minified": json.dumps(json.loads(champion), separators=(",", ":"), sort_keys=True),
    }
    for name, contents in variants.items():
        open_file(contents, f"{name}.json")
        wait_for_title(f"runner - {name}.json")
        assert browser.query("#error", "textContent") == "", name


@pytest.mark.slow
def test_file_name_stays_text(browser, open_file, champion, wait_for_title):
    open_file(champion, HOSTILE_TEXT + "%s%n.json")
    wait_for_title("<img src=x.*%s%n")
    assert browser.query("#genome-name", "textContent") == HOSTILE_TEXT + "%s%n.json"
    assert browser.query("img", "tagName") is None


@pytest.mark.slow
def test_dropped_file_plays_as_in_the_program(
    browser, evocade, open_file, champion, wait_for_title
):
    (evocade.directory / "dropped.json").write_text(champion)
    expected_score = int(evocade.json("replay", "dropped.json", "--out", "a.png")["score"])
    # WebDriver cannot drag a file from outside the browser, so this event is synthetic.
    browser.evaluate(f"""(() => {{
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([{json.dumps(champion)}], "dropped.json"));
        stage.dispatchEvent(new DragEvent("drop", {{dataTransfer, bubbles: true}}));
    }})()""")
    wait_for_title("runner - dropped.json")
    browser.press_keys("End")
    wait_for_title(f"ended with {expected_score} ")
    browser.click("#race-genome")
    wait_for_title("runner - Ready")
