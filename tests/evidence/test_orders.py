"""Certificates of a ranking and a top k, against their definitions."""

from itertools import combinations, permutations, product

import numpy as np
import pytest

from duelist import DuelistError
from duelist.claims import ranking, top
from duelist.claims.registry import claim_for
from duelist.claims.tolerated_winners import tolerated_tiers
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import DIRECT, FULL, OUTRIGHT
from duelist.proof.ledger import Ledger


def asking(k, **settings):
    return Thresholds(top=k, **settings) if k else Thresholds("ranking", **settings)


def reach(beats):
    return np.linalg.matrix_power(beats + np.eye(len(beats)), len(beats)) > 0


def true_tiers(beats, k):
    """Of a tournament."""
    tiers = np.unique(-reach(beats).sum(axis=1), return_inverse=True)[1]
    return tuple(tiers > np.sort(tiers)[k - 1] if k else tiers)


def readings(beats):
    """Every tournament that holds these wins."""
    free = [pair for pair in combinations(range(len(beats)), 2) if not beats[pair] | beats.T[pair]]
    for turns in product([1, -1], repeat=len(free)):
        filled = beats.copy()
        for pair, turn in zip(free, turns, strict=True):
            filled[pair[::turn]] = True
        yield filled


def has_witness(cleared, k):
    def downward(tiers, bar):
        return (cleared[tiers[:, None] < tiers] >= bar).all()

    def joined(members):
        return reach(cleared[np.ix_(members, members)] == OUTRIGHT).all()

    size = len(cleared)
    for tiers in map(np.array, product(range(3 if k else size), repeat=size)):
        above, middle = (tiers == 0).sum(), (tiers == 1).sum()
        if not k:
            found = downward(tiers, DIRECT) and all(joined(tiers == tier) for tier in set(tiers))
        elif not middle:
            found = above == k and downward(tiers, DIRECT)
        else:
            found = above < k < above + middle and downward(tiers, FULL) and joined(tiers == 1)
        if found:
            return True
    return False


def random_bars(rng, size):
    kinds = [(0, 0), (DIRECT, 0), (FULL, 0), (FULL, DIRECT), (FULL, FULL), (OUTRIGHT, 0)]
    cleared, odds = np.zeros((size, size), int), rng.dirichlet([0.5, 0.5, 0.5, 0.5, 1, 3])
    for a, b in map(rng.permutation, combinations(range(size), 2)):
        cleared[a, b], cleared[b, a] = kinds[rng.choice(len(kinds), p=odds)]
    return cleared


@pytest.mark.parametrize("k", range(4))
def test_a_witness_is_found_exactly_when_one_exists_and_settles_the_answer(k):
    rng, claim, seen = np.random.default_rng(k), claim_for(asking(k)), set()
    for _ in range(150):
        size = rng.integers(max(k + 1, 2), 6)
        cleared = random_bars(rng, size)
        edges = np.column_stack([*cleared.nonzero(), cleared[cleared > 0]])
        witness = claim.prove(edges, rng.permutation(size), k)
        assert (witness is not None) == has_witness(cleared, k)
        seen.add(None if witness is None else OUTRIGHT in witness[:, 2])
        if witness is not None:
            beats = np.zeros((size, size), bool)
            beats[witness[:, 0], witness[:, 1]] = True
            assert (cleared[witness[:, 0], witness[:, 1]] >= witness[:, 2]).all()
            assert not (beats & beats.T).any()
            assert {true_tiers(each, k) for each in readings(beats)} == {tuple(claim.tiers(witness, size, k))}
    assert seen == {None, False, True}


def test_the_preferred_order_settles_pairs_that_are_proven_both_ways():
    edges = np.array([(a, b, FULL) for a, b in permutations(range(4), 2) if a != 3])
    preferred = np.array([2, 3, 0, 1])
    assert ranking.tiers(ranking.prove(edges, preferred, 0), 4, 0).tolist() == [1, 2, 0, 3]
    assert top.tiers(top.prove(edges, preferred, 2), 4, 2).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("k", range(4))
def test_tolerated_tiers_are_the_answer_under_some_reading(k):
    rng, size = np.random.default_rng(k), 4
    answers = {
        tuple(np.unique(each, return_inverse=True)[1]) for each in product(range(2 if k else 4), repeat=4)
    }
    for _ in range(25):
        gaps = np.triu(rng.choice([-0.2, -0.06, -0.05, 0, 0.03, 0.06, 0.2], (size, size)), 1)
        gaps -= gaps.T
        right = {true_tiers(each, k) for each in readings(gaps > 0.055)}
        assert {each for each in answers if tolerated_tiers(0.5 + gaps, asking(k), np.array(each))} == right


