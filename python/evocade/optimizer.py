"""The ask/tell interface to Evocade's optimisers, for any objective."""

import secrets
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._attributes import FixedAttributes
from ._convert import check_count, check_thread_count, check_uint64, encode_options, parse_settings
from .network import Genome, Network, serialize_genome

_SIGMA_OPTION_RANGE = (1e-12, 1e6)


class Elite(NamedTuple):
    fitness: float
    genome: Genome


def _broadcast_coordinates(name: str, values: ArrayLike, size: int) -> NDArray[np.float64]:
    """Converts a number, or one number per coordinate, to an array of length `size`."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be of a real type, not {array.dtype}")
    if array.shape not in ((), (size,)):
        raise ValueError(f"{name} must be a number or have shape ({size},), not {array.shape}")
    return np.full(size, array, np.float64)


def _serialize_bounds(
    bounds: Sequence[ArrayLike | None] | None, size: int
) -> tuple[bytes | None, bytes | None]:
    if bounds is None:
        return None, None
    if not hasattr(bounds, "__len__") or len(bounds) != 2:
        raise ValueError(f"bounds must be a pair (low, high), not {bounds!r}")
    low, high = (
        None if bound is None else _broadcast_coordinates("a bound", bound, size).tobytes()
        for bound in bounds
    )
    return low, high


def _split_sigma(sigma: ArrayLike, size: int) -> tuple[float, bytes]:
    """Splits a per-coordinate sigma into the method's option and each coordinate's factor of it."""
    values = _broadcast_coordinates("sigma", sigma, size)
    if not (size and np.all(np.isfinite(values) & (values > 0))):
        raise ValueError(f"sigma must be positive and finite in every coordinate, not {values}")
    option = float(np.clip(values.max(), *_SIGMA_OPTION_RANGE))
    return option, (values / option).tobytes()


class Optimizer(FixedAttributes):
    """An ask/tell optimiser. Fitness is maximised, and NaN ranks last.

    The search starts from `mean`, or from random genomes for `network` or of length `size`. NEAT
    requires a network with graph=True. map-elites and cma-mae require the (low, high) ranges
    of two `behaviours`, unless the network's game defines them. `options` are those of the method,
    such as `population` and `sigma`.

    Except with NEAT, `sigma` may have one value per coordinate, and `dtype` may be float64.
    `bounds` is (low, high), each a number, one number per coordinate, or None. Every genome is
    within them.

    The same seed and fitness values give the same genomes on any machine, and after pickling.
    """

    def __init__(
        self,
        method: str,
        mean: ArrayLike | bytes | None = None,
        *,
        network: Network | None = None,
        size: int | None = None,
        behaviours: Sequence[tuple[float, float]] | None = None,
        bounds: Sequence[ArrayLike | None] | None = None,
        dtype: DTypeLike = np.float32,
        seed: int | None = None,
        threads: int | None = 1,
        **options: Any,
    ) -> None:
        self.method, graphs = _core.find_method(method)
        if graphs != bool(network and network.graph):
            raise ValueError("network=Network(..., graph=True) is required by neat only")
        self.dtype = np.dtype(dtype)
        if self.dtype not in (np.float32, np.float64):
            raise ValueError(f"dtype must be float32 or float64, not {self.dtype}")
        start = None if mean is None else serialize_genome(mean, graphs, self.dtype)
        sizes = {
            network.weight_count if network else None,
            None if size is None else check_count("size", size),
            None if start is None or graphs else len(start) // self.dtype.itemsize,
        }
        known_sizes = sorted(candidate for candidate in sizes if candidate is not None)
        if len(known_sizes) != 1:
            raise ValueError(
                f"mean, network or size must specify one genome size, not {known_sizes}"
            )
        if behaviours is None and network and network.game:
            behaviours = list(network.game.behaviours.values()) or None
        ranges = np.zeros((2, 2)) if behaviours is None else np.array(behaviours, float)
        if ranges.shape != (2, 2):
            raise ValueError(f"behaviours must be two (low, high) ranges, not {behaviours!r}")
        self.seed = secrets.randbits(32) if seed is None else check_uint64("seed", seed)
        self.size = known_sizes[0]
        self.best: Elite | None = None
        """The member with the highest fitness so far."""
        scales = None
        if np.ndim(options.get("sigma", 0)):
            options["sigma"], scales = _split_sigma(options["sigma"], self.size)
        interface = (network.inputs, network.outputs) if network else (0, 0)
        self._problem = (
            *interface,
            start,
            ranges.tolist(),
            check_thread_count(threads),
            encode_options(options),
            *_serialize_bounds(bounds, self.size),
            scales,
            self.dtype == np.float64,
        )
        self._asked: int | None = None  # size of the population that awaits tell
        self._create_native()

    def _create_native(self) -> None:
        self._lock = threading.Lock()
        self._handle = _core.create_optimizer(self.method, self.seed, self.size, *self._problem)
        self._fixed_attributes = frozenset(
            ("method", "seed", "size", "threads", "bounds", "dtype", *self.options)
        )

    def ask(self) -> Any:
        """Returns the population: a `dtype` array with a row per member, or for NEAT a bytes list.

        Repeated calls before tell return the same population. The result is a copy: modifying it
        affects neither the search nor `best`.
        """
        with self._lock:
            population = _core.ask(self._handle)
            self._asked = len(population)
            return population

    def tell(self, fitness: ArrayLike, behaviours: ArrayLike | None = None) -> None:
        """Reports each member's fitness and, for an archive, its two behaviour descriptors."""
        with self._lock:
            best = _core.tell(self._handle, fitness, behaviours)
            if best and (self.best is None or best[0] > self.best.fitness):
                best_fitness, genome = best
                is_graph = self.size == 0
                self.best = Elite(
                    best_fitness, genome if is_graph else np.frombuffer(genome, self.dtype).copy()
                )
            self._asked = None

    @property
    def generation(self) -> int:
        """The number of completed tell calls."""
        with self._lock:
            return _core.get_optimizer_state(self._handle)[0]

    @property
    def stopped(self) -> str | None:
        """The termination reason, or None while the search can continue."""
        with self._lock:
            return _core.get_optimizer_state(self._handle)[1]

    @property
    def options(self) -> dict[str, Any]:
        """The value of every option. A per-coordinate sigma appears as its max."""
        return parse_settings(_core.get_optimizer_settings(self._handle))

    @property
    def mean(self) -> NDArray[np.floating] | None:
        """The mean of the search distribution, or None if the method has none."""
        with self._lock:
            mean = _core.get_optimizer_mean(self._handle)
        return None if mean is None else np.frombuffer(mean, self.dtype).copy()

    @property
    def archive(self) -> dict[tuple[int, int], Elite]:
        """The occupied cells of the archive, keyed by their index along each behaviour."""
        with self._lock:
            cells = _core.get_optimizer_elites(self._handle)
        return {
            cell: Elite(fitness, np.frombuffer(genome, self.dtype))
            for cell, fitness, genome in cells
        }

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        with self._lock:
            state = {
                key: value for key, value in vars(self).items() if key not in ("_lock", "_handle")
            }
            return state, _core.save_optimizer(self._handle)

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(state[0])
        self._create_native()
        _core.load_optimizer(self._handle, state[1])
        if self._asked is not None:
            self.ask()
