"""The single environment, against Gymnasium's conventions and the games' rules."""

import copy
import json
import pickle
import warnings
import weakref
from pathlib import Path

import evocade
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st

FLAPPY = "evocade/Flappy-v1"


def play_steps(env, steps, seed=0):
    """Returns the results of `steps` random actions, and of the resets between episodes."""
    actions = copy.deepcopy(env.action_space)
    actions.seed(seed)
    results = []
    for _ in range(steps):
        results.append(env.step(actions.sample()))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


def are_identical(first, second):
    return data_equivalence(first, second, exact=True)


def test_every_game_is_registered():
    names = [spec.kwargs["game"] for spec in gym.registry.values() if spec.namespace == "evocade"]
    assert names == evocade.games()
    assert len(names) == len(set(names)) > 0


@pytest.mark.parametrize("observation", ["state", "rays", "pixels"])
def test_gymnasiums_checker_has_no_warning(env_id, observation):
    if observation == "rays" and "rays" not in gym.make(env_id).unwrapped.game.options:
        pytest.skip("the game has no rays")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        if "Pendulum" in env_id:  # Gymnasium's own bounds, -2..2, draw this warning.
            warnings.filterwarnings("ignore", ".*symmetric and normalized space")
        check_env(gym.make(env_id, observation=observation).unwrapped)


def test_cartpole_agrees_with_gymnasiums():
    native, reference = gym.make("evocade/CartPole-v1"), gym.make("CartPole-v1").unwrapped
    rng = np.random.default_rng(0)
    for seed in range(50):
        observation, _ = native.reset(seed=seed)
        assert np.all(np.abs(observation) <= 0.05)
        reference.reset(seed=seed)
        ended = False
        while not ended:
            action = int(rng.integers(2))
            reference.state = observation.astype(np.float64)
            expected = reference.step(action)
            observation, reward, ended, truncated, _ = native.step(action)
            np.testing.assert_allclose(observation, expected[0], rtol=0, atol=1e-5)
            assert (reward, ended, truncated) == expected[1:4]


def test_variables_follow_the_rules():
    env = gym.make(FLAPPY, gravity=0.5)
    env.reset(seed=7)
    assert env.unwrapped.variables()["y"] == 200
    assert env.unwrapped.variables()["vy"] == pytest.approx(-8.15)
    _, reward, terminated, truncated, info = env.step(0)
    assert env.unwrapped.variables()["y"] == pytest.approx(200 - 8.15 + 0.5)
    assert (type(reward), terminated, truncated, info) == (float, False, False, {})


def test_termination_differs_from_truncation():
    def play_without_flapping(**options):
        env = gym.make(FLAPPY, **options)
        env.reset(seed=3)
        for steps in range(1, 1000):
            _, _, terminated, truncated, info = env.step(0)
            if terminated or truncated:
                return steps, terminated, truncated, info

    steps, *termination = play_without_flapping()
    assert termination == [True, False, {"seed": 3, "score": 0, "is_success": False}]
    assert play_without_flapping(max_steps=steps) == (steps, *termination)
    assert play_without_flapping(max_steps=5) == (
        5,
        False,
        True,
        {"seed": 3, "score": 0, "is_success": True},
    )


def test_reset_clears_all_episode_state(env_id):
    used, fresh = gym.make(env_id, sticky=0.5), gym.make(env_id, sticky=0.5)
    used.reset(seed=1)
    play_steps(used, 50)
    assert are_identical(used.reset(seed=2), fresh.reset(seed=2))
    assert are_identical(play_steps(used, 200), play_steps(fresh, 200))


def test_each_seed_selects_a_distinct_level():
    env = gym.make("evocade/CartPole-v1")
    seeds = [*range(1000), 2**32 - 1, 2**32, 2**63, 2**64 - 1, 2**64, 2**64 + 1, 2**200]
    starts = [env.reset(seed=seed) for seed in seeds]
    assert len({observation.tobytes() for observation, _ in starts}) == len(seeds)
    for seed, (observation, info) in list(zip(seeds, starts, strict=True))[-10:]:
        assert info["seed"] == seed if seed < 2**64 else info["seed"] < 2**63
        assert are_identical(env.reset(seed=seed)[0], observation)
        assert are_identical(env.reset(seed=info["seed"])[0], observation)


def test_unseeded_environments_differ():
    assert len({gym.make(FLAPPY).reset()[1]["seed"] for _ in range(20)}) == 20


@pytest.mark.parametrize(
    ("levels", "top_bits"), [("training", {0, 1}), ("validation", {2}), ("test", {3})]
)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(seed=st.none() | st.integers(0, 2**70))
def test_seeds_stay_in_the_level_set(levels, top_bits, seed):
    env = gym.make(FLAPPY, levels=levels)
    seeds = [env.reset(seed=seed)[1]["seed"], *(env.reset()[1]["seed"] for _ in range(20))]
    seeds += evocade.pick_levels(20, levels).tolist()
    assert {int(seed) >> 62 for seed in seeds} <= top_bits
    assert len(set(seeds)) == len(seeds)


