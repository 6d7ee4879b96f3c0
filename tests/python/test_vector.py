"""The native vector, against Gymnasium's SyncVectorEnv of single environments."""

import copy
import pickle

import evocade
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from hypothesis import given, settings
from hypothesis import strategies as st

CARTPOLE = "evocade/CartPole-v1"

every_mode = pytest.mark.parametrize("mode", list(AutoresetMode))


def assert_same(first, second):
    assert data_equivalence(first, second, exact=True), (first, second)


def create_vector_pair(env_id, size, mode, native_options=None, **options):
    native = gym.make_vec(env_id, size, autoreset_mode=mode, **(native_options or {}), **options)
    reference = gym.make_vec(env_id, size, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(native, evocade.VectorEnv)
    return native, reference


def compare_vectors(native, reference, steps, seed=3, resets=()):
    """Steps both vectors, with a partial reset at each step in `resets`; counts the episodes."""
    rng = np.random.default_rng(0)
    native.action_space.seed(0)
    assert_same(native.reset(seed=seed), reference.reset(seed=seed))
    episode_count = 0
    for step in range(steps):
        actions = native.action_space.sample()
        result = native.step(actions)
        assert_same(result, reference.step(actions))
        ended = result[2] | result[3]
        episode_count += ended.sum()
        mask = ended & (native.metadata["autoreset_mode"] == AutoresetMode.DISABLED)
        seeds = None
        if step in resets:
            mask |= rng.random(native.num_envs) < 0.5
            seeds = [None if rng.random() < 0.5 else int(rng.integers(99)) for _ in mask]
        if mask.any():
            assert_same(
                *(
                    envs.reset(seed=seeds, options={"reset_mask": mask})
                    for envs in (native, reference)
                )
            )
    return episode_count


@every_mode
def test_equals_the_sync_vector(env_id, mode):
    native, reference = create_vector_pair(env_id, 17, mode, sticky=0.2, max_steps=60)
    for name in ("observation_space", "action_space", "single_observation_space", "metadata"):
        assert getattr(native, name) == getattr(reference, name)
    assert compare_vectors(native, reference, 140, resets=(20, 59, 60)) >= 17


@every_mode
@pytest.mark.parametrize(
    "options",
    [
        {"observation": "pixels", "image_size": (20, 30), "grey": True},
        {"observation": "rays", "frame_skip": 3, "levels": "test"},
    ],
)
def test_equals_the_sync_vector_with_other_observations(mode, options):
    native, reference = create_vector_pair("evocade/Flappy-v1", 5, mode, {"threads": 2}, **options)
    assert compare_vectors(native, reference, 120, resets=(7,)) >= 5


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    size=st.sampled_from([1, 15, 16, 63, 64, 65]),
    mode=st.sampled_from(AutoresetMode),
    copy_results=st.booleans(),
    max_steps=st.integers(1, 30),
    seed=st.integers(0, 9) | st.integers(2**64 - 40, 2**64),
    resets=st.sets(st.integers(0, 25)),
)
def test_equals_the_sync_vector_through_any_resets(
    size, mode, copy_results, max_steps, seed, resets
):
    native, reference = create_vector_pair(
        CARTPOLE, size, mode, {"copy": copy_results}, max_steps=max_steps
    )
    compare_vectors(native, reference, 25, seed, resets)


@pytest.mark.parametrize("size", [257, 65537])
def test_results_do_not_depend_on_size_or_threads(size):
    large, small = evocade.VectorEnv("cartpole", size, threads=3), evocade.VectorEnv("cartpole", 9)
    large.reset(seed=0)
    small.reset(seed=size - 9)
    for actions in np.random.default_rng(0).integers(2, size=(40, size)):
        *arrays, infos = large.step(actions)
        assert_same([array[-9:] for array in arrays], list(small.step(actions[-9:])[:4]))
        assert np.array_equal(infos.get("_score", np.zeros(size, bool)), arrays[2])


@every_mode
def test_referenced_arrays_are_never_overwritten(mode):
    envs = evocade.VectorEnv("cartpole", 40, autoreset_mode=mode, max_steps=2)
    retained, copies = [], []
    for step in range(30):
        retained.append(envs.step(np.ones(40, int)) if step % 3 else envs.reset(seed=step))
        copies.append(copy.deepcopy(retained[-1]))
    assert_same(retained, copies)


