"""Network architectures, and agents: networks with a genome."""

import math
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._attributes import FixedAttributes
from ._convert import Path, check_count, check_integer, check_uint64, format_value
from .env import Env
from .game import Game, resolve_game
from .levels import exam_levels
from .replay import Replay

Genome = NDArray[np.float32] | bytes


class Shape(NamedTuple):
    """evc_network, in the form that the extension module accepts."""

    inputs: int
    outputs: int
    continuous: bool
    activation: str
    graph: bool
    recurrent: bool
    hidden: str
    grid: tuple[int, int, int]
    conv: int
    normalize_observations: bool


def _get_interface(env: Game | gym.Env[Any, Any]) -> tuple[tuple[int, ...], int, bool]:
    """Returns the observation's shape, the output count, and whether outputs are controls."""
    if isinstance(env, Env) and not env._pixel_format.channels:
        env = env.game
    if isinstance(env, Game):
        return env._description["observation_shape"], len(env.action_names), env.continuous
    observations, actions = env.observation_space, env.action_space
    if not (isinstance(observations, spaces.Box) and len(observations.shape) in (1, 3)):
        raise ValueError(
            f"a network needs a flat Box of observations or a grid, not {observations}"
        )
    if isinstance(actions, spaces.Discrete) and actions.start == 0:
        return observations.shape, int(actions.n), False
    if isinstance(actions, spaces.Box) and len(actions.shape) == 1:
        if np.all(actions.low == -1) and np.all(actions.high == 1):
            return observations.shape, actions.shape[0], True
        raise ValueError("action bounds must be -1..1: use RescaleAction(env, -1, 1)")
    raise ValueError(f"a network needs Discrete actions from 0 or a flat Box, not {actions}")


def serialize_genome(
    genome: ArrayLike | bytes, graph: bool, dtype: DTypeLike = np.float32
) -> bytes:
    if graph:
        if not isinstance(genome, bytes):
            raise TypeError(f"a graph genome must be bytes, not {type(genome).__name__}")
        return genome
    weights = np.asarray(genome)
    if weights.dtype.kind not in "iuf":
        raise TypeError(f"a genome must be of a real type, not {weights.dtype}")
    if weights.ndim != 1:
        raise ValueError(f"a genome must have one axis, not shape {weights.shape}")
    return weights.astype(dtype).tobytes()


class Network(FixedAttributes):
    """A network architecture, whose genomes have `size` floats.

    The input and output sizes come from a game with its `options`, from any Gymnasium environment,
    or from `inputs`, `outputs` and `continuous`. With graph=True the genomes are NEAT graphs, which
    define their own hidden neurons.

    A grid observation has the shape (rows, columns, channels), which `inputs` also accepts. `conv`
    is the number of 3x3 filters that read it. With normalize_observations=True a genome ends with
    observation statistics, after its `weight_count` weights: see append_normalization.
    """

    def __init__(
        self,
        game: Path | Game | gym.Env[Any, Any] | None = None,
        hidden: Sequence[int] | int = (),
        *,
        activation: Literal["relu", "tanh", "sigmoid"] = "relu",
        recurrent: bool = False,
        graph: bool = False,
        conv: int = 0,
        normalize_observations: bool = False,
        inputs: int | tuple[int, int, int] = 0,
        outputs: int = 0,
        continuous: bool = False,
        **options: Any,
    ) -> None:
        if bool(inputs or outputs or continuous) == (game is not None):
            raise TypeError("a network needs either a game, or inputs and outputs")
        self.game: Game | None = None
        if game is None or isinstance(game, gym.Env):
            if options:
                raise TypeError(f"{', '.join(options)}: options require a game name, path or Game")
            # A wrapper may change observations or rewards, which evaluate cannot reproduce.
            self.game = game.game if isinstance(game, Env) else None
        else:
            game = self.game = resolve_game(game, options)
        if game is None:
            sizes = inputs if isinstance(inputs, tuple) else (inputs,)
            input_shape = tuple(check_count("inputs", size) for size in sizes)
        else:
            input_shape, outputs, continuous = _get_interface(game)
        if len(input_shape) not in (1, 3):
            raise ValueError(f"inputs must be a count or (rows, columns, channels), not {inputs}")
        shape = Shape(
            inputs=check_count("inputs", math.prod(input_shape)),
            outputs=check_count("outputs", outputs),
            continuous=continuous,
            activation=activation,
            graph=graph,
            recurrent=recurrent,
            hidden=format_value("hidden", hidden),
            grid=input_shape if len(input_shape) == 3 else (0, 0, 0),
            conv=check_integer("conv", conv, 0, 2**31 - 1),
            normalize_observations=normalize_observations,
        )
        self._initialize(self.game, shape)
        if graph and self.hidden:
            raise ValueError(f"hidden must be empty with graph=True, not {self.hidden}")

    def _initialize(self, game: Game | None, shape: "_core._Shape") -> "Network":
        shape, self.weight_count = _core.check_network(shape)
        self.game = game
        self._shape = Shape(*shape)
        self.inputs, self.outputs, self.continuous, self.activation = shape[:4]
        self.graph, self.recurrent = self._shape.graph, self._shape.recurrent
        self.hidden = tuple(int(size) for size in self._shape.hidden.split(",") if size)
        self.grid: tuple[int, ...] = self._shape.grid if any(self._shape.grid) else ()
        self.conv = self._shape.conv
        self.normalize_observations = self._shape.normalize_observations
        statistic_count = 2 * self.inputs if self.normalize_observations else 0
        self.size = 0 if self.graph else self.weight_count + statistic_count
        self._fixed_attributes = frozenset(("game", "size", "weight_count", *Shape._fields))
        return self

    def _require_game(self) -> Game:
        if self.game is None:
            raise ValueError("network.game is None: create the network from one of Evocade's games")
        return self.game

    def agent(self, genome: ArrayLike | bytes) -> "Agent":
        """Returns an agent with the weights `genome`."""
        return Agent(self, genome)

    def append_normalization(
        self, weights: ArrayLike | bytes, means: ArrayLike, deviations: ArrayLike
    ) -> Genome:
        """Returns a genome, or a row for each row of `weights`, with these observation statistics.

        `means` and the standard `deviations` have the observation's shape, or are flat.
        """
        if not self.normalize_observations:
            raise ValueError("append_normalization needs normalize_observations=True")
        means, deviations = np.ravel(means), np.ravel(deviations)
        if not means.size == deviations.size == self.inputs:
            raise ValueError(f"means and deviations must each have {self.inputs} values")
        if not np.all(deviations > 0):
            raise ValueError(f"deviations must be positive, and one is {deviations.min()}")
        statistics = np.concatenate([means, 1 / deviations]).astype(np.float32)
        if isinstance(weights, bytes):
            return weights + statistics.tobytes()
        rows = np.asarray(weights, np.float32)
        return np.concatenate([rows, np.tile(statistics, (*rows.shape[:-1], 1))], axis=-1)

    def __repr__(self) -> str:
        interface = self.game or f"inputs={self.grid or self.inputs}, outputs={self.outputs}"
        architecture = (
            "graph=True" if self.graph else f"hidden={self.hidden}, recurrent={self.recurrent}"
        )
        if self.conv:
            architecture += f", conv={self.conv}"
        if self.normalize_observations:
            architecture += ", normalize_observations=True"
        return f"Network({interface}, {architecture}, activation={self.activation!r})"


