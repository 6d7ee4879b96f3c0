"""An external optimiser, pycma, trains a network for flappy. Requires `pip install cma`."""

import cma
import evocade
import numpy as np

network = evocade.Network("flappy", hidden=(4,), max_steps=2000)
optimizer = cma.CMAEvolutionStrategy(np.zeros(network.size), 1, {"seed": 1, "popsize": 64})

for generation in range(60):
    genomes = optimizer.ask()
    levels = evocade.pick_levels(8, key=generation)
    returns = evocade.evaluate(network, genomes, levels).returns
    optimizer.tell(genomes, list(-returns.mean(axis=1)))  # pycma minimises

result = evocade.evaluate(network, optimizer.mean, evocade.exam_levels(100))
print(f"mean score on test levels: {result.scores.mean():.1f}")
network.agent(optimizer.mean).save("pycma.json")
print("watch it with: evocade replay pycma.json")
