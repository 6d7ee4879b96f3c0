"""The single Gymnasium environment."""

import sys
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._base_env import RENDER_MODES, BaseEnv, check_seed
from ._convert import Path
from ._time_limit import read_make_time_limit
from .game import Game
from .levels import LevelSet, draw_random_levels, resolve_level_seed


class Env(BaseEnv, gym.Env[NDArray[Any], Any]):
    """The class of gym.make("evocade/Flappy-v1", ...). `game` may be a shared library's path.

    Besides the game's options it accepts observation="pixels", with `image_size` (one length, or
    width and height; default 84), `grey` and `scenery` (the default background is black).
    With `levels` ("training", "validation" or "test"), every seed is mapped into that level set.
    `level_count` confines the levels to a fixed pool: the first seeds of that set, or of training.
    `max_episode_steps` truncates episodes as in gym.make, and -1 removes the limit.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(
        self,
        game: Path | Game,
        *,
        max_episode_steps: int | None = None,
        levels: LevelSet | None = None,
        level_count: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if max_episode_steps is None:
            max_episode_steps = read_make_time_limit(sys._getframe(1))
        self._configure(game, options, levels, level_count, render_mode, max_episode_steps)
        self._create_native(size=1, single=True, autoreset=0, threads=1, copy=True)
        self.observation_space = self._create_observation_space()
        self.action_space = self.game.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts the level `seed`, or the successor of the previous level; see info["seed"]."""
        if options:
            self._reject_reset_options(options)
        if seed is not None:
            seed = check_seed(seed)
            super().reset(seed=seed)
            result = self._batch.reset(
                resolve_level_seed(seed, self.levels, self.level_count), None
            )
        else:
            try:
                result = self._batch.reset(None, None)
            except _core.OrderError:
                level = int(draw_random_levels(1, self.levels, self.level_count, self.np_random)[0])
                result = self._batch.reset(level, None)
        if self.render_mode == "human":
            self._render_batch()
        return result

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """A final step's info has "score", "seed" and, if the game defines it, "is_success"."""
        return self._batch.step(action)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Rejects fixed attributes, which with force=False an outer wrapper would store instead."""
        return super().set_wrapper_attr(name, value, force=force or name in self._fixed_attributes)

    def render(self) -> NDArray[np.uint8] | None:
        return self._render_batch()

    def close(self) -> None:
        self._batch.close_window()

    def variables(self) -> dict[str, float]:
        """Returns the named state variables, in the game's units."""
        return dict(
            zip(self.game.variable_names, self._batch.get_variables()[0].tolist(), strict=True)
        )

    def snapshot(self) -> bytes:
        """Serialises the episode, for any environment with the same game and options."""
        return self._batch.save_snapshot(0)

    def restore(self, snapshot: bytes) -> None:
        self._batch.restore_snapshot(0, snapshot)


def register_envs() -> None:
    """Registers every built-in game. The games validate calls and truncate without wrappers."""
    for name, (version, gymnasium_id, reward_threshold) in _core.list_games().items():
        gym.register(
            "evocade/" + (gymnasium_id or f"{name.title()}-v{version}"),
            entry_point="evocade:Env",
            vector_entry_point="evocade:VectorEnv",
            kwargs={"game": name},
            reward_threshold=reward_threshold or None,
            order_enforce=False,
            disable_env_checker=True,
        )
