"""Stable-Baselines3's PPO learns flappy, and is logged as a run beside Evocade's own.

Needs `pip install stable-baselines3`. PyTorch's CPU build is enough, and far smaller.
"""

import time

import evocade
import numpy as np
import torch
from evocade.sb3 import VecEnv
from stable_baselines3 import PPO

torch.set_num_threads(1)  # the network is too small to gain from more
settings = {"n_steps": 128, "batch_size": 1024, "n_epochs": 4, "learning_rate": 2e-3}
run_seed = 1
envs = VecEnv("flappy", num_envs=64)
model = PPO("MlpPolicy", envs, seed=run_seed, device="cpu", **settings)
# Episode i is seeded with seed + i, so runs with adjacent seeds would share almost all levels.
envs.seed(run_seed << 32)


def policy(observations):
    return model.predict(observations, deterministic=True)[0]


rows, seconds = [], 0.0
for stage in range(8):
    start_time = time.monotonic()
    model.learn(40_000, reset_num_timesteps=False)
    seconds += time.monotonic() - start_time
    results = evocade.rollout(policy, "flappy", evocade.pick_levels(16, "validation", key=stage))
    rows.append((model.num_timesteps, seconds, results["score"].mean(), results["success"].mean()))
    print(f"{model.num_timesteps} steps: {results['score'].mean():.1f} pipes")

columns = ("steps", "seconds", "validation_score", "validation_success")
curve = dict(zip(columns, np.transpose(rows), strict=True))
tests = evocade.rollout(policy, "flappy")
run = evocade.log_run("flappy", "ppo", curve=curve, tests=tests, seed=run_seed, settings=settings)
print(f"mean score on test levels: {run.test_score:.1f}")
print("compare it with: evocade plot; evocade report")
