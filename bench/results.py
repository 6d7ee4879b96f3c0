"""Results, as a Markdown table and as a chart."""

from dataclasses import dataclass
from pathlib import Path

from cases import Case, Group
from probes import Metrics

FRACTION_COLUMNS = ("seeds solved", "rollouts", "optimiser", "store", "waiting", "live lanes")


@dataclass(frozen=True)
class Result:
    group: Group
    case: Case
    ours: Metrics
    avx2: float | None  # the rate, where the processor has more than AVX2
    baseline_rate: float | None

    @property
    def ratio(self) -> float | None:
        return self.ours["rate"] / self.baseline_rate if self.baseline_rate else None

    def as_json(self) -> dict[str, object]:
        return {
            "group": self.group.__name__,
            "case": self.case.name,
            **self.ours,
            "avx2_rate": self.avx2,
            "against": self.case.baseline and self.case.baseline.name,
            "against_rate": self.baseline_rate,
            "ratio": self.ratio,
            "target": self.case.target,
        }


def format_significant(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def format_rate(rate: float | None, unit: str) -> str:
    if rate is None:
        return ""
    if unit == "time":
        rate, scales = 1 / rate, {1: " s", 1e-3: " ms", 1e-6: " µs"}
    elif unit == "bytes":
        scales = {1e6: " MB"}
    else:
        scales = {1e9: " G", 1e6: " M", 1e3: " k", 1: ""}
    scale = next((s for s in scales if rate >= s), min(scales))
    return format_significant(rate / scale) + scales[scale]


def format_cells(result: Result) -> dict[str, str]:
    case, ratio = result.case, result.ratio
    avx2 = format_rate(result.avx2, case.unit)
    if result.avx2 and result.baseline_rate:
        avx2 += f" ({format_significant(result.avx2 / result.baseline_rate)}×)"
    missed = ratio and case.target and ratio < case.target
    return {
        "Case": case.name,
        "Evocade": format_rate(result.ours["rate"], case.unit),
        "Against": case.baseline.name if case.baseline else "",
        "Theirs": format_rate(result.baseline_rate, case.unit),
        "Ratio": f"{format_significant(ratio)}×" if ratio else "",
        "Aim": f"{format_significant(case.target)}×" + ", missed" * bool(missed)
        if case.target
        else "",
        "With AVX2": avx2,
    } | {
        s.capitalize(): f"{result.ours[s]:.0%}" if s in result.ours else ""
        for s in FRACTION_COLUMNS
    }


def format_table(results: list[Result]) -> str:
    """One group's results, without empty columns."""
    rows = [format_cells(result) for result in results]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in rows)]
    return f"### {results[0].group.__doc__}\n\n" + "".join(
        f"| {' | '.join(line)} |\n" for line in lines
    )


def draw_chart(results: list[Result], machine: str, path: Path) -> None:
    """Draws the speed-up over its peer of each case that has a target."""
    from matplotlib.figure import Figure

    shown = [
        (
            f"{result.group.__name__.replace('_', ' ')}: {result.case.name}",
            result.ratio,
            f"{format_significant(result.ratio)}× {baseline.name}",
        )
        for result in results
        if (baseline := result.case.baseline)
        and baseline.peer
        and result.case.target
        and result.ratio
    ]
    if not shown:
        return
    names, ratios, labels = zip(*shown, strict=True)
    figure = Figure(figsize=(10, 1.2 + 0.3 * len(shown)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, ratios, color="#0072b2", log=True)
    axes.bar_label(bars, labels, padding=4, fontsize=8)
    axes.axvline(1, color="#555555", linewidth=0.8)
    axes.set(xlim=(0.1, 1e5), xlabel="times the peer's speed, on one core", title=machine)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
