"""A game with fixed options."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from . import _core
from ._attributes import FixedAttributes
from ._convert import Path, check_uint64, encode_options, parse_settings, split_settings


def games() -> list[str]:
    """Returns the names of the built-in games."""
    return list(_core.list_games())


def _create_box(
    ranges: tuple["_core._Range", ...], shape: tuple[int, ...], dtype: np.dtype[Any]
) -> spaces.Box:
    low, high = np.array([bounds for _, *bounds in ranges]).T.astype(dtype).reshape(2, *shape)
    return spaces.Box(low, high, dtype=dtype.type)


class Game(FixedAttributes):
    """A built-in or shared-library game, with the options that `evocade games NAME` lists.

    It is immutable, so environments, networks and threads may share it.
    """

    source: str
    _description: "_core.Description"

    def __init__(self, game: "Path | Game", /, **options: Any) -> None:
        if isinstance(game, Game):
            options = game._merge_options(options)
            game = game.source
        source = os.fspath(game)
        if source.endswith(".so") or os.sep in source:
            source = os.path.abspath(source)  # independent of the working directory
        self._initialize(source, _core.open_env(os.fsencode(source), encode_options(options)))

    def _initialize(self, source: str | None, handle: "_core.EnvHandle") -> "Game":
        self._handle = handle
        self._description = description = _core.describe_env(handle)
        self.name = description["name"]
        self.source = source or self.name
        self.summary = description["summary"]
        self.width, self.height = description["width"], description["height"]
        self.observation_names = tuple(name for name, _, _ in description["observation_ranges"])
        self.action_names = description["actions"] or description["controls"]
        self.continuous = bool(description["controls"])
        self.has_success = not description["score_only"]
        self.channel_names = description["channels"]
        self.variable_names = description["variables"]
        self.behaviours = {
            name: (low, high) for name, low, high in description["behaviours"] if name
        }
        self._fixed_attributes = frozenset(split_settings(description["settings"]))
        return self

    def _merge_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Returns this game's non-default options, overridden by `options`.

        The level text is included, because the level file may no longer exist.
        """
        inherited = split_settings(self._description["overrides"])
        if "level" in options:
            inherited.pop("level_text", None)
        else:
            inherited["level_text"] = split_settings(self._description["settings"]).get(
                "level_text", ""
            )
        return {key: text for key, text in inherited.items() if text} | dict(options)

    @property
    def options(self) -> dict[str, Any]:
        """The value of every option. A range is a string, such as "0.4..0.7"."""
        return parse_settings(self._description["settings"])

    def get_level_options(self, seed: int) -> dict[str, Any]:
        """Returns `options`, with each range replaced by the value that level `seed` draws."""
        return parse_settings(_core.get_level_settings(self._handle, check_uint64("seed", seed)))

    @property
    def observation_space(self) -> spaces.Box:
        """A vector of float32, or a grid of shape (rows, columns, channels)."""
        return _create_box(
            self._description["observation_ranges"],
            self._description["observation_shape"],
            self._description["observation_dtype"],
        )

    @property
    def action_space(self) -> spaces.Space[Any]:
        count = len(self.action_names)
        if not self.continuous:
            return spaces.Discrete(count)
        return _create_box(self._description["control_ranges"], (count,), np.dtype(np.float32))

    def __getstate__(self) -> tuple[str, tuple[str, ...]]:
        return self.source, self._description["settings"]

    def __setstate__(self, state: tuple[str, tuple[str, ...]]) -> None:
        source, settings = state
        self._initialize(
            source, _core.open_env(os.fsencode(source), encode_options(split_settings(settings)))
        )

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    def __repr__(self) -> str:
        overrides = parse_settings(self._description["overrides"]).items()
        return f"Game({self.source!r}{''.join(f', {key}={value!r}' for key, value in overrides)})"


def resolve_game(game: Path | Game, options: dict[str, Any]) -> Game:
    return game if isinstance(game, Game) and not options else Game(game, **options)
