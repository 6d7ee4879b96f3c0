"""train with --conv and --normalize-observations, and the commands that read such a run."""

import json

import numpy as np
import pytest

SHORT = "--seed", 1, "--test-episodes", 20, "--set", "max_steps=50", "--threads", 2
RUNS = [
    "minatar-breakout --algo es --conv 4 --hidden 6 --population 8",
    "minatar-freeway --algo ga --conv 2 --recurrent --normalize-observations --population 8",
    "minatar-breakout --algo neat --population 8",
    *(
        f"flappy --algo {method} --normalize-observations --population 16"
        for method in ("ga", "es", "cmaes", "neat", "map-elites", "random")
    ),
]


def export_network(evocade, tmp_path, *words):
    evocade("export", *words, "--out", tmp_path / "agent.json")
    return json.loads((tmp_path / "agent.json").read_text())["network"]


@pytest.mark.parametrize("words", RUNS)
def test_a_run_resumes_verifies_exports_and_continues(evocade, tmp_path, words):
    game, *flags = words.split()
    whole = evocade.json("train", game, *flags, *SHORT, "--generations", 5, "--db", "whole.db")
    evocade("train", game, *flags, *SHORT, "--generations", 2)
    assert evocade.json("resume", "--generations", 5)["digest"] == whole["digest"]
    evocade("verify")
    export_network(evocade, tmp_path)
    score = evocade.json("eval", tmp_path / "agent.json", "--episodes", 20)
    assert score["mean_score"] == whole["test_score"]
    start = "--algo", whole["algo"], "--from", tmp_path / "agent.json"
    evocade("train", game, *start, *SHORT, "--generations", 1)


def test_statistics_describe_the_observations(evocade, tmp_path):
    flags = "--algo", "random", "--population", 1, "--episodes", 4000, "--generations", 2
    evocade("train", "cartpole", *flags, "--normalize-observations", "--horizon", 1, "--seed", 1)
    first = export_network(evocade, tmp_path, "--generation", 1)
    assert (first["means"], first["inverse_deviations"]) == ([0] * 4, [1] * 4)
    second = export_network(evocade, tmp_path, "--generation", 2)
    # Each variable of CartPole starts uniform in -0.05..0.05.
    np.testing.assert_allclose(second["means"], 0, atol=0.002)
    np.testing.assert_allclose(second["inverse_deviations"], 12**0.5 / 0.1, rtol=0.03)


def test_an_archive_keeps_one_normalisation(evocade, tmp_path):
    flags = "--algo", "map-elites", "--normalize-observations", "--generations", 4
    evocade("train", "flappy", *flags, *SHORT)
    first, last = (export_network(evocade, tmp_path, "--generation", n)["means"] for n in (1, 4))
    assert any(first)
    assert first == last


def test_conv_needs_a_grid(evocade):
    error = evocade("train", "flappy", "--conv", 4, status=2).stderr
    assert "conv needs a grid observation" in error
