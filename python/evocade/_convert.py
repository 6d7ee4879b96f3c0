"""Conversion and validation of the strings and integers that the C libraries accept."""

import numbers
import operator
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, SupportsIndex

import numpy as np

Path = str | os.PathLike[str]
Value = bool | int | float | str


def check_integer(name: str, value: SupportsIndex, minimum: int, maximum: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not minimum <= number <= maximum:
        raise ValueError(f"{name} must be in {minimum}..{maximum}, not {number}")
    return number


def check_uint64(name: str, value: SupportsIndex) -> int:
    return check_integer(name, value, 0, 2**64 - 1)


def check_count(name: str, value: SupportsIndex) -> int:
    """Checks for a positive C int. The library checks any tighter upper limit."""
    if isinstance(value, numbers.Integral) and int(value) < 1:
        raise ValueError(f"{name} must be at least 1, not {value}")
    return check_integer(name, value, 1, 2**31 - 1)


def check_thread_count(threads: int | None) -> int:
    return check_count("threads", threads) if threads else 0


def _format_schedule_entry(key: str, values: object) -> str:
    if not isinstance(values, tuple | list) or len(values) != 2:
        raise TypeError(f"schedule[{key!r}] must be (first, last), not {values!r}")
    return f"{key}={format_value(key, values[0])}:{format_value(key, values[1])}"


def format_value(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, Mapping) and name == "schedule":
        return ",".join(_format_schedule_entry(*entry) for entry in value.items()) or "none"
    if isinstance(value, tuple | list | np.ndarray):
        return ",".join(format_value(name, item) for item in value) or "none"
    raise TypeError(f"{name} must be a number, a bool or a string, not {value!r}")


def encode_optional(value: object) -> bytes | None:
    return None if value is None else os.fsencode(format_value("name", value))


def encode_options(options: Mapping[str, object]) -> tuple[bytes, ...]:
    """Returns "key=value" strings. An option whose value is None is omitted."""
    explicit = {key: value for key, value in options.items() if value is not None}
    return tuple(
        os.fsencode(f"{key}={format_value(key, value)}") for key, value in explicit.items()
    )


def _parse_value(text: str) -> Value:
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    return {"true": True, "false": False}.get(text, text)


def split_settings(settings: Iterable[str]) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in settings)


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    return {key: _parse_value(text) for key, text in split_settings(settings).items()}
