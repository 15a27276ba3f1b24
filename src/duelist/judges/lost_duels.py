"""Find the duels that an earlier run asked and never saw answered, as after a crash."""

import json
import os
import platform
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from duelist.errors import DuelistError
from duelist.judges.digests import digest
from duelist.study.duel import Duel, NothingToAsk
from duelist.study.reports import Entry
from duelist.study.study import Study

_SECONDS_BETWEEN_LOOKS = 1.0
_CLOCK_DRIFT_SECONDS = 5.0
"""A process's start time is worked out from the clock, and so moves when the clock is corrected."""


class _Run(NamedTuple):
    process: int
    process_began: float
    began: float

    @property
    def alive(self) -> bool:
        if self.process == os.getpid():
            return self in _runs_here
        began = _start_of(self.process)
        return began is not None and abs(began - self.process_began) < _CLOCK_DRIFT_SECONDS


_runs_here: set[_Run] = set()


class LostDuels:
    """One judge's lost duels.

    A note in the study lists the judge's runs on this machine. A pending duel is lost unless a run that is
    still alive could have asked it. Runs on other machines cannot be seen, so their duels may be asked twice.
    """

    def __init__(self, study: Study, judge: str | None) -> None:
        self._study, self._judge = study, judge
        self._key = f"runs on {digest(platform.node())[:12]} of judge {judge!r}"
        self._run: _Run | None = None
        self._next_look = 0.0
        self.waiting: deque[Entry] = deque()
        """Oldest first."""

    @contextmanager
    def running(self) -> Iterator[None]:
        """Find what is lost, and let other processes know that this run's duels are not."""
        if not self._study.stored or self._study.finished:
            yield
            return
        self._run = run = _Run(os.getpid(), _start_of(os.getpid()) or 0.0, time.time())
        _runs_here.add(run)
        try:
            expired = [each for each in self._study.history(self._judge) if each.status == "expired"]
            self.waiting.extend(each for each in expired if each.judge == self._judge)
            with self._study.batch():
                self._list([*self._listed(), run])
                self._collect()
            yield
            # After an error the store may be out of reach. The entry is then cleared as a dead run's is.
            with suppress(DuelistError), self._study.batch():
                self._list([each for each in self._listed() if each != run])
        finally:
            _runs_here.discard(run)

    def look_again(self) -> None:
        """Take over from the judge's other runs if they have all died. Call it with no duel in flight."""
        if self._run and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            others = [each for each in self._listed() if each != self._run]
            if others and not any(each.alive for each in others):
                with self._study.batch():
                    self._collect()

    def claim(self) -> Duel | None:
        """The next lost duel, counted as one more call."""
        while self.waiting:
            lost, claimed = self.waiting[0], None
            with suppress(NothingToAsk), self._study.batch():
                now = self._study.entry(lost.id)
                if now.at == lost.at or now.status == "expired":  # Otherwise another run has claimed it.
                    self._study.retry(lost.id)
                    claimed = Duel(lost.id, lost.first, lost.second, lost.case, lost.judge)
            self.waiting.popleft()
            if claimed:
                return claimed
        return None

    def _collect(self) -> None:
        assert self._run
        alive = [each.began for each in self._listed() if each != self._run and each.alive]
        pending = [self._study.entry(duel) for duel in self._study.pending() if duel.judge == self._judge]
        lost = [each for each in pending if all(each.at.timestamp() < began for began in alive)]
        self.waiting = deque(sorted([*self.waiting, *lost], key=lambda each: each.id))
        if not alive:
            self._list([self._run])

    def _listed(self) -> list[_Run]:
        return [_Run(*each) for each in json.loads(self._study.recall(self._key) or "[]")]

    def _list(self, runs: list[_Run]) -> None:
        self._study.remember(self._key, json.dumps(runs), replace=True)


def _start_of(process: int) -> float | None:
    """When a process began, which tells it from a later one with the same number. None if it has ended."""
    import psutil

    with suppress(psutil.Error):
        found = psutil.Process(process)
        if found.status() != psutil.STATUS_ZOMBIE:
            return float(found.create_time())
    return None
