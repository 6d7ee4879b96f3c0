"""The oracle accepts any draws, so these tests check their distributions."""

import evocade
import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

from .episodes import GAMES

EPISODE_COUNT = 8192
MIN_P_VALUE = 1e-4
NONE, LEFT, UP = 0, 1, 2  # Indices in the full action set.

# Mean and standard error of the return and of the length, measured with the reference package.
RANDOM_PLAY = {
    "breakout": ((0.385, 0.005), (9.92, 0.05)),
    "asterix": ((0.481, 0.012), (66.3, 0.6)),
    "freeway": ((0.46, 0.05), (2501, 0)),
    "space-invaders": ((4.05, 0.06), (57.8, 0.8)),
    "seaquest": ((0.102, 0.004), (30.4, 0.4)),
}


def create_envs(game, count=EPISODE_COUNT, **options):
    return evocade.VectorEnv(f"minatar-{game}", count, **options)


def observe_after(game, step_count):
    """Returns the observations of the episodes that are still running after `step_count` steps."""
    envs = create_envs(game, sticky=0, action_set="full")
    observations = envs.reset(seed=0)[0]
    is_running = np.ones(EPISODE_COUNT, dtype=bool)
    for _ in range(step_count):
        observations, _, terminated, _, _ = envs.step(np.full(EPISODE_COUNT, NONE))
        is_running &= ~terminated
    return observations[is_running]


def assert_distribution(counts, weights=1):
    """`weights` broadcasts to the shape of `counts`, and is proportional to the probabilities."""
    weights = np.broadcast_to(weights, counts.shape).ravel()
    expected_counts = counts.sum() * weights / weights.sum()
    assert expected_counts.min() > 5
    assert chisquare(counts.ravel(), expected_counts).pvalue > MIN_P_VALUE


def select_edge_cells(observations, channels):
    """Returns an array indexed (episode, track, side, channel)."""
    return observations[:, 1:9][:, :, [0, 9]][..., channels]


def decode_cars(observations):
    """Returns 2 * (speed number - 1) + is_rightward, indexed (episode, track)."""
    tracks = observations[:, 1:9]
    trail_columns = tracks[..., 2:].any(axis=3).argmax(axis=2)
    is_rightward = (tracks[..., 1].argmax(axis=2) - trail_columns) % 10 == 1
    return 2 * tracks[..., 2:].any(axis=2).argmax(axis=2) + is_rightward


def count_pairs(first, second, size):
    return np.bincount(first * size + second, minlength=size * size).reshape(size, size)


@pytest.mark.parametrize("game", GAMES)
def test_random_play_has_the_mean_return_and_length_of_the_reference(game):
    count = 512 if game == "freeway" else EPISODE_COUNT
    envs = create_envs(game, count)
    envs.reset(seed=0)
    rng = np.random.default_rng(0)
    returns, lengths = np.zeros((2, count))
    is_running = np.ones(count, dtype=bool)
    while is_running.any():
        _, rewards, terminated, _, _ = envs.step(
            rng.integers(envs.single_action_space.n, size=count)
        )
        returns += rewards * is_running
        lengths += is_running
        is_running &= ~terminated
    for samples, (mean, error) in zip((returns, lengths), RANDOM_PLAY[game], strict=True):
        assert samples.mean() == pytest.approx(
            mean, abs=3 * np.hypot(error, samples.std() / np.sqrt(count))
        )


def test_breakout_ball_starts_on_either_side_equally_often():
    counts = observe_after("breakout", 0)[:, 3, [0, 9], 1].sum(axis=0)
    assert counts.sum() == EPISODE_COUNT
    assert_distribution(counts)


def test_asterix_spawn_has_independent_row_side_and_kind():
    # Step 11 spawns, and also moves the new entity one column inward.
    counts = observe_after("asterix", 11)[:, 1:9][:, :, [1, 8]][..., [1, 3]].sum(axis=0)
    assert counts.sum() == EPISODE_COUNT
    assert_distribution(counts, [2, 1])


def test_asterix_second_spawn_is_uniform_over_the_empty_rows():
    entities = observe_after("asterix", 21)[:, 1:9][..., [1, 3]].any(axis=3)
    first_tracks = entities[:, :, [3, 6]].any(axis=2).argmax(axis=1)
    second_tracks = entities[:, :, [1, 8]].any(axis=2).argmax(axis=1)
    counts = count_pairs(first_tracks, second_tracks, 8)
    assert np.trace(counts) == 0
    assert_distribution(counts[~np.eye(8, dtype=bool)])


def test_freeway_cars_have_independent_uniform_speeds_and_directions():
    cars = decode_cars(observe_after("freeway", 0))
    for first, second in zip(*np.triu_indices(8, 1), strict=True):
        assert_distribution(count_pairs(cars[:, first], cars[:, second], 10))


def test_freeway_crossing_draws_are_independent_of_the_previous_ones():
    envs = create_envs("freeway", 2048, sticky=0, action_set="full")
    previous = envs.reset(seed=0)[0]
    counts = np.zeros((10, 10), dtype=int)
    for _ in range(150):
        observations, rewards, *_ = envs.step(np.full(envs.num_envs, UP))
        # A crossing depends on the previous draws, so only the new ones are uniform.
        crossed = rewards > 0
        counts += count_pairs(
            decode_cars(previous[crossed]).ravel(), decode_cars(observations[crossed]).ravel(), 10
        )
        previous = observations
    assert_distribution(counts, counts.sum(axis=1, keepdims=True))


def test_seaquest_enemy_has_independent_row_side_and_kind():
    counts = select_edge_cells(observe_after("seaquest", 21), [5, 6]).sum(axis=0)
    assert counts.sum() == EPISODE_COUNT
    assert_distribution(counts, [2, 1])


def test_seaquest_diver_is_uniform_and_independent_of_the_enemy():
    enemies = select_edge_cells(observe_after("seaquest", 21), [5, 6]).any(axis=3)
    divers = select_edge_cells(observe_after("seaquest", 31), 9)
    assert divers.sum() == EPISODE_COUNT
    assert_distribution(
        count_pairs(*(cells.reshape(-1, 16).argmax(axis=1) for cells in (enemies, divers)), 16)
    )


@pytest.mark.parametrize("game", ["breakout", "asterix", "space-invaders", "seaquest"])
def test_first_action_is_replaced_by_none_with_the_sticky_probability(game):
    envs = create_envs(game, action_set="full")
    envs.reset(seed=0)
    envs.step(np.full(EPISODE_COUNT, LEFT))  # This action must not survive the reset.
    envs.reset(seed=0)
    start_columns = envs.variables()["column"]
    envs.step(np.full(EPISODE_COUNT, LEFT))
    unmoved_count = int(np.sum(envs.variables()["column"] == start_columns))
    assert binomtest(unmoved_count, EPISODE_COUNT, 0.1).pvalue > MIN_P_VALUE
