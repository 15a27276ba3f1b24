"""What the edges of a planned witness still need, whatever it is a witness of."""

from typing import Protocol

from duelist.arrays import Floats
from duelist.compiling import pasted
from duelist.evidence.pairs import row_of
from duelist.evidence.witness import DIRECT, FULL, OUTRIGHT, Witness
from duelist.model.pair_guess import Model, guess, refit
from duelist.planning.edge_costs import FORECAST, Pricing, edge_cost

FULL_FIT = 200
"""Enough fitting steps to start from nothing."""


class Plan(Protocol):
    @property
    def pricing(self) -> Pricing: ...
    @property
    def model(self) -> Model: ...
    @property
    def witness(self) -> Witness: ...


@pasted
def fit(plan: Plan, most_steps: int) -> None:
    for _ in range(most_steps):
        if refit(plan.model, plan.pricing.pairs) < 0.003:
            break


@pasted
def appraise(plan: Plan, edge: int) -> tuple[float, float]:
    """The cost and the strength of one edge of the witness."""
    edges, pairs = plan.witness.edges, plan.pricing.pairs
    a, b, bar = int(edges[edge, 0]), int(edges[edge, 1]), edges[edge, 2]
    row = row_of(pairs, a, b)
    guessed = guess(plan.model, pairs, a, b, row)
    direct, full, outright, strength = edge_cost(plan.pricing, a, b, row, guessed, bar == OUTRIGHT)
    return direct if bar == DIRECT else full if bar == FULL else outright, strength


@pasted
def forecast(plan: Plan, forecasts: Floats) -> None:
    """Fill a row for each edge with the duels that it is expected to need, and its strength."""
    plan.pricing.now.measure = FORECAST
    for edge in range(min(plan.witness.now.length, len(forecasts))):
        forecasts[edge, 0], forecasts[edge, 1] = appraise(plan, edge)
