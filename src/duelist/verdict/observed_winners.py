"""Winner sets when every lead, however slim, is taken at face value."""

from collections.abc import Sequence

import numpy as np

from duelist.evidence.pairs import Pairs, played, results_among
from duelist.tournament.banks import Undecided
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target

_SOLVED = tuple(target for target in Target if target is not Target.BORDA)
_ROUND_ROBIN_OPTIONS = 1000
_BANKS_SECONDS = 1.0


def round_robin(records: Pairs, order: Sequence[int]) -> list[int]:
    """The first option in `order`, and then each that has met all those taken before it."""
    head, (low, high, *_) = order[0], played(records)
    met = {head, *high[low == head], *low[high == head]}
    candidates = [option for option in order if option in met][:_ROUND_ROBIN_OPTIONS]
    have_met = results_among(records, candidates).sum(axis=0) > 0
    taken, eligible = [], np.ones(len(candidates), bool)
    for place, option in enumerate(candidates):
        if eligible[place]:
            taken.append(option)
            eligible &= have_met[place]
    return taken if len(taken) > 1 else []


def winner_sets(records: Pairs, options: Sequence[int]) -> dict[str, list[int] | None]:
    """Each target's winners among options that have all met; None for a set too costly to find."""
    wins, _, losses = results_among(records, options)
    chances = (1 + np.sign(wins - losses)) / 2

    def winners(target: Target) -> list[int] | None:
        try:
            return [options[place] for place in winner_set(chances, target, time_limit=_BANKS_SECONDS)]
        except Undecided:
            return None

    return {target.value: winners(target) if options else [] for target in _SOLVED}
