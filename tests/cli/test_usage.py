"""The command line itself: help, usage errors, exit statuses, and the manual."""

import json
import re

import pytest


def list_commands(evocade):
    return re.findall(r"^  ([a-z]+) ", evocade("--help").stdout, re.MULTILINE)


def test_every_command_has_help_and_examples_that_parse(evocade):
    assert {"games", "train", "resume", "runs", "eval", "verify", "merge"} <= set(
        list_commands(evocade)
    )
    for name in list_commands(evocade):
        text = evocade(name, "--help").stdout
        assert text == evocade("help", name).stdout == evocade.json(name, "-h")["help"]
        assert "--db PATH" in text
        for example in re.findall(r"^  evocade (.*)", text, re.MULTILINE):
            evocade(*example.split(), "--help")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no command"),
        ("trian flappy", "did you mean 'train'"),
        ("train", "train needs GAME"),
        ("train flappy flutter", "unexpected 'flutter'"),
        ("train flapy", "did you mean 'flappy'"),
        ("train flappy --popluation 5", "did you mean '--population'"),
        ("train flappy --train_levels 5", "did you mean '--train-levels'"),
        ("train flappy --pipe-speed 4", "--set"),
        ("train flappy --populat 5", "did you mean '--population'"),
        ("train flappy -x", "unknown flag '-x'"),
        ("train flappy --seed", "--seed needs a value"),
        ("train flappy --algo cma", "did you mean 'cmaes'"),
        ("train flappy --set gapp=100", "did you mean 'gap'"),
        ("train flappy --set gap=1", "20..400"),
        ("train flappy --set gap", "not KEY=VALUE"),
        ("train flappy --fitness scoer", "did you mean 'score'"),
        ("train flappy --algo ga --learning-rate 1", "an option of es"),
        ("train flappy --algo ga --sigma 0,5", "with a point"),
        ("train flappy --steps 1,000", "an integer"),
        ("train flappy --steps 10m", "an integer"),
        ("train flappy --steps 1e3k", "an integer"),
        ("train flappy --gens 5", "did you mean '--generations'"),
        ("train flappy --pop 5", "did you mean '--population'"),
        ("train cannon --set level=13", "choose from 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12"),
        ("train flappy --generations 1.5", "an integer"),
        ("train flappy --seed 18446744073709551616", "0..18446744073709551615"),
        ("train flappy --recurrent=maybe", "true or false"),
        ("train flappy --threads 0", "1..1024"),
        ("train flappy --name 12", "id"),
        ("runs --threads 2", "unknown flag '--threads'"),
        ("games --set gap=100", "needs a game"),
    ],
)
def test_usage_error_is_named_and_creates_no_file(evocade, words, message):
    process = evocade(*words.split(), status=2)
    assert message in process.stderr
    assert not process.stdout
    assert not list(evocade.directory.iterdir())


def test_a_failure_is_json_too(evocade):
    assert "did you mean" in evocade.json("train", "flappy", "--sede", 1, status=2)["error"]
    assert "no database" in evocade.json("resume", status=1)["error"]


def test_flags_may_come_anywhere(evocade, train):
    train("--db=other.db", "--recurrent=false", "--name", "-x")
    listed = json.loads(evocade("--json", "--db", "other.db", "runs", "--", "-x").stdout)
    assert listed["settings"]["recurrent"] == "false"
    assert evocade("--version").stdout == f"evocade {listed['version']}\n"


@pytest.mark.parametrize("name", ["a!#:+b", "$HOME %s", "--json", "a=b"])
def test_flag_values_are_stored_as_typed(evocade, train, name):
    assert train("--name", name, "--db", "p.db")["name"] == name


def test_games_come_from_their_descriptors(evocade):
    names = [game["name"] for game in evocade.json("games")["games"]]
    assert {"flappy", "flutter", "runner", "platformer", "cannon", "cartpole"} <= set(names)
    for name in names:
        game, text = evocade.json("games", name), evocade("games", name).stdout
        cell_count = 100 if name.startswith("minatar") else 1
        assert cell_count * len(game["observations"]) == game["observation_size"]
        assert game["algo"] in game["training"]
        for row in game["observations"] + game["rewards"] + game["options"] + game["variables"]:
            assert row["help"] in text
    hard = evocade.json("games", "flappy", "--set", "difficulty=hard")["options"]
    gap = next(option for option in hard if option["name"] == "gap")
    assert gap["value"] == gap["hard"]


def test_the_man_page_has_every_flag(evocade, build):
    page = (build / "evocade.1").read_text().replace("\\-", "-")
    for name in list_commands(evocade):
        assert f"evocade {name} " in page
        for flag in re.findall(r"^  (--[a-z0-9-]+)", evocade(name, "-h").stdout, re.MULTILINE):
            assert f".B \\&{flag}" in page


@pytest.mark.docs
def test_the_commands_page_is_current(evocade, root, check_generated_tables):
    check_generated_tables(
        root / "docs/commands.md", evocade("help", "--format", "markdown").stdout + "\n"
    )
