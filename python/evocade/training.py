"""Training, equivalent to `evocade train`, `resume` and `verify`."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _core
from ._convert import Path, check_thread_count, encode_optional, encode_options
from ._progress import ProgressPrinter, format_step_rate
from ._strategy import StrategyFactory, create_method
from .game import Game
from .loading import load
from .network import Agent
from .store import Columns, Run, read_runs
from .task import GameArgument, Task, is_registered_name, resolve_source

_PROGRESS_INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    """The progress of a run. Scores are means over the latest generation's training levels."""

    run: int
    seed: int
    generation: int
    steps: int
    seconds: float
    score: float  # of its best member
    mean_score: float  # of all its members
    share: float  # completed fraction of the nearest limit or of the budget: 0..1
    blocked: bool  # waiting for another process's database lock

    def __str__(self) -> str:
        if self.blocked:
            return f"run {self.run} is waiting for another process's database lock"
        return (
            f"run {self.run}, seed {self.seed}: generation {self.generation}, "
            f"best {self.score:.1f}, mean {self.mean_score:.1f}, "
            f"{format_step_rate(self.steps, self.seconds)}"
        )


class Generation(dict[str, Any]):
    """One row of Run.curve, with the learner's metrics. Its keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"a generation has no column {name!r}")
        return self[name]


ProgressOption = bool | Callable[[Progress], object]
GenerationCallback = Callable[[Generation], object]


class _Observer:
    """Distributes the library's progress reports. A result of True stops the run."""

    def __init__(self, progress: ProgressOption, on_generation: GenerationCallback | None) -> None:
        self.progress, self.on_generation = progress, on_generation
        self.printer = ProgressPrinter()
        self.reported_generation: int | None = None
        self.next_progress_time = -math.inf

    def __call__(
        self, run: int, seed: int, share: float, blocked: bool, latest: Columns, metrics: Any
    ) -> bool:
        row = Generation({name: column.item() for name, column in latest.items()} | metrics)
        now = time.monotonic()
        if not self.on_generation or share >= 1 or now >= self.next_progress_time:
            self.next_progress_time = now + _PROGRESS_INTERVAL_SECONDS
            names = ("generation", "steps", "seconds", "score", "mean_score")
            values = {name: row[name] for name in names}
            self._report_progress(Progress(run, seed, share=share, blocked=blocked, **values))
        # The first report is of the state that training starts from.
        is_new = self.reported_generation not in (None, row.generation)
        self.reported_generation = row.generation
        if not (self.on_generation and is_new):
            return False
        result = self.on_generation(row)
        return (result is False or result is np.False_) and share < 1

    def _report_progress(self, progress: Progress) -> None:
        if callable(self.progress):
            self.progress(progress)
        elif self.progress and (progress.generation or progress.blocked):
            self.printer.print_line(str(progress))


@contextmanager
def _prepare_call(
    db: Path,
    threads: int | None,
    observer: _Observer,
    source: Game | Task | None,
    method: "_core.MethodHandle | None",
) -> Iterator["_core._Call"]:
    with closing(observer.printer):
        yield (
            os.fsencode(db),
            check_thread_count(threads),
            observer if observer.progress or observer.on_generation else None,
            0 if observer.on_generation else _PROGRESS_INTERVAL_SECONDS,
            source._handle if source else None,
            method,
        )


def resolve_task_and_options(
    game: GameArgument,
    name: str | None,
    options: Mapping[str, Any] | None,
    settings: dict[str, Any],
) -> tuple[Game | Task, dict[str, Any]]:
    """Returns the game with all its options, or the task. It removes those from `settings`."""
    if is_registered_name(game):
        return Task(str(game), **options or {}), {}
    source = resolve_source(game, name)
    if isinstance(source, Task):
        return source, dict(options or {})
    names = [key for key in settings if _core.is_game_option(source._handle, key)]
    return source, source._merge_options(
        {**(options or {}), **{key: settings.pop(key) for key in names}}
    )


def _is_name_used_by_task(db: Path, name: str | None) -> bool:
    try:
        return any(run.name == run.game for run in read_runs(db, (name,))) if name else False
    except _core.NotFoundError:
        return False


