"""Names for array types, and the numbers that compiled code changes in place."""

from collections.abc import Hashable
from operator import itemgetter
from typing import Any, ClassVar, Self, TypeAlias, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Words: TypeAlias = NDArray[np.uint64]

Name: TypeAlias = Hashable
"""What the user calls an option. Names become indices once, at the entrance."""


@dataclass_transform(kw_only_default=True)
class Variables:
    """Named numbers that compiled code can change in place. A subclass lists them as a dataclass would.

    Calling the subclass gives a NumPy record with those fields, since Numba knows records but not classes.
    """

    _defaults: ClassVar[dict[str, Any]]
    _layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        kinds = cls.__annotations__
        cls._defaults = {name: getattr(cls, name, None) for name in kinds}
        # `np.record` has such attributes too, but they are ten times slower in uncompiled code.
        record = type(cls.__name__, (np.void,), {name: _field(name) for name in kinds})
        cls._layout = np.dtype((record, np.dtype(list(kinds.items()), align=True)))

    def __new__(cls, **values: float) -> Self:
        return np.array([tuple((cls._defaults | values).values())], cls._layout)[0]


def _field(name: str) -> property:
    return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))
