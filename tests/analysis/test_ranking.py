import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import log_expit

from duelist.evidence.thresholds import Thresholds
from duelist.model import bradley_terry
from duelist.model.ranking import ranking
from duelist.proof.ledger import Ledger
from tests.analysis.logs import random_counts, tallies_of


def ranked(counts, options=None):
    tallies = tallies_of(counts, options)
    pairs = Ledger.of(tallies, Thresholds()).pairs
    return ranking(pairs, pairs, tallies.options, 0.95)


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_general_optimiser_and_a_numerical_hessian(seed):
    counts, size = random_counts(6, 25, seed), 6

    def cost(s):
        fit = sum(
            (wins + ties / 2) * log_expit(s[a] - s[b]) + (losses + ties / 2) * log_expit(s[b] - s[a])
            for (a, b), (wins, ties, losses) in counts.items()
        )
        return s @ s / (2 * bradley_terry.PRIOR_SPREAD**2) - fit

    best, steps = minimize(cost, np.zeros(size)).x, 1e-3 * np.eye(size)
    hessian = [
        [
            (cost(best + u + v) - cost(best + u - v) - cost(best - u + v) + cost(best - u - v)) / 4e-6
            for u in steps
        ]
        for v in steps
    ]
    centring = np.eye(size) - 1 / size
    errors = np.sqrt(np.diag(centring @ np.linalg.inv(hessian) @ centring))

    (group,) = ranked(counts)
    assert [row.option for row in group] == np.argsort(-best).tolist()
    for row in group:
        assert row.strength == pytest.approx(best[row.option], abs=1e-4)
        assert row.high - row.strength == pytest.approx(1.96 * errors[row.option], rel=1e-3)


@pytest.mark.parametrize("wins", [1, 20, 10**6, 10**12])
def test_an_unbeaten_option_has_a_finite_interval(wins):
    (group,) = ranked({("a", "b"): (wins, 0, 0), ("b", "c"): (wins, 0, wins)})
    assert group[0].option == "a"
    assert -5 < group[0].low < group[0].strength < group[0].high < 25


def test_equal_strengths_share_a_rank_and_ties_are_halves():
    (group,) = ranked({("a", "c"): (6, 4, 0), ("c", "b"): (2, 0, 8)})
    assert [(row.option, row.rank) for row in group] == [("a", 1), ("b", 1), ("c", 3)]
    assert group[2][5:] == (20, 0, 0, 2)


@pytest.mark.parametrize("entries", [0, 20, 45, 200])
def test_groups_are_the_connected_components(entries):
    counts = random_counts(60, entries, seed=entries)
    tallies = tallies_of(counts, range(60))
    links = coo_array((tallies.count, (tallies.first, tallies.second)), shape=(60, 60))
    count, labels = connected_components(links, directed=False)
    expected = [np.flatnonzero(labels == label).tolist() for label in range(count)]
    groups = ranked(counts, range(60))
    found = [sorted(row.option for row in group) for group in groups]
    assert sorted(found) == sorted(members for members in expected if len(members) > 1)
    assert all(group[0].rank == 1 for group in groups)


@pytest.mark.parametrize("most", [1, 5000])
def test_the_sparse_fit_matches_the_dense_one(monkeypatch, most):
    counts = random_counts(150, 900, seed=1, most=most)
    dense = {row.option: row for row in ranked(counts)[0]}
    monkeypatch.setattr(bradley_terry, "DENSE_LIMIT", 10)
    for row in ranked(counts)[0]:
        exact = dense[row.option]
        assert row.strength == pytest.approx(exact.strength, abs=1e-5)
        assert row.high - row.low == pytest.approx(exact.high - exact.low, rel=0.1)
