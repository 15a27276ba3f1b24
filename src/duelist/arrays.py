"""Names for array types."""

from collections.abc import Hashable
from functools import cache
from typing import Any, Self, TypeAlias, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Words: TypeAlias = NDArray[np.uint64]

Name: TypeAlias = Hashable
"""What the user calls an option. Names become indices once, at the entrance."""

Scalars: TypeAlias = Any
"""A mutable record made by `scalars`."""


@dataclass_transform(kw_only_default=True)
class Variables:
    """Named numbers that compiled code can change in place. A subclass lists them as a dataclass would.

    Calling the subclass gives a NumPy record with those fields, since Numba knows records but not classes.
    """

    def __new__(cls, **values: float) -> Self:
        kinds = cls.__annotations__
        return scalars(**{name: kind((vars(cls) | values)[name]) for name, kind in kinds.items()})


def scalars(**values: float) -> Scalars:
    """Named numbers that compiled code can change in place, each typed by its first value."""
    layout = _layout(tuple(values), tuple(map(type, values.values())))
    return np.array([tuple(values.values())], layout)[0]


@cache
def _layout(names: tuple[str, ...], kinds: tuple[type, ...]) -> np.dtype[Any]:
    if taken := [name for name in names if hasattr(np.record, name)]:
        raise ValueError(f"in plain Python, NumPy's own attributes would hide the fields {taken}")
    # Numba recognises a layout quickly only when it is the very same object.
    return np.dtype((np.record, np.dtype(list(zip(names, kinds, strict=True)), align=True)))
