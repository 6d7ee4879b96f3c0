"""Evaluation of genomes and policies over complete episodes."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._convert import Path, check_thread_count
from .game import Game
from .levels import convert_seeds, exam_levels
from .network import Agent, Network
from .vector import VectorEnv

TRAJECTORIES = "observations", "actions", "rewards"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each array has a row for each genome and a column for each seed."""

    returns: NDArray[np.float64]
    scores: NDArray[np.float64]
    steps: NDArray[np.int32]
    success: NDArray[np.bool_]
    behaviours: NDArray[np.float32]  # has a third axis, for the game's two descriptors


def evaluate(
    network: Network,
    genomes: ArrayLike | Sequence[bytes],
    seeds: Iterable[SupportsIndex],
    threads: int | None = 1,
) -> Evaluation:
    """Runs one episode per genome and seed, in C. threads=None uses all cores."""
    if not isinstance(network, Network):
        raise TypeError(f"network must be a Network, not {network!r}")
    levels = convert_seeds(seeds)
    game = network._require_game()
    rows: Any = genomes
    if isinstance(genomes, bytes):
        rows = [genomes]
    elif not network.graph and (rows := np.asarray(genomes)).ndim == 1:
        rows = rows[np.newaxis]
    columns = _core.evaluate(
        game._handle, network._shape, rows, levels, check_thread_count(threads)
    )
    shape = len(rows), len(levels)
    return Evaluation(
        **{name: array.reshape(shape + array.shape[1:]) for name, array in columns.items()}
    )


def _make_batch_policy(
    policy: Callable[[NDArray[Any]], ArrayLike], active: NDArray[np.bool_]
) -> Callable[[NDArray[Any]], ArrayLike]:
    """Gives each episode its own copy of an agent with memory. Ended episodes repeat an action."""
    if not (isinstance(policy, Agent) and policy.has_memory):
        return policy
    agents = [copy.copy(policy) for _ in active]
    actions: list[Any] = [None] * len(agents)

    def compute_actions(observations: NDArray[Any]) -> ArrayLike:
        for index in np.flatnonzero(active):
            actions[index] = agents[index](observations[index])
        return np.array(actions)

    return compute_actions


def _split_episodes(
    steps: list[dict[str, NDArray[Any]]], lengths: NDArray[np.int32]
) -> dict[str, list[NDArray[Any]]]:
    """Regroups the rows of each step, one per active episode, into an array per episode."""
    episodes = np.concatenate([np.flatnonzero(lengths > step) for step in range(len(steps))])
    order, boundaries = np.argsort(episodes, kind="stable"), np.cumsum(lengths)[:-1]
    return {
        name: np.split(np.concatenate([step[name] for step in steps])[order], boundaries)
        for name in TRAJECTORIES
    }


class Rollout(dict[str, Any]):
    """The columns that `rollout` returns, and the game that they were played in."""

    game: Game
    max_episode_steps: int | None  # a time limit that replaced the game's own


def rollout(
    policy: Callable[[NDArray[Any]], ArrayLike],
    game: Path | Game,
    seeds: Iterable[SupportsIndex] | None = None,
    *,
    record: bool = False,
    **options: Any,
) -> Rollout:
    """Runs `policy` for one episode per seed; by default on the standard test levels.

    `policy` maps an array with one observation per seed to one action per seed, or is any Agent.
    The result has the columns of Run.tests, which log_run accepts. `options` go to VectorEnv.

    record=True adds "observations", "actions" and "rewards": lists with an array per seed, which
    has a row per step. An observation is the one before its step's action.
    """
    levels = exam_levels() if seeds is None else convert_seeds(seeds)
    count = len(levels)
    envs = VectorEnv(game, count, **options)
    observations, infos = envs.reset(seed=levels.tolist())
    results: dict[str, NDArray[Any]] = {
        "seed": infos["seed"].copy(),
        "score": np.zeros(count),
        "return": np.zeros(count),
        "steps": np.zeros(count, np.int32),
        "success": np.zeros(count, np.bool_),
    }
    active = np.ones(count, np.bool_)
    policy = _make_batch_policy(policy, active)
    steps: list[dict[str, NDArray[Any]]] = []
    while active.any():
        if record:
            steps.append({"observations": observations[active]})
        actions = policy(observations)
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        if record:
            steps[-1] |= {"actions": np.asarray(actions)[active], "rewards": rewards[active]}
        results["return"] += rewards * active
        results["steps"] += active
        ended = active & (terminated | truncated)
        if ended.any():
            results["score"][ended] = infos["score"][ended]
            if envs.game.has_success:
                results["success"][ended] = infos["is_success"][ended]
            active &= ~ended
    envs.close()
    columns = Rollout(results, **(_split_episodes(steps, results["steps"]) if record else {}))
    columns.game = envs.game
    columns.max_episode_steps = options.get("max_episode_steps")
    return columns
