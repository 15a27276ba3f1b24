"""On small designs, the expected wealth is summed exactly over every way that the judging can go."""

import math
from itertools import product

import numpy as np
import pytest

from duelist.evidence.betting import TOLERANT, bets_for, log_wealth
from duelist.evidence.pairs import new_pairs
from duelist.evidence.tallies import Sample, Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.weights import with_tallies

LINE = 0.45


def table_of(shown_first, won, raters=None, cases=None, order="recorded", scope="general"):
    """`won` is option 0's share."""
    first, columns = np.array(shown_first), {"rater": raters, "case": cases}
    samples = tuple(
        Sample(kind, kind, list(map(str, range(max(codes) + 1))), np.array(codes))
        for kind, codes in columns.items()
        if codes is not None
    )
    share = np.where(first == 0, won, 1 - np.array(won)).astype(float)
    tallies = Tallies((0, 1), first, 1 - first, share, np.ones(len(first)), order, samples)
    return with_tallies(new_pairs(2, 1), tallies, Thresholds(scope=scope))


def wealth(*arguments, **named):
    return math.exp(log_wealth(table_of(*arguments, **named), bets_for(0.05), 1, 0, TOLERANT))


def chance_of(outcomes, chances):
    return math.prod(
        chance if outcome else 1 - chance for outcome, chance in zip(outcomes, chances, strict=True)
    )


@pytest.mark.parametrize("shown_first", [[0] * 6, [0] * 5 + [1], [0, 0, 0, 0, 1, 1], [0, 1] * 3])
@pytest.mark.parametrize("bias", [-0.4, 0, 0.4])
def test_no_split_of_the_orders_makes_the_bet_favourable(shown_first, bias):
    chances = [LINE + bias * (1 - 2 * first) for first in shown_first]
    assert (
        sum(chance_of(won, chances) * wealth(shown_first, won) for won in product([0, 1], repeat=6))
        <= 1 + 1e-9
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("decided_by", ["rater", "case", "both"])
def test_no_design_of_raters_and_cases_makes_the_bet_favourable(seed, decided_by):
    raters, cases = np.random.default_rng(seed).integers(3, size=(2, 3 + seed))
    # Each rater and case is of one mind. Where both decide, option 0 needs both on its side.
    each = math.sqrt(LINE) if decided_by == "both" else LINE
    expected = 0.0
    for minds in product([0, 1], repeat=6):
        by_rater, by_case = np.array(minds[:3])[raters], np.array(minds[3:])[cases]
        won = {"rater": by_rater, "case": by_case, "both": by_rater * by_case}[decided_by]
        expected += chance_of(minds, [each] * 6) * wealth([0] * len(won), won, raters, cases, "unknown")
    assert expected <= 1 + 1e-9


def test_a_balanced_log_loses_nothing():
    won = [1, 1, 0, 1, 1, 1, 0, 1]
    assert wealth([0, 1] * 4, won) == pytest.approx(wealth([0, 1] * 4, won, order="unknown"))


def test_a_case_is_one_comparison_at_the_mean_of_its_two_orders():
    pairs = table_of([0, 0, 0, 1, 0, 1], [1, 1, 1, 0, 1, 1], cases=[0, 0, 0, 0, 1, 1])
    assert pairs.shares[:, 1].tolist() == pytest.approx([0] * 10 + [1] + [0] * 9 + [1])


def test_given_raters_weigh_the_same_and_lose_nothing_if_they_did_as_much():
    won = [1, 1, 1, 1, 0, 0]
    even, uneven = (
        table_of([0] * 6, won, raters, order="unknown", scope="given").results[1].tolist()
        for raters in ([0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 1, 1])
    )
    assert (even, uneven) == ([4, 0, 2], [2, 0, 2])
