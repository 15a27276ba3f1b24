"""Which option to name, in the same way for a study, a log and a simulated run."""

from duelist.evidence.witness import DIRECT
from duelist.planning.planner import likeliest_first, new_planner
from duelist.proof.ledger import Ledger


def named_winner(ledger: Ledger) -> int:
    """The likeliest of the certified options or, if there is none, of all."""
    certified = ledger.certified()
    # Any other option's witness would give this one a loss.
    if certified is not None and not ledger.proven.losses[DIRECT, certified]:
        return certified
    order = likeliest_first(new_planner(ledger.pairs, ledger.thresholds))
    certified = None if certified is None else ledger.certified(order)
    return int(order[0]) if certified is None else certified
