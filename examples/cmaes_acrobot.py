"""An Evocade optimiser on an external task: CMA-ES solves Gymnasium's Acrobot."""

import evocade
import gymnasium as gym
import numpy as np

env = gym.make("Acrobot-v1")
network = evocade.Network(env)  # with no hidden layer, a linear policy


def compute_return(genome, seed):
    agent = network.agent(genome)
    observation, _ = env.reset(seed=seed)
    total, done = 0.0, False
    while not done:
        observation, reward, terminated, truncated, _ = env.step(agent(observation))
        total, done = total + reward, terminated or truncated
    return total


optimizer = evocade.Optimizer("cmaes", mean=np.zeros(network.size), sigma=1, seed=1)
for generation in range(10):
    optimizer.tell([compute_return(genome, seed=generation) for genome in optimizer.ask()])

returns = [compute_return(optimizer.mean, seed) for seed in range(100, 120)]
print(f"mean return on new episodes: {np.mean(returns):.1f}")
