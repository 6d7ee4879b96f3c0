"""Each game has a page from one template, whose tables come from its descriptor."""

import re

import pytest

pytestmark = pytest.mark.docs

COMMON = ["difficulty", "frame_skip", "sticky", "velocity", "observation"]
COMMON_WITH_OWN_DEFAULTS = ["max_steps", "rays", "ray_range"]
HEADINGS = ["Rules", "Levels", "Difficulties"]
TITLES = {"value": "Default", "help": "Meaning"}


def format_cell(column, value):
    text = f"{value:.4g}" if isinstance(value, float) else value or ""
    return f"`{text}`" if column == "name" else text.replace("|", "\\|")


def format_table(rows):
    columns = [column for column in rows[0] if any(row[column] is not None for row in rows)]
    lines = [
        [TITLES.get(column, column.capitalize()) for column in columns],
        ["---"] * len(columns),
    ]
    lines += [[format_cell(column, row[column]) for column in columns] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def format_tables(game):
    choices = ", ".join(f"{i} `{name}`" for i, name in enumerate(game["actions"]))
    controls = ", ".join(f"`{name}`" for name in game["controls"])
    sections = {
        "Actions": f"{choices}.\n" if choices else f"{controls}, each in -1..1.\n",
        "Observation": format_table(game["observations"]),
        "Rewards": format_table(game["rewards"]) if game["rewards"] else "",
        "Options": "These, and the [options of every game](../games.md#options-of-every-game).\n\n"
        + format_table([option for option in game["options"] if option["name"] not in COMMON]),
        "Variables": format_table(game["variables"]),
        "Behaviours": format_table(game["behaviours"]),
    }
    return "\n".join(f"## {title}\n\n{text}" for title, text in sections.items() if text)


def test_each_game_has_a_current_page(evocade, root, check_generated_tables):
    names = [game["name"] for game in evocade.json("games")["games"]]
    assert sorted(names) == sorted(page.stem for page in root.glob("docs/games/*.md"))
    for name in names:
        page = root / f"docs/games/{name}.md"
        check_generated_tables(page, format_tables(evocade.json("games", name)))
        assert set(HEADINGS) <= set(re.findall(r"^## (.*)", page.read_text(), re.MULTILINE))
        assert f"(../images/{name}.png)" in page.read_text()
        assert f"(games/{name}.md)" in (root / "docs/games.md").read_text()


def test_the_common_options_are_current(evocade, root, check_generated_tables):
    options = evocade.json("games", "flappy")["options"]
    common = [option for option in options if option["name"] in COMMON + COMMON_WITH_OWN_DEFAULTS]
    check_generated_tables(root / "docs/games.md", format_table(common))
