"""The peers' optimisers and environments, each used as its own documentation advises for speed."""

import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from timers import import_gymnasium, measure_rate

EPISODE_STEPS = 500


def pycma(seconds: float, dimensions: int) -> float:
    """Generations on the sphere. Ten at a time, as it decomposes its matrix only now and then."""
    import cma

    options = {"seed": 1, "verbose": -9, "verb_log": 0}
    strategy = cma.CMAEvolutionStrategy(np.ones(dimensions), 0.5, options)

    def generations() -> float:
        for _ in range(10):
            points = strategy.ask()
            strategy.tell(points, np.square(points).sum(axis=1).tolist())
        return 10

    return measure_rate(generations, seconds)


def evosax(
    seconds: float, size: int, game: str = "CartPole-v1", hidden: int = 16, episodes: int = 1
) -> float:
    """Steps of OpenAI-ES on a gymnax game with one hidden layer, one compiled call a generation.

    Every episode runs to the step limit, and the steps after its death are counted too.
    """
    import gymnax
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import Open_ES

    env, env_params = gymnax.make(game)
    inputs, outputs = int(np.prod(env.observation_space(env_params).shape)), env.num_actions
    shapes = {"w1": (inputs, hidden), "b1": (hidden,), "w2": (hidden, outputs), "b2": (outputs,)}
    start = {name: jnp.zeros(shape) for name, shape in shapes.items()}
    strategy = Open_ES(population_size=size, solution=start)
    settings = strategy.default_params

    def episode(net: Any, key: Any) -> Any:
        def step(carry: Any, _: None) -> Any:
            observation, state, alive, total = carry
            features = jax.nn.relu(observation.ravel() @ net["w1"] + net["b1"])
            action = (features @ net["w2"] + net["b2"]).argmax()
            observation, state, reward, done, _ = env.step_env(key, state, action, env_params)
            return (observation, state, alive * (1 - done), total + reward * alive), None

        first = (*env.reset_env(key, env_params), jnp.float32(1), jnp.float32(0))
        return jax.lax.scan(step, first, length=EPISODE_STEPS)[0][3]

    def evaluate_member(net: Any, key: Any) -> Any:
        if episodes == 1:
            return episode(net, key)
        return jax.vmap(episode, (None, 0))(net, jax.random.split(key, episodes)).mean()

    def advance(key: Any, state: Any) -> Any:
        key, ask_key, rollout_key, tell_key = jax.random.split(key, 4)
        nets, state = strategy.ask(ask_key, state, settings)
        returns = jax.vmap(evaluate_member, (0, None))(nets, rollout_key)
        return key, strategy.tell(tell_key, nets, -returns, state, settings)[0]

    compiled = jax.jit(advance)
    loop_state = [jax.random.key(1), strategy.init(jax.random.key(2), start, settings)]

    def generation() -> float:
        loop_state[:] = jax.block_until_ready(compiled(*loop_state))
        return size * episodes * EPISODE_STEPS

    generation()
    return measure_rate(generation, seconds)


def pgx_minatar(seconds: float, game: str, size: int) -> float:
    """Steps of Pgx's MinAtar with autoreset and observations, one compiled call a step."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(f"minatar-{game.replace('-', '_')}")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def advance(key: Any, state: Any, actions: Any) -> Any:
        key, step_key = jax.random.split(key)
        return key, step_all(state, actions, jax.random.split(step_key, size))

    compiled = jax.jit(advance)
    actions = list(jax.random.randint(jax.random.key(1), (32, size), 0, env.num_actions))
    first_state = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.key(2), size))
    loop_state = [jax.random.key(3), first_state]

    def run_batch() -> float:
        for action in actions:
            loop_state[:] = compiled(*loop_state, action)
        jax.block_until_ready(loop_state)
        return len(actions) * size

    run_batch()
    return measure_rate(run_batch, seconds)


def envpool_vector(seconds: float, name: str, size: int) -> float:
    """Steps of EnvPool with one worker thread. The steps that reset an episode are counted too."""
    import envpool

    envs = envpool.make(name, env_type="gymnasium", num_envs=size, num_threads=1)
    actions = np.random.default_rng(1).integers(
        envs.action_space.n, size=(32, size), dtype=np.int32
    )
    envs.reset()

    def run_batch() -> float:
        for action in actions:
            envs.step(action)
        return len(actions) * size

    return measure_rate(run_batch, seconds)


def run_neat(
    compute_fitness: Callable[[Any], float], inputs: int, outputs: int, generations: int
) -> None:
    """Runs neat-python, stopping early if a network has infinite fitness."""
    import neat

    kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    config = neat.Config(*kinds, neat.DefaultStagnation, str(Path(__file__).with_name("neat.ini")))
    shape = config.genome_config
    shape.num_inputs, shape.input_keys = inputs, [-1 - i for i in range(inputs)]
    shape.num_outputs, shape.output_keys = outputs, list(range(outputs))

    def evaluate_genomes(genomes: Any, _: Any) -> None:
        for _, genome in genomes:
            genome.fitness = compute_fitness(neat.nn.FeedForwardNetwork.create(genome, config))

    neat.Population(config).run(evaluate_genomes, generations)


def neat_xor(seconds: float, runs: int) -> float:
    """Solutions of XOR, with its own example's fitness. The median run is reported, since
    a few stall for a long time."""

    def compute_fitness(network: Any) -> float:
        errors = [abs(network.activate((a, b))[0] - (a ^ b)) for a in (0, 1) for b in (0, 1)]
        return float("inf") if max(errors) < 0.5 else 4 - sum(error**2 for error in errors)

    def solve(seed: int) -> float:
        random.seed(seed)
        start = time.perf_counter()
        run_neat(compute_fitness, 2, 1, 300)
        return time.perf_counter() - start

    return 1 / statistics.median(map(solve, range(runs)))


def neat_flappy(seconds: float) -> float:
    """Steps of neat-python driving our own Python environment."""
    env = import_gymnasium("evocade/").make("evocade/Flappy-v1", max_steps=2000)
    steps = [0]

    def compute_fitness(network: Any) -> float:
        observation, total, is_done = env.reset(seed=1)[0], 0.0, False
        while not is_done:
            nothing, flap = network.activate(observation.tolist())
            observation, reward, terminated, truncated, _ = env.step(int(flap > nothing))
            total, is_done = total + reward, terminated or truncated
            steps[0] += 1
        return total

    def train() -> float:
        random.seed(1)
        steps[0] = 0
        run_neat(compute_fitness, env.observation_space.shape[0], 2, 8)
        return steps[0]

    return measure_rate(train, seconds)
