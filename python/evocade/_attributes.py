"""Rejects assignments to attributes that the native objects would ignore."""


class FixedAttributes:
    """Raises AttributeError on assignment to a name in `_fixed_attributes`."""

    _fixed_attributes: frozenset[str] = frozenset()

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._fixed_attributes:
            raise AttributeError(
                f"cannot set {name!r} on an existing {type(self).__name__}: "
                "pass options as keyword arguments, or to an environment's set_options"
            )
        object.__setattr__(self, name, value)
