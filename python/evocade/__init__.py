"""Fast, reproducible arcade games, and neuroevolution methods that train agents for them.

Importing the package registers each game with Gymnasium, for example as "evocade/Flappy-v1".
"""

from . import _core
from ._core import NotFoundError, OrderError
from .env import Env, register_envs
from .evaluation import Evaluation, evaluate, rollout
from .figures import Plot, Report, plot, report
from .game import Game, games
from .levels import exam_levels, pick_levels
from .loading import champion, load
from .network import Agent, Network
from .optimizer import Elite, Optimizer
from .replay import Replay
from .store import Archive, Run, log_run, runs
from .sweeps import sweep
from .task import Task
from .training import Generation, Progress, resume, train, verify
from .vector import VectorEnv

__version__ = _core.version
__all__ = [
    "Agent",
    "Archive",
    "Elite",
    "Env",
    "Evaluation",
    "Game",
    "Generation",
    "Network",
    "NotFoundError",
    "Optimizer",
    "OrderError",
    "Plot",
    "Progress",
    "Replay",
    "Report",
    "Run",
    "Task",
    "VectorEnv",
    "champion",
    "evaluate",
    "exam_levels",
    "games",
    "load",
    "log_run",
    "pick_levels",
    "plot",
    "report",
    "resume",
    "rollout",
    "runs",
    "sweep",
    "train",
    "verify",
]

register_envs()
