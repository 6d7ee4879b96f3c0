"""Types of the extension module in python/binding. Strings that may be paths are bytes."""

from collections.abc import Callable, Mapping
from typing import Any, NewType, TypedDict, final

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

EnvHandle = NewType("EnvHandle", object)
AgentHandle = NewType("AgentHandle", object)
OptimizerHandle = NewType("OptimizerHandle", object)

TaskHandle = NewType("TaskHandle", object)
MethodHandle = NewType("MethodHandle", object)

_Source = EnvHandle | TaskHandle | None
_Pairs = tuple[bytes, ...]
_Shape = tuple[int, int, bool, str, bool, bool, str, tuple[int, int, int], int, bool]
_AgentTuple = tuple[Any, _Shape, bytes, tuple[bytes, int, int, bytes]]
_Columns = dict[str, NDArray[Any]]
_Range = tuple[str, float, float]
_Callback = Callable[[int, int, float, bool, _Columns, dict[str, float]], bool]
_Call = tuple[bytes, int, _Callback | None, float, _Source, MethodHandle | None]
_Selection = tuple[bytes, _Pairs, bytes | None, bytes | None, _Source]
_PlotStyle = tuple[bytes, bool, bytes | None]
_Look = tuple[bool, bool, float, float, float]

class Description(TypedDict):
    name: str
    summary: str
    width: int
    height: int
    ticks_per_second: float
    max_steps: int
    frame_skip: int
    observation_ranges: tuple[_Range, ...]
    observation_shape: tuple[int, ...]
    observation_dtype: np.dtype[Any]
    channels: tuple[str, ...]
    score_only: bool
    control_ranges: tuple[_Range, ...]
    actions: tuple[str, ...]
    controls: tuple[str, ...]
    variables: tuple[str, ...]
    behaviours: tuple[_Range, _Range]
    settings: tuple[str, ...]
    overrides: tuple[str, ...]

version: str
max_steps_limit: int
graph_limit: int
normalized_limit: int

class OrderError(RuntimeError, ResetNeeded): ...
class NotFoundError(FileNotFoundError, LookupError): ...

@final
class Batch:
    def __new__(
        cls,
        env: EnvHandle,
        size: int,
        single: bool,
        autoreset: int,
        threads: int,
        copy: bool,
        pixels: tuple[int, int, int, bool],
        truncation: tuple[int, bool],
        /,
    ) -> Batch: ...
    def reset(
        self, seeds: ArrayLike | None, mask: ArrayLike | None, /
    ) -> tuple[NDArray[Any], dict[str, Any]]: ...
    def step(self, actions: object, /) -> tuple[NDArray[Any], Any, Any, Any, dict[str, Any]]: ...
    def get_next_seeds(self) -> NDArray[np.uint64]: ...
    def get_envs(self) -> list[EnvHandle]: ...
    def set_env(self, env: EnvHandle, /) -> None: ...
    def set_level_count(self, level_count: int, /) -> None: ...
    def get_variables(self) -> NDArray[np.float64]: ...
    def save_snapshot(self, index: int, /) -> bytes: ...
    def restore_snapshot(self, index: int, snapshot: bytes, /) -> None: ...
    def render_frames(self) -> NDArray[np.uint8]: ...
    def show_window(self) -> None: ...
    def close_window(self) -> None: ...

