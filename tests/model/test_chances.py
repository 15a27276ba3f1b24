"""Chances and places, against the truth."""

import numpy as np
import pytest

from duelist.model import chances as module
from duelist.model.chances import chance_of_tiers, chance_of_top, chance_of_winner
from duelist.model.likely_cycles import tiered
from duelist.model.places import likeliest_order, places, upsets
from duelist.model.posterior import fit
from duelist.tournament.solutions import winner_set


def logistic(strengths):
    return 1 / (1 + np.exp(np.array(strengths) - np.array(strengths)[:, None]))


def fit_exactly(chances, duels):
    first, second = np.triu_indices(len(chances), 1)
    wins = duels * chances[first, second]
    return fit(len(chances), first, second, wins, 0 * wins, duels - wins)


def with_result(chances, winner, loser, chance):
    chances[winner, loser], chances[loser, winner] = chance, 1 - chance
    return chances


@pytest.mark.parametrize(("quirk", "tie_rate"), [(0.0, 0.0), (0.3, 0.0), (0.0, 0.7)])
def test_answers_are_right_about_as_often_as_stated(quirk, tie_rate):
    rng, answers, (first, second) = np.random.default_rng(0), [], np.triu_indices(6, 1)
    for duels in [3, 10, 40] * 120:
        strengths, truth = rng.normal(0, 0.8, 6), np.zeros((6, 6))
        truth[first, second] = strengths[first] - strengths[second] + rng.normal(0, quirk, 15)
        truth = 1 / (1 + np.exp(truth.T - truth))
        share = truth[first, second]
        tie = tie_rate * 2 * np.minimum(share, 1 - share)
        results = rng.multinomial(duels, np.column_stack([share - tie / 2, tie, 1 - share - tie / 2]))
        fitted = fit(6, first, second, *results.T)
        order = likeliest_order(fitted, 0.05)
        lost = truth[np.ix_(order, order)] < 0.45
        answers += [
            (chance_of_winner(fitted, order[0], 0.05), not lost[0].any()),
            (chance_of_top(fitted, order[:2], 0.05), not lost[:2, 2:].any()),
            (chance_of_tiers(fitted, np.argsort(order), 0.05), not np.triu(lost).any()),
        ]
    for level in np.array_split(np.array(sorted(answers)), 4):
        stated, right = level.mean(axis=0)
        assert stated - 0.07 < right < stated + 0.15


def test_a_narrow_winner_comes_before_a_stronger_option():
    chances = logistic([0, 3, 0, -1, -2])
    for rival in range(1, 5):
        with_result(chances, 0, rival, 0.6)
    fitted = fit_exactly(chances, 1000)
    assert fitted.strengths.argmax() == 1
    assert list(likeliest_order(fitted, 0.05)) == [0, 1, 2, 3, 4]
    assert chance_of_winner(fitted, 0, 0.05) == places(fitted, 0.95).chance_best[0] == 1
    assert chance_of_winner(fitted, 1, 0.05) < 0.01 < chance_of_winner(fitted, 1, 0.1)


def test_a_cycle_shares_a_tier_and_leaves_the_winner_to_the_winner_set():
    chances = with_result(logistic([2, 1, 0, -2, -3]), 2, 0, 0.65)
    fitted = fit_exactly(chances, 2000)
    order = likeliest_order(fitted, 0.05)
    contradictions = upsets(fitted, order, 0.05, 0.95)
    tiers = tiered(fitted, order, 0.05, 0.95).tiers
    assert len(contradictions) == 1 and list(tiers) == [0, 0, 0, 1, 2]
    assert chance_of_tiers(fitted, np.argsort(order), 0.05) == chance_of_winner(fitted, 0, 0.05) == 0
    assert chance_of_tiers(fitted, tiers, 0.05) == 1
    assert chance_of_winner(
        fitted, 0, 0.05, lambda drawn: 0 in winner_set(drawn, "top-cycle")
    ) == pytest.approx(0.7)
    assert chance_of_winner(fitted, 3, 0.05, lambda drawn: 3 in winner_set(drawn, "top-cycle")) == 0
    assert fitted.quirk > 5 * fit_exactly(logistic([2, 1, 0, -2, -3]), 2000).quirk


def test_a_winner_set_excuses_no_loss_where_an_option_is_unbeaten():
    assert chance_of_winner(fit_exactly(logistic([1, 0, -1]), 500), 1, 0.05, lambda drawn: True) == 0


def test_a_far_upset_is_seen_when_only_near_pairs_are_listed(monkeypatch):
    monkeypatch.setattr(module, "_MOST_PAIRS", 0)
    chances = logistic(np.linspace(3, 0, 12))
    assert chance_of_tiers(fit_exactly(chances, 5000), np.arange(12), 0.05) == 1
    assert chance_of_tiers(fit_exactly(with_result(chances, 9, 1, 0.7), 5000), np.arange(12), 0.05) == 0


@pytest.mark.parametrize("top", [1, 3])
def test_drawing_only_the_most_doubtful_pairs_changes_little(monkeypatch, top):
    fitted = fit_exactly(logistic(np.append([2.2] * top, np.linspace(1.5, -1, 60))), 1)
    every = chance_of_top(fitted, np.arange(top), 0.05)
    monkeypatch.setattr(module, "_DRAWN_PAIRS", 15 * top)
    assert chance_of_top(fitted, np.arange(top), 0.05) == pytest.approx(every, abs=0.06)


def test_equal_options_share_the_places():
    found = places(fit_exactly(np.full((5, 5), 0.5), 20), 0.95, top=2)
    assert found.chance_best == pytest.approx(0.2, abs=0.04)
    assert found.chance_top == pytest.approx(0.4, abs=0.05)
    assert set(found.rank_low) == {1} and set(found.rank_high) == {5}
