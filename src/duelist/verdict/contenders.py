"""Who is still in the running."""

import numpy as np

from duelist.arrays import Flags, Ints
from duelist.evidence.pairs import rows_for
from duelist.evidence.witness import FULL
from duelist.proof.ledger import Ledger

CLEAR_MARGIN = 2.0
"""The standard errors by which a lead is clear."""


def contenders(ledger: Ledger, certificate: Ints) -> Flags:
    """Who could still win once the proven edges are granted, or has not yet clearly lost a pair.

    The second clause keeps an option that is merely within tolerance of the winner.
    """
    pairs, used = ledger.pairs, ledger.pairs.now.rows + 1
    options, wins = pairs.options[:used], pairs.results[:used, ::2]
    lead = wins - wins[:, ::-1]
    clear = lead > CLEAR_MARGIN * np.sqrt(wins[:, :1] + wins[:, 1:])
    granted = (lead > 0) & (ledger.proven.cleared[:used] >= FULL)
    # A certificate may count a narrow but clear loss as a win. That must not put the real victor out.
    winners, losers = certificate[:, :2].T
    rows, sides = rows_for(pairs, winners, losers, adding=False), (winners > losers).astype(int)
    rows, sides = (each[~clear[rows, 1 - sides]] for each in (rows, sides))
    granted[rows, 1 - sides], granted[rows, sides] = False, True
    possible = ledger.claim.could_win(pairs.size, options[granted], options[:, ::-1][granted])
    return possible | (np.bincount(options[:, ::-1][clear], minlength=pairs.size) == 0)
