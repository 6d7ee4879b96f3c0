"""Adapts a Python ask/tell object to the callbacks of the C library."""

import inspect
import os
import zlib
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

_MAX_NAME_BYTES = 100
_MAX_POPULATION = 2**20
# The first byte of a checkpoint says whether the strategy's state follows.
_WITH_STATE, _WITHOUT_STATE = b"\1", b"\0"


class Strategy(Protocol):
    """An optimiser. With get_state() -> bytes and set_state(bytes) its runs can be resumed."""

    def ask(self) -> ArrayLike:
        """Returns a row of weights for each member."""

    def tell(self, fitness: NDArray[np.float64], /) -> object:
        """Takes each member's fitness, which is to be maximised."""


StrategyFactory = Callable[[int, int], Strategy]


class _StrategyAdapter:
    def __init__(
        self, factory: StrategyFactory, resumes: bool, size: int, seed: int, start: bytes | None
    ) -> None:
        self.strategy: Any = factory(size, seed % 2**32)
        for name in ("ask", "tell"):
            if not hasattr(self.strategy, name):
                raise TypeError(f"an optimiser needs the method {name}, and {factory!r} has none")
        self.resumes = resumes
        self.start = None if start is None else np.frombuffer(start, np.float32)
        self.is_state_lost = False
        self.has_told = False
        self.checkpoint: bytes | None = None

    def ask(self) -> NDArray[np.float32]:
        # The library asks a new optimiser at once, and a restart saves it before its first tell.
        if not self.has_told and not self.checkpoint:
            self.checkpoint = self.save()
        with np.errstate(over="ignore"):
            population = np.array(self.strategy.ask(), np.float32)
        if population.ndim != 2 or not 1 <= len(population) <= _MAX_POPULATION:
            raise ValueError(
                f"ask() must return 1..{_MAX_POPULATION} rows of weights, not an array of shape "
                f"{population.shape}"
            )
        if not np.isfinite(population).all():
            raise ValueError("ask() must return finite float32 values, and one is NaN or infinite")
        return population if self.start is None else population + self.start

    def tell(self, fitness: NDArray[np.float64]) -> None:
        if self.is_state_lost:
            raise self._create_state_error()
        self.has_told, self.checkpoint = True, None
        self.strategy.tell(fitness)

    def save(self) -> bytes:
        if self.checkpoint:
            return self.checkpoint
        if not hasattr(self.strategy, "get_state"):
            return _WITHOUT_STATE
        state = self.strategy.get_state()
        if not isinstance(state, bytes | bytearray):
            raise TypeError(f"get_state() must return bytes, not {type(state).__name__}")
        return _WITH_STATE + state

    def load(self, checkpoint: bytes) -> None:
        """Without a state it fails only if training continues, so a finished run still opens."""
        self.checkpoint = checkpoint
        if checkpoint.startswith(_WITH_STATE) and hasattr(self.strategy, "set_state"):
            self.strategy.set_state(checkpoint[1:])
        elif self.resumes:
            raise self._create_state_error()
        else:
            self.is_state_lost = True

    def _create_state_error(self) -> Exception:
        return _core.OrderError(
            f"a run of {type(self.strategy).__name__} can be resumed only if it had get_state() "
            "and set_state() from its start"
        )


def get_strategy_name(factory: StrategyFactory) -> str:
    """Returns the run's algo, which includes the keywords of a functools.partial."""
    function = factory.func if isinstance(factory, partial) else factory
    name = f"python:{getattr(function, '__name__', type(function).__name__)}"
    if isinstance(factory, partial) and factory.keywords:
        name += f"({' '.join(f'{key}={value}' for key, value in sorted(factory.keywords.items()))})"
    name = " ".join(
        name.replace(",", " ").replace("|", " ").split()
    )  # they separate a sweep's list
    if len(name.encode()) > _MAX_NAME_BYTES:
        name = f"{name.encode()[:80].decode(errors='ignore')}~{zlib.crc32(name.encode()):08x}"
    return name


def _describe_code(value: object) -> str:
    """Describes code and the constants in it, without addresses or line numbers."""
    if isinstance(value, partial):
        return _describe_code((value.func, value.args))
    if inspect.isclass(value):
        members = [item for base in value.__mro__[:-1] for item in vars(base).items()]
        return _describe_code([item for name, item in members if name != "__firstlineno__"])
    if inspect.isfunction(value):
        return _describe_code((value.__code__, value.__defaults__))
    if isinstance(value, CodeType):
        return f"{value.co_code!r}{value.co_names}{_describe_code(value.co_consts)}"
    if isinstance(value, tuple | list):
        return ",".join(map(_describe_code, value))
    return repr(value) if isinstance(value, int | float | str) else ""


def create_method(
    factory: StrategyFactory, *, version: int | None = None, resumes: bool = False
) -> "_core.MethodHandle":
    """By default the version is a hash of the code, so a sweep does not reuse an edited class."""
    if not callable(factory) or (hasattr(factory, "ask") and not inspect.isclass(factory)):
        raise TypeError(
            f"algo must be a method's name, or a class or function of (size, seed), not {factory!r}"
        )
    if version is None:
        version = zlib.crc32(_describe_code(factory).encode(errors="replace")) >> 1
    return _core.create_method(
        partial(_StrategyAdapter, factory, resumes),
        os.fsencode(get_strategy_name(factory)),
        version,
    )
