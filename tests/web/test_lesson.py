"""Follows docs/lesson.md in a browser, and checks the results that it states."""

import csv
import re
import shutil

import pytest

from tools.browser import wait_until

PAGE = "docs/lesson.md"
BASELINE_FIELDS = {"Seed": "1", "Generations": "60"}


@pytest.fixture
def lesson(root):
    return (root / PAGE).read_text()


def read_table(lesson, heading):
    table = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", lesson, re.MULTILINE)[1]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in table.splitlines()]


def train_with_form(browser, fields):
    """Fills in the fields whose labels start with the keys, and returns the champion's score."""
    browser.click("#train")
    if not browser.query("details", "open"):
        browser.click("summary")
    names = dict(
        browser.evaluate("""[...document.querySelectorAll("#settings label")].map(
            (label) => [label.firstChild.textContent, label.control.name])""")
    )
    for label, value in fields.items():
        (name,) = [name for text, name in names.items() if text.startswith(label)]
        browser.query(f"[name={name}]", "focus()")
        browser.press_keys(*value)
    browser.click("#start")
    browser.wait_for_text("#digest", ".")
    return float(re.search(r"scores (\S+) on 1000", browser.query("#status", "textContent"))[1])


def test_the_lesson_names_the_buttons_of_the_page(browser, arcade, lesson, root):
    browser.open_page(arcade)
    page_text = browser.query("body", "textContent")
    footer_source = (root / "viewer/screens/replay/footer.c").read_text()
    for label in re.findall(
        r"\*\*(?!Exercise|Flappy)(\w[^*]*)\*\*", " ".join(lesson.split()).replace(".** ", ". ")
    ):
        assert label in page_text or f'"{label}"' in footer_source, label


@pytest.mark.slow
def test_experiments_give_the_stated_scores(browser, arcade, lesson, wait_for_title):
    experiments = read_table(lesson, "Experiment")
    assert len(experiments) == 6
    for name, field, value, expected_score in experiments:
        browser.open_page(arcade, "play=flappy")
        wait_for_title("Ready")
        score = train_with_form(browser, BASELINE_FIELDS | ({field: value} if field else {}))
        assert round(score) == int(expected_score), name


def test_the_wrong_reward_makes_the_bird_dive(evocade, lesson):
    (option,) = [row[2] for row in read_table(lesson, "Experiment") if row[0] == "Wrong reward"]
    evocade("train", "flappy", "--seed", 1, "--generations", 60, "--set", option)
    # With no flap but the first, the bird reaches the ground within a second.
    assert evocade.json("replay", "--generation", 60, "--out", "a.png")["steps"] < 60


def test_the_champion_fails_in_weak_gravity(browser, arcade, code_blocks, wait_for_title):
    browser.open_page(arcade, code_blocks(PAGE, "text")[0].strip().partition("#")[2])
    assert int(re.search(r"ended with (\d+)", wait_for_title("ended with"))[1]) < 5


@pytest.mark.slow
def test_the_teacher_grades_files_with_a_reused_name(
    browser, evocade, shell, code_blocks, lesson, wait_for_title, arcade
):
    preparation, grading = code_blocks(PAGE, "sh")
    shell(preparation)
    browser.open_page(evocade.directory / arcade.name, "play=flappy")
    wait_for_title("Ready")
    for path in browser.download_directory.glob("pair-1*"):
        path.unlink()

    def list_downloads():
        paths = browser.download_directory.glob("pair-1*.json")
        return [path for path in paths if path.stat().st_size]

    # The form keeps its values, so the second run has the first's name, and seed 77.
    page_scores = []
    for fields in (dict(read_table(lesson, "Field")) | {"Seed": "7"}, {"Seed": "7"}):
        page_scores.append(train_with_form(browser, fields))
        browser.click("#download")
        wait_until(lambda: len(list_downloads()) == len(page_scores))
    for path in list_downloads():
        shutil.copy(path, evocade.directory / "class")
    (evocade.directory / "class/damaged.json").write_text("{")

    shell(grading)
    with (evocade.directory / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["player"] for row in rows if row["error"]] == ["class/damaged.json"]
    scores = sorted(float(row["mean_score"]) for row in rows if not row["error"])
    # The teacher's levels differ from the page's.
    assert scores == pytest.approx(sorted(page_scores), rel=0.2)
