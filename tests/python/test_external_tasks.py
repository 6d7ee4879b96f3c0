"""Gymnasium environments as tasks. Expected episodes come from stepping one environment alone."""

import json
import os
import pickle
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing

import evocade
import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
from external_envs import (
    BoxActionCorridor,
    Corridor,
    DictCorridor,
    DiscreteCorridor,
    SingleSeedWrapper,
    UnseededCorridor,
    make_factory,
    play_episode,
)
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorWrapper
from PIL import Image

EVOLUTION = {"algo": "ga", "population": 12, "episodes": 4}
PPO = {"algo": "ppo", "num_envs": 4, "rollout_steps": 16, "hidden": 8}
LEARNERS = pytest.mark.parametrize("learner", [EVOLUTION, PPO], ids=["ga", "ppo"])


def train(game, **settings):
    defaults = {"seed": 1, "generations": 2, "test_episodes": 20, "progress": False}
    return evocade.train(game, **defaults | settings)


def assert_tests_are_reproduced(run, env):
    agent = run.agent()
    expected = [play_episode(agent, env, seed) for seed in run.tests["seed"]]
    assert list(zip(run.tests["return"], run.tests["steps"], strict=True)) == expected


@pytest.mark.parametrize(
    "settings",
    [
        *({"algo": algo} for algo in ("ga", "es", "snes", "pgpe", "ars", "cmaes", "neat")),
        {"algo": "ga", "recurrent": True},
        {"algo": "ga", "hidden": (40, 40), "recurrent": True, "normalize_observations": True},
    ],
    ids=str,
)
def test_each_network_plays_the_environments_own_episodes(settings):
    run = train("gym:test/Corridor-v0", population=12, **settings)
    assert_tests_are_reproduced(run, Corridor())
    episodes, agent = run.episodes(2), run.agent(2)
    expected = [play_episode(agent, Corridor(), seed)[0] for seed in episodes["seed"]]
    assert episodes["return"].tolist() == expected


@LEARNERS
@pytest.mark.parametrize("env_type", [BoxActionCorridor, DiscreteCorridor, DictCorridor])
def test_spaces(env_type, learner):
    """Corridor asserts that each action is in its space."""
    factory = make_factory(env_type, AutoresetMode.SAME_STEP, VectorWrapper)
    assert_tests_are_reproduced(train(factory, **learner), env_type())


@pytest.mark.parametrize("env_type", [Corridor, BoxActionCorridor, DiscreteCorridor, DictCorridor])
def test_onnx_takes_gymnasiums_flattened_observation(env_type):
    agent, env = train(make_factory(env_type), **EVOLUTION).agent(), env_type()
    agent.to_onnx("agent.onnx")
    session = onnxruntime.InferenceSession("agent.onnx")
    for seed in range(8):
        observation, _ = env.reset(seed=seed)
        row = spaces.flatten(env.observation_space, observation).astype(np.float32)
        (action,) = session.run(["action"], {"observation": row[None]})
        assert action.ravel() == pytest.approx(np.ravel(agent(observation)), abs=1e-5), seed


@LEARNERS
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_autoreset_mode_does_not_change_a_run(mode, learner):
    expected = train(make_factory(), **learner)
    assert (
        train(make_factory(mode=mode, wrapper=VectorWrapper), **learner).digest == expected.digest
    )


def test_the_lane_count_does_not_change_a_run():
    tasks = [evocade.Task(make_factory(), lanes=count) for count in (1, 5, 100)]
    assert len({train(task, **EVOLUTION).digest for task in tasks}) == 1


@pytest.mark.slow
def test_subprocess_vectors_give_the_same_run():
    task = evocade.Task("gym:test/Corridor-v0", vectorization_mode="async", lanes=2)
    assert train(task, **EVOLUTION).digest == train("gym:test/Corridor-v0", **EVOLUTION).digest


@LEARNERS
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_vector_with_one_seed_plays_whole_episodes(mode, learner):
    run = train(make_factory(mode=mode, wrapper=SingleSeedWrapper), **learner)
    possible = {play_episode(run.agent(), Corridor(), seed) for seed in range(60)}
    assert set(zip(run.tests["return"], run.tests["steps"], strict=True)) <= possible
    evocade.verify(run, progress=False)


def test_gymnasiums_native_cartpole_resumes_exactly():
    def make_envs(num_envs):
        return gym.make_vec("CartPole-v1", num_envs, max_episode_steps=30)

    run = evocade.resume(train(make_envs, **EVOLUTION), generations=4, progress=False)
    assert run.digest == train(make_envs, **EVOLUTION, generations=4).digest


@pytest.mark.parametrize("wrapper", [None, SingleSeedWrapper])
def test_the_horizon_truncates_training_episodes(wrapper):
    run = train(make_factory(wrapper=wrapper), **EVOLUTION, horizon=3, log="all")
    assert run.episodes(1)["steps"][:48].max() == 3


