"""Sweeps, equivalent to `evocade sweep`."""

import numbers
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from . import _core
from ._convert import Path, check_thread_count, encode_optional, encode_options, format_value
from ._progress import ProgressPrinter, format_step_rate
from ._strategy import StrategyFactory, create_method, get_strategy_name
from .store import Run, read_runs
from .task import GameArgument
from .training import resolve_task_and_options

Method = str | StrategyFactory


def _encode_axes(axes: Mapping[str, Any]) -> tuple[bytes, ...]:
    """Returns a "key=a|b" string for each list. For `hidden`, a tuple of sizes is one value."""
    pairs = {}
    for key, values in axes.items():
        is_list = isinstance(values, list | range | np.ndarray) or (
            isinstance(values, tuple)
            and not (key == "hidden" and all(isinstance(item, int) for item in values))
        )
        if is_list and not len(values):
            raise ValueError(f"{key} must have at least one value")
        pairs[key] = "|".join(format_value(key, item) for item in values) if is_list else values
    return encode_options(pairs)


def _encode_seeds(seeds: int | str | Iterable[int] | None) -> bytes | None:
    if seeds is None or isinstance(seeds, str | numbers.Integral):
        return encode_optional(seeds)
    ranges = [f"{seed}-{seed}" for seed in seeds]  # type: ignore[union-attr]
    if not ranges:
        raise ValueError("seeds must have at least one value")
    return ",".join(ranges).encode()


def sweep(
    game: GameArgument,
    *,
    algo: Method | Sequence[Method] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    db: Path = "evocade.db",
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    config: Path | None = None,
    shard: str | None = None,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> list[Run]:
    """Trains every combination of methods, settings and seeds, and returns the runs.

    `game` may be a suite, or anything that `train` takes, and so may each `algo`. Any setting or
    game option may be a list. `seeds` is a count, 10 by default, or a list. A run that is already
    in the database is resumed, or returned if it has finished.
    """
    source = None
    is_suite = isinstance(game, str) and _core.is_suite(os.fsencode(game))
    if is_suite:
        keys = [key for key in settings if key != "seed" and not _core.is_setting(key)]
        options = {**(options or {}), **{key: settings.pop(key) for key in keys}}
    else:
        source, options = resolve_task_and_options(game, None, options, settings)
    methods = [algo] if isinstance(algo, str) or not isinstance(algo, Sequence) else list(algo)
    factories = [method for method in methods if not isinstance(method, str | None)]
    if len({get_strategy_name(factory) for factory in factories}) < len(set(factories)):
        raise ValueError("two optimisers of the sweep have the same name")
    if algo is not None:
        names = [item if isinstance(item, str) else get_strategy_name(item) for item in methods]  # type: ignore[arg-type]
        settings = {"algo": algo if isinstance(algo, str) else names, **settings}
    printer, start_time = ProgressPrinter(), time.monotonic()

    def print_progress(ended_count: int, run_count: int, underway: float, steps: int) -> None:
        printer.print_line(
            f"{ended_count} of {run_count} runs, {(ended_count + underway) / run_count:.0%}, "
            f"{format_step_rate(steps, time.monotonic() - start_time)}"
        )

    with closing(printer):
        run_ids = _core.sweep(
            os.fsencode(db),
            check_thread_count(threads),
            print_progress if progress else None,
            source._handle if source else None,
            encode_optional(game if is_suite else None),
            tuple(map(create_method, factories)),
            _encode_axes(options),
            _encode_axes(settings),
            _encode_seeds(seeds),
            encode_optional(config),
            encode_optional(name),
            encode_optional(shard),
        )
        if printer.latest:
            printer.print_line(f"{len(run_ids)} runs in {time.monotonic() - start_time:.1f} s")
    selectors = tuple(run_id for run_id in run_ids if run_id)
    return read_runs(db, selectors, source) if selectors else []
