"""From tallies to a verdict."""

from collections.abc import Iterable

import numpy as np

from duelist.arrays import Ints
from duelist.errors import DuelistError
from duelist.evidence.counts import records_of
from duelist.evidence.tallies import MAX_OPTIONS, Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import Witness
from duelist.planning.planner import best_guess, new_planner, still_needed
from duelist.proof.ledger import Ledger
from duelist.tournament.targets import Target
from duelist.verdict.ruling_out import contenders, significant_cycles, significant_wins
from duelist.verdict.verdict import Edge, Verdict

_NEXT_PAIRS = 10


def decide(tallies: Tallies, thresholds: Thresholds, notes: Iterable[str] = ()) -> Verdict:
    names = tallies.options
    if not 0 < len(names) <= MAX_OPTIONS:
        raise DuelistError(f"a verdict takes from 1 to {MAX_OPTIONS:,} options, not {len(names):,}")
    ledger = Ledger(len(names), thresholds)
    ledger.absorb(tallies)
    book = ledger.book
    planner = new_planner(book.counts, thresholds)
    winner = book.now.preferred = best_guess(planner)
    likeliest_first = np.argsort(-planner.points, kind="stable")
    witness = _edges(planner.witness)
    proof = ledger.certified()
    certified = proof is not None
    records = tallies.records
    significant = significant_wins(records, thresholds)
    impossible = (
        thresholds.target is Target.CONDORCET and not certified and len(set(significant[:, 1])) == len(names)
    )
    needed: list[tuple[int, int, int]] = []
    if proof is not None:
        winner, witness = proof, _edges(book.witness)
    elif not impossible:
        needed = still_needed(planner)
        if planner.witness.now.leader == winner:  # Then show the witness that the next pairs would finish.
            witness = _edges(planner.witness)
    standing = contenders(records, book.proven.bar, witness if certified else witness[:0], thresholds.target)
    others = [int(option) for option in likeliest_first if standing[option] and option != winner]
    results = records_of(book.counts, witness[:, :2])
    return Verdict(
        winner=names[winner],
        certified=certified,
        witness=tuple(
            Edge(names[a], names[b], wins, ties, losses, bool(book.proven.bar[a, b] >= bar))
            for (a, b, bar), (wins, ties, losses) in zip(witness.tolist(), results.tolist(), strict=True)
        ),
        contenders=() if impossible else tuple(names[option] for option in [winner, *others]),
        cycles=tuple(
            tuple(names[option] for option in cycle)
            for cycle in significant_cycles(significant, likeliest_first)
        ),
        impossible=impossible,
        next_pairs=tuple((names[a], names[b]) for a, b, _ in needed[:_NEXT_PAIRS]),
        next_pair_comparisons=tuple(duels for _, _, duels in needed[:_NEXT_PAIRS]),
        remaining=None if impossible else sum(duels for _, _, duels in needed),
        thresholds=thresholds,
        tallies=tallies,
        notes=tuple(notes),
    )


def _edges(witness: Witness) -> Ints:
    return witness.edges[: witness.now.length].copy()
