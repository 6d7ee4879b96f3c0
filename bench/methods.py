"""Trains the methods on the suites, and writes the tables of docs/results.md.

Each row's summary is cached in --directory, so an interrupted invocation continues with the missing
rows. Delete a summary to measure its row again. A table with no cached row is left unchanged.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from result_rows import ROWS, SEEDS, Row

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/results.md"

Json = dict[str, Any]


@dataclass(frozen=True)
class Training:
    database: Path
    run: Json


@dataclass(frozen=True)
class Summary:
    """The JSON output of `evocade train` and `evocade report` for one row."""

    row: Row
    runs: list[Json]
    report: Json

    def list_values(self, game: str, key: str) -> list[float]:
        return [run[key] for run in self.runs if run["game"] == game]

    def get_median(self, game: str, key: str) -> float:
        return statistics.median(self.list_values(game, key))


def run_program(program: Path, *arguments: object) -> tuple[Json, float]:
    """Returns the JSON output and the CPU seconds, which other processes affect least."""
    command = [str(program), *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed: {output.decode()}")
    return json.loads(output), usage.ru_utime + usage.ru_stime


def train_seed(program: Path, row: Row, game: str, seed: int, directory: Path) -> Training:
    """Each run has its own database, so that none waits for a lock."""
    database = directory / f"{row.name}-{game}-{seed}.db"
    flags = f"{game} --algo {row.method} {row.flags[game]} --seed {seed} --threads 1"
    run, cpu_seconds = run_program(program, "train", *flags.split(), "--db", database)
    return Training(database, run | {"cpu_seconds": cpu_seconds})


def save_summary(program: Path, futures: list[Future[Training]], path: Path) -> None:
    trainings = [future.result() for future in futures]
    merged, *others = (training.database for training in trainings)
    run_program(program, "merge", *others, "--db", merged)
    report, _ = run_program(program, "report", "--published", "--db", merged)
    runs = [training.run for training in trainings]
    path.write_text(json.dumps({"runs": runs, "report": report}))
    for training in trainings:
        training.database.unlink()
    print(f"Measured {path.stem}", flush=True)


def measure_rows(program: Path, paths: dict[str, Path], job_count: int) -> None:
    """Measures the rows whose names are in `paths`, and writes each summary to its path."""
    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(job_count) as executor:
        summaries = []
        for row in (row for row in ROWS if row.name in paths):
            trainings = [
                executor.submit(train_seed, program, row, game, seed, Path(directory))
                for game in row.flags
                for seed in SEEDS
            ]
            # The queue is first in, first out, so the row's trainings have all started before this.
            summaries.append(executor.submit(save_summary, program, trainings, paths[row.name]))
        for summary in summaries:
            summary.result()


def format_score(score: float) -> str:
    return f"{score:.{0 if abs(score) >= 99.95 else 1}f}".replace("-", "−")


def round_to_two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def format_steps(steps: list[float]) -> str:
    bounds = dict.fromkeys(round_to_two_digits(bound / 1e6) for bound in (min(steps), max(steps)))
    return f"{' to '.join(bounds)} M"


def format_table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *rows])


def format_suite_cell(summary: Summary, game: str) -> str:
    (group,) = (group for group in summary.report["groups"] if group["settings"]["game"] == game)
    success = group["success"]["value"]
    wins = "" if success is None else f", {success:.0%}"
    seconds = round_to_two_digits(summary.get_median(game, "cpu_seconds"))
    return f"{format_score(group['score']['value'])}{wins} ({seconds} s)"


def get_aggregate(summary: Summary) -> dict[str, float]:
    aggregate: dict[str, float] = summary.report["suites"][0]["methods"][0]["aggregate"]
    return aggregate


def list_published_rows(results: list[Json], games: list[str]) -> list[list[str]]:
    rows = []
    for method in dict.fromkeys(result["method"] for result in results):
        by_game = {result["game"]: result for result in results if result["method"] == method}
        cells = {
            game: ("about " if result["read_from_plot"] else "") + format_score(result["score"])
            for game, result in by_game.items()
        }
        steps = format_steps([result["steps"] for result in by_game.values()])
        rows.append([f"Published {method}", steps, *(cells.get(game, "") for game in games), ""])
    return rows


def format_suite_table(summaries: list[Summary]) -> str:
    games = list(summaries[0].row.flags)
    rows = [
        [
            f"`{summary.row.method}`",
            format_steps([summary.get_median(game, "training_steps") for game in games]),
            *(format_suite_cell(summary, game) for game in games),
            "{value:.2f} ({low:.2f} to {high:.2f})".format(**get_aggregate(summary)),
        ]
        for summary in sorted(summaries, key=lambda summary: -get_aggregate(summary)["value"])
    ]
    header = ["Method", "Steps", *(game.removeprefix("minatar-") for game in games), "Aggregate"]
    return format_table(header, rows + list_published_rows(summaries[0].report["published"], games))


def format_single_game_table(summaries: list[Summary]) -> str:
    """Formats rows that have one game each, with every seed's result."""
    rows = []
    for summary in summaries:
        ((game, flags),) = summary.row.flags.items()
        has_success = summary.runs[0]["test_success"] is not None
        values = sorted(summary.list_values(game, "test_success" if has_success else "test_score"))
        format_value = "{:.0%}".format if has_success else format_score
        rows.append(
            [
                f"`evocade train {game} --algo {summary.row.method} {flags}`",
                format_value(statistics.median(values)),
                ", ".join(map(format_value, values)),
                format_steps([summary.get_median(game, "training_steps")]),
                round_to_two_digits(summary.get_median(game, "cpu_seconds")),
            ]
        )
    return format_table(["Command", "Median", "Each seed", "Steps", "Seconds"], rows)


def write_table(name: str, summaries: list[Summary]) -> None:
    is_suite = len(summaries[0].row.flags) > 1
    table = format_suite_table(summaries) if is_suite else format_single_game_table(summaries)
    start_mark, end_mark = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    before, rest = PAGE.read_text().split(start_mark)
    PAGE.write_text(before + start_mark + table + rest[rest.index(end_mark) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/evocade")
    parser.add_argument("--directory", type=Path, default=ROOT / "build/results")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="concurrent runs")
    parser.add_argument("--rows", default="", help="measure only the rows that match this regex")
    arguments = parser.parse_args()
    arguments.directory.mkdir(parents=True, exist_ok=True)
    paths = {row.name: arguments.directory / f"{row.name}.json" for row in ROWS}
    selected = {
        name: path
        for name, path in paths.items()
        if re.search(arguments.rows, name) and not path.exists()
    }
    measure_rows(arguments.program, selected, arguments.jobs)
    summaries = [
        Summary(row, **json.loads(paths[row.name].read_text()))
        for row in ROWS
        if paths[row.name].exists()
    ]
    for table in dict.fromkeys(summary.row.table for summary in summaries):
        write_table(table, [summary for summary in summaries if summary.row.table == table])
    print(f"Wrote {len(summaries)} of {len(ROWS)} rows to {PAGE}")


if __name__ == "__main__":
    main()
