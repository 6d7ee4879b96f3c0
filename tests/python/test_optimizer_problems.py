"""Optimizer on general problems: bounds, a sigma per coordinate, and float64."""

import pickle

import numpy as np
import pytest
from evocade import Network, Optimizer

METHODS = ["ga", "es", "cmaes", "map-elites", "random", "snes", "pgpe", "ars", "cma-mae"]


def find_min_cost(optimizer, compute_costs):
    while not optimizer.stopped:
        optimizer.tell(-compute_costs(optimizer.ask()))
    return -optimizer.best.fitness


def compute_sharp_ridge(genomes):
    shifted = genomes - np.linspace(0.1, 1, genomes.shape[1])
    return shifted[:, 0] ** 2 + 100 * np.linalg.norm(shifted[:, 1:], axis=1)


def test_float64_cmaes_solves_the_shifted_sharp_ridge():
    optimizer = Optimizer("cmaes", np.zeros(10), dtype=np.float64, restarts=3, seed=1)
    assert find_min_cost(optimizer, compute_sharp_ridge) < 1e-13
    assert compute_sharp_ridge(optimizer.best.genome[None]) == -optimizer.best.fitness


def test_cmaes_finds_a_bounded_optimum_of_badly_scaled_coordinates():
    scales = np.array([1e-9, 1, 1e9])
    optimizer = Optimizer(
        "cmaes", scales, sigma=scales, bounds=(0, 2 * scales), dtype=float, restarts=0, seed=1
    )
    find_min_cost(optimizer, lambda genomes: np.square(genomes / scales - [-1, 0.5, 3]).sum(axis=1))
    np.testing.assert_allclose(optimizer.mean / scales, [0, 0.5, 2], atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_genome_has_the_dtype_and_is_within_the_bounds(method, dtype):
    optimizer = Optimizer(
        method,
        [0.1, 0.2, 0.3],
        sigma=[1, 2, 3],
        bounds=(0.1, [0.3, np.inf, 0.3]),
        behaviours=[(0, 1)] * 2,
        dtype=dtype,
        seed=1,
    )
    genomes = optimizer.ask()
    optimizer = pickle.loads(pickle.dumps(optimizer))
    np.testing.assert_array_equal(optimizer.ask(), genomes)
    optimizer.tell(genomes.sum(axis=1), genomes[:, :2])
    means = [] if optimizer.mean is None else [optimizer.mean]
    elites = [elite.genome for elite in optimizer.archive.values()]
    for genome in [*genomes, optimizer.best.genome, *means, *elites]:
        assert genome.dtype == dtype
        np.testing.assert_array_equal(genome, np.clip(genome, 0.1, [0.3, np.inf, 0.3]))


@pytest.mark.parametrize("method", ["es", "cmaes", "snes", "pgpe", "ars", "random"])
def test_each_coordinate_is_sampled_with_its_sigma(method):
    sigma = np.array([1e-3, 1, 50])
    optimizer = Optimizer(method, [1, 2, 3], sigma=sigma, population=4000, seed=1)
    np.testing.assert_allclose(optimizer.ask().std(axis=0), sigma, rtol=0.06)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"sigma": [1, 1, 1]}, ValueError, r"sigma must be a number or have shape \(2,\)"),
        ({"sigma": [1, 0]}, ValueError, "sigma must be positive"),
        ({"sigma": [1, np.nan]}, ValueError, "sigma must be positive"),
        ({"bounds": 1}, ValueError, "a pair"),
        ({"bounds": (0, 1, 2)}, ValueError, "a pair"),
        ({"bounds": ("0", "1")}, TypeError, "real type"),
        ({"bounds": (1, -1)}, ValueError, "bounds of coordinate 0, 1..-1"),
        ({"bounds": ([0, 1], None)}, ValueError, r"start\[1\] is 0, outside its bounds"),
        ({"dtype": np.float16}, ValueError, "float32 or float64"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, error, message):
    with pytest.raises(error, match=message):
        Optimizer("cmaes", [0, 0], **arguments)


@pytest.mark.parametrize("arguments", [{"bounds": (0, 1)}, {"dtype": float}])
def test_neat_rejects_the_arguments_of_vector_problems(arguments):
    network = Network(inputs=2, outputs=1, continuous=True, graph=True)
    with pytest.raises(ValueError, match="neat evolves graphs"):
        Optimizer("neat", network=network, **arguments)
