"""A separable natural evolution strategy in Python, compared with the built-in one in a sweep."""

import evocade
import numpy as np


class SNES:
    def __init__(self, size, seed, population=48, sigma=0.5):
        self.random = np.random.default_rng(seed)
        self.mean, self.sigma = self.random.normal(0, 0.1, size), np.full(size, sigma)
        self.sigma_rate = (3 + np.log(size)) / (5 * np.sqrt(size))
        weights = np.maximum(0, np.log(population / 2 + 1) - np.log(np.arange(1, population + 1)))
        self.utilities = weights / weights.sum() - 1 / population

    def ask(self):
        self.noise = self.random.standard_normal((len(self.utilities), len(self.mean)))
        return self.mean + self.sigma * self.noise

    def tell(self, fitness):
        ranked = self.noise[np.argsort(-fitness)]
        self.mean += self.sigma * (self.utilities @ ranked)
        self.sigma *= np.exp(self.sigma_rate / 2 * (self.utilities @ (ranked**2 - 1)))


runs = evocade.sweep(
    "pendulum",
    algo=["snes", SNES],
    seeds=10,
    generations=80,
    hidden=8,
    episodes=4,
    normalize_observations=False,
    test_episodes=100,
    # The built-in method's options; they do not apply to a Python optimiser.
    population=48,
    sigma=0.5,
    spread=0.1,
    mirrored=False,
    weight_decay=0,
)
print(evocade.report(runs))
evocade.plot(runs).save("snes.png")
