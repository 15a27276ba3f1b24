"""The claims by name, and by number for compiled code."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from duelist.claims.claim import Claim
from duelist.compiling import pasted
from duelist.errors import DuelistError, unknown_name

_FILES = (
    "condorcet",
    "copeland",
    "top_cycle",
    "uncovered",
    "banks",
)
_MODULES = tuple(import_module(f"duelist.claims.{name}") for name in _FILES)
CLAIMS: tuple[Claim, ...] = tuple(module.CLAIM for module in _MODULES)


def claim_named(name: object) -> Claim:
    known = {claim.name: claim for claim in CLAIMS}
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if key == "borda":
        raise DuelistError(f"head-to-head wins cannot certify a borda winner: choose from {', '.join(known)}")
    if key not in known:
        raise unknown_name("target", name, known)
    return known[key]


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
