"""Adapts Gymnasium's vector environments to the callbacks of the C library.

The library decides which lanes to reset and step. `indices` lists them, or is None for all, and
every array has a row for each listed lane.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from numpy.typing import NDArray

from ._spaces import ActionDecoder, flatten_batch, stack_observations

Vector = VectorEnv[Any, Any, Any]
Indices = NDArray[np.int32] | None
Seeds = NDArray[np.uint64] | None
StepResult = tuple[Any, Any, Any, Any, Any]  # the last is the final observations, or None

_SEED_MODULI = (2**64, 2**32)  # the second is for numpy.random.RandomState
_VECTOR_SEED_MODULUS = 2**31
_DEFAULT_FRAME_RATE = 30
_MAX_PROBE_STEPS = 20


@dataclass(frozen=True)
class Capabilities:
    """The fields of the same names in evc_vector_type, and the range of a lane's seed."""

    autoreset: AutoresetMode
    can_reset_lanes: bool = False
    can_seed_lanes: bool = False
    can_skip_lanes: bool = False
    seed_modulus: int = _SEED_MODULI[0]

    def encode(self) -> tuple[int, bool, bool, bool]:
        modes = (AutoresetMode.DISABLED, AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP)
        flags = self.can_reset_lanes, self.can_seed_lanes, self.can_skip_lanes
        return modes.index(self.autoreset), *flags


def is_envpool(envs: object) -> bool:
    return hasattr(envs, "all_env_ids")


class VectorAdapter:
    """Any vector, through the interface of VectorEnv. It steps every lane."""

    def __init__(self, envs: Vector, capabilities: Capabilities) -> None:
        self.envs = envs
        self.capabilities = capabilities
        self.space = envs.single_observation_space
        self.decode_actions = ActionDecoder(envs.single_action_space)

    def _convert_seeds(self, indices: Indices, seeds: Seeds) -> Any:
        if seeds is None or is_envpool(self.envs.unwrapped):
            return None
        if not self.capabilities.can_seed_lanes:
            return int(seeds[0]) % _VECTOR_SEED_MODULUS
        lane_seeds = np.zeros(self.envs.num_envs, np.uint64)
        lane_seeds[slice(None) if indices is None else indices] = seeds
        return [seed % self.capabilities.seed_modulus for seed in lane_seeds.tolist()]

    def reset(self, indices: Indices, seeds: Seeds) -> NDArray[Any]:
        seed = self._convert_seeds(indices, seeds)
        if indices is None:
            return flatten_batch(self.space, self.envs.reset(seed=seed)[0])
        mask = np.zeros(self.envs.num_envs, np.bool_)
        mask[indices] = True
        observations, _ = self.envs.reset(seed=seed, options={"reset_mask": mask})
        return flatten_batch(self.space, observations)[indices]

    def step(self, indices: Indices, actions: NDArray[Any]) -> StepResult:
        batch, rewards, terminated, truncated, infos = self.envs.step(self.decode_actions(actions))
        observations, final_observations = flatten_batch(self.space, batch), None
        if self.capabilities.autoreset == AutoresetMode.SAME_STEP and np.any(truncated):
            lanes = np.flatnonzero(truncated)
            batch = stack_observations(self.space, [infos["final_obs"][lane] for lane in lanes])
            final_observations = observations.astype(np.float32)
            final_observations[lanes] = flatten_batch(self.space, batch)
        return observations, rewards, terminated, truncated, final_observations

    def render(self) -> tuple[Any, float]:
        frames = self.envs.render() if self.envs.render_mode == "rgb_array" else None
        if frames is None or frames[0] is None:
            raise ValueError(
                "a replay needs frames: create the environment with render_mode='rgb_array', or "
                "give its function a render_mode parameter"
            )
        return frames[0], self.envs.metadata.get("render_fps") or _DEFAULT_FRAME_RATE

    def close(self) -> None:
        self.envs.close()


class SyncAdapter(VectorAdapter):
    """An unwrapped SyncVectorEnv, whose environments it calls directly, so that none idles."""

    envs: SyncVectorEnv

    def _select_envs(self, indices: Indices) -> Any:
        return self.envs.envs if indices is None else [self.envs.envs[i] for i in indices.tolist()]

    def reset(self, indices: Indices, seeds: Seeds) -> NDArray[Any]:
        assert seeds is not None
        observations = [
            env.reset(seed=seed % self.capabilities.seed_modulus)[0]
            for env, seed in zip(self._select_envs(indices), seeds.tolist(), strict=True)
        ]
        return flatten_batch(self.space, stack_observations(self.space, observations))

    def step(self, indices: Indices, actions: NDArray[Any]) -> StepResult:
        pairs = zip(self._select_envs(indices), self.decode_actions(actions), strict=True)
        results = [env.step(action) for env, action in pairs]
        observations, rewards, terminated, truncated, _ = zip(*results, strict=True)
        batch = stack_observations(self.space, observations)
        return flatten_batch(self.space, batch), rewards, terminated, truncated, None


