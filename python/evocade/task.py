"""External tasks: any Gymnasium environment, for training with every method."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from . import _core
from ._convert import Path, check_integer, format_value, parse_settings
from ._spaces import (
    ActionDecoder,
    check_observation_space,
    describe_space,
    flatten_batch,
    stack_observations,
)
from ._vectors import Capabilities, Vector, create_adapter, find_step_limit, probe_capabilities
from .game import Game, games, resolve_game
from .network import Agent, Network

VectorFactory = Callable[..., Any]

_GYM_PREFIX = "gym:"
_DEFAULT_MAX_STEPS = 100_000
_MAX_LANES = 65_536


def _make_registered_vector(
    env_id: str, options: Mapping[str, Any], num_envs: int, render_mode: str | None = None
) -> Vector:
    """Prefers separate environments to a native vector, whose lanes share one seed."""
    spec = gym.registry.get(env_id)
    keywords: dict[str, Any] = (
        {} if spec and not spec.entry_point else {"vectorization_mode": "sync"}
    )
    if render_mode:
        keywords["render_mode"] = render_mode
    return gym.make_vec(env_id, num_envs, **keywords | dict(options))


def _parse_registered_name(name: str, keywords: Mapping[str, Any]) -> tuple[str, VectorFactory]:
    """Returns the canonical form of "gym:ID,KEY=VALUE,..." with `keywords`, and its factory."""
    env_id, *pairs = name.removeprefix(_GYM_PREFIX).split(",")
    if not env_id or not all("=" in pair for pair in pairs):
        raise ValueError(f"an environment is gym:ID or gym:ID,KEY=VALUE,..., not {name!r}")
    options = parse_settings(pairs)
    options |= {
        key: value == "True" for key, value in options.items() if value in ("True", "False")
    }
    for key, value in keywords.items():
        if not isinstance(value, str | int | float | np.generic) or "," in str(value):
            raise ValueError(
                f"{key}={value!r} cannot be part of a name: pass a function that makes the vector"
            )
        options[key] = value
    suffix = "".join(f",{key}={format_value(key, options[key])}" for key in sorted(options))
    return _GYM_PREFIX + env_id + suffix, partial(_make_registered_vector, env_id, options)


def _has_parameter(function: VectorFactory, name: str) -> bool:
    """Returns whether `function` has a parameter `name` that functools.partial has not set."""
    return name in inspect.signature(function).parameters and name not in getattr(
        function, "keywords", ()
    )


def _make_vector(factory: VectorFactory, lane_count: int, seed: int, renders: bool) -> Vector:
    keywords: dict[str, Any] = {}
    if _has_parameter(factory, "seed"):
        keywords["seed"] = seed % 2**30  # EnvPool adds the lane's index, in a C int
    if _has_parameter(factory, "render_mode"):
        keywords["render_mode"] = "rgb_array" if renders else None
    envs: Vector = factory(lane_count, **keywords)
    if not hasattr(envs, "single_action_space"):
        raise TypeError(f"make_envs(num_envs) must return a Gymnasium VectorEnv, not {envs!r}")
    if envs.num_envs != lane_count:
        envs.close()
        raise ValueError(f"make_envs({lane_count}) returned {envs.num_envs} environments")
    return envs


def _open_vector(factory: VectorFactory, capabilities: Capabilities, *arguments: Any) -> Any:
    return create_adapter(_make_vector(factory, *arguments), capabilities)


class Task:
    """A Gymnasium environment to train on. docs/external.md describes it.

    `source` is "gym:ID", whose `options` go to gym.make, or a function make_envs(num_envs) that
    returns a VectorEnv. For a function, `name` is stored as the run's game, and `max_steps` is the
    step limit if the vector declares none. `lanes` is the vector size for evolution and validation.
    """

    def __init__(
        self,
        source: str | VectorFactory,
        /,
        *,
        name: str | None = None,
        max_steps: int | None = None,
        lanes: int | None = None,
        **options: Any,
    ) -> None:
        self._arguments = source, {"name": name, "max_steps": max_steps, "lanes": lanes, **options}
        if callable(source):
            if options:
                raise TypeError(f"{', '.join(options)}: only gym:ID takes options, not a function")
            factory = source
            name = name or getattr(getattr(source, "func", source), "__name__", "make_envs")
            name = f"python:{name}" if name in games() or name.startswith(_GYM_PREFIX) else name
        elif not is_registered_name(source):
            raise ValueError(
                f"a task is 'gym:ID' or a function that makes a vector, not {source!r}"
            )
        elif name or max_steps:
            raise TypeError("gym:ID is its own name, and its step limit is max_episode_steps")
        else:
            name, factory = _parse_registered_name(source, options)
        self.name: str = name
        with closing(_make_vector(factory, 2, 0, False)) as envs:
            self.observation_space = envs.single_observation_space
            self.action_space = envs.single_action_space
            check_observation_space(self.observation_space)
            self._decoder = ActionDecoder(self.action_space)
            step_limit = max_steps or min(find_step_limit(envs) or _DEFAULT_MAX_STEPS, 10**9)
            capabilities = probe_capabilities(envs)
        self.max_steps = check_integer("max_steps", step_limit, 1, 10**9)
        shape = self.observation_space.shape or ()
        self._handle, self.repeatable = _core.create_task(
            partial(_open_vector, factory, capabilities),
            os.fsencode(self.name),
            os.fsencode(f"{describe_space(self.observation_space)} -> {self._decoder.description}"),
            not callable(source),
            (
                spaces.flatdim(self.observation_space),
                self._decoder.action_count,
                self._decoder.control_count,
                shape if len(shape) == 3 else (0, 0, 0),
            ),
            capabilities.encode(),
            self.max_steps,
            0 if lanes is None else check_integer("lanes", lanes, 1, _MAX_LANES),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        source, keywords = self._arguments
        return partial(Task, source, **keywords), ()

    def __repr__(self) -> str:
        return f"<Task {self.name}: {self.observation_space} -> {self.action_space}>"


GameArgument = Path | Game | Task | VectorFactory


def is_registered_name(game: object) -> bool:
    return isinstance(game, str) and game.startswith(_GYM_PREFIX)


def resolve_source(game: GameArgument, task_name: str | None = None) -> Game | Task:
    """Returns the game or the task of a `game` argument. `task_name` names a function's task."""
    if isinstance(game, Task):
        return game
    if isinstance(game, gym.Env | gym.vector.VectorEnv):
        raise TypeError(
            f"game must be 'gym:ID' or a function make_envs(num_envs), not the instance {game}"
        )
    if callable(game):
        return Task(game, name=task_name)
    return Task(str(game)) if is_registered_name(game) else resolve_game(game, {})


class TaskAgent(Agent):
    """The agent of an external task, which takes its observations and returns its actions."""

    def __init__(self, network: Network, genome: ArrayLike | bytes, task: Task) -> None:
        super().__init__(network, genome)
        self.task = task
        decoder = task._decoder
        if decoder.control_count:
            self._control_scaling = decoder.centre, decoder.radius
        else:
            self._first_action = int(task.action_space.start)  # type: ignore[attr-defined]

    def __call__(self, observation: Any) -> Any:
        space = self.task.observation_space
        if space.shape is not None and np.ndim(observation) > len(space.shape):
            rows = flatten_batch(space, observation)
            return self.task._decoder(_core.compute_action(self._handle, rows))
        row = flatten_batch(space, stack_observations(space, [observation]))[0]
        action = self.task._decoder(np.array([_core.compute_action(self._handle, row)]))[0]
        return action if self.network.continuous else int(action)

    def _get_agent_tuple(self) -> "_core._AgentTuple":
        return self.task._handle, self.network._shape, self._bytes, self._origin

    def __reduce__(self) -> tuple[Any, ...]:
        return TaskAgent, (self.network, self.genome, self.task), {"_origin": self._origin}
