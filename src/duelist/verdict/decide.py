"""From tallies to a verdict."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints
from duelist.errors import DuelistError
from duelist.evidence.betting import STRICT
from duelist.evidence.pairs import rows_for
from duelist.evidence.tallies import MAX_OPTIONS, Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.weights import as_recorded
from duelist.evidence.witness import FULL, edges_of
from duelist.planning.planner import likeliest_first, new_planner, still_needed
from duelist.proof.ledger import Ledger
from duelist.verdict.contenders import contenders
from duelist.verdict.cycles import significant_cycles
from duelist.verdict.findings import Edge
from duelist.verdict.verdict import Verdict


class Certificate(NamedTuple):
    winner: int
    edges: Ints
    """Rows of (winner, loser, bar)."""


def decide(
    tallies: Tallies, thresholds: Thresholds, notes: Iterable[str] = (), kept: Certificate | None = None
) -> Verdict:
    """`kept` is a certificate that a study reached before, which later duels do not undo."""
    names = tallies.options
    if not 0 < len(names) <= MAX_OPTIONS:
        raise DuelistError(f"a verdict takes from 1 to {MAX_OPTIONS:,} options, not {len(names):,}")
    ledger = Ledger.of(tallies, thresholds)
    planner = new_planner(ledger.pairs, thresholds)
    order = likeliest_first(planner).tolist()
    winner, edges, needed = order[0], edges_of(planner.witness), np.zeros((0, 3), np.int64)

    proved = ledger.certified(np.array(order))
    certificates = [] if proved is None else [Certificate(proved, edges_of(ledger.witness))]
    certificates += [kept] if kept else []
    impossible = not certificates and ledger.impossible()
    if certificates:
        winner, edges = min(certificates, key=lambda each: order.index(each.winner))
    elif not impossible:
        needed = still_needed(planner)
        if planner.witness.now.leader == winner:  # Then show the witness that the next pairs would finish.
            edges = edges_of(planner.witness)

    rows, sides = rows_for(ledger.pairs, edges[:, 0], edges[:, 1], adding=False), edges[:, 0] > edges[:, 1]
    records = as_recorded(ledger.pairs, tallies, thresholds)
    results = np.where(sides[:, None], records.results[rows, ::-1], records.results[rows])
    proven = bool(certificates) | (ledger.proven.cleared[rows, sides.astype(int)] >= edges[:, 2])
    significant = ledger.significant_wins()
    strict_bars = ledger.claim.bars(len(names), replace(thresholds, tolerance=0.0))[
        edges[:, 2].clip(max=FULL)
    ]
    outright = (ledger.pairs.wealth[rows, sides.astype(int), STRICT] >= strict_bars).all()
    running = contenders(ledger, edges if certificates else edges[:0])
    others = [option for option in order if running[option] and option != winner]
    return Verdict(
        winner=names[winner],
        certified=bool(certificates),
        outright=bool(certificates) and bool(outright or not thresholds.tolerance),
        witness=tuple(
            Edge(names[a], names[b], wins, ties, losses, holds)
            for (a, b, _), (wins, ties, losses), holds in zip(
                edges.tolist(), results.tolist(), proven.tolist(), strict=True
            )
        ),
        contenders=() if impossible else tuple(names[option] for option in [winner, *others]),
        cycles=tuple(
            tuple(names[each] for each in cycle) for cycle in significant_cycles(significant, order)
        ),
        impossible=impossible,
        edges=edges,
        needed=needed,
        significant=significant,
        thresholds=thresholds,
        tallies=tallies,
        pairs=ledger.pairs,
        records=records,
        notes=tuple(notes),
    )
