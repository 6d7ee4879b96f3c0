"""Gymnasium's max_episode_steps, enforced natively so that stepping needs no TimeLimit wrapper."""

from types import FrameType
from typing import NamedTuple

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from . import _core
from ._convert import check_integer, split_settings
from .game import Game

_UNLIMITED = -1


class TimeLimit(NamedTuple):
    game: Game  # its max_steps defines success
    native_game: Game  # its max_steps is the effective limit
    max_episode_steps: int | None  # the effective limit, in calls to step
    truncation: tuple[int, bool]  # truncation_step and truncation_fails in binding/batch.h


def read_make_time_limit(caller: FrameType) -> int | None:
    """Returns the max_episode_steps that gym.make will apply, if `caller` is its frame.

    gym.make passes the value only to its TimeLimit wrapper. That wrapper cannot extend the game's
    own limit, and reports no final info when it truncates.
    """
    if caller.f_code is not gym.make.__code__:
        return None
    limit: int | None = caller.f_locals["max_episode_steps"]
    env_id = caller.f_locals["id"]
    spec = env_id if isinstance(env_id, EnvSpec) else gym.registry.get(env_id)
    return spec.max_episode_steps if limit is None and spec else limit


def resolve_time_limit(
    game: Game, max_episode_steps: int | None, has_explicit_max_steps: bool
) -> TimeLimit:
    """Combines `max_episode_steps` with the game's max_steps. It extends only a default one."""
    max_steps, frame_skip = game._description["max_steps"], game._description["frame_skip"]
    game_limit = -(-max_steps // frame_skip)
    if max_episode_steps is None:
        return TimeLimit(game, game, game_limit, (0, False))

    unlimited = max_episode_steps == _UNLIMITED
    largest_limit = _core.max_steps_limit // frame_skip
    limit = largest_limit
    if not unlimited:
        limit = min(check_integer("max_episode_steps", max_episode_steps, 1, 2**63), largest_limit)
    truncation_step = (limit - 1) * frame_skip + 1
    if limit == game_limit:
        return TimeLimit(game, game, limit, (truncation_step, False))
    limited_game = Game(game, max_steps=limit * frame_skip)
    if limit < game_limit:
        return TimeLimit(game, limited_game, limit, (truncation_step, True))
    if has_explicit_max_steps or "max_steps" in split_settings(game._description["overrides"]):
        return TimeLimit(game, game, game_limit, (0, False))
    return TimeLimit(
        limited_game, limited_game, None if unlimited else limit, (truncation_step, False)
    )
