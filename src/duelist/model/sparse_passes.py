"""Compiled passes over the pairs of a large graph, where NumPy's indexing would take most of the time."""

from typing import Any

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.compiling import Kernel


def _spread_out(first: Ints, second: Ints, values: Floats, sign: float, totals: Floats) -> None:
    for pair, value in enumerate(values):
        totals[first[pair]] += value
        totals[second[pair]] += sign * value


def _gather(first: Ints, second: Ints, values: Floats, sign: float, sums: Floats) -> None:
    for pair in range(len(sums)):
        sums[pair] = values[first[pair]] + sign * values[second[pair]]


def _from_rivals(first: Ints, second: Ints, weights: Floats, values: Floats, totals: Floats) -> None:
    for pair, weight in enumerate(weights):
        totals[first[pair]] += weight * values[second[pair]]
        totals[second[pair]] += weight * values[first[pair]]


_spreading = Kernel(_spread_out, "the large fit's totals")
_gathering = Kernel(_gather, "the large fit's gaps")
_summing = Kernel(_from_rivals, "the large fit's products")


def by_option(size: int, first: Ints, second: Ints, values: Floats, sign: float) -> Any:
    """Each option's sum of its pairs' values, times `sign` where it is second."""
    totals = np.zeros(size)
    _spreading(first, second, _single(values), sign, totals)
    return totals


def by_pair(first: Ints, second: Ints, values: Floats, sign: float) -> Any:
    """For each pair, its first option's value plus `sign` times its second's."""
    sums: Any = np.empty(len(first), np.float32)
    _gathering(first, second, _single(values), sign, sums)
    return sums


def from_rivals(first: Ints, second: Ints, weights: Floats, values: Floats) -> Any:
    """Each option's weighted sum of its rivals' values."""
    totals = np.zeros(len(values))
    _summing(first, second, _single(weights), np.ascontiguousarray(values, float), totals)
    return totals


def _single(values: Floats) -> Any:
    return np.ascontiguousarray(values, np.float32)