class EnvPoolAdapter(VectorAdapter):
    """An unwrapped EnvPool, which resets and steps any subset of its lanes, and ignores seeds."""

    envs: Any

    def reset(self, indices: Indices, seeds: Seeds) -> NDArray[Any]:
        return flatten_batch(self.space, self.envs.reset(indices)[0])

    def step(self, indices: Indices, actions: NDArray[Any]) -> StepResult:
        batch, rewards, terminated, truncated, _ = self.envs.step(
            self.decode_actions(actions), indices
        )
        return flatten_batch(self.space, batch), rewards, terminated, truncated, None


def create_adapter(envs: Vector, capabilities: Capabilities) -> VectorAdapter:
    if not capabilities.can_skip_lanes:
        return VectorAdapter(envs, capabilities)
    return (EnvPoolAdapter if is_envpool(envs) else SyncAdapter)(envs, capabilities)


def _find_seed_modulus(envs: Vector) -> int | None:
    """Returns the range of the seeds that the vector accepts in a list, or None."""
    for modulus in _SEED_MODULI:
        try:
            envs.reset(seed=[modulus - 1, modulus - 2])  # type: ignore[arg-type]
        except Exception:  # VectorEnv defines no error for it; a real fault recurs in later resets
            continue
        return modulus
    return None


def _supports_reset_mask(envs: Vector, autoreset: AutoresetMode) -> bool:
    """Resets lane 0, and returns whether lane 1 continues. Many vectors ignore `reset_mask`."""
    adapter = VectorAdapter(envs, Capabilities(autoreset))
    decoder = adapter.decode_actions
    seeds = np.zeros(2, np.uint64)
    initial = current = adapter.reset(None, seeds)[1].copy()
    actions = np.ones((2, decoder.control_count)) if decoder.control_count else np.zeros(2, int)
    obeys_mask = isinstance(envs.unwrapped, SyncVectorEnv | AsyncVectorEnv)
    for _ in range(0 if obeys_mask else _MAX_PROBE_STEPS):
        current = adapter.step(None, actions)[0][1].copy()
        if not np.array_equal(current, initial):
            break
    try:
        batch, _ = envs.reset(seed=0, options={"reset_mask": np.array([True, False])})
        observation = flatten_batch(adapter.space, batch)[1]
    except Exception:  # as above
        return False
    is_unchanged = np.array_equal(observation, current)
    return obeys_mask or (is_unchanged and not np.array_equal(current, initial))


def probe_capabilities(envs: Any) -> Capabilities:
    """Finds what a vector of two environments supports."""
    if is_envpool(envs):
        if envs.is_async:
            raise ValueError("EnvPool must be synchronous: leave batch_size at its default")
        return Capabilities(AutoresetMode.NEXT_STEP, can_reset_lanes=True, can_skip_lanes=True)
    # Gymnasium's own vectors share one metadata dict with their environment's class, so a vector
    # that was created later may have overwritten its mode.
    mode = getattr(envs.unwrapped, "autoreset_mode", None) or envs.metadata.get("autoreset_mode")
    autoreset = AutoresetMode(mode or AutoresetMode.NEXT_STEP)
    if is_envpool(envs.unwrapped):
        return Capabilities(autoreset)
    with warnings.catch_warnings(action="ignore"):
        modulus = _find_seed_modulus(envs)
        if modulus and type(envs) is SyncVectorEnv:
            return Capabilities(AutoresetMode.DISABLED, True, True, True, modulus)
        if autoreset != AutoresetMode.DISABLED and not _supports_reset_mask(envs, autoreset):
            return Capabilities(autoreset)
    return Capabilities(autoreset, True, bool(modulus), False, modulus or _SEED_MODULI[0])


def find_step_limit(envs: Any) -> int | None:
    """Returns the vector's time limit, if it declares one."""
    inner = envs.unwrapped
    if is_envpool(inner):
        return int(inner.config["max_episode_steps"])
    spec = inner.get_attr("spec")[0] if hasattr(inner, "get_attr") else inner.spec
    limit = getattr(inner, "max_episode_steps", None) or getattr(spec, "max_episode_steps", None)
    return int(limit) if limit and limit > 0 else None