def test_copy_false_reuses_arrays():
    envs = evocade.VectorEnv("cartpole", 8, copy=False)
    envs.reset(seed=0)
    first, second = envs.step([0] * 8), envs.step([1] * 8)
    assert all(first[i] is second[i] for i in range(4))
    mask = envs.reset()[1]["_seed"]
    assert envs.reset(options={"reset_mask": mask})[1]["_seed"].all()


def test_actions_of_any_integer_type_or_layout():
    envs = evocade.VectorEnv("cartpole", 4)
    actions = np.array([0, 1, 1, 0])
    layouts = [actions.astype(dtype) for dtype in ("?", "i1", "u2", "i4", ">i4", ">i8", "u8")]
    results = []
    for layout in [actions, actions.tolist(), np.repeat(actions, 2)[::2], *layouts]:
        envs.reset(seed=0)
        results.append(envs.step(layout))
        assert_same(results[-1], results[0])


@every_mode
def test_copies_and_snapshots_step_identically(mode):
    envs = evocade.VectorEnv("cartpole", 20, autoreset_mode=mode, sticky=0.3)
    other = copy.deepcopy(envs)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(2, size=(40, 20)):
        other.restore(envs.snapshot())
        clones = [other, pickle.loads(pickle.dumps(envs))]
        expected = envs.step(actions)
        for clone in clones:
            assert_same(clone.step(actions), expected)
        if mode == AutoresetMode.DISABLED:
            envs.reset(options={"reset_mask": expected[2]})


def test_invalid_snapshot_restores_no_episode():
    envs = evocade.VectorEnv("flappy", 3)
    envs.reset(seed=0)
    old = envs.snapshot()
    envs.step([0, 0, 0])
    with pytest.raises(ValueError, match=r"damaged|corrupt|invalid|truncated"):
        envs.restore([*old[:2], b"nonsense"])
    assert envs.variables()["y"] == pytest.approx([200 - 8.15 + 0.55] * 3)


def test_max_episode_steps_counts_decisions():
    envs = gym.make_vec("evocade/Flappy-v1", 2, max_episode_steps=3, frame_skip=2)
    envs.reset(seed=0)
    assert [envs.step([0, 0])[3].all() for _ in range(3)] == [False, False, True]


def test_metadata_is_per_instance():
    same_step = gym.make_vec(CARTPOLE, 2, autoreset_mode="SameStep")
    assert gym.make_vec(CARTPOLE, 2).metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert same_step.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP


def test_frames_equal_the_single_environments():
    native, reference = create_vector_pair(
        "evocade/Runner-v1", 3, "NextStep", render_mode="rgb_array"
    )
    compare_vectors(native, reference, 5)
    assert_same(native.render(), reference.render())


def test_gymnasiums_wrappers_work():
    envs = RecordEpisodeStatistics(gym.make_vec(CARTPOLE, 4, max_steps=3))
    envs.reset(seed=0)
    infos = [envs.step(np.zeros(4, int))[4] for _ in range(3)][-1]
    assert infos["episode"]["r"].tolist() == infos["score"].tolist() == [3] * 4


@pytest.mark.parametrize("vectorization_mode", ["vector_entry_point", "sync", "async"])
def test_seeds_of_every_level_set_are_collected_as_uint64(vectorization_mode):
    seeds = [1, 2**63, 2**64 - 1]
    envs = gym.make_vec(CARTPOLE, 3, vectorization_mode)
    assert_same(envs.reset(seed=seeds)[1]["seed"], np.array(seeds, np.uint64))
    envs.close()


@pytest.mark.parametrize(("seeds", "shared_count"), [((1, 2), 630), ((1 << 32, 2 << 32), 0)])
def test_runs_share_levels_only_if_their_seeds_are_close(seeds, shared_count):
    def collect_levels(seed):
        envs = evocade.VectorEnv("cartpole", 64, autoreset_mode="SameStep", max_steps=1)
        envs.reset(seed=seed)
        return {level for _ in range(10) for level in envs.step([0] * 64)[4]["seed"].tolist()}

    assert len(collect_levels(seeds[0]) & collect_levels(seeds[1])) == shared_count
