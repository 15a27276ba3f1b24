"""The fit, against exact integration, the truth, and its own dense form."""

import subprocess
import sys

import numpy as np
import pytest

from duelist.model import comparison_graph, fitting, posterior
from duelist.model.chances import chance_of_winner
from duelist.model.places import likeliest_order, places
from duelist.model.posterior import fit


def fit_rows(size, *rows):
    first, second, wins, ties, losses = np.array(rows, float).reshape(-1, 5).T
    return fit(size, first.astype(int), second.astype(int), wins, ties, losses)


def random_log(rng, strengths, duels, tie_rate=0.0):
    """Ties are likeliest between equals, and leave the mean share at the strengths' chance."""
    size = len(strengths)
    ends = np.sort(rng.integers(size, size=(duels, 2)), axis=1)
    pairs, counts = np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0, return_counts=True)
    share = 1 / (1 + np.exp(strengths[pairs[:, 1]] - strengths[pairs[:, 0]]))
    tie = tie_rate * 2 * np.minimum(share, 1 - share)
    results = rng.multinomial(counts, np.column_stack([share - tie / 2, tie, 1 - share - tie / 2]))
    return size, *pairs.T, *results.T.astype(float)


@pytest.mark.parametrize(
    "record", [[(12, 6), (9, 9), (14, 4)], [(40, 25), (45, 20), (22, 40)], [(4, 2), (3, 1), (3, 3)]]
)
def test_three_options_agree_with_exact_integration(record):
    rng, count = np.random.default_rng(0), 600_000
    spread, quirk = (
        prior.median * np.exp(prior.width * rng.normal(size=count))
        for prior in (fitting.STRENGTH_PRIOR, fitting.QUIRK_PRIOR)
    )
    odds = posterior._LARGE_QUIRK_ODDS * len(posterior._LARGE_QUIRKS)
    quirk = np.where(rng.random(count) < odds / (1 + odds), rng.choice(posterior._LARGE_QUIRKS, count), quirk)
    strengths, (first, second) = spread * rng.normal(size=(3, count)), np.triu_indices(3, 1)
    log_odds = strengths[first] - strengths[second] + quirk * rng.normal(size=(3, count))
    wins, losses = np.array(record, float).T
    logs = -wins @ np.logaddexp(0, -log_odds) - losses @ np.logaddexp(0, log_odds)
    weights = np.exp(logs - logs.max())
    average = (log_odds[0] + log_odds[1]) / 3
    mean = np.average(average, weights=weights)
    error = np.average((average - mean) ** 2, weights=weights) ** 0.5
    unbeaten = np.average(log_odds[:2].min(axis=0) > np.log(0.45 / 0.55), weights=weights)

    fitted = fit(3, first, second, wins, 0 * wins, losses)
    assert fitted.strengths[0] == pytest.approx(mean, abs=0.15 * error)
    assert fitted.errors[0] == pytest.approx(error, rel=0.1)
    assert chance_of_winner(fitted, 0, 0.05) == pytest.approx(unbeaten, abs=0.04)


@pytest.mark.parametrize(("spread", "tie_rate"), [(0.0, 0.0), (1.5, 0.0), (0.5, 0.7)])
def test_intervals_cover_and_are_no_wider_than_they_need_be(spread, tie_rate):
    rng, misses = np.random.default_rng(1), []
    for _ in range(120):
        strengths = rng.normal(0, spread, 8)
        low, high = fit(*random_log(rng, strengths, 600, tie_rate)).intervals(0.95)
        misses += list((strengths - strengths.mean() - (low + high) / 2) / (high - low) * 2)
    assert np.mean(np.abs(misses) <= 1) >= 0.93
    if spread:
        assert 1.96 * np.std(misses) > 0.88