def test_only_live_steps_are_taken():
    step_counts = []

    class CountingCorridor(Corridor):
        total = 0

        def step(self, action):
            CountingCorridor.total += 1
            return super().step(action)

    def record(row):
        step_counts.append(CountingCorridor.total - row["steps"])

    train(make_factory(CountingCorridor), **EVOLUTION, generations=4, on_generation=record)
    assert len(set(step_counts)) == 1


@pytest.mark.parametrize("learner", [{"algo": "cmaes"}, PPO | {"rollout_steps": 64}], ids=str)
def test_it_learns_the_shortest_walk(learner):
    run = train("gym:test/Corridor-v0", generations=25, **learner)
    shortest = [abs(Corridor().reset(seed=int(seed))[0][0]) for seed in run.tests["seed"]]
    assert run.tests["steps"].tolist() == shortest


@LEARNERS
@pytest.mark.parametrize(
    ("failing_generation", "error_type"), [(1, KeyboardInterrupt), (3, ZeroDivisionError)]
)
def test_an_exception_reaches_the_caller_and_the_run_resumes(
    learner, failing_generation, error_type
):
    class FailingCorridor(Corridor):
        steps_left = np.inf

        def step(self, action):
            FailingCorridor.steps_left -= 1
            if FailingCorridor.steps_left == 0:
                raise error_type("from the environment")
            return super().step(action)

    def arm(progress):
        if progress.generation == failing_generation - 1:
            FailingCorridor.steps_left = 30

    callback = {"progress": arm} if failing_generation == 1 else {"on_generation": arm}
    factory = make_factory(FailingCorridor)
    with pytest.raises(error_type, match="from the environment") as caught:
        train(factory, **learner, generations=5, **callback)
    assert traceback.extract_tb(caught.tb)[-1].name == "step"
    (stopped,) = evocade.runs()
    assert (stopped.state, stopped.generations) == ("stopped", failing_generation - 1)
    resumed = evocade.resume(stopped, game=factory, progress=False)
    assert resumed.digest == train(factory, **learner, generations=5).digest
    evocade.verify(resumed, progress=False)


@LEARNERS
def test_an_unrepeatable_environment_resumes_and_is_not_verified(learner):
    run = train(make_factory(UnseededCorridor), **learner)
    assert not run.repeatable
    assert evocade.resume(run, generations=3, progress=False).generations == 3
    with pytest.raises(evocade.OrderError, match="did not repeat an episode exactly"):
        evocade.verify(run)


def test_a_fixed_pool_needs_levels():
    with pytest.raises(ValueError, match="train_levels needs a task whose seeds"):
        train(make_factory(wrapper=SingleSeedWrapper), train_levels=4)


def test_another_environment_is_refused():
    class SlowCorridor(Corridor):
        def move(self, action):
            return action / 2

    run = train(make_factory(), **EVOLUTION)
    with pytest.raises(ValueError, match=r"needs the spaces Box\(2\)"):
        run.agent(game=make_factory(DiscreteCorridor))
    with pytest.raises(evocade.OrderError, match="episodes differ"):
        evocade.resume(run, game=make_factory(SlowCorridor), generations=3)
    assert train(make_factory(SlowCorridor), **EVOLUTION, start=run).inherited_steps > 0


def test_a_name_labels_the_task_of_several_runs():
    first, second = (train(make_factory(), **EVOLUTION, name="walk", seed=i) for i in (1, 2))
    assert (first.name, first.game, second.game) == ("walk", "walk", "walk")


def test_keywords_reach_gym_make():
    run = train("gym:test/Corridor-v0", **EVOLUTION, options={"max_episode_steps": 2})
    assert run.game == "gym:test/Corridor-v0,max_episode_steps=2"
    assert run.tests["steps"].max() == 2


def test_an_agent_can_be_pickled():
    agent = train("gym:test/Corridor-v0", **EVOLUTION).agent()
    observations = np.float32([[3, 0], [-3, 0]])
    assert pickle.loads(pickle.dumps(agent))(observations).tolist() == agent(observations).tolist()


def test_a_replay_shows_the_environments_frames():
    agent, env = train(make_factory(), **EVOLUTION).agent(), Corridor()
    replay = agent.replay(seed=7)
    replay.save("first.png")
    replay.save("all.gif")
    assert (replay.score, replay.steps) == play_episode(agent, env, 7)
    with Image.open("all.gif") as clip:
        clip.seek(clip.n_frames - 1)
        assert np.abs(np.array(clip.convert("RGB"), int) - env.render()).max() <= 8
    env.reset(seed=7)
    with Image.open("first.png") as image:
        assert np.array_equal(image.convert("RGB"), env.render())


def test_a_replay_without_frames_names_the_remedy():
    agent = train(lambda num_envs: make_factory()(num_envs), **EVOLUTION).agent()
    with pytest.raises(ValueError, match="render_mode='rgb_array'"):
        agent.replay()


