"""Option ranges, set_options and level pools in the Gymnasium environments."""

import copy
import pickle

import evocade
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

FLAPPY = "evocade/Flappy-v1"


def measure_gravity(env):
    """Steps without flapping. The change of each bird's velocity is its gravity."""
    before = env.unwrapped.variables()["vy"]
    env.step(np.zeros(env.action_space.shape, np.int64))
    return env.unwrapped.variables()["vy"] - before


def test_each_level_plays_with_the_value_that_it_reports():
    envs = gym.make_vec(FLAPPY, 200, gravity="0.4..0.7")
    envs.reset(seed=0)
    game = envs.unwrapped.game
    expected = [game.get_level_options(seed)["gravity"] for seed in range(200)]
    assert game.options["gravity"] == "0.4..0.7"
    assert len(set(expected)) > 50
    np.testing.assert_allclose(measure_gravity(envs), expected, atol=1e-5)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("options", [{"gravity": "0.4..0.7"}, {"level_count": 7}, {}])
def test_a_vector_equals_single_environments_across_set_options(mode, options):
    vector = gym.make_vec(FLAPPY, 20, autoreset_mode=mode, **options)
    singles = gym.make_vec(FLAPPY, 20, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    np.testing.assert_equal(vector.reset(seed=5)[0], singles.reset(seed=5)[0])
    rng = np.random.default_rng(0)
    for step in range(250):
        if step in (20, 40, 130):
            changes = {"gap": f"{step + 60}..{step + 60 + step % 40}", "sticky": step / 1000}
            vector.unwrapped.set_options(**changes)
            singles.call("set_options", **changes)
        if step in (30, 45):
            vector = pickle.loads(pickle.dumps(vector))
        actions = (rng.random(20) < 0.08).astype(np.int64)
        result = vector.step(actions)
        np.testing.assert_equal(result[:4], singles.step(actions)[:4])
        ended = result[2] | result[3]
        if mode == AutoresetMode.DISABLED and ended.any():
            np.testing.assert_equal(
                vector.reset(options={"reset_mask": ended})[0],
                singles.reset(options={"reset_mask": ended})[0],
            )


def test_set_options_applies_from_the_next_reset_and_keeps_other_options():
    env = gym.make(FLAPPY, gap=100, gravity=0.5)
    env.reset(seed=1)
    env.unwrapped.set_options(gravity=0.75)
    env.unwrapped.restore(env.unwrapped.snapshot())
    assert measure_gravity(copy.deepcopy(env)) == pytest.approx(0.5)
    assert measure_gravity(env) == pytest.approx(0.5)
    observation, _ = env.reset(seed=1)
    np.testing.assert_equal(observation, gym.make(FLAPPY, gap=100, gravity=0.75).reset(seed=1)[0])
    assert measure_gravity(env) == pytest.approx(0.75)
    assert env.unwrapped.game.options["gap"] == 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gap": 5}, "gap must be"),
        ({"gapp": 100}, "did you mean"),
        ({"velocity": False}, "observation or action space"),
        ({"frame_skip": 2}, "fixed at construction"),
    ],
)
def test_a_refused_change_leaves_the_environment_unchanged(options, cause):
    env = gym.make(FLAPPY).unwrapped
    with pytest.raises(ValueError, match=cause):
        env.set_options(**options)
    assert env.game.options == evocade.Game("flappy").options
    np.testing.assert_equal(env.reset(seed=1)[0], gym.make(FLAPPY).reset(seed=1)[0])


@pytest.mark.parametrize(("levels", "first"), [(None, 0), ("test", 3 << 62)])
def test_level_count_is_a_fixed_pool(levels, first):
    env = gym.make(FLAPPY, level_count=200, levels=levels)
    pool = set(range(first, first + 200))
    assert {env.reset()[1]["seed"] for _ in range(200)} == pool
    assert {env.reset(seed=seed)[1]["seed"] for seed in range(10**6, 10**6 + 500)} == pool
    assert env.reset(seed=first + 17)[1]["seed"] == first + 17


def test_train_takes_a_schedule_as_a_mapping(tmp_path):
    arguments = {"db": tmp_path / "runs.db", "seed": 1, "generations": 4, "progress": False}
    arguments |= {"gravity": "0.5..0.6", "test_episodes": 4}
    expected = evocade.train("flappy", schedule="gap=140:96", **arguments)
    actual = evocade.train("flappy", schedule={"gap": (140, 96)}, **arguments)
    assert actual.digest == expected.digest
    assert actual.digest != evocade.train("flappy", gap=96, **arguments).digest