def test_an_unbeaten_newcomer_leaves_the_other_intervals_alone():
    rows = [(0, 1, 300, 0, 200), (1, 2, 300, 0, 200), (0, 2, 350, 0, 150)]
    before, after = fit_rows(3, *rows), fit_rows(4, *rows, (3, 2, 2, 0, 0))
    assert after.errors[:3] == pytest.approx(before.errors, rel=0.15)
    assert after.errors[3] > 10 * after.errors[0]


def test_the_large_fit_agrees_with_the_dense_one(monkeypatch):
    rng = np.random.default_rng(2)
    log = random_log(rng, rng.normal(size=200), 6000, 0.2)
    dense = fit(*log)
    for module in comparison_graph, posterior:
        monkeypatch.setattr(module, "DENSE_LIMIT", 10)
    sparse = fit(*log)
    assert sparse.joint_draws is None
    assert np.abs((sparse.strengths - dense.strengths) / dense.errors).max() < 0.25
    assert sparse.errors == pytest.approx(dense.errors, rel=0.12)


def test_thousands_of_options_get_intervals_that_cover():
    rng = np.random.default_rng(3)
    strengths = rng.normal(0, 1.5, 5000)
    fitted = fit(*random_log(rng, strengths, 100_000))
    (low, high), found = fitted.intervals(0.95), places(fitted, 0.95, top=50)
    ranks = np.argsort(np.argsort(-strengths)) + 1
    assert (
        0.93 < np.mean((low <= strengths - strengths.mean()) & (strengths - strengths.mean() <= high)) < 0.98
    )
    assert 0.93 < np.mean((found.rank_low <= ranks) & (ranks <= found.rank_high)) < 0.98
    assert found.chance_top.sum() == pytest.approx(50, rel=0.1)
    leader = likeliest_order(fitted, 0.05)[0]
    assert chance_of_winner(fitted, leader, 0.05) > found.chance_best[leader] / 2 > 0


@pytest.mark.parametrize("size", [6, 500])
def test_separate_groups_and_unplayed_options(size):
    fitted = fit_rows(size, (0, 1, 30, 0, 10), (3, 2, 10, 0, 30))
    assert fitted.strengths[0] == pytest.approx(fitted.strengths[2], abs=0.01)
    assert fitted.strengths[0] - fitted.strengths[1] == pytest.approx(np.log(3), abs=0.2)
    assert fitted.errors[4] > fitted.errors[0]
    assert chance_of_winner(fitted, 0, 0.05) < 0.6


@pytest.mark.parametrize("size", [1, 2, 5, 500])
def test_no_results_favour_nobody(size):
    fitted = fit_rows(size)
    assert not fitted.strengths.any()
    assert places(fitted, 0.95).chance_best == pytest.approx(1 / size, abs=0.05)
    assert list(likeliest_order(fitted, 0.05)) == list(range(size))


@pytest.mark.parametrize("size", [3, 500])
@pytest.mark.parametrize("record", [(1e9, 0, 0), (1e6, 1e9, 0), (1e9, 0, 9e8), (50, 0, 0)])
def test_extreme_records_give_finite_strengths_in_order(size, record):
    fitted = fit_rows(size, (0, 1, *record), (1, 2, *record))
    assert np.isfinite(fitted.intervals(0.95)).all()
    assert fitted.strengths[0] > fitted.strengths[1] > fitted.strengths[2]


def test_the_order_of_rows_and_sides_changes_nothing():
    rng = np.random.default_rng(4)
    size, first, second, wins, ties, losses = random_log(rng, rng.normal(size=7), 200, 0.3)
    one = fit(size, first, second, wins, ties, losses)
    other = fit(size, second[::-1], first[::-1], losses[::-1], ties[::-1], wins[::-1])
    assert other.strengths == pytest.approx(one.strengths)
    assert places(other, 0.95).chance_best == pytest.approx(places(one, 0.95).chance_best, abs=0.003)


def test_a_small_fit_needs_neither_scipy_nor_numba():
    program = """
import sys
from duelist.model import places, posterior
places.places(posterior.fit(2, [0], [1], [3], [1], [1]), 0.95)
assert not {"scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
