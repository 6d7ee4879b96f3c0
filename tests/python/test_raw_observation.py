"""observation=raw has positions and velocities, and no derived feature."""

import evocade  # noqa: F401
import gymnasium as gym
import numpy as np
import pytest

DERIVED = {
    "Flappy": {"beat", "offbeat"},
    "Flutter": set(),
    "Runner": {"footing", "coin"},
    "Platformer": {"on_ground", "over_floor"},
    "Cannon": {"missed", "blocked", "glances"}
    | {f"blocker{index}_{feature}" for index in (1, 2) for feature in ("cover", "side")},
}


def list_names(program, title, mode):
    game = program.json("games", title.lower(), "--set", f"observation={mode}")
    return [row["name"] for row in game["observations"]]


@pytest.mark.parametrize("title", DERIVED)
def test_raw_drops_derived_features_and_changes_nothing_else(program, title):
    state_names, raw_names = (list_names(program, title, mode) for mode in ("state", "raw"))
    assert set(state_names) - set(raw_names) == DERIVED[title]
    retained = [index for index, name in enumerate(state_names) if name in raw_names]
    state_envs, raw_envs = (
        gym.make_vec(f"evocade/{title}-v1", 32, observation=mode) for mode in ("state", "raw")
    )
    state_envs.reset(seed=1)
    raw_envs.reset(seed=1)
    state_envs.action_space.seed(1)
    history = []
    for _ in range(300):
        actions = state_envs.action_space.sample()
        state, state_rewards, *_ = state_envs.step(actions)
        raw, raw_rewards, *_ = raw_envs.step(actions)
        np.testing.assert_array_equal(raw[:, : len(retained)], state[:, retained])
        np.testing.assert_array_equal(raw_rewards, state_rewards)
        assert raw in raw_envs.observation_space
        history.append(raw[:, len(retained) :])
    assert np.all(np.concatenate(history).std(axis=0) > 0)
