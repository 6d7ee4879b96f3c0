"""Plots and reports of stored runs. A notebook displays them, and `save` writes them to files."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._convert import Path, check_integer, encode_optional
from .task import GameArgument, resolve_source

if TYPE_CHECKING:
    from .store import Run

    Selection = Run | int | str | Iterable[Run | int | str] | None

# The format numbers of python/binding/figures.c.
_PLOT_PNG, _PLOT_TEXT = 0, 3
_REPORT_TEXT, _REPORT_TABLES = 3, 4
_TABLE_STYLE = """<style>
.evocade-report table { table-layout: auto !important; margin: 0 0 1em !important }
.evocade-report :is(th, td) { text-align: left !important; padding: 0.3em 0.6em }
.evocade-report .number { text-align: right !important; font-variant-numeric: tabular-nums }
</style>"""


def _encode_selection(
    runs: "Selection", db: Path | None, by: object, title: str | None, game: GameArgument | None
) -> "_core._Selection":
    items = [] if runs is None else list(runs) if _is_collection(runs) else [runs]  # type: ignore[arg-type]
    if runs is not None and not items:
        raise ValueError("runs must have at least one run")
    stored: list[Any] = [item for item in items if hasattr(item, "db")]
    paths = {run.db for run in stored} | ({os.path.abspath(db)} if db else set())
    if len(paths) > 1:
        raise ValueError(f"the runs must be in one database, not in {', '.join(sorted(paths))}")
    if game is None:
        source = next((run._source_game for run in stored if run._source_game), None)
    else:
        source = resolve_source(game, stored[0].game if stored else None)
    return (
        os.fsencode(paths.pop() if paths else os.path.abspath("evocade.db")),
        tuple(os.fsencode(str(getattr(item, "id", item))) for item in items),
        encode_optional(by),
        encode_optional(title),
        source._handle if source else None,
    )


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


class Plot:
    """Learning curves. A notebook shows an image, which needs gnuplot, and `print` shows text."""

    def __init__(self, selection: "_core._Selection", style: "_core._PlotStyle") -> None:
        self._arguments = selection, style
        self._text = os.fsdecode(_core.write_plot(None, _PLOT_TEXT, *self._arguments))

    def save(self, path: Path) -> None:
        """Writes a .png, .svg or .pdf file."""
        _core.write_plot(os.fsencode(path), _PLOT_PNG, *self._arguments)

    def _repr_png_(self) -> bytes:
        return _core.write_plot(None, _PLOT_PNG, *self._arguments)

    def __repr__(self) -> str:
        return self._text.rstrip("\n")


class Report:
    """A comparison of runs. A notebook shows its tables, and `print` shows them as text."""

    def __init__(self, selection: "_core._Selection", style: tuple[int, bool]) -> None:
        self._arguments = selection, style
        self._text = os.fsdecode(_core.write_report(None, _REPORT_TEXT, *self._arguments))

    def save(self, path: Path) -> None:
        """Writes an .html page with curves and replays, or the tables as .csv or .tex."""
        _core.write_report(os.fsencode(path), _REPORT_TEXT, *self._arguments)

    def _repr_html_(self) -> str:
        tables = _core.write_report(None, _REPORT_TABLES, *self._arguments).decode(errors="replace")
        return f'{_TABLE_STYLE}<div class="evocade-report">{tables}</div>'

    def __repr__(self) -> str:
        return self._text.rstrip("\n")


def plot(
    runs: "Selection" = None,
    *,
    db: Path | None = None,
    x: Literal["steps", "generations", "seconds"] = "steps",
    log_x: bool = False,
    show: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    title: str | None = None,
    game: GameArgument | None = None,
) -> Plot:
    """Plots runs as `evocade plot` does, whose flags are the keywords.

    `runs` are Run objects, or ids and names of runs and sweeps in `db`. The default is all runs.
    """
    selection = _encode_selection(runs, db, by, title, game)
    return Plot(selection, (os.fsencode(x), log_x, encode_optional(show)))


def report(
    runs: "Selection" = None,
    *,
    db: Path | None = None,
    by: str | Sequence[str] | None = None,
    at_steps: float | None = None,
    published: bool = False,
    title: str | None = None,
    game: GameArgument | None = None,
) -> Report:
    """Compares runs as `evocade report` does, whose flags are the keywords.

    `runs` is as for `plot`.
    """
    step_limit = 0 if at_steps is None else check_integer("at_steps", int(at_steps), 1, 10**15)
    return Report(_encode_selection(runs, db, by, title, game), (step_limit, published))
