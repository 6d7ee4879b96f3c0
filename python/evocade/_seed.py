"""The type of info["seed"]."""

import numpy as np


class _SeedType(type):
    """Makes Gymnasium's vector environments collect seeds in a uint64 array.

    They create np.zeros(n, dtype=type(value)) if type(value) == int, and otherwise an object array.
    A plain int would select int64, which cannot hold validation and test seeds.
    """

    @property
    def dtype(cls) -> np.dtype[np.uint64]:
        return np.dtype(np.uint64)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is int

    __hash__ = type.__hash__


class Seed(int, metaclass=_SeedType):
    """A level seed in 0..2**64 - 1. Unlike np.uint64, it is JSON serialisable."""

    __slots__ = ()
