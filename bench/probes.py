"""Probes: each runs one case in a subprocess, and returns its metrics."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"

Metrics = dict[str, float]  # "rate" is units per second; the others are diagnostics


@dataclass(frozen=True)
class ProbeContext:
    """How a probe is run."""

    seconds: float
    directory: Path
    simd: str = ""
    all_cores: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    build: Path = BUILD
    python: str = sys.executable

    @property
    def program(self) -> Path:
        return self.build / "evocade"

    def run(self, *command: object) -> tuple[str, float]:
        """Returns the command's stdout and its duration in seconds."""
        cores = os.sched_getaffinity(0)
        variables = {"EVOCADE_SIMD": self.simd, "OPENBLAS_NUM_THREADS": "1", **self.variables}
        variables["PYTHONPATH"] = str(self.build / "python")
        environment = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
        environment |= {k: v for k, v in variables.items() if v}
        os.sched_setaffinity(0, cores if self.all_cores else {max(cores)})  # the child inherits it
        start = time.perf_counter()
        process = subprocess.run(
            list(map(str, command)), cwd=self.directory, env=environment, capture_output=True
        )
        elapsed = time.perf_counter() - start
        os.sched_setaffinity(0, cores)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{process.stderr.decode()}")
        return process.stdout.decode(), elapsed


Probe = Callable[[ProbeContext], Metrics]


def make_c_probe(case: str, *options: str, **keys: object) -> Probe:
    """A case of measure.c. `options` are the game's or the method's."""

    def probe(context: ProbeContext) -> Metrics:
        pairs = [f"{key}={value}" for key, value in {"seconds": context.seconds, **keys}.items()]
        context = replace(context, all_cores=keys.get("threads") == 0)
        metrics: Metrics = json.loads(
            context.run(context.build / "bench/measure", case, *pairs, "--", *options)[0]
        )
        return metrics

    return probe


def make_python_probe(timer: str, duration_factor: float = 1, **keys: object) -> Probe:
    """A function of timers.py or, with its module's name, of another module."""

    def probe(context: ProbeContext) -> Metrics:
        arguments = json.dumps({"seconds": context.seconds * duration_factor, **keys})
        output = context.run(context.python, BENCH / "timers.py", timer, arguments)[0]
        metrics: Metrics = json.loads(output.splitlines()[-1])
        return metrics

    return probe


def make_training_probe(
    words: str, seed: int = 1, threads: int = 1, launcher: Sequence[str] = ()
) -> Probe:
    """Live steps a second of `evocade train`, from its start to its exit, and where time went."""

    def probe(context: ProbeContext) -> Metrics:
        context = replace(context, all_cores=threads != 1 or bool(launcher))
        with tempfile.TemporaryDirectory(dir=context.directory) as directory:
            flags = ["--seed", seed, "--json", "--db", Path(directory, "runs.db")]
            flags += ["--threads", threads] if threads else []
            output, elapsed = context.run(
                *launcher, context.program, "train", *words.split(), *flags
            )
        run = json.loads(output)
        spent = run["time"]
        fractions = {
            "rollouts": spent["rollouts"] + spent["validation"] + spent["test"],
            "optimiser": spent["optimizer"],
            "store": spent["store"],
            "waiting": spent["waiting"],
        }
        metrics = {name: part / spent["seconds"] for name, part in fractions.items()}
        metrics |= {"live lanes": spent["live_lanes"], "solved": run["solved"]}
        return metrics | {"rate": run["steps"] / elapsed, "seconds": elapsed}

    return probe


def invert_duration(probe: Probe) -> Probe:
    return lambda context: {"rate": 1 / probe(context)["seconds"]}


def make_solve_probe(words: str, seeds: int) -> Probe:
    """The median time to solve a game, and on how many seeds it was."""

    def probe(context: ProbeContext) -> Metrics:
        runs = [make_training_probe(words, seed)(context) for seed in range(1, seeds + 1)]
        metrics = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        solved = statistics.mean(float(run["solved"]) for run in runs)
        return metrics | {"rate": 1 / metrics["seconds"], "seeds solved": solved}

    return probe


def make_command_probe(words: str, prepare: Callable[[ProbeContext], None] | None = None) -> Probe:
    """Runs a second of a command, start-up included."""

    def probe(context: ProbeContext) -> Metrics:
        if prepare:
            prepare(context)
        times = [context.run(context.program, *words.split())[1]]
        while sum(times) < context.seconds:
            times.append(context.run(context.program, *words.split())[1])
        return {"rate": 1 / statistics.median(times)}

    return probe


def make_memory_probe(words: str) -> Probe:
    """A command's peak resident bytes, reported as its rate."""

    def probe(context: ProbeContext) -> Metrics:
        context.run("/usr/bin/time", "-f", "%M", "-o", "peak.txt", context.program, *words.split())
        return {"rate": 1024 * float((context.directory / "peak.txt").read_text())}

    return probe


def scale_probe(probe: Probe, factor: float | str) -> Probe:
    """Multiplies the rate by a number, or by another of the probe's figures."""

    def scaled_probe(context: ProbeContext) -> Metrics:
        metrics = probe(context)
        by = metrics[factor] if isinstance(factor, str) else factor
        return metrics | {"rate": metrics["rate"] * by}

    return scaled_probe


def use_best_size(timer: str, sizes: Sequence[int], **keys: object) -> Probe:
    """The Python probe at whichever of `sizes` is fastest."""

    def best(context: ProbeContext) -> Metrics:
        results = [
            make_python_probe(timer, 2, size=size, **keys)(context) | {"size": size}
            for size in sizes
        ]
        return max(results, key=lambda metrics: metrics["rate"])

    return best


def use_build(probe: Probe, build: Path) -> Probe:
    """Runs the probe on another build directory."""
    return lambda context: probe(replace(context, build=build))


def use_python(probe: Probe, python: str) -> Probe:
    return lambda context: probe(replace(context, python=python))


def use_best_openblas(probe: Probe) -> Probe:
    """OpenBLAS may not know a new processor, so this also names its widest kernels."""

    def best(context: ProbeContext) -> Metrics:
        kernels = ["", "SkylakeX"] if "avx512vl" in Path("/proc/cpuinfo").read_text() else [""]
        results = [probe(replace(context, variables={"OPENBLAS_CORETYPE": k})) for k in kernels]
        return max(results, key=lambda metrics: metrics["rate"])

    return best
