"""Timers of training on an external Acrobot: a 6-16-3 network, on Gymnasium's or EnvPool's vector.

All use process CPU time, which includes EnvPool's one worker thread.
"""

import tempfile
import time
from typing import Any

import numpy as np

POPULATIONS = {"gymnasium": 64, "envpool": 1024}
EPISODES = 4


def make_vector(provider: str, size: int) -> Any:
    if provider == "envpool":
        import envpool

        return envpool.make("Acrobot-v1", env_type="gymnasium", num_envs=size, num_threads=1)
    import gymnasium

    return gymnasium.make_vec("Acrobot-v1", size, "sync")


def step_vector(seconds: float, provider: str, size: int) -> float:
    """Steps with precomputed actions. A step that only resets is not counted."""
    envs = make_vector(provider, size)
    actions = np.random.default_rng(1).integers(3, size=(50, size), dtype=np.int32)
    envs.reset()
    endings, start = [], time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        endings += [envs.step(action)[2:4] for action in actions]
    return float(len(endings) * size - np.any(endings, axis=1).sum()) / elapsed


def train(seconds: float, provider: str, generations: int = 10) -> float:
    """Live steps of a run's generations, with their validation, optimiser and logging."""
    import evocade

    marks = []

    def record_mark(row: Any) -> bool:
        marks.append((row.steps, time.process_time()))
        return bool(row.generation <= generations)

    with tempfile.TemporaryDirectory(dir=".") as directory:
        evocade.train(
            lambda size: make_vector(provider, size),
            algo="snes",
            population=POPULATIONS[provider],
            episodes=EPISODES,
            sigma=0.5,
            hidden=16,
            seed=1,
            budget=1e9,
            threads=1,
            db=f"{directory}/evocade.db",
            progress=False,
            on_generation=record_mark,
        )
    steps, elapsed = np.subtract(marks[-1], marks[0])
    return float(steps / elapsed)


def train_evotorch(seconds: float) -> float:
    """Steps of EvoTorch's SNES on its GymNE problem, with one actor."""
    import logging
    import sys

    import functorch
    import torch

    # Debian's PyTorch 1.13 has torch.func under its former name. GymNE does not call it.
    sys.modules.setdefault("torch.func", functorch)
    from evotorch.algorithms import SNES
    from evotorch.neuroevolution import GymNE

    logging.getLogger("evotorch").setLevel(logging.ERROR)
    torch.set_num_threads(1)
    problem = GymNE("Acrobot-v1", "Linear(obs_length, 16) >> ReLU() >> Linear(16, act_length)")
    searcher = SNES(problem, stdev_init=0.5, popsize=16)
    searcher.step()
    first_count, start = problem.interaction_count, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        searcher.step()
    return float(problem.interaction_count - first_count) / elapsed
