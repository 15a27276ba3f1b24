"""The claims by name, and by number for compiled code."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

from duelist.checks import whole_number
from duelist.claims import ranking, top
from duelist.claims.claim import Claim, OrderClaim
from duelist.compiling import pasted
from duelist.errors import DuelistError, unknown_name
from duelist.evidence.tallies import MAX_OPTIONS
from duelist.evidence.thresholds import Thresholds

_FILES = (
    "condorcet",
    "copeland",
    "top_cycle",
    "uncovered",
    "banks",
)
_MODULES = tuple(import_module(f"duelist.claims.{name}") for name in _FILES)
CLAIMS: tuple[Claim, ...] = tuple(module.CLAIM for module in _MODULES)
ORDER_CLAIMS = (ranking.CLAIM, top.CLAIM)
_WINNER_CLAIMS = {claim.name: claim for claim in CLAIMS}


def target_named(name: object) -> str:
    """The usual spelling of a winner set's name, or "ranking"."""
    known = [*_WINNER_CLAIMS, ranking.CLAIM.name]
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if key == "borda":
        raise DuelistError(f"head-to-head wins cannot certify a borda winner: choose from {', '.join(known)}")
    if key not in known:
        raise unknown_name("target", name, known)
    return key


def claim_named(name: object) -> Claim:
    if (key := target_named(name)) not in _WINNER_CLAIMS:
        raise DuelistError(f"a {key} has no one winner: choose a target from {', '.join(_WINNER_CLAIMS)}")
    return _WINNER_CLAIMS[key]


def order_claim(thresholds: Thresholds) -> OrderClaim:
    return ranking.CLAIM if thresholds.top is None else top.CLAIM


def claim_for(thresholds: Thresholds, size: int | None = None) -> Claim | OrderClaim:
    """What is asked, checked against the number of options if that is given."""
    target = target_named(thresholds.target)
    if thresholds.top is None:
        return ranking.CLAIM if target == ranking.CLAIM.name else claim_named(target)
    if target != Thresholds.target:
        raise DuelistError(f"top and target {target} ask different questions: give only one of them")
    most = math.inf if size is None else size - 1
    if whole_number("top", thresholds.top, 1, MAX_OPTIONS) > most:
        raise DuelistError(
            f"top must be less than the number of options, {size:,}, not {thresholds.top:,}. "
            "To put them all in order, ask for a ranking"
        )
    return top.CLAIM


def check_certifiable(thresholds: Thresholds, size: int) -> None:
    """Refuse to work toward a certificate for the order of too many options."""
    claim = claim_for(thresholds, size)
    if isinstance(claim, OrderClaim) and thresholds.until == "certified" and size > claim.most_options:
        sought = f"a top {thresholds.top}" if thresholds.top else "a ranking"
        raise DuelistError(
            f"{sought} can be certified among at most {claim.most_options:,} options, not {size:,}: "
            "use until=likely, with a budget"
        )


def _by_number(first: Any, *others: Any) -> Callable[..., Any]:
    """A compiled function that calls one of these, since Numba caches no function that is passed one."""
    if not others:
        return pasted(lambda number, table, leader, witness: first(table, leader, witness))
    later = _by_number(*others)

    @pasted
    def call(number: int, table: Any, leader: int, witness: Any) -> Any:
        return later(number - 1, table, leader, witness) if number else first(table, leader, witness)

    return call


prove = _by_number(*(claim.prove for claim in CLAIMS))
plan = _by_number(*(claim.plan for claim in CLAIMS))
plan_order = _by_number(*(claim.plan for claim in ORDER_CLAIMS))
