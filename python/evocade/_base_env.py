"""Base class of the single and the vector environment."""

import dataclasses
import logging
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from . import _core
from ._attributes import FixedAttributes
from ._convert import Path, check_count
from ._time_limit import resolve_time_limit
from .game import Game, resolve_game
from .levels import LevelSet, get_level_set_index

RENDER_MODES = ["human", "rgb_array"]

_OBSERVATION_TYPES = ["state", "rays", "raw", "pixels"]
_DEFAULT_IMAGE_SIZE = 84
_PIXEL_OPTIONS = ("image_size", "grey", "scenery")
_CONSTRUCTOR_KEYWORDS = (
    "game", "levels", "observation", "max_episode_steps", "num_envs", "autoreset_mode", "threads",
    "copy", "level_count",
)  # fmt: skip
# Attributes that code written for Gymnasium's environments assigns to reconfigure them.
_GYMNASIUM_ATTRIBUTES = (
    "state", "_max_episode_steps", "masscart", "masspole", "total_mass", "length",
    "polemass_length", "force_mag", "tau", "kinematics_integrator", "theta_threshold_radians",
    "x_threshold",
)  # fmt: skip


class PixelFormat(NamedTuple):
    """Format of pixel observations. channels=0 selects state observations."""

    height: int = 0
    width: int = 0
    channels: int = 0
    scenery: bool = False


def _pop_pixel_options(options: dict[str, Any], uses_pixels: bool) -> PixelFormat:
    explicit = {key: options.pop(key) for key in _PIXEL_OPTIONS if key in options}
    if not uses_pixels:
        if explicit:
            raise ValueError(f'{", ".join(explicit)} requires observation="pixels"')
        return PixelFormat()
    for key in ("grey", "scenery"):
        if explicit.get(key) not in (None, False, True):
            raise TypeError(f"{key} must be True or False, not {explicit[key]!r}")
    size = explicit.get("image_size", _DEFAULT_IMAGE_SIZE)
    dimensions = tuple(size) if isinstance(size, tuple | list) else (size, size)
    if len(dimensions) != 2:
        raise ValueError(f"image_size must be a number or (width, height), not {size!r}")
    width, height = (check_count("image_size", length) for length in dimensions)
    return PixelFormat(
        height, width, 1 if explicit.get("grey") else 3, bool(explicit.get("scenery"))
    )


def check_seed(seed: int) -> int:
    """Returns `seed` as a non-negative Python int. NumPy integers are accepted."""
    try:
        number = operator.index(seed)
    except TypeError:
        raise TypeError(f"seed must be an integer, not {seed!r}") from None
    if number < 0:
        raise ValueError(f"seed must be non-negative, not {number}")
    return number