def list_games() -> dict[str, tuple[int, str, float]]: ...
def open_env(game: bytes, options: _Pairs, /) -> EnvHandle: ...
def describe_env(env: EnvHandle, /) -> Description: ...
def get_level_settings(env: EnvHandle, seed: int, /) -> tuple[str, ...]: ...
def map_seed_to_set(level_set: int, bits: int, /) -> int: ...
def pick_levels(count: int, level_set: int, key: int, /) -> NDArray[np.uint64]: ...
def get_test_seeds(count: int, seed: bytes | None, /) -> NDArray[np.uint64]: ...
def check_network(shape: _Shape, /) -> tuple[_Shape, int]: ...
def create_agent(shape: _Shape, genome: bytes, /) -> AgentHandle: ...
def reset_agent(agent: AgentHandle, /) -> None: ...
def has_memory(agent: AgentHandle, /) -> bool: ...
def write_file(path: bytes, content: bytes, /) -> None: ...
def compute_action(agent: AgentHandle, observation: ArrayLike, /) -> Any: ...
def evaluate(
    env: EnvHandle, shape: _Shape, genomes: object, seeds: ArrayLike, threads: int, /
) -> _Columns: ...
def find_method(name: str, /) -> tuple[str, bool]: ...
def create_optimizer(
    method: str,
    seed: int,
    dimensions: int,
    inputs: int,
    outputs: int,
    start: bytes | None,
    behaviours: object,
    threads: int,
    options: _Pairs,
    low: bytes | None,
    high: bytes | None,
    scales: bytes | None,
    float64: bool,
    /,
) -> OptimizerHandle: ...
def ask(optimizer: OptimizerHandle, /) -> Any: ...
def tell(
    optimizer: OptimizerHandle, fitness: ArrayLike, behaviours: ArrayLike | None, /
) -> tuple[float, bytes] | None: ...
def get_optimizer_state(optimizer: OptimizerHandle, /) -> tuple[int, str | None]: ...
def get_optimizer_settings(optimizer: OptimizerHandle, /) -> tuple[str, ...]: ...
def get_optimizer_mean(optimizer: OptimizerHandle, /) -> bytes | None: ...
def get_optimizer_elites(
    optimizer: OptimizerHandle, /
) -> list[tuple[tuple[int, int], float, bytes]]: ...
def save_optimizer(optimizer: OptimizerHandle, /) -> bytes: ...
def load_optimizer(optimizer: OptimizerHandle, checkpoint: bytes, /) -> None: ...
def load_agent(
    db: bytes | None,
    selector: bytes | None,
    champion: bytes | None,
    generation: int,
    cell: bytes | None,
    game: _Source,
    /,
) -> _AgentTuple: ...
def save_agent(agent: _AgentTuple, path: bytes, /) -> None: ...
def find_run(db: bytes, selector: bytes | None, /) -> int: ...
def read_runs(db: bytes, selector: _Pairs, /) -> list[dict[str, Any]]: ...
def read_curve(db: bytes, run: int, /) -> _Columns: ...
def read_archive(db: bytes, run: int, game: EnvHandle | None, /) -> dict[str, Any]: ...
def read_metrics(db: bytes, run: int, /) -> dict[str, _Columns]: ...
def read_tests(db: bytes, run: int, /) -> _Columns: ...
def read_episodes(db: bytes, run: int, generation: int, game: EnvHandle | None, /) -> _Columns: ...
def log_run(
    db: bytes,
    env: EnvHandle,
    algo: bytes,
    name: bytes | None,
    seed: int,
    settings: _Pairs,
    curve: Mapping[str, ArrayLike],
    point_count: int,
    tests: Mapping[str, ArrayLike],
    episode_count: int,
    test_env: EnvHandle | None,
    /,
) -> int: ...
def is_game_option(env: EnvHandle, name: str, /) -> bool: ...
def is_setting(name: str, /) -> bool: ...
def is_suite(name: bytes, /) -> bool: ...
def create_task(
    open_vector: Callable[[int, int, bool], object],
    name: bytes,
    spaces: bytes,
    is_registered: bool,
    sizes: tuple[int, int, int, tuple[int, ...]],
    capabilities: tuple[int, bool, bool, bool],
    max_steps: int,
    lane_count: int,
    /,
) -> tuple[TaskHandle, bool]: ...
def create_method(
    create_adapter: Callable[[int, int, bytes | None], object], name: bytes, version: int, /
) -> MethodHandle: ...
def train(
    call: _Call,
    options: _Pairs,
    settings: _Pairs,
    config: bytes | None,
    name: bytes | None,
    start: _AgentTuple | None,
    /,
) -> int: ...
def resume(call: _Call, run: int, limits: _Pairs, /) -> int: ...
def verify(call: _Call, run: int, /) -> int: ...
def sweep(
    db: bytes,
    threads: int,
    callback: Callable[[int, int, float, int], object] | None,
    game: _Source,
    suite: bytes | None,
    methods: tuple[MethodHandle, ...],
    options: _Pairs,
    settings: _Pairs,
    seeds: bytes | None,
    config: bytes | None,
    name: bytes | None,
    shard: bytes | None,
    /,
) -> list[int]: ...

# These three return the output's bytes if `path` is None.
def write_plot(
    path: bytes | None, format: int, selection: _Selection, style: _PlotStyle, /
) -> bytes: ...
def write_report(
    path: bytes | None, format: int, selection: _Selection, style: tuple[int, bool], /
) -> bytes: ...
def write_replay(
    path: bytes | None, agent: _AgentTuple, seed: int, look: _Look, /
) -> tuple[bytes, bool, float, int]: ...
def run_program(words: _Pairs, load_task: Callable[[bytes], TaskHandle | bytes], /) -> int: ...
