"""Records episodes of the MinAtar games, from random actions or from a lookahead planner."""

from dataclasses import dataclass, field
from functools import cache

import evocade
import numpy as np

GAMES = ["breakout", "asterix", "freeway", "space-invaders", "seaquest"]
CANDIDATE_COUNT = 64
HORIZON = 16
COMMITTED_STEP_COUNT = 4


@dataclass
class Episode:
    first_observation: np.ndarray
    transitions: list = field(default_factory=list)  # (action, observation, reward, terminated)
    variables: list = field(default_factory=list)  # one dict per transition

    def get_series(self, name):
        return np.array([variables[name] for variables in self.variables])


@cache
def get_env(game, **options):
    return evocade.Env(f"minatar-{game}", sticky=0, **options)


def record_episode(game, seed, choose_actions, **options):
    """`choose_actions(env)` returns the next few actions. Sticky actions are off."""
    env = get_env(game, **options)
    episode = Episode(env.reset(seed=seed)[0])
    while True:
        for action in choose_actions(env):
            observation, reward, terminated, truncated, _ = env.step(action)
            episode.transitions.append((action, observation, reward, terminated))
            episode.variables.append(env.variables())
            if terminated or truncated:
                return episode


def record_random_episode(game, seed, **options):
    rng = np.random.default_rng(seed)
    return record_episode(
        game, seed, lambda env: rng.integers(env.action_space.n, size=32).tolist(), **options
    )


def compute_score_gain(start, variables):
    return variables["score"] - start["score"]


def compute_crossing_progress(start, variables):
    return 10 * compute_score_gain(start, variables) - variables["row"]


def compute_rescue_progress(start, variables):
    """Favours collecting divers, and surfacing when the submarine is full or oxygen is low."""
    if start["diver_count"] == 6 or start["oxygen"] < 30:
        return 20 * (variables["oxygen"] > start["oxygen"]) - variables["row"]
    return 10 * variables["diver_count"] + compute_score_gain(start, variables)


def compute_surfacing_progress(start, variables):
    """A negative diver count allows unlimited surfacing, which reaches the highest levels."""
    if start["diver_count"] >= 0:
        return compute_rescue_progress(start, variables)
    return np.minimum(variables["level"], 20) + compute_score_gain(start, variables)


def compute_depth(_, variables):
    return variables["row"]


OBJECTIVES = {
    "freeway": [compute_crossing_progress],
    "seaquest": [compute_surfacing_progress, compute_depth, compute_rescue_progress],
}


def record_planned_episode(game, seed, **options):
    """Repeatedly simulates random action sequences from a snapshot, and starts the best one."""
    objectives = OBJECTIVES.get(game, [compute_score_gain])
    compute_objective = objectives[seed % len(objectives)]
    rng = np.random.default_rng(seed)
    candidates = evocade.VectorEnv(f"minatar-{game}", CANDIDATE_COUNT, sticky=0, **options)
    candidates.reset(seed=0)
    action_count = candidates.single_action_space.n
    best_actions = np.zeros(HORIZON, dtype=np.int64)

    def choose_actions(env):
        nonlocal best_actions
        actions = rng.integers(action_count, size=(HORIZON, CANDIDATE_COUNT))
        actions[1::2, ::2] = actions[::2, ::2]  # Repeated actions travel further.
        actions[:-COMMITTED_STEP_COUNT, 0] = best_actions[COMMITTED_STEP_COUNT:]
        candidates.restore([env.snapshot()] * CANDIDATE_COUNT)
        start = env.variables()
        is_alive = np.ones(CANDIDATE_COUNT, dtype=bool)
        values = np.zeros(CANDIDATE_COUNT)
        for index, step_actions in enumerate(actions, start=1):
            is_alive &= ~candidates.step(step_actions)[2]
            values += 1e4 * is_alive
            if index % COMMITTED_STEP_COUNT == 0:
                values += is_alive * compute_objective(start, candidates.variables())
        best_actions = actions[:, values.argmax()]
        return best_actions[:COMMITTED_STEP_COUNT].tolist()

    return record_episode(game, seed, choose_actions, **options)
