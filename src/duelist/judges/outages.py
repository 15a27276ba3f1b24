"""Wait for a store that has failed, while there are paid answers to put in it."""

import logging
import time

from duelist.errors import DuelistError
from duelist.study.duel import Answer, Duel
from duelist.wording import counted

log = logging.getLogger("duelist.study")

_SERVER_PATIENCE_SECONDS = 600.0
_FILE_PATIENCE_SECONDS = 30.0
"""A server comes back by itself, but a deleted file or a full disk seldom does."""
_SECONDS_BETWEEN_TRIES = 0.5


class AnswersNotStored(DuelistError):
    """The store did not come back. `answers` has each duel with its answer, ready for `Study.tell`."""

    answers: list[tuple[Duel, Answer]]


class Outage:
    def __init__(self, location: str) -> None:
        self._patience = _SERVER_PATIENCE_SECONDS if "://" in location else _FILE_PATIENCE_SECONDS
        self.failure: DuelistError | None = None
        """The store's latest error, until it works again."""
        self._began = 0.0

    @property
    def hopeless(self) -> bool:
        return time.monotonic() - self._began > self._patience

    def note(self, failure: DuelistError) -> None:
        if self.failure is None:
            self._began = time.monotonic()
            log.warning("%s. Holding the answers for up to %g s; Ctrl-C gives up", failure, self._patience)
        self.failure = failure

    def pause(self) -> None:
        time.sleep(_SECONDS_BETWEEN_TRIES)

    def raise_if_unresolved(self, answers: list[tuple[Duel, Answer]]) -> None:
        """At the end of a run, with the answers that are still not stored."""
        if answers:
            listed = "; ".join(_describe(duel, answer) for duel, answer in answers)
            cause = self.failure or "the wait for the store was interrupted"
            error = AnswersNotStored(f"{cause}. {counted(len(answers), 'answer')} not stored: {listed}")
            error.answers = answers
            raise error
        if self.failure:
            raise self.failure

    def end(self) -> None:
        if self.failure is not None:
            self.failure = None
            log.warning("The store is back")


def _describe(duel: Duel, answer: Answer) -> str:
    words = {1.0: "first", 0.0: "second", 0.5: "tie", None: "skip"}
    return f"duel {duel.id} ({duel.first!r} against {duel.second!r}) {words.get(answer.share, answer.share)}"
