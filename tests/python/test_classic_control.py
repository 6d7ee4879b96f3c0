"""The classic control tasks agree with Gymnasium's, step by step."""

import evocade  # noqa: F401
import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import ks_2samp

STATE_VARIABLES = {
    "Acrobot-v1": ("angle1", "angle2", "spin1", "spin2"),
    "Pendulum-v1": ("angle", "spin"),
    "MountainCar-v0": ("x", "vx"),
    "MountainCarContinuous-v0": ("x", "vx"),
}
pytestmark = pytest.mark.parametrize("name", STATE_VARIABLES)


def get_state(env, name):
    variables = env.unwrapped.variables()
    return np.array([variables[key] for key in STATE_VARIABLES[name]])


def choose_pumping_action(space, observation):
    """Pushes along the last velocity, which adds energy and so reaches the limits and the goal."""
    is_positive = observation[-1] > 0
    if isinstance(space, gym.spaces.Discrete):
        return 2 * int(is_positive)
    return space.high if is_positive else space.low


def test_spaces_and_limits_are_equal(name):
    env, reference = gym.make(f"evocade/{name}"), gym.make(name)
    assert env.observation_space == reference.observation_space
    assert env.action_space == reference.action_space
    assert env.spec.max_episode_steps == reference.spec.max_episode_steps
    assert env.spec.reward_threshold == reference.spec.reward_threshold


def test_each_step_agrees_from_the_same_state(name):
    env, reference = gym.make(f"evocade/{name}"), gym.make(name)
    env.action_space.seed(1)
    termination_count = 0
    for seed in range(6):
        observation, _ = env.reset(seed=seed)
        reference.reset(seed=seed)
        episode_return, is_done = 0.0, False
        while not is_done:
            action = env.action_space.sample()
            if seed % 3:
                action = choose_pumping_action(env.action_space, observation)
            state = get_state(env, name)
            reference.unwrapped.state = state
            expected = reference.step(action)
            observation, reward, terminated, truncated, _ = env.step(action)
            np.testing.assert_allclose(observation, expected[0], atol=1e-4, rtol=0, err_msg=state)
            assert reward == pytest.approx(expected[1], abs=1e-4), state
            assert (terminated, truncated) == expected[2:4], state
            episode_return += reward
            termination_count += terminated
            is_done = terminated or truncated
        assert env.unwrapped.variables()["score"] == pytest.approx(episode_return, rel=1e-4)
    assert (termination_count == 0) == (name == "Pendulum-v1")


def test_initial_states_have_the_same_distribution(name):
    def sample_observations(env):
        return np.array([env.reset(seed=seed)[0] for seed in range(1000)])

    observations = sample_observations(gym.make(f"evocade/{name}"))
    expected = sample_observations(gym.make(name))
    assert ks_2samp(observations, expected).pvalue.min() > 0.001
