"""Progress on the sphere, beside implementations that sample every element of their noise.

From a start of all ones, the gradient is a constant vector, along which correlated noise would
make members alike. From random signs it is not.
"""

import cma
import numpy as np
import pytest
from evocade import Optimizer
from scipy.stats import rankdata

SIGMA = 0.02
POPULATION = 32
SURVIVOR_COUNT = 8
LEARNING_RATE = 0.002
OPTIONS = {
    "cmaes": {"covariance": "diagonal"},
    "es": {"learning_rate": LEARNING_RATE, "weight_decay": 0},
    "ga": {"survival": SURVIVOR_COUNT / POPULATION, "sigma_range": 1},
}


def compute_costs(genomes):
    return np.square(genomes, dtype=float).sum(axis=-1)


def run_evocade(method, start, generations, seed, **options):
    """Returns the median cost of the last generation, as each reference does."""
    options = OPTIONS[method] | options
    optimizer = Optimizer(method, start, sigma=SIGMA, population=POPULATION, seed=seed, **options)
    for _ in range(generations):
        costs = compute_costs(optimizer.ask())
        optimizer.tell(-costs)
    return np.median(costs)


def run_pycma(start, generations, seed, diagonal=True):
    options = {"popsize": POPULATION, "CMA_diagonal": diagonal, "seed": seed + 1, "verbose": -9}
    # By default, pycma changes to another step-size rule in high dimensions.
    options["AdaptSigma"] = cma.sigma_adaptation.CMAAdaptSigmaCSA
    strategy = cma.CMAEvolutionStrategy(start, SIGMA, options)
    for _ in range(generations):
        genomes = strategy.ask()
        costs = compute_costs(np.array(genomes))
        strategy.tell(genomes, costs.tolist())
    return np.median(costs)


def run_numpy_es(start, generations, seed):
    random = np.random.default_rng(seed)
    mean, first_moment, second_moment = start.copy(), 0, 0
    for step in range(1, generations + 1):
        noise = random.standard_normal((POPULATION // 2, len(start)))
        noise = np.concatenate([noise, -noise])
        costs = compute_costs(mean + SIGMA * noise)
        gradient = ((rankdata(-costs) - 1) / (POPULATION - 1) - 0.5) @ noise / POPULATION
        first_moment = 0.9 * first_moment + 0.1 * gradient
        second_moment = 0.999 * second_moment + 0.001 * gradient**2
        deviation = np.sqrt(second_moment / (1 - 0.999**step))
        mean += LEARNING_RATE * first_moment / (1 - 0.9**step) / deviation
    return np.median(costs)


def run_numpy_ga(start, generations, seed):
    random = np.random.default_rng(seed)
    parents = start[None]
    for _ in range(generations):
        genomes = parents[random.integers(len(parents), size=POPULATION)]
        genomes += SIGMA * random.standard_normal(genomes.shape)
        genomes[0] = parents[0]
        costs = compute_costs(genomes)
        parents = genomes[np.argsort(costs)[:SURVIVOR_COUNT]]
    return np.median(costs)


REFERENCES = {"cmaes": run_pycma, "es": run_numpy_es, "ga": run_numpy_ga}


def make_start(kind, size):
    return np.ones(size) if kind == "ones" else np.random.default_rng(0).choice([-1.0, 1.0], size)


def measure_progress(run, start, seed_count):
    """The mean over seeds of the decrease of the cost's logarithm."""
    costs = [run(seed) for seed in range(seed_count)]
    return np.mean(np.log(compute_costs(start) / costs))


@pytest.mark.parametrize("method", REFERENCES)
@pytest.mark.parametrize("start_kind", ["ones", "signs"])
@pytest.mark.parametrize(
    ("size", "generations", "seed_count"),
    [
        (2000, 60, 2),
        pytest.param(100, 200, 5, marks=pytest.mark.slow),
        pytest.param(2000, 200, 2, marks=pytest.mark.slow),
        pytest.param(10_000, 200, 1, marks=pytest.mark.slow),
    ],
)
def test_progress_equals_that_with_independent_noise(
    method, start_kind, size, generations, seed_count
):
    start = make_start(start_kind, size)
    expected = measure_progress(
        lambda seed: REFERENCES[method](start, generations, seed), start, seed_count
    )
    actual = measure_progress(
        lambda seed: run_evocade(method, start, generations, seed), start, seed_count
    )
    print(f"{method}, {size} dimensions, from {start_kind}: {actual / expected:.3f}")
    assert actual == pytest.approx(expected, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("start_kind", ["ones", "signs"])
def test_progress_of_full_cmaes_equals_that_of_pycma(start_kind):
    start = make_start(start_kind, 100)
    expected = measure_progress(lambda seed: run_pycma(start, 200, seed, False), start, 3)
    actual = measure_progress(
        lambda seed: run_evocade("cmaes", start, 200, seed, covariance="full"), start, 3
    )
    print(f"full cmaes, from {start_kind}: {actual / expected:.3f}")
    assert actual == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("method", ["ga", "es", "cmaes", "snes", "pgpe", "ars"])
@pytest.mark.parametrize("size", [5000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_progress_does_not_depend_on_the_signs_of_the_start(method, size):
    options = {"weight_decay": 0} if method == "es" else {}

    def measure_projection(start):
        optimizer = Optimizer(method, start, sigma=SIGMA, population=POPULATION, seed=1, **options)
        for _ in range(100):
            genomes = optimizer.ask()
            optimizer.tell(genomes @ start.astype(np.float32))
        return (genomes.mean(axis=0) - start) @ start

    expected = measure_projection(make_start("signs", size))
    assert measure_projection(make_start("ones", size)) == pytest.approx(expected, rel=0.15)
