"""Grid observations, control bounds, and games without a success criterion."""

import subprocess
import weakref
from pathlib import Path

import evocade
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    source = Path(__file__).with_name("grid_plugin.c")
    library = tmp_path_factory.mktemp("plugin") / "counter.so"
    includes = [f"-I{source.parents[2] / name}/include" for name in ("base", "env")]
    subprocess.run(["gcc", "-shared", "-fPIC", *includes, source, "-o", library], check=True)
    return library


def make_expected_grid(step_count):
    return np.array([[0, 0, 0], [0, 0, 200 + step_count]], np.uint8)[..., np.newaxis]


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|not having a spec)")
def test_spaces_follow_the_descriptor(counter):
    env = evocade.Env(counter)
    assert env.observation_space == gym.spaces.Box(0, 255, (2, 3, 1), np.uint8)
    assert env.action_space == gym.spaces.Box(0, 4, (1,), np.float32)
    assert env.game.channel_names == ("count",)
    check_env(env)


@pytest.mark.parametrize(("action", "control"), [(-9, -1), (0, -1), (1, -0.5), (2, 0), (9, 1)])
def test_controls_map_linearly_from_their_bounds(counter, action, control):
    env = evocade.Env(counter)
    env.reset()
    observation, reward, *_ = env.step([action])
    assert reward == control
    np.testing.assert_array_equal(observation, make_expected_grid(1), strict=True)


def test_final_info_has_no_success(counter):
    env = evocade.Env(counter)
    env.reset(seed=3)
    assert env.step([4])[4] == {"seed": 3, "score": 1}


@pytest.mark.parametrize("mode", AutoresetMode)
def test_vector_returns_the_final_grid(counter, mode):
    envs = evocade.VectorEnv(counter, 2, autoreset_mode=mode)
    envs.reset()
    observations, _, _, _, infos = envs.step([[0], [4]])
    if mode == AutoresetMode.SAME_STEP:
        np.testing.assert_array_equal(observations[1], make_expected_grid(0), strict=True)
        observations, infos = infos["final_obs"], infos["final_info"]
    np.testing.assert_array_equal(observations[1], make_expected_grid(1), strict=True)
    assert set(infos) == {"seed", "_seed", "score", "_score"}


def test_referenced_final_observations_are_not_reused(counter):
    envs = evocade.VectorEnv(counter, 4, autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset()
    rows = envs.step(np.full((4, 1), 4))[4]["final_obs"]
    retained, view, weak = rows[0], rows[1][1], weakref.ref(rows[2])
    rows[3].flags.writeable = False
    del rows
    for _ in range(4):
        envs.step(np.zeros((4, 1)))
        for row in envs.step(np.full((4, 1), 4))[4]["final_obs"]:
            np.testing.assert_array_equal(row, make_expected_grid(2))
            assert row.flags.writeable
    np.testing.assert_array_equal(retained, make_expected_grid(1))
    np.testing.assert_array_equal(view, make_expected_grid(1)[1])
    assert weak() is None


def test_agent_acts_in_the_spaces_of_its_game(counter):
    network = evocade.Network(counter)
    genome = np.random.default_rng(1).normal(0, 0.002, network.size)
    agent = network.agent(genome)
    assert agent(make_expected_grid(0)).shape == (1,)
    returns = evocade.rollout(agent, counter, [1, 2])["return"]
    expected = evocade.evaluate(network, genome, [1, 2]).returns[0]
    np.testing.assert_allclose(returns, expected, atol=1e-5)


def test_games_command_describes_the_grid(counter, run, build):
    text = run(build / "evocade", "games", counter)
    assert "a uint8 grid of 2 × 3 × 1" in text
    assert "No success criterion" in text
