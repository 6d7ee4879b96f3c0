"""Logs every generation to TensorBoard. View it with `tensorboard --logdir tensorboard`."""

import math

import evocade
from tensorboardX import SummaryWriter  # torch.utils.tensorboard has the same class

with SummaryWriter("tensorboard/cartpole-ppo") as writer:

    def log_generation(row):
        for name, value in row.items():
            if not math.isnan(value):  # NaN is a value that this generation did not measure
                writer.add_scalar(name, value, row["training_steps"])

    evocade.train("cartpole", algo="ppo", seed=1, generations=10, on_generation=log_generation)