def train(
    game: GameArgument,
    *,
    algo: str | StrategyFactory | None = None,
    db: Path = "evocade.db",
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    config: Path | None = None,
    start: Agent | Run | Path | None = None,
    threads: int | None = None,
    progress: ProgressOption = True,
    on_generation: GenerationCallback | None = None,
    **settings: Any,
) -> Run:
    """Trains and logs the same run as `evocade train`, whose flags are the `settings`.

    `game` may also be "gym:ID", a function make_envs(num_envs) or a Task, and `algo` a class whose
    instances ask and tell: see docs/external.md. Game options may be passed as keywords or in
    `options`. `config` is an INI file, and `start` is the initial agent, run or genome file.

    `progress` may be a callback, which is called about ten times per second. `on_generation`
    receives every generation's row, and stops the run by returning False. After that, Ctrl-C or an
    exception, the run is checkpointed and `resume` continues it.
    """
    source, options = resolve_task_and_options(game, name, options, settings)
    if callable(game) and _is_name_used_by_task(db, name):
        name = None  # the task's first run has it, and a run's name is unique
    method = None if algo is None or isinstance(algo, str) else create_method(algo)
    if isinstance(start, Run):
        start = start.agent(game=None if start._source_game or not start.spaces else game)
    elif start is not None and not isinstance(start, Agent):
        start = load(start, game=source)
    with _prepare_call(db, threads, _Observer(progress, on_generation), source, method) as call:
        run = _core.train(
            call,
            encode_options(options),
            encode_options(settings if method else {"algo": algo, **settings}),
            encode_optional(config),
            encode_optional(name),
            start._get_agent_tuple() if start else None,
        )
    return read_runs(db, (run,), source)[0]


def _read_run(run: Run | int | str | None, db: Path, game: GameArgument | None) -> Run:
    """Returns the run's current state, with the game or task that it is to use."""
    if isinstance(run, Run):
        db, game, run = run.db, run._source_game if game is None else game, run.id
    run_id = _core.find_run(os.fsencode(db), encode_optional(run))
    stored = read_runs(db, (run_id,))[0]
    return (
        stored if game is None else replace(stored, _source_game=resolve_source(game, stored.game))
    )


def _create_stored_method(
    run: Run, algo: StrategyFactory | None, resumes: bool
) -> "_core.MethodHandle | None":
    """The method has the run's version, so that a run continues after a fault in it is fixed."""
    if algo is None or algo == run.algo:  # type: ignore[comparison-overlap]
        return None
    return create_method(algo, version=run.algo_version, resumes=resumes)


def resume(
    run: Run | int | str | None = None,
    *,
    db: Path = "evocade.db",
    game: GameArgument | None = None,
    algo: StrategyFactory | None = None,
    threads: int | None = None,
    progress: ProgressOption = True,
    on_generation: GenerationCallback | None = None,
    **limits: float,
) -> Run:
    """Resumes a run, by default the latest, to its stored limits or to new ones.

    `limits` are generations, steps and seconds. A database never loads code, so a shared-library
    game or an external task must be passed as `game`, and a Python optimiser as `algo`.
    """
    stored = _read_run(run, db, game)
    method, source = _create_stored_method(stored, algo, resumes=True), stored._source_game
    observer = _Observer(progress, on_generation)
    with _prepare_call(stored.db, threads, observer, source, method) as call:
        _core.resume(call, stored.id, encode_options(limits))
    return read_runs(stored.db, (stored.id,), source)[0]


def verify(
    run: Run | int | str | None = None,
    *,
    db: Path = "evocade.db",
    game: GameArgument | None = None,
    algo: StrategyFactory | None = None,
    threads: int | None = None,
    progress: ProgressOption = True,
) -> None:
    """Recomputes a run, and raises ValueError if anything stored differs.

    It raises OrderError if the run cannot be recomputed, as when its environment is not repeatable.
    """
    stored = _read_run(run, db, game)
    method, source = _create_stored_method(stored, algo, resumes=False), stored._source_game
    with _prepare_call(stored.db, threads, _Observer(progress, None), source, method) as call:
        _core.verify(call, stored.id)
