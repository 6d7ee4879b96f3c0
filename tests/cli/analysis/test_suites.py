import shutil
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from scipy import stats

TINY_FLAGS = "--generations", 2, "--population", 4, "--episodes", 1, "--test-episodes", 4
MINATAR_GAMES = [
    f"minatar-{name}" for name in ("breakout", "asterix", "freeway", "space-invaders", "seaquest")
]


@pytest.fixture(scope="module")
def suite_database(make_evocade):
    program = make_evocade()
    program("sweep", "minatar", "--algo", "ga,es", "--hidden", "none", "--seeds", 5, *TINY_FLAGS)
    return program.directory / "evocade.db"


@pytest.fixture
def evocade_with_suite(evocade, suite_database):
    shutil.copy(suite_database, evocade.directory)
    return evocade


def get_planned_commands(program, *args):
    return program.json("sweep", *args, "--seeds", 1, "--dry-run")["commands"]


@pytest.mark.parametrize(
    ("suite", "games"),
    [
        ("minatar", MINATAR_GAMES),
        ("classic", ["cartpole", "acrobot", "pendulum", "mountain-car", "mountain-car-continuous"]),
        ("arcade-hard", ["flappy", "flutter", "runner", "platformer", "cannon"]),
    ],
)
def test_suite_expands_to_its_games(evocade, suite, games):
    assert [command.split()[2] for command in get_planned_commands(evocade, suite)] == games


def test_suite_sets_its_options(evocade):
    for command in get_planned_commands(evocade, "arcade-hard"):
        assert {"difficulty=hard", "observation=raw"} <= set(command.split())


def test_option_list_multiplies_only_games_that_have_it(evocade):
    commands = get_planned_commands(evocade, "arcade-hard", "--set", "pipe_speed=3,4")
    games = [command.split()[2] for command in commands]
    assert (games.count("flappy"), games.count("cannon")) == (2, 1)
    assert "unknown" in evocade("sweep", "minatar", "--set", "gap=100", status=2).stderr


@pytest.mark.parametrize("by", [(), ("--by", "algo"), ("--by", "game,algo")])
def test_aggregate_is_iqm_of_normalised_scores(evocade_with_suite, sql, by):
    sql("UPDATE runs SET test_score = id * 37 % 101 + 20 * (algo = 'ga')")
    (suite,) = evocade_with_suite.json("report", *by)["suites"]
    assert [(method["label"], method["rank"]) for method in suite["methods"]] == [
        ("ga", 1),
        ("es", 2),
    ]
    for method in suite["methods"]:
        normalised = []
        for game, scale in suite["games"].items():
            query = "SELECT test_score FROM runs WHERE algo = ? AND game = ?"
            scores = np.ravel(sql(query, method["label"], game))
            assert method["scores"][game] == pytest.approx(stats.trim_mean(scores, 0.25)), game
            normalised += list((scores - scale["random"]) / (scale["reference"] - scale["random"]))
        assert method["aggregate"]["value"] == pytest.approx(stats.trim_mean(normalised, 0.25))


def test_aggregate_interval_is_stratified_by_game(evocade_with_suite, sql):
    sql("UPDATE runs SET test_score = length(game) * 3")
    aggregate = evocade_with_suite.json("report")["suites"][0]["methods"][0]["aggregate"]
    assert aggregate["low"] == pytest.approx(aggregate["high"])


@pytest.mark.parametrize(
    "change",
    [
        "state = 'stopped' WHERE game = 'minatar-freeway'",
        "state = 'stopped' WHERE game = 'minatar-freeway' AND seed = 1",
        """changes = '{"sticky": 0}'""",
    ],
)
def test_incomplete_or_modified_suite_has_no_aggregate(evocade_with_suite, sql, change):
    sql(f"UPDATE runs SET {change}")
    report = evocade_with_suite.json("report")
    assert {method["aggregate"]["value"] for method in report["suites"][0]["methods"]} == {None}
    assert any("An aggregate needs" in note for note in report["notes"])


def test_every_format_has_aggregate_and_sources(evocade_with_suite, read_report_formats):
    for name, text in read_report_formats("--published", extensions=("csv", "tex")).items():
        assert "aggregate" in text, name
        assert "github.com/sotetsuk/pgx" in text, name
        assert "plot" in text, name


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), [("PPO", 50, True)]),
        (("action_set=full",), [("DQN", 10, True), ("actor-critic", 17.5, True)]),
        (("max_steps=1000", "sticky=0"), [("PPO", 28, False)]),
        (("sticky=0",), []),
    ],
)
def test_published_rows_have_the_same_protocol(evocade, options, expected):
    flags = [f"--set={option}" for option in options]
    evocade("train", "minatar-breakout", "--algo", "ga", *flags, *TINY_FLAGS)
    rows = evocade.json("report", "--published")["published"]
    assert [(row["method"], row["score"], row["read_from_plot"]) for row in rows] == expected
    assert evocade.json("report")["published"] == []


def test_plot_has_one_panel_per_game_and_one_legend(evocade_with_suite):
    evocade_with_suite("plot", "--out", "plot.svg")
    svg = ElementTree.parse(evocade_with_suite.directory / "plot.svg")
    texts = ["".join(text.itertext()) for text in svg.iter("{http://www.w3.org/2000/svg}text")]
    for label in *MINATAR_GAMES, "ga", "es":
        assert texts.count(label) == 1, label
