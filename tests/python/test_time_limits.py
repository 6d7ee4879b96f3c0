"""max_episode_steps, max_steps and the environment spec, compared with Gymnasium's conventions."""

import copy

import evocade
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

CARTPOLE = "evocade/CartPole-v1"


def balance_pole(observations):
    return (observations @ [0.1, 0.5, 10, 2] > 0).astype(int)


def play_balanced_episode(env):
    """Returns the step count, terminated, truncated and is_success, or None after 1,200 steps."""
    observation, _ = env.reset(seed=1)
    for step_count in range(1, 1201):
        observation, _, terminated, truncated, info = env.step(balance_pole(observation))
        if terminated or truncated:
            return step_count, terminated, truncated, info.get("is_success")
    return None


@pytest.mark.parametrize("limit", [None, 100, 500, 1000, -1])
def test_episode_length_and_spec_equal_gymnasiums_cartpole(limit):
    native, reference = (gym.make(name, limit) for name in (CARTPOLE, "CartPole-v1"))
    actual, expected = play_balanced_episode(native), play_balanced_episode(reference)
    assert (actual and actual[:3]) == (expected and expected[:3])
    assert native.spec.max_episode_steps == reference.spec.max_episode_steps
    assert native.spec.reward_threshold == reference.spec.reward_threshold


@pytest.mark.parametrize(
    ("options", "step_count", "is_success"),
    [
        ({}, 500, True),
        ({"max_steps": 100}, 100, True),
        ({"max_steps": 1000}, 1000, True),
        ({"max_episode_steps": 100}, 100, False),
        ({"max_episode_steps": 499}, 499, False),
        ({"max_episode_steps": 500}, 500, True),
        ({"max_episode_steps": 1000}, 1000, True),
        ({"max_steps": 200, "max_episode_steps": 1000}, 200, True),
        ({"max_steps": 500, "max_episode_steps": 1000}, 500, True),
        ({"max_steps": 1000, "max_episode_steps": 600}, 600, False),
        ({"max_steps": 5, "frame_skip": 2, "max_episode_steps": 3}, 3, True),
    ],
)
def test_only_a_complete_episode_is_a_success(options, step_count, is_success):
    env = gym.make(CARTPOLE, **options)
    variants = {
        "gym.make": env,
        "copy": copy.deepcopy(env),
        "spec": gym.make(env.spec),
        "Env": evocade.Env("cartpole", **options),
    }
    for name, variant in variants.items():
        assert play_balanced_episode(variant) == (step_count, False, True, is_success), name
    results = evocade.rollout(balance_pole, "cartpole", [1], **options)
    assert (results["steps"][0], results["success"][0]) == (step_count, is_success)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("frame_skip", [1, 3])
def test_native_vector_equals_sync_vector(env_id, mode, frame_skip):
    options = {"max_episode_steps": 5 if frame_skip > 1 else 14, "frame_skip": frame_skip}
    native = gym.make_vec(env_id, 16, autoreset_mode=mode, **options)
    reference = gym.make_vec(env_id, 16, "sync", {"autoreset_mode": mode}, **options)
    native.reset(seed=0)
    reference.reset(seed=0)
    native.action_space.seed(0)
    for step in range(45):
        actions = native.action_space.sample()
        assert data_equivalence(native.step(actions), reference.step(actions), exact=True), step


def test_termination_on_the_last_step_is_also_a_truncation():
    step_count = int(evocade.rollout(lambda _: [0], "cartpole", [0])["steps"][0])
    envs = gym.make_vec(CARTPOLE, 1, max_episode_steps=step_count)
    envs.reset(seed=0)
    _, _, terminated, truncated, _ = [envs.step([0]) for _ in range(step_count)][-1]
    assert (terminated[0], truncated[0]) == (True, True)


@pytest.mark.parametrize("options", [{}, {"max_steps": 20_001, "frame_skip": 2}])
def test_spec_reports_the_limit_without_a_wrapper(env_id, options):
    env = gym.make(env_id, **options)
    expected = 10_001 if options else env.game.options["max_steps"]
    assert env is env.unwrapped
    assert env.spec.max_episode_steps == expected
    assert gym.make_vec(env_id, **options).spec.max_episode_steps == expected
    assert gym.wrappers.TimeAwareObservation(env).observation_space.high[-1] == expected


def test_registered_limit_applies(monkeypatch):
    spec = gym.envs.registration.EnvSpec(
        "LongCartPole-v0", "evocade:Env", max_episode_steps=700, kwargs={"game": "cartpole"}
    )
    monkeypatch.setitem(gym.registry, spec.id, spec)
    assert play_balanced_episode(gym.make(spec.id)) == (700, False, True, True)


def test_reward_threshold_is_the_return_at_the_solved_rate(env_id, program):
    spec = gym.spec(env_id)
    if not evocade.Game(spec.kwargs["game"]).has_success:
        reference = gym.registry.get(env_id.removeprefix("evocade/"))
        assert spec.reward_threshold == (reference and reference.reward_threshold)
        return
    agent = evocade.champion(spec.kwargs["game"])
    evaluation = evocade.evaluate(agent.network, agent.genome, evocade.exam_levels(100))
    solved_rate = program.json("games", spec.kwargs["game"])["solved_rate"]
    expected = solved_rate * np.mean(evaluation.returns[evaluation.success])
    assert spec.reward_threshold == pytest.approx(expected, rel=0.03)
