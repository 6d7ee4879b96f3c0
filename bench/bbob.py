"""Compares float64 cmaes with pycma on COCO's noiseless BBOB suite.

Both start at the origin with sigma 2, and restart there with a doubled population until they
reach the final target (1e-8 above the optimum) or exhaust the budget.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import cma
import cocoex
import evocade
import numpy as np

SIGMA = 2.0
MAX_RESTARTS = 9


def is_finished(problem: Any, budget: int) -> bool:
    return bool(problem.final_target_hit or problem.evaluations >= budget)


def run_evocade(problem: Any, budget: int, seed: int) -> None:
    start = np.zeros(problem.dimension)
    optimizer = evocade.Optimizer(
        "cmaes", start, sigma=SIGMA, restarts=MAX_RESTARTS, dtype=np.float64, seed=seed
    )
    while not (optimizer.stopped or is_finished(problem, budget)):
        optimizer.tell([-problem(genome) for genome in optimizer.ask()])


def run_pycma(problem: Any, budget: int, seed: int) -> None:
    population = 4 + int(3 * np.log(problem.dimension))
    for restart in range(MAX_RESTARTS + 1):
        if is_finished(problem, budget):
            return
        options = {"popsize": population << restart, "seed": 100 * seed + restart, "verbose": -9}
        strategy = cma.CMAEvolutionStrategy(np.zeros(problem.dimension), SIGMA, options)
        while not (strategy.stop() or is_finished(problem, budget)):
            genomes = strategy.ask()
            strategy.tell(genomes, [problem(genome) for genome in genomes])


def measure_evaluations(
    run: Callable[[Any, int, int], None], dimension: int, instance_count: int, budget: int
) -> dict[tuple[int, int], int]:
    """Returns the evaluation count of each solved problem, keyed by function and instance."""
    suite = cocoex.Suite("bbob", f"instances: 1-{instance_count}", f"dimensions: {dimension}")
    evaluations = {}
    for index, problem in enumerate(suite):
        run(problem, budget * dimension, index + 1)
        if problem.final_target_hit:
            evaluations[problem.id_function, problem.id_instance] = problem.evaluations
    return evaluations


def print_comparison(dimension: int, instance_count: int, budget: int) -> None:
    ours = measure_evaluations(run_evocade, dimension, instance_count, budget)
    theirs = measure_evaluations(run_pycma, dimension, instance_count, budget)
    common = ours.keys() & theirs.keys()
    ratios = defaultdict(list)
    for key in common:
        ratios[key[0]].append(ours[key] / theirs[key])
    print(f"\n{dimension} dimensions\nfunction  cmaes solves  pycma solves  evaluations / pycma's")
    for function in sorted({key[0] for key in ours.keys() | theirs.keys()}):
        counts = [sum(key[0] == function for key in solved) for solved in (ours, theirs)]
        ratio = f"{statistics.geometric_mean(ratios[function]):.2f}" if ratios[function] else ""
        print(f"{function:8}  {counts[0]:12}  {counts[1]:12}  {ratio:>21}")
    overall = statistics.geometric_mean(ours[key] / theirs[key] for key in common)
    print(f"{'all':>8}  {len(ours):12}  {len(theirs):12}  {overall:21.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dimensions", type=int, nargs="+", default=[5, 20])
    parser.add_argument("--instances", type=int, default=3, help="instances per function")
    parser.add_argument("--budget", type=int, default=3000, help="evaluations per dimension")
    arguments = parser.parse_args()
    for dimension in arguments.dimensions:
        print_comparison(dimension, arguments.instances, arguments.budget)


if __name__ == "__main__":
    main()
