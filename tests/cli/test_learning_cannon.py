"""The training defaults of cannon."""

import statistics

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]


def test_plain_train_solves_normal(evocade):
    runs = [evocade.json("train", "cannon", "--seed", seed) for seed in range(2001, 2011)]
    solved = [run["run"] for run in runs if run["solved"]]
    assert len(solved) >= 9
    assert statistics.median(run["steps"] for run in runs) < 50e6
    evaluations = [
        evocade.json("eval", run, "--episodes", 5000, "--seed", "other") for run in solved
    ]
    assert min(evaluation["success_rate"] for evaluation in evaluations) >= 0.9


def test_hard_separates_random_search_from_the_default_method(evocade):
    def success(*flags):
        hard = ["--seed", 1, "--steps", 2e7, "--set", "difficulty=hard"]
        return evocade.json("train", "cannon", *hard, *flags)["test_success"]

    assert success("--algo", "random") < 0.05
    assert success() > 0.5
