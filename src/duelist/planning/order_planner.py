"""Which ranking or top k to pursue, and what proving it still needs."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.claims.claim import OrderClaim
from duelist.claims.costs import MOST_COST
from duelist.claims.ordering import REFUTED, Ordering, gather_cycles, new_ordering
from duelist.claims.registry import ORDER_CLAIMS, plan_order
from duelist.compiling import Kernel, compiled
from duelist.evidence.betting import STRICT, bets_for, log_wealth
from duelist.evidence.pairs import Pairs, row_of
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import DIRECT, REFUTING, Witness, new_witness, set_edges
from duelist.model.pair_guess import Model, guess, new_model
from duelist.planning.appraisal import FULL_FIT, fit, forecast
from duelist.planning.edge_costs import DUELS, Aim, Pricing, edge_cost

# Among too many options to plan for, edges are sampled at this many distances in the order, this many at
# each, and the strengths get only a few fitting steps.
_DISTANCES, _EDGES_AT_EACH, _ROUGH_FIT = 60, 50, 6


class OrderPlanner(NamedTuple):
    pricing: Pricing
    model: Model
    ordering: Ordering
    """Empty if there are too many options to plan for."""
    witness: Witness
    claim: int
    top: int
    """0 for a ranking."""


def new_order_planner(pairs: Pairs, thresholds: Thresholds, claim: OrderClaim) -> OrderPlanner:
    size, aim = pairs.size, Aim(measure=DUELS, tolerance=thresholds.tolerance)
    pricing = Pricing(
        pairs, bets_for(thresholds.tolerance), claim.bars(size, thresholds), np.zeros(size), aim
    )
    planned = size if size <= claim.most_options else 0
    witness = new_witness(planned * (planned - 1) // 2 if planned else _DISTANCES * _EDGES_AT_EACH)
    ordering, number = new_ordering(np.arange(planned)), ORDER_CLAIMS.index(claim)
    return OrderPlanner(pricing, new_model(size), ordering, witness, number, int(thresholds.top or 0))


@compiled
def reorder(planner: OrderPlanner) -> None:
    """Improve the last order, and list its witness."""
    pricing, pairs, cost = planner.pricing, planner.pricing.pairs, planner.ordering.cost
    for a in range(pairs.size):
        for b in range(pairs.size):
            row = row_of(pairs, a, b)
            if log_wealth(pairs, pricing.bets, row, int(b > a), STRICT) >= pricing.bars[REFUTING]:
                cost[a, b] = REFUTED
            elif a != b:
                guessed = guess(planner.model, pairs, a, b, row)
                cost[a, b] = min(edge_cost(pricing, a, b, row, guessed, False)[0], MOST_COST)
    gather_cycles(planner.ordering)
    plan_order(planner.claim, planner.ordering, planner.top, planner.witness)


def _fit_or_forecast(planner: OrderPlanner, fitting_steps: int, forecasts: Floats) -> None:
    fit(planner, fitting_steps)
    if len(forecasts) and len(planner.ordering.order):
        planner.pricing.now.measure = DUELS
        reorder(planner)
    forecast(planner, forecasts)
    planner.pricing.now.measure = DUELS


_run = Kernel(_fit_or_forecast, "the planner of orders")


def by_strength(planner: OrderPlanner) -> Ints:
    """The options, strongest first, which is where the next plan then starts."""
    planned = len(planner.ordering.order)
    _run(planner, FULL_FIT if planned else _ROUGH_FIT, np.zeros((0, 2)))
    order = np.argsort(-planner.model.strength, kind="stable")
    planner.ordering.order[:] = order[:planned]
    return order


def order_forecasts(planner: OrderPlanner) -> Floats:
    """Plan, and give each edge's duels and strength. A sampled edge has those of all that it stands for."""
    order, forecasts = by_strength(planner), np.zeros((len(planner.witness.edges), 2))
    stands_for = np.ones(len(forecasts))
    if not len(planner.ordering.order):
        upper, lower, stands_for = _sampled_places(len(order), planner.top)
        edges = np.column_stack([order[upper], order[lower], np.full(len(upper), DIRECT)])
        set_edges(planner.witness, order[0], edges)
    _run(planner, 0, forecasts)
    forecasts[: len(stands_for), 0] *= stands_for
    return forecasts


def _sampled_places(size: int, top: int) -> tuple[Ints, Ints, Floats]:
    """The upper and lower places of some edges, and how many each stands for. Close ones cost the most."""
    bounds, samples = np.unique(np.geomspace(1, size, _DISTANCES + 1).round().astype(int)), []
    for nearest, width in zip(bounds, np.diff(bounds), strict=False):
        distance = nearest + width // 2
        first, end = (max(top - distance, 0), min(top, size - distance)) if top else (0, size - distance)
        count = min(end - first, _EDGES_AT_EACH)
        upper = first + (2 * np.arange(count) + 1) * (end - first) // (2 * count)
        samples.append((upper, upper + distance, np.full(count, width * (end - first) / count)))
    uppers, lowers, weights = map(np.concatenate, zip(*samples, strict=True))
    return uppers, lowers, weights
