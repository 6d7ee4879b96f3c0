"""Compares PPO's loss, gradient and Adam step with PyTorch's, in double precision.

Its argument is the ppo_gradients program. test_ppo_peers.py runs this script.
"""

import json
import subprocess
import sys

import torch
from torch.distributions import Categorical, Normal

ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh, "sigmoid": lambda x: torch.sigmoid(4.9 * x)}
TOLERANCE = 1e-4  # relative to the largest element of each layer's gradient


def get_block(vector, layer):
    """A layer's biases and then its weight rows, without padding."""
    size = (layer["inputs"] + 1) * layer["stride"]
    rows = vector[layer["offset"] : layer["offset"] + size].reshape(-1, layer["stride"])
    return rows[:, : layer["neurons"]]


def run_tower(problem, tower, parameters, x):
    for layer in tower:
        block = get_block(parameters, layer)
        if layer["is_conv"]:
            images = x.reshape(-1, *problem["grid"]).permute(0, 3, 1, 2)
            filters = block[1:].reshape(3, 3, -1, layer["neurons"]).permute(3, 2, 0, 1)
            x = torch.conv2d(images, filters.contiguous(), block[0].contiguous())
            x = x.permute(0, 2, 3, 1).flatten(1)
        else:
            x = x @ block[1:] + block[0]
        if layer is not tower[-1]:
            x = ACTIVATIONS[problem["activation"]](x)
    return x


def compute_loss(problem, parameters):
    actions, old_log_probabilities, advantages, returns = torch.tensor(problem["samples"]).T
    x = torch.tensor(problem["observations"]).double().reshape(len(actions), -1)
    if problem["normalization"]:
        mean, inverse_deviation = torch.tensor(problem["normalization"]).reshape(2, -1)
        x = (x - mean) * inverse_deviation
    outputs = torch.cat([run_tower(problem, t, parameters, x) for t in problem["towers"]], dim=1)
    if problem["continuous"]:
        log_std = parameters[problem["log_std_offset"] :][: problem["outputs"]]
        policy = Normal(outputs[:, :-1], log_std.exp())
        controls = torch.tensor(problem["controls"]).reshape(len(actions), -1)
        log_probabilities, entropies = policy.log_prob(controls).sum(1), policy.entropy().sum(1)
    else:
        policy = Categorical(logits=outputs[:, :-1])
        log_probabilities, entropies = policy.log_prob(actions.long()), policy.entropy()
    advantages = (advantages - problem["advantage_mean"]) * problem["advantage_scale"]
    ratios = (log_probabilities - old_log_probabilities).exp()
    clipped = ratios.clamp(1 - problem["clip_range"], 1 + problem["clip_range"])
    loss = (
        -torch.min(ratios * advantages, clipped * advantages).mean()
        + problem["value_coef"] * (outputs[:, -1] - returns).square().mean()
        - problem["entropy_coef"] * entropies.mean()
    )
    return {
        "loss": loss,
        "clip_fraction": (clipped != ratios).double().mean(),
        "approx_kl": (ratios - 1 - ratios.log()).mean(),
    }


def check_problem(problem):
    parameters = torch.tensor(problem["parameters"]).double().requires_grad_()
    terms = compute_loss(problem, parameters)
    terms["loss"].backward()
    for name, expected in (terms | {"norm": parameters.grad.norm()}).items():
        assert abs(problem[name] - expected) < TOLERANCE, (name, problem[name], expected)
    assert 0.1 < problem["clip_fraction"] < 0.9

    gradient = torch.tensor(problem["gradient"]).double()
    difference = (gradient - parameters.grad).abs()
    assert difference.max() < TOLERANCE * parameters.grad.abs().max()
    error = max(
        get_block(difference, layer).max() / get_block(parameters.grad, layer).abs().max()
        for tower in problem["towers"]
        for layer in tower
    )
    print(f"{problem['name']}: relative error {error:.1e}")
    assert error < TOLERANCE

    adam = torch.optim.Adam([parameters], lr=0.01, eps=1e-5)
    for scale in (1, 0.25):
        parameters.grad = scale * gradient
        adam.step()
    assert (torch.tensor(problem["updated_parameters"]) - parameters).abs().max() < 1e-6


torch.set_default_dtype(torch.float64)
lines = subprocess.check_output(sys.argv[1:], text=True).splitlines()
assert lines
for line in lines:
    check_problem(json.loads(line))
