"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import evocade
import gymnasium as gym
import numpy as np
import pytest

NETWORK = evocade.Network("cartpole", hidden=(8,))
GENOMES = np.random.default_rng(0).normal(size=(200, NETWORK.size))


def run_workload(envs=None):
    envs = envs or evocade.VectorEnv("flappy", 1500, threads=2)
    single = evocade.Env("flappy", observation="pixels")
    envs.reset(seed=0)
    single.reset(seed=0)
    for _ in range(20):
        observation, frame = envs.step(np.zeros(1500, int))[0], single.step(0)[0]
    returns = evocade.evaluate(NETWORK, GENOMES, range(4), threads=2).returns
    run = evocade.train("cartpole", seed=1, generations=2, population=16, progress=False)
    return observation.tobytes(), frame.tobytes(), returns.tobytes(), run.digest


def test_threads_give_the_same_results():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: run_workload(), range(8))) == {run_workload()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_child_can_use_inherited_environment():
    envs = evocade.VectorEnv("flappy", 1500, threads=2)
    expected = run_workload(envs)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=lambda: os._exit(run_workload(envs) != expected), daemon=True)
    child.start()
    child.join(200)
    assert child.exitcode == 0


def test_async_vector_equals_native_vector():
    envs = gym.make_vec("evocade/Flappy-v1", 2, "async")
    native = gym.make_vec("evocade/Flappy-v1", 2)
    envs.reset(seed=1)
    native.reset(seed=1)
    assert np.array_equal(envs.step(np.ones(2, int))[0], native.step(np.ones(2, int))[0])
    envs.close()


def test_concurrent_steps_are_atomic_or_rejected():
    def count_completed_steps(envs, count):
        completed_count = 0
        for _ in range(count):
            try:
                envs.step(np.ones(5000, int))
                completed_count += 1
            except RuntimeError as error:
                assert "another thread" in str(error)
        return completed_count

    shared, unshared = (evocade.VectorEnv("cartpole", 5000) for _ in range(2))
    shared.reset(seed=0)
    unshared.reset(seed=0)
    with ThreadPoolExecutor(3) as pool:
        count_completed_steps(
            unshared, sum(pool.map(count_completed_steps, [shared] * 3, [200] * 3))
        )
    assert shared.snapshot() == unshared.snapshot()


# Uninterrupted, each call would take hours. The timer thread runs only if the GIL is released.
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", ["evaluate", "train"])
def test_sigint_interrupts_long_call(call, threads):
    network = evocade.Network("cartpole", max_steps=10**9)
    balancing_genome = [0, 0, 0, 0.1, 0, 0.5, 0, 10, 0, 2]
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        if call == "evaluate":
            evocade.evaluate(network, balancing_genome, range(10_000), threads)
        else:
            start = network.agent(balancing_genome)
            evocade.train(network.game, start=start, threads=threads, horizon=0, generations=10**9)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert evocade.evaluate(NETWORK, GENOMES, [0]).steps.all()