def test_few_enough_edges_give_every_chain_of_wins():
    rng, tight = np.random.default_rng(0), set()
    for size in rng.integers(2, 7, 400):
        side = rng.integers(2, size=size)
        signs = np.triu(rng.choice([-1, 0, 1], (size, size)), 1)
        beats = side[:, None] > side if rng.random() < 0.2 else signs - signs.T > 0
        chains = reach(beats)
        for edge in map(tuple, rng.permutation(np.argwhere(beats))):
            beats[edge] = False
            beats[edge] = (reach(beats) != chains).any()
        assert beats.sum() <= ranking.edges_at_risk(size, 0)
        if beats.sum() == ranking.edges_at_risk(size, 0):
            tight.add(size)
    assert {2, 3, 6} <= tight


@pytest.mark.parametrize("k", [1, 2, 3, 8])
def test_few_enough_edges_rule_out_every_wrong_top(k):
    rng, size = np.random.default_rng(k), 10
    sets = np.array([np.isin(range(size), members) for members in combinations(range(size), k)])
    for trial in range(30):
        signs = np.triu(rng.choice([-1, 0, 1], (size, size), p=rng.dirichlet([0.3, 1, 1])), 1)
        side = np.arange(size) < k
        winners, losers = np.nonzero(signs - signs.T > 0 if trial else side[:, None] > side)
        broken = ~sets[:, winners] & sets[:, losers]
        kept = np.ones(len(winners), bool)
        for edge in rng.permutation(len(kept)):
            kept[edge] = False
            kept[edge] = (broken[:, kept].any(axis=1) != broken.any(axis=1)).any()
        assert kept.sum() <= top.edges_at_risk(size, k)


@pytest.mark.parametrize(("size", "k"), [(3, 0), (10, 0), (10, 1), (20, 3), (20, 18)])
def test_the_bars_spend_no_more_than_the_error_allowed(size, k):
    claim = claim_for(asking(k))
    odds = np.exp(claim.bars(size, asking(k)))
    each_pair = max(1 / odds[FULL], 2 / odds[OUTRIGHT])
    error = claim.edges_at_risk(size, k) / odds[DIRECT] + size * (size - 1) / 2 * each_pair
    assert error == pytest.approx(0.98 * 0.05)


@pytest.mark.parametrize("k", [0, 2])
def test_a_ledger_that_follows_duels_agrees_with_one_that_reads_them_at_once(k):
    rng, thresholds = np.random.default_rng(k), asking(k, tolerance=0.1, confidence=0.5)
    duels = np.ones((900, 4))
    wins = np.array([(0, 1), (0, 2), (0, 3), (1, 2), (2, 3), (3, 1)])[rng.integers(6, size=len(duels))]
    duels[:, :2] = np.where(rng.random((len(duels), 1)) < 0.85, wins, wins[:, ::-1])

    def at_once(count):
        winners, losers = duels[:count, :2].T.astype(int)
        return Ledger.of(Tallies((0, 1, 2, 3), winners, losers, *duels[:count, 2:].T), thresholds)

    ledger = Ledger(4, thresholds, rows=1)
    needed = ledger.add(duels, until_certified=True)
    assert all(at_once(count).tiers() is None for count in range(needed - 20, needed))
    assert ledger.tiers().tolist() == at_once(needed).tiers().tolist() == [0, *[int(not k)] * 3]
    ledger.add(duels[needed - 1 : needed] * [1, 1, 1, -1])
    assert ledger.certified() is None


def test_a_top_is_proven_among_very_many_options():
    size = 50_000
    rivals, none = np.arange(1, size), np.zeros(size - 1)
    tallies = Tallies.of_counts(range(size), 0 * rivals, rivals, none + 60, none, none)
    assert np.flatnonzero(Ledger.of(tallies, asking(1)).tiers() == 0).tolist() == [0]
    assert Ledger.of(tallies, asking(2)).tiers() is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"top": 0}, "top must be a whole number"),
        ({"top": 1.5}, "top must be a whole number"),
        ({"top": 5}, "less than the number of options, 5"),
        ({"top": 2, "target": "ranking"}, "give only one"),
        ({"top": 2, "target": "banks"}, "give only one"),
        ({"target": "rankin"}, "ranking"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(settings, message):
    with pytest.raises(DuelistError, match=message):
        claim_for(Thresholds(**settings), 5)
