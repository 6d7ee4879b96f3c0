"""`python -m evocade`: the program, which also takes gym:ID as a game."""

import os
import signal
import sys

import gymnasium as gym

from . import _core
from .task import Task


def main() -> int:
    tasks: list[Task] = []

    def load_task(name: bytes) -> "_core.TaskHandle | bytes":
        try:
            tasks.append(Task(os.fsdecode(name)))
        except (gym.error.Error, ValueError) as error:
            return os.fsencode(str(error))
        return tasks[-1]._handle

    # The commands that save their work on Ctrl-C install their own handler.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_program((b"evocade", *map(os.fsencode, sys.argv[1:])), load_task)


if __name__ == "__main__":
    sys.exit(main())
