"""Figures over runs. One that the runs cannot give is None."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duelist.arrays import Floats


def standard_error(values: NDArray[Any]) -> Floats:
    """Of the mean over runs; zero for a single run."""
    return np.asarray(values.std(axis=0) / math.sqrt(max(len(values) - 1, 1)))


def average(values: Floats) -> dict[str, Any]:
    if np.isinf(values).any():
        return {"mean": None, "standard_error": None}
    error = float(standard_error(values)) if len(values) > 1 else None
    return {"mean": float(values.mean()), "standard_error": error}


def cost(counts: Floats, budget: int) -> dict[str, Any]:
    """Of comparisons to stop, which are infinite where the budget ended first."""
    median, slowest = listed(np.quantile(counts, [0.5, 0.99], method="inverted_cdf"))
    return average(counts) | {
        "mean_at_least": float(counts.clip(max=budget).mean()),
        "median": median,
        "percentile_99": slowest,
    }


def listed(array: NDArray[Any]) -> Any:
    """For JSON, which has no infinity: None stands for it."""
    return np.where(np.isinf(array), None, array).tolist()  # type: ignore[call-overload]