class BaseEnv(FixedAttributes):
    """Owns a native batch, and recreates it when the environment is copied or unpickled."""

    render_mode: str | None
    metadata: dict[str, Any]
    _spec: EnvSpec | None = None

    def _configure(
        self,
        game: Path | Game,
        options: dict[str, Any],
        levels: LevelSet | None,
        level_count: int | None,
        render_mode: str | None,
        max_episode_steps: int | None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be one of {RENDER_MODES}, not {render_mode!r}")
        if levels is not None:
            get_level_set_index(levels)
        observation = options.pop("observation", None)
        if observation not in (None, *_OBSERVATION_TYPES):
            raise ValueError(
                f"observation must be one of {_OBSERVATION_TYPES}, not {observation!r}"
            )
        self._pixel_format = _pop_pixel_options(options, observation == "pixels")
        self.game = resolve_game(game, options)
        # A game whose only observation is "state" has no `observation` option.
        if observation not in (None, "pixels", self.game.options.get("observation", "state")):
            self.game = Game(self.game, observation=observation)
        self._requested_game = self.game
        self._limit_arguments = max_episode_steps, options.get("max_steps") is not None
        self._time_limit = resolve_time_limit(self.game, *self._limit_arguments)
        self.game = self._time_limit.game
        self.levels = levels
        self.level_count = None if level_count is None else check_count("level_count", level_count)
        self.render_mode = render_mode
        steps_per_second = (
            self.game._description["ticks_per_second"] / self.game._description["frame_skip"]
        )
        self.metadata = self.metadata | {"render_fps": max(1, round(steps_per_second))}
        self._has_display = True

    def _create_native(
        self, size: int, single: bool, autoreset: int, threads: int, copy: bool
    ) -> None:
        self._batch_arguments = size, single, autoreset, threads, copy
        limit = self._time_limit
        self._batch = _core.Batch(
            limit.native_game._handle, *self._batch_arguments, self._pixel_format, limit.truncation
        )
        self._batch.set_level_count(self.level_count or 0)
        self._native_games = {limit.native_game._handle: limit.native_game}
        self._fixed_attributes = frozenset().union(
            self.game.options,
            self.game.variable_names,
            _PIXEL_OPTIONS,
            _CONSTRUCTOR_KEYWORDS,
            _GYMNASIUM_ATTRIBUTES,
        )

    def set_options(self, **options: Any) -> None:
        """Changes game options from each episode's next reset or autoreset.

        Options that change the spaces, `frame_skip` and `max_steps` stay as they were constructed.
        """
        for key in options:
            if key in (*_PIXEL_OPTIONS, *_CONSTRUCTOR_KEYWORDS, "frame_skip", "max_steps"):
                raise ValueError(f"{key} is fixed at construction; pass it to make")
        game = Game(self._requested_game, **options)
        limit = resolve_time_limit(game, *self._limit_arguments)
        if limit.truncation != self._time_limit.truncation:
            raise ValueError("these options change the step limit that max_episode_steps set")
        self._set_native_game(limit.native_game)
        self._requested_game, self._time_limit = game, limit
        vars(self)["game"] = limit.game

    def _set_native_game(self, game: Game) -> None:
        self._batch.set_env(game._handle)
        in_use = {*self._batch.get_envs(), game._handle}
        games = self._native_games | {game._handle: game}
        self._native_games = {handle: games[handle] for handle in in_use}

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """Adds the episode limit, which Gymnasium reports only for a TimeLimit wrapper."""
        if spec is not None:
            spec = dataclasses.replace(spec, max_episode_steps=self._time_limit.max_episode_steps)
        self._spec = spec

    def _create_observation_space(self) -> spaces.Box:
        if not self._pixel_format.channels:
            return self.game.observation_space
        return spaces.Box(0, 255, self._pixel_format[:3], np.uint8)

    def _reject_reset_options(self, options: dict[str, Any]) -> None:
        raise ValueError(
            f"reset has no option {next(iter(options))!r}; pass game options to make or set_options"
        )

    def _render_batch(self) -> NDArray[np.uint8] | None:
        if self.render_mode == "rgb_array":
            return self._batch.render_frames()
        if self.render_mode == "human" and self._has_display:
            try:
                self._batch.show_window()
            except OSError as error:  # the episode continues, as in Gymnasium's environments
                self._has_display = False
                logging.getLogger("evocade").warning("evocade cannot open a window: %s", error)
        return None

    def _save_snapshots(self) -> list[bytes]:
        return [self._batch.save_snapshot(index) for index in range(self._batch_arguments[0])]

    def _restore_snapshots(self, snapshots: Sequence[bytes]) -> None:
        for index, snapshot in enumerate(snapshots):
            self._batch.restore_snapshot(index, snapshot)

    def __getstate__(self) -> tuple[dict[str, Any], list[tuple[Game, bytes]]]:
        state = {
            key: value
            for key, value in vars(self).items()
            if key not in ("_batch", "_native_games")
        }
        games = [self._native_games[handle] for handle in self._batch.get_envs()]
        try:
            return state, list(zip(games, self._save_snapshots(), strict=True))
        except _core.OrderError:
            return state, []

    def __setstate__(self, state: tuple[dict[str, Any], list[tuple[Game, bytes]]]) -> None:
        """Restores each episode under the options that it started with."""
        vars(self).update(state[0])
        self._create_native(*self._batch_arguments)
        episodes = state[1]
        for game in dict.fromkeys(game for game, _ in episodes):
            self._set_native_game(game)
            for index, (episode_game, snapshot) in enumerate(episodes):
                if episode_game is game:
                    self._batch.restore_snapshot(index, snapshot)
        self._set_native_game(self._time_limit.native_game)
