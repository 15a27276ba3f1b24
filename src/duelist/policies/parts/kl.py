"""The Kullback–Leibler divergence between two coins."""

import math

from duelist.compiling import inlined


@inlined
def kl(p: float, q: float) -> float:
    heads = p * math.log(p / q) if p > 0 else 0.0
    return heads + ((1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0)
