"""Networks, agents, evaluate and the optimisers."""

import pickle

import evocade
import gymnasium as gym
import numpy as np
import pytest
from evocade import Network, Optimizer, evaluate


def play_episode(agent, seed):
    env = evocade.Env(agent.game)
    agent.reset()
    observation, _ = env.reset(seed=seed)
    total, steps, info = 0.0, 0, {}
    while not info:
        observation, reward, _, _, info = env.step(agent(observation))
        total, steps = total + reward, steps + 1
    return total, info["score"], steps, info.get("is_success", False)


def test_a_genome_is_biases_then_rows_of_weights():
    network = Network(inputs=3, outputs=2, hidden=(4,), continuous=True)
    assert network.size == (3 + 1) * 4 + (4 + 1) * 2
    rng = np.random.default_rng(0)
    genome, observation = rng.normal(size=network.size), rng.normal(size=(5, 3))
    first, second = genome[:16].reshape(4, 4), genome[16:].reshape(5, 2)
    expected = np.tanh(second[0] + np.maximum(first[0] + observation @ first[1:], 0) @ second[1:])
    agent = network.agent(genome)
    np.testing.assert_allclose(agent(observation), expected, atol=1e-4)
    assert np.array_equal(agent(observation[2]), agent(observation)[2])


@pytest.mark.parametrize("game", evocade.games())
@pytest.mark.parametrize(
    "shape", [{}, {"hidden": (5, 3), "activation": "tanh", "recurrent": True}, {"graph": True}]
)
def test_evaluate_equals_stepping_an_agent(game, shape):
    network = Network(game, **shape, max_steps=150, sticky=0.1)
    genomes = Optimizer("neat" if network.graph else "ga", network=network, seed=1).ask()[:3]
    seeds = [0, 2**64 - 1]
    evaluation = evaluate(network, genomes, seeds, threads=2)
    assert evaluation.behaviours.shape == (3, 2, 2)
    for row, genome in enumerate(genomes):
        agent = pickle.loads(pickle.dumps(network.agent(genome)))
        for column, seed in enumerate(seeds):
            fields = (evaluation.returns, evaluation.scores, evaluation.steps, evaluation.success)
            assert play_episode(agent, seed) == tuple(field[row, column] for field in fields)


def test_one_genome_or_none():
    network = Network("cartpole")
    assert evaluate(network, np.zeros(network.size), range(3)).scores.shape == (1, 3)
    assert evaluate(network, np.zeros((0, network.size)), range(3)).scores.shape == (0, 3)
    assert evaluate(network, np.zeros((2, network.size)), []).behaviours.shape == (2, 0, 2)


def test_rollout_equals_evaluate():
    network = Network("flappy", max_steps=300)
    genome = np.random.default_rng(1).normal(size=network.size)
    results = evocade.rollout(network.agent(genome), network.game)
    evaluation = evaluate(network, genome, evocade.exam_levels())
    assert np.array_equal(results["seed"], evocade.exam_levels())
    for column, field in (
        ("score", evaluation.scores),
        ("return", evaluation.returns),
        ("steps", evaluation.steps),
    ):
        assert np.array_equal(results[column], field[0])


def test_an_agent_with_memory_takes_one_observation():
    network = Network("cartpole", 4, recurrent=True)
    with pytest.raises(ValueError, match="memory"):
        network.agent(np.zeros(network.size))(np.zeros((2, 4)))


def test_a_network_fits_any_environment():
    pendulum = gym.wrappers.RescaleAction(gym.make("Pendulum-v1"), np.float32(-1), np.float32(1))
    for env, size in (gym.make("Acrobot-v1"), 7 * 3), (pendulum, 4):
        network = Network(env)
        assert network.size == size
        assert network.agent(np.ones(size))(env.reset(seed=0)[0]) in env.action_space
    assert Network(gym.make("evocade/Flappy-v1", gap=99)).game.options["gap"] == 99


@pytest.mark.parametrize(("method", "tolerance"), [("cmaes", 1e-4), ("es", 0.1), ("ga", 0.1)])
def test_an_optimiser_finds_the_maximum(method, tolerance):
    optimum = np.arange(5) / 4
    options = {"restarts": 0} if method == "cmaes" else {}  # A restart would move the mean.
    optimizer = Optimizer(method, mean=np.zeros(5), sigma=0.5, seed=1, **options)
    while optimizer.generation < 150 and not optimizer.stopped:
        optimizer.tell(-((optimizer.ask() - optimum) ** 2).sum(axis=1))
    solution = optimizer.best.genome if optimizer.mean is None else optimizer.mean
    np.testing.assert_allclose(solution, optimum, atol=tolerance)
    assert optimizer.options["sigma"] == 0.5


def test_the_best_member_is_retained_and_nan_ranks_last():
    optimizer = Optimizer("ga", size=3, population=4, seed=0)
    optimizer.ask()
    optimizer.tell([np.nan] * 4)
    assert optimizer.best is None
    genomes = optimizer.ask()
    optimizer.tell([np.nan, 1, 2, np.nan])
    optimizer.ask()
    optimizer.tell([0, 0, 0, 0])
    assert optimizer.best.fitness == 2
    assert np.array_equal(optimizer.best.genome, genomes[2])


def test_stopped_optimiser_reports_the_reason():
    optimizer = Optimizer("cmaes", size=3, restarts=0, seed=0)
    while not optimizer.stopped:
        optimizer.tell(np.zeros(len(optimizer.ask())))
    with pytest.raises(evocade.OrderError, match="flat fitness"):
        optimizer.ask()


def test_map_elites_fills_its_archive():
    optimizer = Optimizer("map-elites", size=2, behaviours=[(-1, 1), (0, 2)], grid=4, seed=0)
    for _ in range(60):
        genomes = optimizer.ask()
        optimizer.tell(-np.abs(genomes).sum(axis=1), genomes)
    assert len(optimizer.archive) == 16
    fitness, (x, y) = optimizer.archive[1, 2]
    assert -0.5 <= x < 0
    assert 1 <= y < 1.5
    assert fitness == pytest.approx(x - y)


@pytest.mark.parametrize(
    "method",
    ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"],
)
def test_pickled_optimiser_continues_identically(method):
    network = Network("flappy", graph=method == "neat", max_steps=100)

    def run_search(threads, transform):
        optimizer = Optimizer(method, network=network, population=16, seed=0, threads=threads)
        for _ in range(4):
            evaluation = evaluate(network, optimizer.ask(), [1])
            optimizer = transform(optimizer)
            optimizer.tell(evaluation.returns[:, 0], evaluation.behaviours[:, 0])
            optimizer = transform(optimizer)
        return [bytes(genome) for genome in optimizer.ask()]

    assert run_search(1, lambda value: value) == run_search(
        2, lambda value: pickle.loads(pickle.dumps(value))
    )


@pytest.mark.parametrize(
    "method",
    ["ga", "es", "cmaes", "neat", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"],
)
def test_best_is_the_asked_genome_after_the_population_is_modified(method):
    network = Network("flappy", graph=method == "neat")
    optimizer = Optimizer(method, network=network, population=8, seed=0)
    for generation in range(3):
        genomes = optimizer.ask()
        expected = bytes(genomes[1])
        if network.graph:
            genomes.clear()
        else:
            genomes *= 10
        fitness = np.zeros(8)
        fitness[1] = generation + 1
        optimizer.tell(fitness, np.zeros((8, 2)))
        assert bytes(optimizer.best.genome) == expected, generation
