"""Times Evocade beside its peers, and writes results.md, results.json and results.png."""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from cases import GROUPS, Baseline, Case, Group
from probes import BUILD, Metrics, Probe, ProbeContext, use_build
from results import Result, draw_chart, format_table

PEERS = (
    "gymnasium",
    "flappy-bird-gymnasium",
    "evosax",
    "gymnax",
    "jax",
    "cma",
    "neat-python",
    "pgx",
    "envpool",
)


def describe_machine(cpuinfo: str) -> str:
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", cpuinfo, re.MULTILINE))
    widest = "AVX-512" if "avx512vl" in cpuinfo else "AVX2" if "avx2" in cpuinfo else "baseline"
    model = f"family {facts.get('cpu family')}, model {facts.get('model')}"
    return f"{facts.get('model name')} ({model}), {widest}"


def measure_group(
    group: Group, cases: list[Case], context: ProbeContext, rounds: int, avx2: bool
) -> list[Result]:
    """Interleaves each case with its baseline, so that machine noise affects both."""
    samples: dict[tuple[Probe, str], list[Metrics]] = defaultdict(list)
    for round_index in range(rounds):
        for case in cases:
            requested = [(case.probe, "")]
            requested += [(case.probe, "avx2")] if avx2 and case.both_simd else []
            requested += [(case.baseline.probe, "")] if case.baseline else []
            for probe, simd in requested:
                if len(samples[probe, simd]) == round_index < (case.rounds or rounds):
                    samples[probe, simd].append(probe(replace(context, simd=simd)))

    def median(probe: Probe, simd: str = "") -> Metrics:
        ranked = sorted(samples[probe, simd], key=lambda metrics: metrics["rate"])
        return ranked[(len(ranked) - 1) // 2] if ranked else {}

    return [
        Result(
            group,
            case,
            median(case.probe),
            median(case.probe, "avx2").get("rate"),
            median(case.baseline.probe)["rate"] if case.baseline else None,
        )
        for case in cases
    ]


def compare_with_build(case: Case, build: Path) -> Case:
    baseline = Baseline(str(build), use_build(case.probe, build.resolve()), peer=False)
    return replace(case, baseline=baseline, target=0.95)


def main() -> None:
    names = {group.__name__: group for group in GROUPS}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of: {', '.join(names)}")
    parser.add_argument("--quick", action="store_true", help="the headline cases, in a minute")
    parser.add_argument(
        "--rounds", type=int, help="repetitions of each case; the median is reported"
    )
    parser.add_argument("--out", type=Path, default=BUILD / "bench", help="the output directory")
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="BUILD",
        help="compare with another commit's build directory instead of the peers",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(names):
        parser.error(f"no group is called {unknown.pop()}")

    machine = describe_machine(Path("/proc/cpuinfo").read_text())
    versions = {name: metadata.version(name) for name in PEERS}
    text = f"{machine}. Peers: {', '.join(f'{k} {v}' for k, v in versions.items())}.\n"
    print(text)
    results: list[Result] = []
    # /tmp may be a tmpfs, which would hide the cost of logging.
    with tempfile.TemporaryDirectory(dir=BUILD) as directory:
        context = ProbeContext(0.25, Path(directory))
        rounds = arguments.rounds or (2 if arguments.quick else 3)
        for group in [names[name] for name in arguments.groups] or GROUPS:
            if cases := [case for case in group() if case.quick or not arguments.quick]:
                if arguments.baseline:
                    cases = [compare_with_build(case, arguments.baseline) for case in cases]
                measured = measure_group(group, cases, context, rounds, "AVX-512" in machine)
                print(format_table(measured), flush=True)
                text += "\n" + format_table(measured)
                results += measured

    arguments.out.mkdir(parents=True, exist_ok=True)
    record = {"machine": machine, "peers": versions, "results": [r.as_json() for r in results]}
    (arguments.out / "results.md").write_text(text)
    (arguments.out / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    draw_chart(results, machine, arguments.out / "results.png")
    print(f"Wrote results.md, results.json and results.png in {arguments.out}")


if __name__ == "__main__":
    main()
