"""How many raters and cases stand behind a verdict, and how many more it needs."""

import numpy as np

from duelist.arrays import Ints
from duelist.evidence.pairs import MISSES, Pairs, rows_for
from duelist.evidence.tallies import NOBODY, Tallies

KINDS = ("rater", "case")


def sample_size(tallies: Tallies, kind: str, scope: str) -> int:
    """How many have an answer. Of several columns of one kind, the one with the fewest counts."""
    labels: set[str] = set()
    for part in tallies.parts:
        if (kind, scope, part.order) == ("case", "given", "random") and part.sampled(kind):
            labels.update(part.sampled(kind)[0].labels)  # A study's answer is about the undrawn ones too.
        answered = ~np.isnan(part.share)
        columns = [
            {sample.labels[code] for code in np.unique(sample.codes[answered]).tolist() if code != NOBODY}
            for sample in part.sampled(kind)
        ]
        labels |= min(filter(None, columns), key=len, default=set())
    return len(labels)


def shortfall(tallies: Tallies, kind: str, pairs: Pairs, needed: Ints) -> int:
    """How many more than are at hand the neediest pair takes, given rows of (a, b, comparisons needed)."""
    at_hand: set[str] = set()
    for part in tallies.parts:
        columns = [set(sample.labels) for sample in part.sampled(kind) if not sample.given]
        at_hand |= min(columns, key=len, default=set())
    if not at_hand:
        return 0
    rows = rows_for(pairs, needed[:, 0], needed[:, 1], adding=False)
    used = pairs.shares[:, rows].sum(axis=0) + pairs.penalties[MISSES, rows]
    lacking = needed[:, 2] - np.maximum(len(at_hand) - used, 0)
    # While most are unused, a forecast is too rough to say that they will not do.
    return round(lacking[2 * used >= len(at_hand)].max(initial=0))
