"""Conversion between Gymnasium's spaces and a network's inputs and outputs."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


def describe_space(space: spaces.Space[Any]) -> str:
    """Returns the structure of a space, without the bounds of a Box."""
    if isinstance(space, spaces.Dict):
        return f"Dict({', '.join(f'{key}: {describe_space(item)}' for key, item in space.items())})"
    if isinstance(space, spaces.Tuple):
        return f"Tuple({', '.join(map(describe_space, space))})"
    if isinstance(space, spaces.Box):
        return f"Box({', '.join(map(str, space.shape))})"
    return repr(space)


def check_observation_space(space: spaces.Space[Any]) -> None:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for item in space.values() if isinstance(space, spaces.Dict) else space:
            check_observation_space(item)
    elif not isinstance(
        space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
    ):
        raise ValueError(
            "observations must be Box, Discrete, MultiDiscrete or MultiBinary, or a Dict or Tuple "
            f"of those, not {space}"
        )


def _encode_one_hot(space: spaces.Space[Any], indices: NDArray[Any], count: int) -> NDArray[Any]:
    rows: NDArray[Any] = indices.reshape(-1, 1) == np.arange(count)
    if not rows.any(axis=1).all():
        raise ValueError(f"an observation is outside its space {space}")
    return rows


def flatten_batch(space: spaces.Space[Any], batch: Any) -> NDArray[Any]:
    """Applies gymnasium.spaces.flatten to each observation of a vector's batch."""
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        array = np.asarray(batch)
        return array.reshape(len(array), -1)
    if isinstance(space, spaces.Discrete):
        return _encode_one_hot(space, np.asarray(batch) - space.start, int(space.n))
    if isinstance(space, spaces.MultiDiscrete):
        columns = (np.asarray(batch) - space.start).reshape(-1, space.nvec.size).T
        counts = space.nvec.ravel()
        parts = [_encode_one_hot(space, *item) for item in zip(columns, counts, strict=True)]
    elif isinstance(space, spaces.Dict):
        parts = [flatten_batch(item, batch[key]) for key, item in space.items()]
    else:
        assert isinstance(space, spaces.Tuple)
        parts = [flatten_batch(*item) for item in zip(space, batch, strict=True)]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def stack_observations(space: spaces.Space[Any], observations: Any) -> Any:
    """Returns a sequence of single observations as a vector's batch."""
    if isinstance(space, spaces.Dict):
        return {
            key: stack_observations(item, [observation[key] for observation in observations])
            for key, item in space.items()
        }
    if isinstance(space, spaces.Tuple):
        columns = zip(*observations, strict=True)
        return tuple(stack_observations(*item) for item in zip(space, columns, strict=True))
    return np.array(observations, dtype=space.dtype)


class ActionDecoder:
    """Maps rows of a network's choices, or of its controls in -1..1, to a space's actions."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self.space = space
        self.action_count = self.control_count = 0
        self.description = repr(space)
        if isinstance(space, spaces.Discrete):
            self.action_count = int(space.n)
        elif not isinstance(space, spaces.Box):
            raise ValueError(f"actions must be Discrete or Box, not {space}")
        elif not space.is_bounded():
            raise ValueError(
                f"the actions {space} need finite bounds: set them with TransformAction"
            )
        else:
            self.control_count = math.prod(space.shape)
            self.low, self.high = (
                bound.astype(np.float64).ravel() for bound in (space.low, space.high)
            )
            self.centre, self.radius = (self.low + self.high) / 2, (self.high - self.low) / 2
            low, high = (",".join(f"{x:g}" for x in bound) for bound in (self.low, self.high))
            self.description = f"{describe_space(space)} from {low} to {high}"

    def __call__(self, outputs: NDArray[Any]) -> NDArray[Any]:
        space = self.space
        if isinstance(space, spaces.Discrete):
            return np.asarray(outputs + space.start, space.dtype)
        actions = np.minimum(np.maximum(self.centre + self.radius * outputs, self.low), self.high)
        if not np.issubdtype(space.dtype, np.floating):
            actions = np.rint(actions)
        return np.asarray(actions, space.dtype).reshape(-1, *space.shape or ())
