"""pycma as the optimiser of a stored run, with validation, a champion and replays."""

import cma
import evocade


class PyCMA:
    def __init__(self, size, seed):
        self.strategy = cma.CMAEvolutionStrategy([0] * size, 0.5, {"seed": seed, "verbose": -9})

    def ask(self):
        self.members = self.strategy.ask()
        return self.members

    def tell(self, fitness):
        self.strategy.tell(self.members, list(-fitness))  # pycma minimises


run = evocade.train("cartpole", algo=PyCMA, hidden=4, seed=1, generations=60)
print(f"mean score on test levels: {run.test_score:.1f}")
