"""Reads and logs the runs in a database."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._convert import (
    Path,
    check_integer,
    check_uint64,
    encode_optional,
    encode_options,
    format_value,
    parse_settings,
)
from .evaluation import TRAJECTORIES, Rollout
from .figures import Plot, plot
from .game import Game, resolve_game
from .levels import convert_seeds, exam_levels
from .loading import load
from .network import Agent
from .task import GameArgument, Task

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Archive:
    """The corrected archive of a quality-diversity run; docs/training.md defines it."""

    coverage: float  # the fraction of cells filled
    qd_score: float
    max_fitness: float
    behaviours: tuple[
        tuple[str, float, float], ...
    ]  # name and bounds of the columns, then the rows
    fitness: NDArray[np.float64] = field(repr=False)  # [row, column]; NaN in an empty cell
    _run: "Run" = field(repr=False)

    def agent(self, column: int, row: int) -> Agent:
        """Returns the elite of a cell."""
        return load(self._run.db, self._run.id, cell=(column, row), game=self._run._source_game)


@dataclass(frozen=True)
class Run:
    """A run's state at the time it was read. docs/database.md describes the fields."""

    id: int
    name: str
    game: str
    algo: str
    seed: int
    state: Literal["stopped", "running", "finished", "outside"]
    generations: int
    steps: int
    seconds: float
    solved: bool | None  # None for a game that has only a score
    test_score: float
    test_success: float | None
    digest: str
    db: str = field(repr=False)
    sweep: str = field(repr=False)
    command: str = field(repr=False)
    created: str = field(repr=False)
    ending: str = field(repr=False)
    champion: int = field(repr=False)
    solved_steps: int = field(repr=False)
    options: dict[str, Any] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    method: dict[str, Any] = field(repr=False)
    training_steps: int = field(repr=False)  # `steps` without validation
    inherited_steps: int = field(repr=False)  # the training steps of its ancestors
    solved_training_steps: int = field(repr=False)
    validation_score: float = field(repr=False)  # the champion's
    algo_version: int = field(repr=False)
    spaces: str = field(repr=False)  # of an external task; empty for a game
    repeatable: bool = field(repr=False)  # its environment repeated an episode exactly
    _has_archive: bool = field(repr=False)
    _source_game: Game | Task | None = field(default=None, repr=False, compare=False)

    @cached_property
    def curve(self) -> Columns:
        """An array per column, with an entry per stored generation. NaN means not measured."""
        return _core.read_curve(os.fsencode(self.db), self.id)

    @cached_property
    def metrics(self) -> dict[str, Columns]:
        """The learner's own metrics by name, each with the columns "generation" and "value"."""
        return _core.read_metrics(os.fsencode(self.db), self.id)

    @cached_property
    def tests(self) -> Columns:
        """The champion's episodes on test levels."""
        columns = _core.read_tests(os.fsencode(self.db), self.id)
        del columns["member"]
        return columns

    @cached_property
    def archive(self) -> Archive | None:
        """The corrected archive, or None if the run's method has no archive."""
        if not self._has_archive:
            return None
        handle = self._source_game._handle if isinstance(self._source_game, Game) else None
        return Archive(**_core.read_archive(os.fsencode(self.db), self.id, handle), _run=self)

    def episodes(self, generation: int) -> Columns:
        """Returns the episodes of `generation`, from 1. A thinned run recomputes omitted ones."""
        generation_number = check_integer("generation", generation, 1, self.generations)
        handle = self._source_game._handle if isinstance(self._source_game, Game) else None
        return _core.read_episodes(os.fsencode(self.db), self.id, generation_number, handle)

    def agent(self, generation: int | None = None, *, game: GameArgument | None = None) -> Agent:
        """Returns the run's champion, or the best member of `generation`.

        `game` is as for `load`. A run from `train`, `resume` or `sweep` already has it.
        """
        source = self._source_game if game is None else game
        return load(self.db, self.id, generation=generation, game=source)

    def plot(self, **options: Any) -> Plot:
        """Returns the run's learning curves. `options` are the keywords of evocade.plot."""
        return plot(self, **options)


def read_runs(
    db: Path, selectors: tuple[int | str, ...], source_game: Game | Task | None = None
) -> list[Run]:
    names = tuple(os.fsencode(format_value("run", selector)) for selector in selectors)
    rows = _core.read_runs(os.fsencode(db), names)
    for row in rows:
        row |= {key: parse_settings(row[key]) for key in ("options", "settings", "method")}
    return [Run(**row, db=os.path.abspath(db), _source_game=source_game) for row in rows]


def runs(db: Path = "evocade.db", *selectors: int | str) -> list[Run]:
    """Returns all runs in `db`, or those whose id, name or sweep name is in `selectors`."""
    return read_runs(db, selectors)


def _convert_table(
    table_name: str, table: Mapping[str, Any] | None, *required: str
) -> tuple[dict[str, Any], int]:
    """Returns the validated columns and their row count."""
    columns = dict(table or {})
    if columns and (missing := [name for name in required if name not in columns]):
        raise ValueError(f"{table_name} needs the column {missing[0]!r}")
    for name in columns.keys() & {"steps", "generation", "population", "success"}:
        values = np.asarray(columns[name])  # logs parsed from text often have float columns only
        if values.dtype.kind == "f" and np.all((values == np.rint(values)) & (abs(values) < 2**53)):
            columns[name] = values.astype(np.int64)
    return columns, np.size(columns[required[0]]) if columns else 0


def log_run(
    game: Path | Game,
    algo: str,
    *,
    curve: Mapping[str, ArrayLike] | None = None,
    tests: Mapping[str, Any] | None = None,
    seed: int = 0,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    db: Path = "evocade.db",
) -> Run:
    """Stores an external method's results as a run, for `evocade plot` and `evocade report`.

    `curve` has "steps", "score" or "validation_score", and any other columns of Run.curve. `tests`
    has "score" and "success" for each test level, as `rollout` returns them. `settings` are the
    method's hyperparameters. Test seeds must be in the test set, and a rollout must have been
    played in `game`, with the same options.
    """
    test_game = tests.game if isinstance(tests, Rollout) else None
    if isinstance(tests, Rollout) and tests.max_episode_steps is not None:
        raise ValueError(
            f"the tests were played with max_episode_steps={tests.max_episode_steps}, which a run "
            "cannot record; set the game's option max_steps instead"
        )
    curve, point_count = _convert_table("curve", curve, "steps")
    tests = {name: column for name, column in (tests or {}).items() if name not in TRAJECTORIES}
    tests, episode_count = _convert_table("tests", tests, "score", "success")
    if point_count and not curve.keys() & {"score", "validation_score"}:
        raise ValueError("curve needs the column 'score' or 'validation_score'")
    if not point_count and not episode_count:
        raise ValueError("a run needs a curve or tests")
    if episode_count:
        tests["seed"] = (
            convert_seeds(tests["seed"]) if "seed" in tests else exam_levels(episode_count)
        )
    run = _core.log_run(
        os.fsencode(db),
        resolve_game(game, {})._handle,
        os.fsencode(algo),
        encode_optional(name),
        check_uint64("seed", seed),
        encode_options(settings or {}),
        curve,
        point_count,
        tests,
        episode_count,
        test_game._handle if test_game else None,
    )
    return read_runs(db, (run,))[0]