def test_a_sweep_is_plotted_and_reported(tmp_path):
    settings = {"algo": ["ga", "ppo"], "seeds": 2, "generations": 1, "test_episodes": 5}
    settings |= {"population": 8, "num_envs": 2, "rollout_steps": 16, "progress": False}
    runs = evocade.sweep(make_factory(), **settings)
    assert [run.algo for run in runs] == ["ga", "ppo"] * 2
    assert evocade.sweep(make_factory(), **settings) == runs
    evocade.report(runs).save("report.html")
    assert (tmp_path / "report.html").read_text().count("data:image/gif") == 2


class NanCorridor(Corridor):
    def observe(self):
        return super().observe() * np.nan


def make_with_space(**attributes):
    return make_factory(type("Env", (Corridor,), attributes))


@pytest.mark.parametrize(
    ("game", "error_type", "message"),
    [
        ("gym:", ValueError, "gym:ID"),
        ("gym:Missing-v0", gym.error.NameNotFound, "Missing"),
        (Corridor(), TypeError, "not the instance"),
        (lambda num_envs: Corridor(), TypeError, "must return a Gymnasium VectorEnv"),
        (lambda num_envs: make_factory()(3), ValueError, "returned 3 environments"),
        (make_factory(NanCorridor), ValueError, "observations must be finite"),
        (make_with_space(observation_space=spaces.Text(3)), ValueError, "must be Box"),
        (make_with_space(action_space=spaces.MultiBinary(2)), ValueError, "Discrete or Box"),
        (make_with_space(action_space=spaces.Box(0, np.inf)), ValueError, "finite bounds"),
    ],
)
def test_a_bad_task_creates_no_database(game, error_type, message):
    with pytest.raises(error_type, match=message):
        train(game)
    assert not os.path.exists("evocade.db")


def test_a_stored_id_never_reaches_gymnasium(monkeypatch):
    train("gym:test/Corridor-v0", **EVOLUTION)
    monkeypatch.setattr(gym, "make_vec", lambda *_, **__: pytest.fail("make_vec was called"))
    (run,) = evocade.runs()
    for call in (run.agent, evocade.load, evocade.resume, evocade.verify):
        with pytest.raises(ValueError, match="needs its environment gym:test/Corridor-v0"):
            call()
    evocade.report(run).save("report.html")
    assert "corridor" in str(run.plot()).lower()


def test_a_damaged_checkpoint_is_refused():
    run = train("gym:test/Corridor-v0", **PPO)
    with closing(sqlite3.connect("evocade.db")) as connection, connection:
        column = connection.execute("SELECT * FROM checkpoints").description[-1][0]
        connection.execute(f"UPDATE checkpoints SET {column} = substr({column}, 1, 900)")
    with pytest.raises(ValueError, match="damaged"):
        evocade.resume(run, generations=3)


@pytest.fixture
def module(build, root):
    """Runs `python -m evocade`, and returns the process."""

    def run_module(*arguments):
        path = os.pathsep.join([str(build / "python"), str(root / "tests/support")])
        command = [sys.executable, "-m", "evocade", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    return run_module


@pytest.mark.slow
def test_the_module_is_the_program(module):
    game = "gym:external_envs:test/Corridor-v0"
    flags = ["--algo", "ga", "--population", 12, "--seed", 1, "--test-episodes", 20]
    assert f"--game {game}" in module("train", game, *flags, "--generations", 1).stdout
    assert "needs its environment" in module("resume").stderr
    resumed = json.loads(module("resume", "--game", game, "--generations", 2, "--json").stdout)
    assert resumed["digest"] == train(game, **EVOLUTION, db="other.db").digest
    assert resumed["command"].startswith(f"python -m evocade train {game} --algo ga")
    assert "is verified" in module("verify", "--game", game).stdout
    score = json.loads(module("eval", "--game", game, "--episodes", 20, "--json").stdout)
    assert score["mean_score"] == pytest.approx(resumed["test_score"])
    replay = json.loads(module("replay", "--game", game, "--json").stdout)
    assert replay["score"] == evocade.runs()[0].tests["score"][0]
    assert "trained 2 of 2" in module("sweep", game, "--seeds", 2, "--generations", 1).stdout


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["cmaes", "ppo"])
def test_the_defaults_solve_lunar_lander(algo):
    """200 is the environment's reward threshold."""
    run = evocade.train("gym:LunarLander-v3", algo=algo, seed=1, progress=False)
    assert run.test_score >= 200
    assert run.agent().replay(length=1).score == run.tests["score"][0]


def test_an_unknown_id_is_a_usage_error(module):
    process = module("train", "gym:Missing-v0")
    assert process.returncode == 2
    assert process.stderr.startswith("evocade: Environment `Missing`")
