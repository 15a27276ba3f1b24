"""Whether a study has reached its end, and what its verdict should add."""

from duelist.proof.ledger import Ledger
from duelist.study.events import Event
from duelist.study.journal import Journal
from duelist.study.state import StudyState
from duelist.tournament.targets import Target
from duelist.verdict.decide import decide


class Stopping:
    """Follows the evidence answer by answer."""

    def __init__(self, state: StudyState) -> None:
        self._state = state
        self._ledger = Ledger(len(state.active), state.thresholds)
        self._ledger.absorb(state.tallies())
        self._impossible = False
        self._answers = self._next_look = 0

    def follow(self, event: Event, was_pending: bool) -> None:
        if event.share is not None and (pair := self._state.placed(event)):
            self._ledger.add(*pair, event.share)
            self._answers += 1

    @property
    def finished(self) -> bool:
        if self._ledger.certified() is not None:
            return True
        # Ruling out a Condorcet winner takes a whole verdict, so it is tried only every few percent.
        if self._state.settings.target == Target.CONDORCET and self._answers >= self._next_look:
            self._impossible = decide(self._state.tallies(), self._state.thresholds).impossible
            self._next_look = self._answers + (1 if self._impossible else 10 + self._answers // 20)
        return self._impossible


def is_finished(journal: Journal) -> bool:
    return journal.view(Stopping, lambda: Stopping(journal.state)).finished


def notes_on(state: StudyState) -> tuple[str, ...]:
    settings, judges = state.settings, state.judges.values()
    skips, failures = sum(judge.skips for judge in judges), sum(judge.failures for judge in judges)
    repeats = round(sum(map(sum, state.reused.values())))
    retired = len(state.names) - len(state.active)
    notes = []
    if settings.cases:
        notes.append(
            f"This is about the average over the cases ({len(settings.cases):,}), drawn at random; "
            "another option may be better on any one of them."
        )
    if settings.earlier:
        notes.append(f"Comparisons taken from earlier results: {settings.earlier['comparisons']:,}.")
    if retired:
        notes.append(f"Options retired or left out, whose results are not used: {retired:,}.")
    if repeats:
        notes.append(f"Draws that reused an answer of the deterministic judge, for free: {repeats:,}.")
    if skips or failures:
        notes.append(f"Counted for neither side: {skips:,} skipped and {failures:,} failed.")
    return tuple(notes)
