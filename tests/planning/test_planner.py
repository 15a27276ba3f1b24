from itertools import combinations

import numpy as np
import pytest

import duelist
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import edges_of
from duelist.planning import shortlist
from duelist.planning.planner import likeliest_first, new_planner, still_needed
from duelist.proof.ledger import Ledger
from tests.evidence.definitions import CERTIFIABLE, has_witness


def tallies_of(chances, duels):
    first, second = np.array(list(combinations(range(len(chances)), 2))).T
    wins = duels * chances[first, second]
    return Tallies.of_counts(range(len(chances)), first, second, wins, 0 * wins, duels - wins)


def planner_for(tallies, target):
    return new_planner(Ledger.of(tallies, Thresholds(target)).pairs, Thresholds(target))


@pytest.fixture(params=["every option", "a shortlist"])
def listed(request, monkeypatch):
    if request.param == "a shortlist":
        monkeypatch.setattr("duelist.planning.planner.shortlist_length", lambda size, rows: 4)


@pytest.mark.parametrize("target", CERTIFIABLE)
@pytest.mark.parametrize("seed", range(5))
def test_a_plan_is_a_witness_by_the_definition(target, seed, listed):
    planner = planner_for(tallies_of(duelist.load_matrix(f"cyclic7:seed={seed}").chances, 20), target)
    for plan in likeliest_first, still_needed:
        plan(planner)
        edges = [(a, b) for a, b, _ in edges_of(planner.witness).tolist()]
        assert len(set(map(frozenset, edges))) == len(edges)
        assert has_witness(planner.witness.now.leader, 7, edges, target)


@pytest.mark.parametrize("target", CERTIFIABLE)
def test_playing_what_is_needed_brings_the_certificate(target, listed):
    chances = duelist.load_matrix("arithmetic9").chances
    ledger, needed = Ledger.of(tallies_of(chances, 40), Thresholds(target)), []
    while ledger.certified() is None:
        needed.append(still_needed(new_planner(ledger.pairs, ledger.thresholds)))
        for a, b, duels in needed[-1].tolist():
            won = duels * chances[a, b]
            ledger.add(np.array([(a, b, 1, won), (a, b, 0, duels - won)]))
        assert len(needed) < 6
    assert ledger.certified() == 0
    assert needed[0][:, 2].sum() > 0.5 * np.concatenate(needed)[:, 2].sum()


def test_the_shortlist_holds_the_leader_and_the_strongest():
    strength, order = np.random.default_rng(0).normal(size=500).round(1), np.arange(500)
    leader = int(strength.argmin())
    assert shortlist.shortlist(strength, leader, 20, order) == 0
    assert (order[0], sorted(order)) == (leader, list(range(500)))
    assert strength[order[1:20]].min() >= strength[order[20:]].max()


def test_a_plans_memory_follows_the_pairs_that_have_met():
    size, rng = 50_000, np.random.default_rng(0)
    first = np.arange(1, size)
    tallies = Tallies(tuple(range(size)), first, rng.integers(first), np.zeros(size - 1), np.ones(size - 1))
    planner = planner_for(tallies, "copeland")
    assert planner.costs.to_bar[0].size <= 2**20
    assert len(still_needed(planner)) >= size - 1
