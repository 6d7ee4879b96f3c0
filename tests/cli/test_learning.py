"""What the methods achieve at the games' defaults, over many seeds."""

import statistics

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

SEEDS = range(1, 11)


def train_all_seeds(evocade, game, *flags):
    return [evocade.json("train", game, "--seed", seed, *flags) for seed in SEEDS]


def get_median_steps(runs):
    return statistics.median(run["steps"] for run in runs)


@pytest.mark.parametrize("method", ["ga", "es", "cmaes", "neat"])
def test_each_method_solves_flappy_on_every_seed(evocade, method):
    runs = train_all_seeds(evocade, "flappy", "--algo", method)
    assert all(run["solved"] for run in runs)
    assert get_median_steps(runs) < 300e6


@pytest.mark.parametrize(
    ("game", "budget"), [("flappy", 300e6), ("flutter", 50e6), ("cartpole", 50e6)]
)
def test_defaults_solve_the_game_and_eval_agrees(evocade, game, budget):
    runs = train_all_seeds(evocade, game)
    assert get_median_steps(runs) < budget
    for run in runs:
        assert run["solved"]
        evaluation = evocade.json("eval", run["run"], "--episodes", 1000, "--seed", "other levels")
        assert evaluation["success_rate"] >= 0.95


def test_recurrent_network_solves_without_velocities(evocade):
    runs = train_all_seeds(evocade, "cartpole", "--set", "velocity=false", "--recurrent")
    assert all(run["solved"] for run in runs)
    assert get_median_steps(runs) < 50e6
    feedforward = evocade.json(
        "train", "cartpole", "--set", "velocity=false", "--seed", 1, "--budget", "5e7"
    )
    assert feedforward["test_success"] < 0.05


def test_hard_flappy_separates_random_search_from_es(evocade):
    def success(method, seed):
        flags = f"--set difficulty=hard --algo {method} --seed {seed} --steps 5e8"
        return evocade.json("train", "flappy", *flags.split())["test_success"]

    assert success("random", 1) < 0.05
    assert statistics.median(success("es", seed) for seed in range(1, 6)) > 0.8
