"""Every name that users type or that files store is still there.

Macros derive flags, option keys, variable names and columns from C field names, so renaming a
field would change a stored format and still compile. The fixture lists the released names.
"""

import re
import sqlite3
from contextlib import closing

GAME_TABLES = ("observations", "rewards", "options", "variables", "behaviours")
METHODS = ("ga", "es", "cmaes", "neat", "map-elites", "random")
JSON_COMMANDS = ("runs", "runs 1", "eval 1 --episodes 4", "verify 1", "solve flappy", "report")


def list_json_keys(value, path):
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"{path}.{key}"
            yield from list_json_keys(child, f"{path}.{key}")
    elif isinstance(value, list):
        for child in value:
            yield from list_json_keys(child, path)


def list_flags(evocade):
    manual = evocade("help", "--format", "markdown").stdout
    for section in manual.split("\n## evocade ")[1:]:
        command = section.split()[0]
        for flag in re.findall(r"^\| `(--[\w-]+)", section, re.MULTILINE):
            yield f"flag {command} {flag}"


def list_game_names(evocade):
    for summary in evocade.json("games")["games"]:
        name = summary["name"]
        game = evocade.json("games", name)
        yield from (f"{name} action {action}" for action in game["actions"] + game["controls"])
        for table in GAME_TABLES:
            yield from (f"{name} {table} {row['name']}" for row in game[table])
        for option in game["options"]:
            if ", " in option["range"]:
                choices = option["range"].split(", ")
                yield from (f"{name} choice {option['name']}={choice}" for choice in choices)
    yield from list_json_keys(evocade.json("games", "flappy"), "json games ")


def list_stored_names(evocade, database_path):
    for method in METHODS:
        run = evocade.json("train", "flappy", "--algo", method, "--seed", 1, "--generations", 1)
        yield from list_json_keys(run, f"json train {method} ")
    for command in JSON_COMMANDS:
        output = evocade.json(*command.split())
        yield from list_json_keys(output, f"json {command.split()[0]} ")
    with closing(sqlite3.connect(database_path)) as database:
        query = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
        yield from (f"column {table}.{column}" for table, column in database.execute(query))


def list_names(evocade, directory):
    stored = list_stored_names(evocade, directory / "evocade.db")
    return {*list_flags(evocade), *list_game_names(evocade), *stored}


def test_released_names_are_kept(evocade, root, tmp_path):
    released = set((root / "tests/fixtures/released_names.txt").read_text().splitlines())
    assert len(released) > 500
    assert released - list_names(evocade, tmp_path) == set()
