import itertools
import math

import numpy as np
import pytest

from duelist.evidence.betting import STRICT, TOLERANT, bets_for, log_wealth
from duelist.evidence.pairs import LEVELS, add, new_pairs


def wealth_of(tolerance, counts, side=0, line=TOLERANT):
    """After so many duels at each share."""
    pairs = new_pairs(2, 1)
    for share, count in counts:
        add(pairs, 0, 1, share, count)
    return log_wealth(pairs, bets_for(tolerance), 1, side, line)


@pytest.mark.parametrize("tolerance", [0.0, 0.01, 0.05, 0.2, 0.49])
@pytest.mark.parametrize("shares", [(0.0, 1.0), (0.0, 0.5), (0.0, 0.5, 1.0), (0.005, 0.73, 0.9)])
def test_wealth_does_not_grow_on_average_when_the_mean_is_on_the_line(tolerance, shares):
    line, (lowest, *higher) = 0.5 - tolerance, shares
    upper = (line - lowest) / (np.mean(higher) - lowest)
    chances = dict.fromkeys(higher, upper / len(higher)) | {lowest: 1 - upper}
    expected = 0.0
    for outcomes in itertools.product(shares, repeat=4):
        wealth = wealth_of(tolerance, [(share, 1) for share in outcomes])
        expected += math.prod(map(chances.get, outcomes)) * math.exp(wealth)
    assert expected <= 1 + 1e-12
    # Only a share between two levels gives any of the wealth away.
    assert expected > 0.95 or tolerance == 0.49


def test_continuous_looking_crosses_a_bar_no_more_often_than_ville_allows():
    bar, alive, crossed = math.log(20), np.ones(1), 0.0
    for duels in range(1, 400):
        alive = np.append(alive * 0.55, 0) + np.append(0, alive * 0.45)
        for wins in np.flatnonzero(alive)[::-1]:
            if wealth_of(0.05, [(1.0, wins), (0.0, duels - wins)]) < bar:
                break
            crossed, alive[wins] = crossed + alive[wins], 0
    assert 0.025 < crossed < 0.05


def test_ties_are_evidence_within_tolerance_and_none_without():
    assert wealth_of(0.05, [(0.5, 100)]) > 5 > wealth_of(0.05, [(1.0, 50), (0.0, 50)])
    assert wealth_of(0.0, [(0.5, 100)]) == wealth_of(0.05, [(0.5, 100)], line=STRICT) <= 1e-12


@pytest.mark.parametrize("side", [0, 1])
def test_graded_shares_are_bet_on_as_they_are(side):
    shares = np.random.default_rng(0).uniform(0.35, 0.65, 200)
    stakes, own = 0.8 / 1.62 ** np.arange(16), 1 - shares if side else shares
    exact = np.logaddexp.reduce(
        bets_for(0.05)[TOLERANT, LEVELS] + np.log1p(np.outer(own / 0.45 - 1, stakes)).sum(axis=0)
    )
    assert 0.95 * exact < wealth_of(0.05, [(share, 1) for share in shares], side) <= exact


@pytest.mark.parametrize("side", [0, 1])
def test_a_missed_duel_is_a_loss_for_either_side(side):
    results = [(1.0, 30), (0.0, 20)]
    missed, lost = ([*results, (share, 3)] for share in (math.nan, float(side)))
    assert wealth_of(0.05, missed, side) == pytest.approx(wealth_of(0.05, lost, side))
