"""Compares PPO's learning curves with Stable-Baselines3's, at equal settings and steps.

Its argument is the evocade program. test_ppo_peers.py runs this script.
"""

import contextlib
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

SEEDS = range(1, 6)
T_QUANTILE = 2.776  # of a two-sided 95% interval with 4 degrees of freedom
ENV_COUNT, ROLLOUT_STEPS, MINIBATCHES, EPOCHS, WINDOW_COUNT = 8, 200, 8, 4, 4
TASKS = {
    "cartpole": {"id": "CartPole-v1", "iterations": 20, "gamma": 0.99, "learning_rate": 1e-3},
    "pendulum": {"id": "Pendulum-v1", "iterations": 48, "gamma": 0.9, "learning_rate": 3e-3},
}


def make_env(env_id):
    """Evocade's control is the tanh of a Gaussian sample."""
    env = gym.make(env_id)
    if isinstance(env.action_space, gym.spaces.Discrete):
        return env
    bound, space = env.action_space.high, gym.spaces.Box(-100, 100, env.action_space.shape)
    return gym.wrappers.TransformAction(env, lambda sample: bound * np.tanh(sample), space)


class ReturnRecorder(BaseCallback):
    """Records the returns of the episodes that end in each iteration."""

    def __init__(self):
        super().__init__()
        self.returns = []

    def _on_rollout_start(self):
        self.returns.append([])

    def _on_step(self):
        infos = self.locals["infos"]
        self.returns[-1] += [info["episode"]["r"] for info in infos if "episode" in info]
        return True


def train_reference(task, seed):
    recorder = ReturnRecorder()
    PPO(
        "MlpPolicy",
        make_vec_env(lambda: make_env(task["id"]), ENV_COUNT, seed=100 * seed),
        learning_rate=task["learning_rate"],
        n_steps=ROLLOUT_STEPS,
        batch_size=ENV_COUNT * ROLLOUT_STEPS // MINIBATCHES,
        n_epochs=EPOCHS,
        gamma=task["gamma"],
        ent_coef=0.01,
        seed=seed,
    ).learn(task["iterations"] * ENV_COUNT * ROLLOUT_STEPS, recorder)
    return [np.mean(returns) if returns else np.nan for returns in recorder.returns]


def train_evocade(game, task, seed):
    with tempfile.TemporaryDirectory() as directory:
        database = Path(directory, "runs.db")
        words = f"""train {game} --algo ppo --seed {seed} --generations {task["iterations"]}
            --hidden 64,64 --activation tanh --normalize-observations=false --shared-critic=false
            --num-envs {ENV_COUNT} --rollout-steps {ROLLOUT_STEPS} --epochs {EPOCHS}
            --minibatches {MINIBATCHES} --learning-rate {task["learning_rate"]} --anneal-lr=false
            --gamma {task["gamma"]} --gae-lambda 0.95 --clip-range 0.2 --entropy-coef 0.01
            --value-coef 0.5 --max-grad-norm 0.5 --normalize-rewards=false --log-std 0
            --test-episodes 0 --threads 1"""
        command = [sys.argv[1], *words.split(), "--db", database]
        subprocess.run(command, check=True, capture_output=True)
        with contextlib.closing(sqlite3.connect(database)) as connection:
            rows = connection.execute("SELECT mean_fitness FROM generations ORDER BY generation")
            return [np.nan if value is None else value for (value,) in rows]


def summarize_curves(curves):
    """Returns the mean over seeds in each window of iterations, and its interval's half-width."""
    windows = np.nanmean(np.reshape(curves, (len(SEEDS), WINDOW_COUNT, -1)), axis=2)
    return windows.mean(axis=0), T_QUANTILE * windows.std(axis=0, ddof=1) / np.sqrt(len(SEEDS))


torch.set_num_threads(1)
for game, task in TASKS.items():
    ours, our_margin = summarize_curves([train_evocade(game, task, seed) for seed in SEEDS])
    theirs, their_margin = summarize_curves([train_reference(task, seed) for seed in SEEDS])
    print(f"{game}: Evocade {ours.round()} ± {our_margin.round()}")
    print(f"{game}: Stable-Baselines3 {theirs.round()} ± {their_margin.round()}", flush=True)
    assert np.all(np.abs(ours - theirs) <= our_margin + their_margin), game
    assert ours[-1] - our_margin[-1] > ours[0] + our_margin[0], f"{game} was not learned"
