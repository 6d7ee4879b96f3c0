"""The reference package can produce every transition of the MinAtar games."""

import numpy as np
import pytest

from .episodes import GAMES, record_planned_episode, record_random_episode
from .minatar_oracle import check_episode

BREAKOUT_BRICK = 3  # A channel index.


def find_rejected_index(game, episode, **options):
    return check_episode(
        game.replace("-", "_"),
        episode.first_observation,
        episode.transitions,
        full_action_space=options.get("action_set") == "full",
        ramping=options.get("ramping", True),
    )


def generate_checked_episodes(record, game, step_count, **options):
    """Yields episodes that the oracle accepts, until they total at least `step_count` steps."""
    seed = 0
    while step_count > 0:
        episode = record(game, seed, **options)
        assert find_rejected_index(game, episode, **options) is None, f"{game}, seed {seed}"
        yield episode
        step_count -= len(episode.transitions)
        seed += 1


def count_brick_refills(episode):
    counts = [observation[..., BREAKOUT_BRICK].sum() for _, observation, *_ in episode.transitions]
    return np.sum(np.diff(counts) > 0)


def count_six_diver_surfacings(episode):
    return np.sum(np.diff(episode.get_series("diver_count")) == -7)


# Late-game states that planned play must reach, so that the oracle checks them.
MILESTONES = {
    "breakout": {"brick refill": count_brick_refills},
    "asterix": {"full speed": lambda episode: np.sum(episode.get_series("level") == 9) > 50},
    "freeway": {
        "40 crossings": lambda episode: episode.variables[-1]["score"] >= 40,
        "termination in step 2,501": lambda episode: len(episode.transitions) == 2501,
    },
    "space-invaders": {"eighth wave": lambda episode: episode.variables[-1]["wave"] >= 8},
    "seaquest": {
        "surfacing with six divers": count_six_diver_surfacings,
        "empty oxygen": lambda episode: episode.variables[-1]["oxygen"] == -1,
        "full speed": lambda episode: np.sum(episode.get_series("level") >= 19) > 50,
    },
}


def choose_step_counts(quick):
    return pytest.mark.parametrize(
        "step_count", [quick, pytest.param(100_000, marks=pytest.mark.slow)]
    )


@choose_step_counts(quick=2_000)
@pytest.mark.parametrize("game", GAMES)
def test_oracle_accepts_random_play(game, step_count):
    episodes = generate_checked_episodes(record_random_episode, game, step_count)
    assert sum(len(episode.transitions) for episode in episodes) >= step_count


@choose_step_counts(quick=3_000)
@pytest.mark.parametrize("game", GAMES)
def test_oracle_accepts_planned_play_that_reaches_every_milestone(game, step_count):
    reached = set()
    for episode in generate_checked_episodes(
        record_planned_episode, game, step_count, max_steps=2600
    ):
        reached |= {name for name, is_reached in MILESTONES[game].items() if is_reached(episode)}
    assert reached == set(MILESTONES[game])


@pytest.mark.parametrize("game", GAMES)
def test_oracle_accepts_the_full_action_set_without_ramping(game):
    options = {"action_set": "full", "ramping": False, "max_steps": 1000}
    episodes = list(generate_checked_episodes(record_planned_episode, game, 1000, **options))
    actions = {action for episode in episodes for action, *_ in episode.transitions}
    assert actions == set(range(6))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("field", ["observation", "reward", "terminated"])
def test_oracle_rejects_a_modified_transition(game, field):
    episode = record_random_episode(game, 0, max_steps=5)
    action, observation, reward, terminated = episode.transitions[3]
    if field == "observation":
        observation[0, 0, 0] ^= True
    episode.transitions[3] = (
        action,
        observation,
        reward + (field == "reward"),
        terminated ^ (field == "terminated"),
    )
    assert find_rejected_index(game, episode) == 3
