"""Chances when every pair is judged on the same few cases."""

import numpy as np
import pytest
from scipy.special import ndtr

from duelist.evidence.tallies import Sample, Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.proof.ledger import Ledger
from duelist.verdict.likely import likely_answer

SIZE = 8


def answer_and_truth(rng, cases, case_spread, scope="general"):
    """Each option has a score on each case, and the higher score wins, give or take some noise."""
    strengths = rng.normal(0, 0.3, SIZE)
    scores = strengths + case_spread * rng.normal(size=(cases, SIZE))
    case, first, second = np.nonzero(np.triu(np.ones((cases, SIZE, SIZE)), 1))
    won = scores[case, first] - scores[case, second] > rng.normal(size=len(case))
    sample = Sample("case", "case", list(map(str, range(cases))), case)
    tallies = Tallies(tuple(range(SIZE)), first, second, 1.0 * won, np.ones(len(won)), samples=(sample,))
    thresholds = Thresholds(scope=scope)
    answer = likely_answer(Ledger.of(tallies, thresholds).pairs, thresholds, tallies)
    return answer, ndtr((strengths[:, None] - strengths) / np.sqrt(2 * case_spread**2 + 1))


@pytest.mark.parametrize(("cases", "case_spread"), [(4, 1.5), (20, 1.5), (20, 0.0)])
def test_an_answer_is_right_about_as_often_as_its_chance_says(cases, case_spread):
    rng = np.random.default_rng(0)
    runs = [answer_and_truth(rng, cases, case_spread) for _ in range(150)]
    right = np.mean([chances[answer.order[0]].min() >= 0.45 for answer, chances in runs])
    assert np.mean([answer.chance for answer, _ in runs]) == pytest.approx(right, abs=0.08)


def test_nothing_is_discounted_when_only_the_given_cases_matter():
    answer, _ = answer_and_truth(np.random.default_rng(0), 4, 1.5, "given")
    assert answer.cautious_records is None
