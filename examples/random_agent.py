"""A random agent in each game, through Gymnasium."""

import evocade
import gymnasium as gym

gym.register_envs(evocade)

for name in ("Flappy", "Flutter", "Runner", "Platformer", "Cannon", "CartPole"):
    env = gym.make(f"evocade/{name}-v1")
    env.action_space.seed(1)
    observation, info = env.reset(seed=1)
    steps, done = 0, False
    while not done:
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
        steps, done = steps + 1, terminated or truncated
    print(f"{name}: score {info['score']:g} in {steps} steps")
    env.close()