def test_copies_are_identical_at_every_step(env_id):
    env, other = gym.make(env_id, sticky=0.3), gym.make(env_id, sticky=0.3)
    env.reset(seed=5)
    for step in range(25):
        other.unwrapped.restore(env.unwrapped.snapshot())
        copies = [other, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        expected = play_steps(env, 1, step)
        for clone in copies:
            assert are_identical(play_steps(clone, 1, step), expected)
            assert clone.unwrapped.snapshot() == env.unwrapped.snapshot()


def test_a_copy_before_the_first_reset_has_not_started():
    clone = pickle.loads(pickle.dumps(gym.make(FLAPPY, gap=90)))
    assert clone.unwrapped.game.options["gap"] == 90
    with pytest.raises(gym.error.ResetNeeded):
        clone.step(0)


def test_pickle_does_not_need_the_level_file(root):
    level = Path("my level é.txt")
    level.write_text((root / "data/levels/platformer/1.txt").read_text())
    env = gym.make("evocade/Platformer-v1", level=level)
    level.unlink()
    env.reset(seed=0)
    clone = pickle.loads(pickle.dumps(env))
    assert are_identical(play_steps(clone, 50), play_steps(env, 50))
    assert evocade.Game(env.unwrapped.game, max_steps=7).options["max_steps"] == 7
    run = evocade.train(env.unwrapped.game, generations=1, test_episodes=1, progress=False)
    assert run.options == env.unwrapped.game.options


def test_referenced_results_are_never_overwritten():
    env = gym.make(FLAPPY, render_mode="rgb_array")
    env.reset(seed=0)
    retained = [env.step(0)[0], env.step(0)[0][1:], memoryview(env.step(0)[0]), env.render()]
    weak = weakref.ref(env.step(0)[0])
    before, weak_contents = [bytes(item) for item in retained], bytes(weak())
    for _ in range(10):
        env.step(1)
        env.render()
        assert weak() is None or bytes(weak()) == weak_contents
    assert [bytes(item) for item in retained] == before


def test_an_observation_may_be_changed_in_place():
    env, clone = gym.make("evocade/CartPole-v1"), gym.make("evocade/CartPole-v1")
    assert are_identical(env.reset(seed=0), clone.reset(seed=0))
    mutations = [
        lambda observation: observation.resize(1, refcheck=False),
        lambda observation: observation.resize((2, 2)),
        lambda observation: observation.setflags(write=False),
        lambda observation: observation.fill(7),
    ]
    for step, mutate in enumerate(mutations * 2):
        observation = env.step(step % 2)[0]
        assert are_identical(observation, clone.step(step % 2)[0])
        assert observation.flags.writeable
        mutate(observation)
        del observation


def test_frames_need_no_display_and_preserve_state(env_id):
    env = gym.make(env_id, render_mode="rgb_array")
    game = env.unwrapped.game
    env.reset(seed=0)
    state, first = env.unwrapped.snapshot(), env.render()
    assert (first.shape, first.dtype) == ((game.height, game.width, 3), np.uint8)
    assert len(np.unique(first.reshape(-1, 3), axis=0)) > 20
    assert env.unwrapped.snapshot() == state
    play_steps(env, 3)
    assert not np.array_equal(env.render(), first)


def test_pixel_observations():
    def get_first_observation(**options):
        env = gym.make(FLAPPY, observation="pixels", **options)
        observation = env.reset(seed=0)[0]
        assert observation in env.observation_space
        return observation

    assert get_first_observation().shape == (84, 84, 3)
    assert get_first_observation(image_size=(72, 128), grey=True).shape == (128, 72, 1)
    without_scenery, with_scenery = (
        get_first_observation(image_size=(288, 512)),
        get_first_observation(image_size=(288, 512), scenery=True),
    )
    assert without_scenery[200, 60].any()  # the bird
    assert not without_scenery[100, 150].any()
    assert with_scenery[100, 150, 2] > with_scenery[100, 150, 0]  # a blue sky


def test_a_game_from_a_shared_library(two_poles):
    env = evocade.Env(two_poles)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    assert are_identical(play_steps(pickle.loads(pickle.dumps(env)), 20), play_steps(env, 20))


def test_human_mode_continues_without_a_display(caplog):
    env = gym.make(FLAPPY, render_mode="human")
    env.reset(seed=0)
    play_steps(env, 100)
    assert [record.getMessage() for record in caplog.records] == [
        "evocade cannot open a window: there is no display"
    ]


WINDOW_SCRIPT = """
import gymnasium as gym, evocade
from PIL import ImageGrab

env = gym.make("evocade/Cannon-v1", render_mode="human")
headless = gym.make("evocade/Cannon-v1")
empty = ImageGrab.grab()
env.reset(seed=1)
headless.reset(seed=1)
before = ImageGrab.grab()
env.step([0.2, 0.5])
headless.step([0.2, 0.5])
after = ImageGrab.grab()
assert env.unwrapped.snapshot() == headless.unwrapped.snapshot()
assert len(empty.getcolors()) <= 2
assert len(before.getcolors(1 << 24)) > 1000
assert before != after
env.close()
env.close()
"""


def test_human_mode_shows_a_window(python):
    software = ("env", "SDL_RENDER_DRIVER=software", "SDL_FRAMEBUFFER_ACCELERATION=0")
    python("-c", WINDOW_SCRIPT, launcher=("xvfb-run", "-a", *software))


@pytest.mark.parametrize("seed", [1, 2**64 - 1])
def test_infos_are_json_serialisable(env_id, seed):
    env = gym.make(env_id, max_steps=1)
    assert json.dumps(env.reset(seed=seed)[1]) == f'{{"seed": {seed}}}'
    final_info = env.step(env.action_space.sample())[4]
    assert final_info["seed"] == seed
    assert json.loads(json.dumps(final_info)) == final_info
