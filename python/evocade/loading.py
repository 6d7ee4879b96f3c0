"""Loads trained agents from runs, genome files and the built-in champions."""

import os

import numpy as np

from . import _core
from ._convert import Path, check_integer, encode_optional
from .game import Game
from .network import Agent, Network
from .task import GameArgument, Task, TaskAgent, is_registered_name, resolve_source


def _create_agent(agent_tuple: "_core._AgentTuple", source: Game | Task | None) -> Agent:
    handle, shape, data, origin = agent_tuple
    game = None
    if not isinstance(source, Task):
        game = Game.__new__(Game)._initialize(source.source if source else None, handle)
    network = Network.__new__(Network)._initialize(game, shape)
    genome = data if network.graph else np.frombuffer(data, np.float32)
    agent = (
        TaskAgent(network, genome, source) if isinstance(source, Task) else Agent(network, genome)
    )
    agent._origin = origin
    return agent


def load(
    path: Path = "evocade.db",
    run: int | str | None = None,
    *,
    generation: int | None = None,
    cell: tuple[int, int] | None = None,
    game: GameArgument | None = None,
) -> Agent:
    """Loads the agent in a genome file (.json), or the champion of a run in a database.

    `run` is an id or a name, and defaults to the latest. `generation` selects that generation's
    best member instead, and `cell` an elite of Run.archive. Files never cause code to be loaded,
    so a shared-library game or an external task must be passed as `game`.
    """
    task_name = None
    encoded_path = os.fsencode(path)
    if encoded_path.lower().endswith(b".json"):
        if (run, generation, cell) != (None, None, None):
            raise ValueError("run, generation and cell must be None for a genome file")
        if callable(game) or isinstance(game, Task) or is_registered_name(game):
            raise ValueError("a genome file holds the agent of a game, not of an external task")
        db, selector = None, encoded_path
    else:
        db, selector = encoded_path, b"%d" % _core.find_run(encoded_path, encode_optional(run))
        task_name = _core.read_runs(db, (selector,))[0]["game"] if callable(game) else None
    explicit_game = None if game is None else resolve_source(game, task_name)
    generation_number = (
        0 if generation is None else check_integer("generation", generation, 1, 2**63 - 1)
    )
    agent_tuple = _core.load_agent(
        db,
        selector,
        None,
        generation_number,
        encode_optional(cell),
        explicit_game._handle if explicit_game else None,
    )
    return _create_agent(agent_tuple, explicit_game)


def champion(game: str) -> Agent:
    """Returns the pretrained agent of a built-in game."""
    return _create_agent(_core.load_agent(None, None, os.fsencode(game), 0, None, None), None)
