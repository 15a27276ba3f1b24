"""Count a judge's failures, and report them without its keys."""

import traceback
from collections import Counter

from duelist.errors import DuelistError
from duelist.redaction import redact
from duelist.study.duel import Duel
from duelist.verdict.verdict import Verdict
from duelist.wording import printable


class JudgeError(DuelistError):
    """The judge keeps failing. `verdict` holds all that it did answer, and `__cause__` its own error."""

    verdict: Verdict


class Streaks:
    """Counts failures or skips in a row, over all duels and for each pair."""

    def __init__(self) -> None:
        self._overall = 0
        self._by_pair: Counter[frozenset[object]] = Counter()

    def extend(self, duel: Duel) -> int:
        pair = frozenset((duel.first, duel.second))
        self._overall += 1
        self._by_pair[pair] += 1
        return max(self._overall, self._by_pair[pair])

    def end(self, duel: Duel) -> None:
        self._overall = 0
        self._by_pair.pop(frozenset((duel.first, duel.second)), None)


def judge_error(reason: str, cause: BaseException, verdict: Verdict) -> JudgeError:
    text = str(cause) if isinstance(cause, DuelistError) else repr(cause)
    error = JudgeError(f"{reason}: {printable(redact(text))}")
    error.verdict = verdict
    # Python prints the cause of an uncaught error too, so one that cannot be masked is left out.
    cause.args = tuple(redact(each) if isinstance(each, str) else each for each in cause.args)
    printed = "".join(traceback.format_exception(cause, limit=0))
    error.__cause__ = cause if redact(printed) == printed else None
    return error