class Agent:
    """A network with a genome. agent(observation) returns its action.

    Observations and actions belong to the game's spaces, and a grid may also be flattened.
    An agent without memory also accepts a batch of observations. A copy has cleared memory.
    """

    def __init__(self, network: Network, genome: ArrayLike | bytes) -> None:
        self.network = network
        self._bytes = serialize_genome(genome, network.graph)
        self._handle = _core.create_agent(network._shape, self._bytes)
        self._origin = b"the agent", 0, 0, b""  # label, run id, training steps, lineage
        self._control_scaling: tuple[NDArray[Any], NDArray[Any]] | None = None
        self._first_action = 0
        if network.game and isinstance(space := network.game.action_space, spaces.Box):
            centre, radius = (space.low + space.high) / 2, (space.high - space.low) / 2
            if np.any(centre != 0) or np.any(radius != 1):
                self._control_scaling = centre, radius

    @property
    def genome(self) -> Genome:
        return self._bytes if self.network.graph else np.frombuffer(self._bytes, np.float32)

    @property
    def normalization(self) -> NDArray[np.float32] | None:
        """A row of input means and a row of inverse standard deviations, or None."""
        if not self.network.normalize_observations:
            return None
        return np.frombuffer(self._bytes, np.float32)[-2 * self.network.inputs :].reshape(2, -1)

    @property
    def has_memory(self) -> bool:
        """Whether an action depends on earlier observations."""
        return _core.has_memory(self._handle)

    @property
    def game(self) -> Game:
        """The agent's game and options, which Env accepts."""
        return self.network._require_game()

    def __call__(self, observation: ArrayLike) -> Any:
        if self.network.grid:
            observation = np.asarray(observation)
            if observation.shape[-3:] == self.network.grid:
                observation = observation.reshape(*observation.shape[:-3], self.network.inputs)
        action = _core.compute_action(self._handle, observation)
        if self._control_scaling:
            centre, radius = self._control_scaling
            return centre + radius * action
        return action

    def reset(self) -> None:
        """Clears a recurrent network's memory. Call it before each episode."""
        _core.reset_agent(self._handle)

    def save(self, path: Path) -> None:
        """Writes a genome file, for `load` and for `evocade eval` and `replay`."""
        _core.save_agent(self._get_agent_tuple(), os.fsencode(path))

    def replay(
        self,
        seed: int | None = None,
        *,
        network: bool = False,
        boxes: bool = False,
        scale: float = 1,
        start: float = 0,
        length: float | None = None,
    ) -> Replay:
        """Plays level `seed`, by default the first test level. A notebook displays the result.

        The keywords are the flags of `evocade replay`. `start` and `length` are in seconds.
        """
        if not 0.1 <= scale <= 6:
            raise ValueError(f"scale must be in 0.1..6, not {scale}")
        if not (abs(start) <= 1e6 and (length is None or 0.01 <= length <= 1e6)):
            raise ValueError(
                f"start must be in -1e6..1e6 and length in 0.01..1e6, not {start} and {length}"
            )
        level = check_uint64("seed", exam_levels(1)[0] if seed is None else seed)
        return Replay(self._get_agent_tuple(), level, (network, boxes, scale, start, length or 0))

    def to_onnx(self, path: Path) -> None:
        """Writes an ONNX model. It needs the onnx package, which evocade[onnx] installs.

        The model maps a float32 batch `observation` to `action` and the network's raw `outputs`. An
        agent with memory also maps `state`, which is zero at an episode's start, to `next_state`.
        """
        try:
            from ._onnx import build_model
        except ModuleNotFoundError as error:
            error.add_note("to_onnx needs the onnx package: pip install onnx")
            raise
        _core.write_file(os.fsencode(path), build_model(self).SerializeToString())

    def _get_agent_tuple(self) -> "_core._AgentTuple":
        return self.game._handle, self.network._shape, self._bytes, self._origin

    def __reduce__(self) -> tuple[Any, ...]:
        return Agent, (self.network, self.genome), {"_origin": self._origin}

    def __repr__(self) -> str:
        return f"<Agent of {self.network}>"
