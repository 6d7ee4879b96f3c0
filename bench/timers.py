"""`python timers.py NAME JSON` times one case in Python and prints its rate as JSON.

Evocade's and the peers' environments run in the same loops. Each timer has its own imports, as
a process runs only one.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

PROVIDER_MODULES = {"evocade/": "evocade", "FlappyBird": "flappy_bird_gymnasium"}


def measure_rate(work: Callable[[], float], seconds: float) -> float:
    """Calls `work`, which returns the number of units it processed, for `seconds`."""
    work()
    work_count, start = 0.0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or not work_count:
        work_count += work()
    return work_count / elapsed


def import_gymnasium(name: str) -> Any:
    for prefix, module in PROVIDER_MODULES.items():
        if name.startswith(prefix):
            importlib.import_module(module)
    return importlib.import_module("gymnasium")


def draw_actions(space: Any, count: int) -> list[Any]:
    space.seed(1)
    return [space.sample() for _ in range(count)]


def single(seconds: float, name: str, frames: bool = False, **options: Any) -> float:
    """Steps of one environment through gym.make, each with a frame if asked."""
    env = import_gymnasium(name).make(name, render_mode="rgb_array" if frames else None, **options)
    drawn = draw_actions(env.action_space, 4096)
    actions = [action if action.ndim else int(action) for action in drawn]
    action_batches = [actions[i : i + 64] for i in range(0, len(actions), 64)]
    env.reset(seed=1)

    def run_batch() -> float:
        action_batches.append(action_batches.pop(0))
        for action in action_batches[0]:
            _, _, terminated, truncated, _ = env.step(action)
            if frames:
                env.render()
            if terminated or truncated:
                env.reset()
        return len(action_batches[0])

    return measure_rate(run_batch, seconds)


def vector(seconds: float, name: str, size: int, **options: Any) -> float:
    """Steps of a native vector environment. A step that only resets is not counted."""
    envs = import_gymnasium(name).make_vec(name, size, "vector_entry_point", **options)
    actions = draw_actions(envs.action_space, 128)
    envs.reset(seed=1)

    def run_batch() -> float:
        for action in actions:
            envs.step(action)
        return len(actions) * size

    run_batch()
    if options.get("autoreset_mode") == "SameStep":
        return measure_rate(run_batch, seconds)
    endings = sum(np.logical_or(*envs.step(action)[2:4]).mean() for action in actions)
    return measure_rate(run_batch, seconds) * (1 - float(endings) / len(actions))


def evaluate(seconds: float, game: str, size: int, generations: int = 0) -> float:
    """Live steps of networks with 16 hidden neurons, each on one level."""
    import evocade

    network, seeds = evocade.Network(game, hidden=(16,)), [1]
    genomes = np.random.default_rng(1).standard_normal((size, network.size), np.float32)
    optimizer = evocade.Optimizer("es", mean=np.zeros(network.size), population=size, seed=1)
    for _ in range(generations):
        genomes = optimizer.ask()
        optimizer.tell(evocade.evaluate(network, genomes, seeds).returns[:, 0])
    steps = int(evocade.evaluate(network, genomes, seeds, threads=1).steps.sum())

    def run_batch() -> float:
        evocade.evaluate(network, genomes, seeds, threads=1)
        return steps

    return measure_rate(run_batch, seconds)


def ask_and_tell(seconds: float, method: str, dimensions: int) -> float:
    """Generations of our optimiser on the sphere, from Python."""
    import evocade

    optimizer = evocade.Optimizer(method, mean=np.ones(dimensions), sigma=0.5, seed=1)

    def generation() -> float:
        optimizer.tell(-np.square(optimizer.ask()).sum(axis=1))
        return 1

    return measure_rate(generation, seconds)


if __name__ == "__main__":
    module, _, function = sys.argv[1].rpartition(".")
    timer = getattr(importlib.import_module(module or "timers"), function)
    print(json.dumps({"rate": timer(**json.loads(sys.argv[2]))}))
