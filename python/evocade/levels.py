"""Level seeds. The top bits of a seed determine its level set."""

from collections.abc import Iterable
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._convert import check_integer, check_uint64, encode_optional

LevelSet = Literal["training", "validation", "test"]

_LEVEL_SETS = ("training", "validation", "test")
_MAX_LEVEL_COUNT = 100_000_000


def get_level_set_index(levels: LevelSet) -> int:
    if levels not in _LEVEL_SETS:
        raise ValueError(f"levels must be one of {', '.join(_LEVEL_SETS)}, not {levels!r}")
    return _LEVEL_SETS.index(levels)


def pick_levels(count: int, levels: LevelSet = "training", key: int = 0) -> NDArray[np.uint64]:
    """Returns `count` seeds from the set `levels`. Each `key` gives a different sample."""
    count = check_integer("count", count, 0, _MAX_LEVEL_COUNT)
    return _core.pick_levels(count, get_level_set_index(levels), check_uint64("key", key))


def exam_levels(count: int = 1000, seed: str | int | None = None) -> NDArray[np.uint64]:
    """Returns the test seeds of `evocade eval --seed SEED`, or by default those of every run."""
    return _core.get_test_seeds(
        check_integer("count", count, 0, _MAX_LEVEL_COUNT), encode_optional(seed)
    )


def resolve_level_seed(seed: int, levels: LevelSet | None, level_count: int | None = None) -> int:
    """Returns the level that reset(seed=seed) starts. A seed wider than 64 bits is hashed."""
    if level_count:
        first_level = _core.map_seed_to_set(get_level_set_index(levels or "training"), 0)
        # The offset maps each level of the pool to itself.
        return first_level + (seed - first_level) % level_count
    if seed >> 64:
        seed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        levels = levels or "training"
    return seed if levels is None else _core.map_seed_to_set(get_level_set_index(levels), seed)


def draw_random_levels(
    count: int, levels: LevelSet | None, level_count: int | None, rng: np.random.Generator
) -> NDArray[np.uint64]:
    if level_count:
        first_level = np.uint64(_core.map_seed_to_set(get_level_set_index(levels or "training"), 0))
        return first_level + rng.integers(level_count, size=count, dtype=np.uint64)
    return pick_levels(count, levels or "training", int(rng.integers(2**64, dtype=np.uint64)))


def convert_seeds(seeds: Iterable[SupportsIndex]) -> NDArray[np.uint64]:
    """Converts to uint64. np.array would wrap negative seeds and round mixed-magnitude lists."""
    if isinstance(seeds, range) and max(seeds.start, seeds.stop) < 2**63:
        seeds = np.arange(seeds.start, seeds.stop, seeds.step)
    if isinstance(seeds, np.ndarray) and seeds.dtype.kind in "iu" and seeds.min(initial=0) == 0:
        return seeds.astype(np.uint64)
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds must be a sequence, such as range(10), not {seeds!r}")
    return np.array([check_uint64("seed", seed) for seed in seeds], np.uint64)
