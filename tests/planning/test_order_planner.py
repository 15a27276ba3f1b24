import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from duelist.claims import ranking, top
from duelist.claims.ordering import REFUTED, gather_cycles, new_ordering
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import edges_of, new_witness
from duelist.planning.planner import new_planner, still_needed
from duelist.proof.ledger import Ledger


def random_pairs(size, duels):
    rng = np.random.default_rng(0)
    strengths, first = rng.normal(size=size), rng.integers(size, size=duels)
    second = (first + rng.integers(1, size, duels)) % size
    won = rng.logistic(size=duels) < strengths[first] - strengths[second]
    return Ledger.of(
        Tallies(tuple(range(size)), first, second, 1.0 * won, np.ones(duels)), Thresholds()
    ).pairs


@pytest.mark.parametrize("k", [0, 1, 3])
def test_no_plan_holds_a_refuted_edge_and_only_cycles_share_a_tier(k):
    rng, size = np.random.default_rng(k), 8
    for _ in range(100):
        ordering, witness = new_ordering(rng.permutation(size)), new_witness(size**2)
        signs = np.triu(rng.choice([-1, 0, 0, 1], (size, size)), 1)
        beats = signs - signs.T > 0
        ordering.cost[:] = np.where(beats.T, REFUTED, rng.exponential(100, (size, size))) * (1 - np.eye(size))
        gather_cycles(ordering)
        cycles = connected_components(beats, connection="strong")[1]
        assert np.array_equal(cycles[:, None] == cycles, ordering.cycle[:, None] == ordering.cycle)
        claim = top.CLAIM if k else ranking.CLAIM
        claim.plan(ordering, k, witness)
        edges = edges_of(witness)
        assert not beats[edges[:, 1], edges[:, 0]].any()
        assert claim.prove(edges, np.arange(size), k) is not None


@pytest.mark.parametrize("k", [0, 2])
def test_a_plan_moves_to_the_order_that_is_cheapest_to_finish(k):
    ordering, witness, places = new_ordering(np.arange(6)[::-1]), new_witness(15), np.arange(6)
    ordering.cost[:] = np.where(places[:, None] > places, 50, 0)
    (top if k else ranking).plan(ordering, k, witness)
    assert not ordering.cost[*edges_of(witness)[:, :2].T].any()


@pytest.mark.parametrize("thresholds", [Thresholds("ranking"), Thresholds(top=10)])
def test_a_sample_of_edges_estimates_what_all_need(thresholds):
    pairs = random_pairs(200, 20_000)
    planner = new_planner(pairs, thresholds)
    sampling = planner._replace(
        ordering=new_ordering(np.arange(0)), model=new_planner(pairs, thresholds).model
    )
    assert still_needed(sampling)[:, 2].sum() == pytest.approx(still_needed(planner)[:, 2].sum(), rel=0.3)


def test_very_many_options_get_few_edges():
    needed = still_needed(new_planner(random_pairs(50_000, 50_000), Thresholds("ranking")))
    assert len(needed) <= 3000
    assert needed[:, 2].sum() > 50_000**2
