"""Keep a judge busy with a study's duels until the study is finished, or cannot go on."""

import logging
import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from numbers import Integral, Real

from duelist.checks import whole_number
from duelist.errors import DuelistError
from duelist.judges.workers import Call, Judge, Reply, Workers
from duelist.study.duel import (
    SKIP,
    Answer,
    AwaitingAnswer,
    ConflictingAnswer,
    Duel,
    NothingToAsk,
    first_share,
    is_boolean,
    is_fraction,
)
from duelist.study.study import Study
from duelist.verdict.verdict import Verdict
from duelist.wording import printable

log = logging.getLogger("duelist.study")

MAX_WORKERS = 1000
_POLL_SECONDS = 0.05
_SKIPS_IN_A_ROW = 100
_COIN_FLIP_DUELS = 20_000
"""With no tolerance, a pair still undecided after this many is within about 0.01 of a coin flip."""


class JudgeError(DuelistError):
    """The judge keeps failing. `verdict` holds all that it did answer, and `__cause__` its own error."""

    verdict: Verdict


class _Streaks:
    """Counts mishaps in a row, over all duels and for each pair."""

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


def check_calls(workers: int, timeout: float | None, retries: int) -> None:
    whole_number("workers", workers, 1, MAX_WORKERS)
    if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout <= 10**6):
        raise DuelistError(f"timeout must be above 0 and at most a million seconds, not {timeout!r}")
    whole_number("retries", retries, 0)


class Runner:
    def __init__(
        self,
        study: Study,
        judge: Judge,
        workers: int,
        timeout: float | None,
        retries: int,
        name: str | None = None,
    ) -> None:
        self._uncapped = study.budget is None
        if study.settings.goal == "regret" and self._uncapped:
            raise DuelistError("goal regret serves duels without end: give a budget")
        if study.one_at_a_time and workers > 1:
            log.warning("Policy %s allows one pending duel, so one worker is used", study.settings.policy)
            workers = 1
        self._study, self._width, self._retries, self._name = study, workers, retries, name
        self._workers = Workers(judge, timeout, threaded=workers > 1 or timeout is not None)
        self._floats_are_names = any(is_fraction(name) and 0 <= name <= 1 for name in study.options)
        self._left_behind = {duel.id for duel in study.pending()}
        self._failures, self._skips = _Streaks(), _Streaks()
        self._answers = 0
        self._note: str | None = None
        """Why no more is asked."""
        self._error: BaseException | None = None
        """The latest failure."""
        self._given_up: str | None = None
        self.interruption: BaseException | None = None

    def run(self, signals: Iterable[signal.Signals] = (signal.SIGINT,)) -> Verdict:
        """One of `signals` waits for the calls in flight and sets `interruption`; a second does not wait."""
        try:
            with _deferring(signals, self._interrupt):
                while self._fill():
                    if reply := self._workers.next_reply(_POLL_SECONDS):
                        self._take(reply)
        except KeyboardInterrupt as interruption:
            self._interrupt(interruption)
        finally:
            self._workers.close()
        verdict = self._study.verdict()
        if verdict.certified or verdict.impossible:
            return verdict
        if self._error and not self.interruption and (self._given_up or not self._answers):
            text = str(self._error) if isinstance(self._error, DuelistError) else repr(self._error)
            error = JudgeError(f"{self._given_up or 'the judge gave no answer'}: {printable(text)}")
            error.verdict = verdict
            raise error from self._error
        return replace(verdict, notes=(*verdict.notes, f"Stopped early: {self._note}."))

    def _fill(self) -> bool:
        """Start as many calls as are wanted, and say whether there is anything to wait for."""
        in_flight = self._workers.deadlines
        while len(in_flight) < self._width and not self._note and not self._study.finished:
            try:
                self._workers.start(Call(self._study.ask(self._name)))
            except AwaitingAnswer as awaited:
                if awaited.duel not in self._left_behind:
                    return True
                self._study.expire(awaited.duel)
            except NothingToAsk as nothing:
                if not in_flight:
                    self._note = str(nothing)
                break
        return bool(in_flight)

    def _take(self, reply: Reply) -> None:
        duel, answer, error = reply.call.duel, reply.answer, reply.error
        if isinstance(error, KeyboardInterrupt | SystemExit):
            self._study.expire(duel)
            self._interrupt(error)
            return
        if error is None:
            try:
                share = self._share(duel, answer)
            except DuelistError as refusal:
                error = refusal
                # Unlike a garbled reply this will recur, and may sometimes pass for an option's name.
                if is_boolean(answer) or isinstance(answer, Integral):
                    self._give_up("the judge's answer cannot be used", error)
            else:
                self._record(duel, share)
                return
        if not reply.late:
            self._fail(reply.call, error)

    def _share(self, duel: Duel, answer: object) -> float | None:
        if is_fraction(answer) and 0 <= answer <= 1 and not self._floats_are_names:
            return float(answer)
        return first_share(duel, Answer(answer))

    def _record(self, duel: Duel, share: float | None) -> None:
        # A call that timed out may answer after its retry did. The first answer stands.
        with suppress(ConflictingAnswer):
            self._study.tell(duel, SKIP if share is None else None, share=share)
        self._answers += 1
        self._failures.end(duel)
        if share is not None:
            self._skips.end(duel)
        if self._uncapped:
            if share is None and self._skips.extend(duel) >= _SKIPS_IN_A_ROW:
                self._note = f"the judge skipped {_SKIPS_IN_A_ROW} duels in a row; give a budget to go on"
            elif self._answers % _COIN_FLIP_DUELS == 0 and self._stuck_on_a_coin_flip():
                self._note = "a pair is too close to call with no tolerance; give a budget to go on"

    def _stuck_on_a_coin_flip(self) -> bool:
        return self._study.settings.tolerance == 0 and any(
            not edge.proven and edge.wins + edge.ties + edge.losses >= _COIN_FLIP_DUELS
            for edge in self._study.verdict().witness
        )

    def _fail(self, call: Call, error: BaseException) -> None:
        self._study.fail(call.duel, f"{type(error).__name__}: {error}")
        if self._given_up:
            return
        self._error, streak = error, self._failures.extend(call.duel)
        if streak >= 8 + 2 * self._width:
            self._give_up(f"the judge failed {streak} times in a row", error)
        elif call.attempt < self._retries and not self._note:
            with suppress(NothingToAsk):
                self._study.retry(call.duel)
                delay = 0.0 if streak < 3 else min(0.005 * 2**streak, 4.0)
                self._workers.start(Call(call.duel, call.attempt + 1, delay))

    def _give_up(self, reason: str, error: BaseException) -> None:
        self._note = self._given_up = reason
        self._error = error

    def _interrupt(self, interruption: BaseException) -> None:
        self.interruption, self._note = interruption, "it was interrupted"


@contextmanager
def _deferring(signals: Iterable[signal.Signals], noticed: Callable[[BaseException], None]) -> Iterator[None]:
    """Only notice the first signal, and raise KeyboardInterrupt at the next. Others' handlers stay."""
    in_main = threading.current_thread() is threading.main_thread()
    unowned = (signal.default_int_handler, signal.SIG_DFL)
    usual = {each: handler for each in signals if in_main and (handler := signal.getsignal(each)) in unowned}

    def defer(*_: object) -> None:
        for each in usual:
            signal.signal(each, signal.default_int_handler)
        noticed(KeyboardInterrupt())
        log.warning("Waiting for the calls in flight; interrupt again to abandon them")

    for each in usual:
        signal.signal(each, defer)
    try:
        yield
    finally:
        for each, handler in usual.items():
            signal.signal(each, handler)
