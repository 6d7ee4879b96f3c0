"""The vector environment: many episodes of one game, stepped by one C call."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _core
from ._base_env import RENDER_MODES, BaseEnv, PixelFormat, check_seed
from ._convert import Path, check_count, check_thread_count
from .game import Game
from .levels import LevelSet, draw_random_levels, resolve_level_seed

# In the order of evc_autoreset.
_AUTORESET_MODES = (AutoresetMode.DISABLED, AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP)

BoolArray = NDArray[np.bool_]


class VectorEnv(BaseEnv, gym.vector.VectorEnv[NDArray[Any], Any, NDArray[Any]]):
    """The class of gym.make_vec("evocade/Flappy-v1", ...). It also accepts the options of Env.

    Its results equal those of a SyncVectorEnv of single environments. With copy=False each step
    overwrites the arrays of the previous step, including those in infos. threads=None uses all
    cores. With render_mode="human" the window shows episode 0.
    """

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(
        self,
        game: Path | Game,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = 1,
        copy: bool = True,
        max_episode_steps: int | None = None,
        levels: LevelSet | None = None,
        level_count: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._configure(game, options, levels, level_count, render_mode, max_episode_steps)
        self.num_envs = check_count("num_envs", num_envs)
        self.autoreset_mode = self.metadata["autoreset_mode"] = AutoresetMode(autoreset_mode)
        self._create_native(
            self.num_envs,
            False,
            _AUTORESET_MODES.index(self.autoreset_mode),
            check_thread_count(threads),
            copy,
        )
        self.single_observation_space = self._create_observation_space()
        self.single_action_space = self.game.action_space
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> gym.Space[Any]:  # type: ignore[override]
        """Created lazily, because its bounds take four times the memory of the observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def _get_default_levels(self) -> NDArray[np.uint64]:
        try:
            return self._batch.get_next_seeds()
        except _core.OrderError:
            return draw_random_levels(self.num_envs, self.levels, self.level_count, self.np_random)

    def _resolve_levels(self, seed: int | Iterable[int | None]) -> NDArray[np.uint64]:
        if not isinstance(seed, Iterable):
            first_seed = check_seed(seed)
            super().reset(seed=first_seed)
            if not (self.levels or self.level_count) and first_seed + self.num_envs <= 2**64:
                return np.arange(self.num_envs, dtype=np.uint64) + np.uint64(first_seed)
            seed = range(first_seed, first_seed + self.num_envs)
        seeds = list(seed)
        if len(seeds) != self.num_envs:
            raise ValueError(f"seed must have num_envs={self.num_envs} entries, not {len(seeds)}")
        levels = self._get_default_levels()
        for index, episode_seed in enumerate(seeds):
            if episode_seed is not None:
                levels[index] = resolve_level_seed(
                    check_seed(episode_seed), self.levels, self.level_count
                )
        return levels

    def reset(
        self,
        *,
        seed: int | Iterable[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """An int `seed` gives episode i seed + i. options={"reset_mask": mask} resets a subset."""
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        if options:
            self._reject_reset_options(options)
        if mask is not None and np.asarray(mask).dtype != np.bool_:
            raise TypeError(f"reset_mask must be of type bool, not {np.asarray(mask).dtype}")
        try:
            result = self._batch.reset(None if seed is None else self._resolve_levels(seed), mask)
        except _core.OrderError:
            if mask is not None and not np.all(mask):
                raise _core.OrderError("the first reset must start every episode") from None
            result = self._batch.reset(self._get_default_levels(), None)
        if self.render_mode == "human":
            self._render_batch()
        return result

    def step(
        self, actions: Any
    ) -> tuple[NDArray[Any], NDArray[np.float64], BoolArray, BoolArray, dict[str, Any]]:
        return self._batch.step(actions)

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        frames = self._render_batch()
        return None if frames is None else tuple(frames)

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close_window()

    def variables(self) -> dict[str, NDArray[np.float64]]:
        """Returns each named state variable as an array over episodes."""
        return dict(zip(self.game.variable_names, self._batch.get_variables().T, strict=True))

    def snapshot(self) -> list[bytes]:
        """Returns a snapshot of each episode, in the format of Env.snapshot."""
        return self._save_snapshots()

    def restore(self, snapshots: Sequence[bytes]) -> None:
        """Restores all episodes. If any snapshot is invalid, none is restored."""
        if len(snapshots) != self.num_envs:
            raise ValueError(
                f"snapshots must have num_envs={self.num_envs} entries, not {len(snapshots)}"
            )
        handle = self._time_limit.native_game._handle
        validation_batch = _core.Batch(handle, 1, True, 0, 1, True, PixelFormat(), (0, False))
        for snapshot in snapshots:
            validation_batch.restore_snapshot(0, snapshot)
        self._restore_snapshots(snapshots)
