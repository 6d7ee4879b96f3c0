"""Compares the native VecEnv with Stable-Baselines3's own. test_packaging.py runs this script."""

import json

import evocade
import numpy as np
from evocade.sb3 import VecEnv
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

PIXELS = {"observation": "pixels", "image_size": 40, "grey": True}


def remove_timestamps(result):
    for info in result[3]:
        info.get("episode", {}).pop("t", None)
    return result


def compare_with_reference(game, **options):
    options |= {"max_steps": 60, "render_mode": "rgb_array"}
    native = VecEnv(game, 5, **options)
    reference = make_vec_env(lambda: evocade.Env(game, **options), 5, seed=3)
    native.seed(3)
    native.action_space.seed(0)
    assert np.array_equal(native.reset(), reference.reset())
    for _ in range(150):
        actions = np.array([native.action_space.sample() for _ in range(5)])
        results = [remove_timestamps(envs.step(actions)) for envs in (native, reference)]
        assert data_equivalence(*results, exact=True), results
        assert native.reset_infos == reference.reset_infos
        assert json.loads(json.dumps(native.reset_infos)) == native.reset_infos
    assert np.array_equal(native.render(), reference.render())
    for method in ("variables", "snapshot"):
        assert native.env_method(method, indices=[3, 1]) == reference.env_method(
            method, indices=[3, 1]
        )
    assert native.get_attr("action_space", 2) == reference.get_attr("action_space", 2)


for game in evocade.games():
    compare_with_reference(game)
compare_with_reference("flappy", **PIXELS)
compare_with_reference("cartpole", max_episode_steps=15)

for policy, envs in [
    ("MlpPolicy", VecNormalize(VecEnv("cannon", 4))),
    ("CnnPolicy", VecFrameStack(VecEnv("flappy", 4, max_steps=50, **PIXELS), 2)),
]:
    model = PPO(policy, envs, n_steps=16, n_epochs=1, seed=0).learn(64)
    assert np.isfinite(evaluate_policy(model, model.get_env(), 4)[0])

envs = VecEnv("cartpole", 2)
np.testing.assert_raises_regex(AttributeError, "gravity", envs.set_attr, "gravity", 0.0)
np.testing.assert_raises_regex(AttributeError, "gravity", setattr, envs, "gravity", 0.0)


def collect_observations(**options):
    model = PPO("MlpPolicy", VecEnv("cartpole", 4, **options), n_steps=16, n_epochs=1, seed=0)
    return model.learn(64).rollout_buffer.observations


assert np.array_equal(collect_observations(copy=False), collect_observations(copy=True))
