"""Python ask/tell objects as optimisers, and on_generation."""

import traceback
from functools import partial

import evocade
import numpy as np
import pytest
from external_envs import HillClimber


def train(game="cartpole", **settings):
    defaults = {"seed": 1, "generations": 5, "test_episodes": 20, "hidden": 4, "episodes": 4}
    return evocade.train(game, **defaults | {"progress": False} | settings)


class BuiltinWrapper:
    def __init__(self, size, seed):
        self.optimizer = evocade.Optimizer("ga", size=size, seed=seed, **self.options)
        self.ask, self.tell = self.optimizer.ask, self.optimizer.tell


class Stateless:
    def __init__(self, size, seed):
        self.random, self.size = np.random.default_rng(seed), size

    def ask(self):
        return self.random.normal(size=(6, self.size)).tolist()

    def tell(self, fitness):
        pass


@pytest.mark.parametrize("game", ["cartpole", "gym:test/Corridor-v0"])
def test_it_follows_the_protocol_of_a_builtin_method(game):
    expected = train(game, algo="ga", population=12, normalize_observations=True)
    BuiltinWrapper.options = expected.method
    run = train(game, algo=BuiltinWrapper, normalize_observations=True)
    assert run.algo == "python:BuiltinWrapper"
    assert (run.digest, run.champion) == (expected.digest, expected.champion)
    assert np.array_equal(run.agent().genome, expected.agent().genome)


@pytest.mark.parametrize("restart", [0, 1])
def test_a_resumed_run_equals_an_uninterrupted_one(restart):
    settings = {"game": "flappy", "algo": HillClimber, "restart": restart}
    run = train(**settings, generations=2)
    resumed = evocade.resume(run, algo=HillClimber, generations=5, progress=False)
    assert resumed.digest == train(**settings).digest
    evocade.verify(resumed, algo=HillClimber, progress=False)


@pytest.mark.parametrize("method", ["ask", "tell", "get_state"])
def test_an_exception_reaches_the_caller_and_the_run_resumes(method):
    def fail(self, *arguments):
        result = getattr(HillClimber, method)(self, *arguments)
        if self.state[0] == 4:
            self.state[1:] = 99  # the state is inconsistent after a failure
            raise ZeroDivisionError("from the optimiser")
        return result

    with pytest.raises(ZeroDivisionError, match="from the optimiser") as caught:
        train(algo=type("HillClimber", (HillClimber,), {method: fail}))
    assert traceback.extract_tb(caught.tb)[-1].name == "fail"
    if method != "get_state":
        assert evocade.runs()[0].generations == 3
    resumed = evocade.resume(algo=HillClimber, progress=False)
    assert resumed.digest == train(algo=HillClimber).digest


def test_resuming_needs_the_same_optimiser_and_a_state():
    run = train(algo=Stateless)
    with pytest.raises(ValueError, match="needs its optimiser python:Stateless"):
        evocade.resume(run, generations=6)
    with pytest.raises(ValueError, match="not 'python:HillClimber'"):
        evocade.resume(run, algo=HillClimber, generations=6)
    with pytest.raises(evocade.OrderError, match=r"get_state\(\) and set_state\(\)"):
        evocade.resume(run, algo=Stateless, generations=6)
    assert evocade.runs()[0].state == "finished"
    evocade.verify(run, algo=Stateless, progress=False)


def test_the_program_replays_its_champion(program):
    train(algo=HillClimber)
    assert "as logged" in program("replay", "--out", "still.png").stdout


def test_members_are_offsets_from_the_initial_agent():
    start = train(algo=HillClimber).agent()
    run = train(algo=partial(HillClimber, sigma=0), start=start, generations=1)
    assert np.array_equal(run.agent().genome, start.genome)


def test_a_sweep_mixes_methods_and_retrains_only_edited_code():
    def sweep(strategy):
        methods = ["ga", strategy, partial(HillClimber, sigma=0.1)]
        settings = {"seeds": [3, 4], "generations": 2, "test_episodes": 5, "population": 8}
        return evocade.sweep("cartpole", algo=methods, progress=False, **settings)

    runs = sweep(Stateless)
    assert [run.algo for run in runs[:3]] == [
        "ga",
        "python:Stateless",
        "python:HillClimber(sigma=0.1)",
    ]
    assert sweep(Stateless) == runs
    edited = type("Stateless", (Stateless,), {"tell": lambda self, fitness: fitness.sum()})
    assert [run.id for run in sweep(edited)] == [1, 7, 3, 4, 8, 6]


def make_asking(function):
    return type("Strategy", (Stateless,), {"ask": lambda self: function(self.size)})


@pytest.mark.parametrize(
    ("algo", "error_type", "message"),
    [
        (HillClimber(3, 1), TypeError, r"class or function of \(size, seed\)"),
        (lambda size, seed: None, TypeError, "needs the method ask"),
        (make_asking(np.zeros), ValueError, "rows of weights"),
        (make_asking(lambda size: np.zeros((0, size))), ValueError, "rows of weights"),
        (make_asking(lambda size: np.zeros((2, size + 1))), ValueError, r"shape \(any, "),
        (make_asking(lambda size: np.full((2, size), 1e300)), ValueError, "finite"),
        (type("Strategy", (Stateless,), {"get_state": dict}), TypeError, "must return bytes"),
    ],
)
def test_a_bad_optimiser_creates_no_database(algo, error_type, message, tmp_path):
    with pytest.raises(error_type, match=message):
        train(algo=algo)
    assert not (tmp_path / "evocade.db").exists()


def test_on_generation_receives_every_row_of_the_curve():
    rows = []
    run = train(algo="ga", generations=30, on_generation=rows.append)
    for name in run.curve.keys() - {"validation_score", "validation_success"}:
        assert [row[name] for row in rows] == run.curve[name].tolist(), name


def test_on_generation_receives_the_learners_metrics():
    rows = []
    settings = {"algo": "ppo", "episodes": None, "num_envs": 4, "rollout_steps": 16}
    run = train(**settings, on_generation=rows.append)
    assert [row.entropy for row in rows] == run.metrics["entropy"]["value"].tolist()


@pytest.mark.parametrize("convert", [bool, np.bool_])
def test_false_stops_the_run_and_resume_continues_it(convert):
    run = train(algo="ga", on_generation=lambda row: convert(row.generation < 3))
    assert (run.state, run.generations) == ("stopped", 3)
    rows = []
    resumed = evocade.resume(run, on_generation=rows.append, progress=False)
    assert [row.generation for row in rows] == [4, 5]
    assert resumed.digest == train(algo="ga").digest
