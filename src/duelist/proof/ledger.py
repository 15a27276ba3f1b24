"""The stopping rule: which edges are proven so far, and whether they hold a witness."""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Scalars, scalars
from duelist.compiling import Kernel, compiled
from duelist.evidence.betting import bets_for, duels_within, log_wealth
from duelist.evidence.counts import Counts, add, add_all, meeting, new_counts
from duelist.evidence.proof import Proven, find_proof, new_proven, set_bar
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import CODES, DIRECT, FULL, Witness, new_witness
from duelist.planning.planner import best_guess, new_planner


class Book(NamedTuple):
    counts: Counts
    bets: Floats
    proven: Proven
    witness: Witness
    leeway: Floats
    """For each row of the counts, how many more answers cannot change its grade."""
    now: Scalars


class Ledger:
    """Follows answers one by one, at a cost that does not grow with their number."""

    def __init__(self, size: int, thresholds: Thresholds) -> None:
        thresholds.require_certifiable()
        direct_bar, full_bar = thresholds.bars(size)
        now = scalars(
            target=CODES[thresholds.target],
            direct_bar=direct_bar,
            full_bar=full_bar,
            preferred=0,
            regrade=True,
            certified=False,
        )
        counts, bets = new_counts(size), bets_for(thresholds.tolerance)
        self.book = Book(counts, bets, new_proven(size), new_witness(size), np.zeros(len(counts.pairs)), now)
        self._thresholds = thresholds
        self._answer = np.zeros((1, 2), np.int64), np.zeros(1)

    def absorb(self, tallies: Tallies) -> None:
        add_all(self.book.counts, tallies.records)
        self.book.now.regrade = True

    def add(self, a: int, b: int, share: float, weight: float = 1.0) -> None:
        """Count a's share of a duel with b; a weight of −1 takes it back."""
        pairs, shares = self._answer
        pairs[0], shares[0] = (a, b), share
        _enter(self.book, pairs, shares, float(weight))

    def certified(self) -> int | None:
        if self.book.now.regrade:
            pairs, shares = self._answer
            _enter(self.book, pairs[:0], shares[:0], 1.0)
        return int(self.book.witness.now.leader) if self.book.now.certified else None

    def best_guess(self) -> int:
        """A certified option or, until there is one, the option that a verdict would name."""
        certified = self.certified()
        return best_guess(new_planner(self.book.counts, self._thresholds)) if certified is None else certified

    def scan(self, trace: Ints) -> tuple[int, int] | None:
        """Count rows of (round, winner, loser) up to the first certificate: its round and its option."""
        pairs = np.ascontiguousarray(trace[:, 1:], np.int64)
        row = _enter(self.book, pairs, np.ones(len(pairs)), 1.0)
        return None if row < 0 else (int(trace[row, 0]), int(self.book.witness.now.leader))


def _enter_answers(book: Book, pairs: Ints, shares: Floats, weight: float) -> int:
    """The first answer after which there is a certificate, or −1."""
    now = book.now
    if now.regrade:
        for row in range(1, book.counts.now.met + 1):
            _grade(book, row)
        now.certified = find_proof(book.proven, now.target, now.preferred, book.witness)
        now.regrade = False
    for answer in range(len(pairs)):
        row = add(book.counts, pairs[answer, 0], pairs[answer, 1], shares[answer], weight)
        book.leeway[row] -= 1
        if book.leeway[row] < 0 or weight != 1:
            rose, fell = _grade(book, row)
            if fell if now.certified else rose:
                now.certified = find_proof(book.proven, now.target, now.preferred, book.witness)
        if now.certified:
            return answer
    return -1


@compiled
def _grade(book: Book, row: int) -> tuple[bool, bool]:
    """Regrade a pair both ways, and say whether a claim rose, and whether one fell."""
    a, b, wins, ties, losses = meeting(book.counts, row)
    bars = -math.inf, book.now.direct_bar, book.now.full_bar, math.inf
    rose = fell = False
    leeway = math.inf
    for _ in range(2):
        wealth = log_wealth(book.bets, wins, ties, losses)
        bar, before = int(wealth >= bars[DIRECT]) + int(wealth >= bars[FULL]), book.proven.bar[a, b]
        if bar != before:
            rose, fell = rose or bar > before, fell or bar < before
            set_bar(book.proven, a, b, bar)
        leeway = min(leeway, duels_within(book.bets, wealth - bars[bar], bars[bar + 1] - wealth))
        a, b, wins, losses = b, a, losses, wins
    book.leeway[row] = leeway
    return rose, fell


_enter = Kernel(_enter_answers, "the stopping rule")
