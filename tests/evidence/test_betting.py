import itertools
import math

import numpy as np
import pytest

from duelist.compiling import bind
from duelist.evidence import betting
from duelist.evidence.betting import bets_for
from duelist.evidence.tallies import split_share
from duelist.evidence.thresholds import Thresholds
from duelist.tournament.targets import Target

log_wealth = bind(betting.log_wealth)


@pytest.mark.parametrize("tolerance", [0.0, 0.01, 0.05, 0.2, 0.49])
@pytest.mark.parametrize("shares", [(0.0, 1.0), (0.0, 0.5), (0.0, 0.5, 1.0), (0.005, 0.7, 0.9)])
def test_wealth_does_not_grow_on_average_when_the_mean_is_on_the_line(tolerance, shares):
    line, (lowest, *higher) = 0.5 - tolerance, shares
    upper = (line - lowest) / (np.mean(higher) - lowest)
    chances = dict.fromkeys(higher, upper / len(higher)) | {lowest: 1 - upper}
    expected = 0.0
    for outcomes in itertools.product(shares, repeat=5):
        counts = np.sum([split_share(share) for share in outcomes], axis=0)
        expected += math.prod(map(chances.get, outcomes)) * math.exp(log_wealth(bets_for(tolerance), *counts))
    assert expected <= 1 + 1e-12
    # Only a share that is neither win, tie nor loss gives any of the wealth away.
    assert expected > 0.95 or 0.7 in shares


def test_continuous_looking_crosses_a_bar_no_more_often_than_ville_allows():
    bets, bar, alive, crossed = bets_for(0.05), math.log(20), np.ones(1), 0.0
    for duels in range(1, 400):
        alive = np.append(alive * 0.55, 0) + np.append(0, alive * 0.45)
        for wins in np.flatnonzero(alive)[::-1]:
            if log_wealth(bets, wins, 0, duels - wins) < bar:
                break
            crossed, alive[wins] = crossed + alive[wins], 0
    assert 0.025 < crossed < 0.05


def test_ties_are_evidence_within_tolerance_and_none_without():
    assert log_wealth(bets_for(0.05), 0, 100, 0) > 5 > log_wealth(bets_for(0.05), 50, 0, 50)
    assert log_wealth(bets_for(0.0), 0, 100, 0) <= 1e-12


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8, 100])
def test_the_bars_spend_no_more_than_the_error_allowed(size):
    def spent(thresholds, size):
        return np.exp(-np.array(thresholds.bars(size)))

    direct, full = spent(Thresholds(), size)
    fixed = (size - 1) * direct + (size - 1) * (size - 2) / 2 * full
    changed = sum((n - 1) * spent(Thresholds(ever_listed=n), 2).max() for n in range(2, 3000))
    assert direct >= full
    assert fixed + changed <= 0.05
    assert size * spent(Thresholds(Target.CONDORCET), size)[0] + changed <= 0.05
