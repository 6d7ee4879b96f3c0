"""A native VecEnv for Stable-Baselines3. Only this module imports that package."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

from . import _core
from ._attributes import FixedAttributes
from ._convert import Path
from ._seed import Seed
from .game import Game
from .vector import VectorEnv

Indices = int | Iterable[int] | None


class VecEnv(FixedAttributes, vec_env.VecEnv):  # type: ignore[misc]
    """Equivalent to make_vec_env, including Monitor's "episode" entry in each final info.

    It accepts the keywords of evocade.VectorEnv; `vector` is the wrapped VectorEnv. `copy` is
    always True, because Stable-Baselines3 stores each observation after the following step.
    """

    def __init__(self, game: Path | Game, num_envs: int = 1, **options: Any) -> None:
        options["copy"] = True
        self.vector = VectorEnv(game, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self._actions: NDArray[Any] | None = None
        self._returns = np.zeros(num_envs)
        self._lengths = np.zeros(num_envs, np.int64)
        self._start_time = time.time()
        vector = self.vector
        super().__init__(num_envs, vector.single_observation_space, vector.single_action_space)
        self.metadata = dict(vector.metadata)
        self._fixed_attributes = vector._fixed_attributes

    def reset(self) -> NDArray[Any]:
        options = {
            key: value for env_options in self._options for key, value in env_options.items()
        }
        observations, infos = self.vector.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = [{"seed": Seed(seed)} for seed in infos["seed"]]
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        actions, self._actions = self._actions, None
        if actions is None:
            raise _core.OrderError("each step_wait must follow a step_async")
        observations, rewards, terminated, truncated, vector_infos = self.vector.step(actions)
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos = [{"TimeLimit.truncated": flag} for flag in (truncated & ~terminated).tolist()]
        for index in np.flatnonzero(dones).tolist() if vector_infos else ():
            infos[index] |= self._finish_episode(index, vector_infos)
        return observations, rewards.astype(np.float32), dones, infos

    def _finish_episode(self, index: int, vector_infos: dict[str, Any]) -> dict[str, Any]:
        final_infos = vector_infos["final_info"]
        episode = {
            "r": round(float(self._returns[index]), 6),
            "l": int(self._lengths[index]),
            "t": round(time.time() - self._start_time, 6),
        }
        self._returns[index] = self._lengths[index] = 0
        self.reset_infos[index] = {"seed": Seed(vector_infos["seed"][index])}
        info = {
            "seed": Seed(final_infos["seed"][index]),
            "score": float(final_infos["score"][index]),
            "episode": episode,
            "terminal_observation": vector_infos["final_obs"][index],
        }
        if self.vector.game.has_success:
            info["is_success"] = bool(final_infos["is_success"][index])
        return info

    def close(self) -> None:
        self.vector.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.vector.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """All episodes belong to one VectorEnv, so each index has the same value."""
        value = getattr(self if attr_name.endswith("_space") else self.vector, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"indices must select all environments to set {attr_name}")
        setattr(self.vector, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        """Supports render, snapshot, variables and, for all environments at once, set_options."""
        if method_name not in ("render", "snapshot", "variables", "set_options"):
            raise AttributeError(
                "method_name must be set_options, render, snapshot or variables, "
                f"not {method_name!r}"
            )
        if method_name == "set_options" and indices is not None:
            raise ValueError("set_options applies to every environment, so indices must be None")
        result = getattr(self.vector, method_name)(*args, **kwargs) or [None] * self.num_envs
        selected = self._get_indices(indices)
        if isinstance(result, dict):
            return [{name: float(values[i]) for name, values in result.items()} for i in selected]
        return [result[i] for i in selected]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: Indices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
