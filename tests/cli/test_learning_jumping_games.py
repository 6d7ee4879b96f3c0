"""The training defaults of runner and platformer."""

import statistics

import pytest

pytestmark = pytest.mark.slow
GAMES = ["runner", "platformer"]
HARD = ["--set", "difficulty=hard"]


@pytest.mark.parametrize("game", GAMES)
def test_plain_train_solves_normal(evocade, game):
    runs = [evocade.json("train", game, "--seed", seed) for seed in range(2001, 2011)]
    assert sum(run["solved"] for run in runs) >= 9
    assert statistics.median(run["steps"] for run in runs) < 100e6
    solved = next(run["run"] for run in runs if run["solved"])
    other_levels = evocade.json("eval", solved, "--episodes", 1000, "--seed", "other")
    assert other_levels["success_rate"] >= 0.95


@pytest.mark.parametrize("game", GAMES)
def test_hard_separates_random_search_from_the_default_method(evocade, game):
    def success(*flags):
        return evocade.json("train", game, "--seed", 1, "--budget", 5e8, *HARD, *flags)[
            "test_success"
        ]

    assert success("--algo", "random") < 0.05
    assert success() > 0.8


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("method", ["ga", "es", "neat", "map-elites"])
def test_the_other_methods_learn_normal(evocade, game, method):
    run = evocade.json("train", game, "--seed", 1, "--algo", method, "--budget", 3e8)
    assert run["test_success"] > 0.8
