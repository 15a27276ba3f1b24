"""What a study's events add up to."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from duelist.arrays import Name
from duelist.errors import DuelistError
from duelist.evidence.tallies import Tallies, split_share
from duelist.evidence.thresholds import Thresholds
from duelist.study.draws import draw
from duelist.study.events import Event, unordered
from duelist.study.settings import Settings

Pair: TypeAlias = tuple[int, int]
Counts: TypeAlias = defaultdict[Pair, list[float]]
"""The wins, ties and losses of the option shown first."""


@dataclass
class JudgeCounts:
    answers: int = 0
    skips: int = 0
    failures: int = 0
    first_share: float = 0.0
    """What all the answers gave to the option shown first."""


class StudyState:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.seq = 1
        self.last_id = 0
        self.asked_here = False
        """Whether this process has asked a duel since it read the study."""
        self.closed = True
        """Whether it is certain that no duel after `last_id` was asked, and then lost to a power cut."""
        self.budget: int | None = None
        self.calls = 0
        self.comparisons = 0
        self.served = 0
        """Duels of an option with itself."""
        self.pending: dict[int | None, Event] = {}
        """Oldest first."""
        self.notes: dict[str, str] = {}
        self.draws: defaultdict[Pair, int] = defaultdict(int)
        """How many times an order and a case have been drawn for each pair."""
        self.judges: defaultdict[str | None, JudgeCounts] = defaultdict(JudgeCounts)
        self.paid: Counts = defaultdict(lambda: [0.0, 0.0, 0.0])
        self.reused: Counts = defaultdict(lambda: [0.0, 0.0, 0.0])

        self.names = list(settings.options)
        """Every option ever listed, by number."""
        self.active = list(range(len(self.names)))
        self.roster_changed = False
        self.earlier = np.zeros((0, 5))
        """Rows of (first, second, wins, ties, losses)."""
        self.seed = settings.seed
        """For drawing orders and cases."""
        if settings.earlier:
            self._start_from(settings.earlier)
        self._index()

    def _start_from(self, earlier: dict[str, Any]) -> None:
        here, there = set(self.names), set(earlier["options"])
        if len(here & there) < 2:
            raise DuelistError(
                f"the earlier results are about other options, such as {earlier['options'][0]!r}: "
                "use the same names in both"
            )
        # Options left out may have been left out for their results, so they count as retired.
        self.names += [name for name in earlier["options"] if name not in here]
        self.roster_changed = here != there or earlier["ever_listed"] > 0
        self._index()
        self.earlier = np.array(earlier["rows"], float).reshape(-1, 5)
        numbers = np.array([self.numbers[name] for name in earlier["options"]])
        self.earlier[:, :2] = numbers[self.earlier[:, :2].astype(int)]
        self.comparisons = earlier["comparisons"]
        # They may come from a study with the same seed, whose draws must not be repeated as fresh evidence.
        self.seed = draw(self.seed, earlier["rows"])

    def _index(self) -> None:
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.places = {number: place for place, number in enumerate(self.active)}
        """Where each active option stands among the active ones, which is how policies know it."""

    def apply(self, event: Event) -> None:
        self.seq = event.seq
        self.pending.pop(event.duel, None)
        match event.kind:
            case "asked":
                self._ask(event)
            case "answered" | "skipped":
                self._count(event, +1)
            case "failed":
                self.judges[event.judge].failures += 1
            case "reused":
                self.draws[event.pair] += 1
                if event.share is not None:
                    _add(self.reused[event.first, event.second], event.share, +1)
            case "retracted":
                self._count(event, -1)
                # Taking away one answer's repeats alone would leave the pair's other answers over-counted.
                self.reused.pop((event.first, event.second), None)
                self.reused.pop((event.second, event.first), None)
            case "added" | "retired":
                self._change_roster(event)
            case "noted":
                self.notes |= event.field("notes")
            case "budgeted":
                self.budget = event.field("budget")
            case "closed":
                self.closed = True

    def _ask(self, event: Event) -> None:
        assert event.duel is not None
        self.calls += 1
        if event.first != event.second:
            self.pending[event.duel] = event
        if event.duel > self.last_id:  # Otherwise it is a retry.
            self.last_id, self.closed = event.duel, False
            self.draws[event.pair] += 1
            self.served += event.first == event.second

    def _count(self, event: Event, sign: int) -> None:
        judge = self.judges[event.judge]
        if event.share is None:
            judge.skips += sign
            return
        self.comparisons += sign
        judge.answers += sign
        judge.first_share += sign * event.share
        if event.first != event.second:
            _add(self.paid[event.first, event.second], event.share, sign)

    def _change_roster(self, event: Event) -> None:
        if event.kind == "retired":
            self.active.remove(event.first)
        else:
            if event.first == len(self.names):
                self.names.append(event.field("option"))
            self.active = sorted([*self.active, event.first])
        self.roster_changed |= bool(self.paid or len(self.earlier))
        self._index()

    @property
    def options(self) -> tuple[Name, ...]:
        return tuple(self.names[number] for number in self.active)

    @property
    def thresholds(self) -> Thresholds:
        earlier = self.settings.earlier
        retired_earlier = max(earlier["ever_listed"] - len(earlier["options"]), 0) if earlier else 0
        return self.settings.thresholds(len(self.names) + retired_earlier if self.roster_changed else 0)

    def placed(self, event: Event) -> Pair | None:
        """The places of an event's options, if they are two and both are active."""
        a, b = self.places.get(event.first), self.places.get(event.second)
        return None if a is None or b is None or a == b else (a, b)

    def placed_rows(self, rows: Any) -> Any:
        """The rows that are about active options, with places for numbers in their first two columns."""
        places = np.full(len(self.names), -1)
        places[self.active] = range(len(self.active))
        placed = np.column_stack([places[rows[:, :2].astype(int)], rows[:, 2:]])
        return placed[(placed[:, :2] >= 0).all(axis=1)]

    def tallies(self) -> Tallies:
        own = np.array(_rows(self.paid) + _rows(self.reused), float).reshape(-1, 5)
        own[own < 1e-9] = 0  # What rounding leaves of a retracted share.
        earlier, own = self.placed_rows(self.earlier), self.placed_rows(own[own[:, 2:].any(axis=1)])
        first, second, wins, ties, losses = np.concatenate([earlier, own]).T.copy()
        results = first.astype(int), second.astype(int), wins, ties, losses
        return replace(Tallies.of_counts(self.options, *results), order="random")

    @property
    def size(self) -> int:
        """Roughly how many entries a summary has."""
        return len(self.draws) + len(self.judges) + len(self.pending) + len(self.notes)

    def summary(self) -> dict[str, Any]:
        """All that the events so far have changed, in plain values."""
        return {name: getattr(self, name) for name in _PLAIN} | {
            "pending": [list(event) for event in self.pending.values()],
            "draws": [[*pair, count] for pair, count in self.draws.items()],
            "judges": [[name, vars(counts)] for name, counts in self.judges.items()],
            "paid": _rows(self.paid),
            "reused": _rows(self.reused),
        }

    def restore(self, summary: dict[str, Any]) -> None:
        vars(self).update({name: summary[name] for name in _PLAIN})
        self.pending = {event.duel: event for event in map(Event._make, summary["pending"])}
        self.draws.update({unordered(a, b): count for a, b, count in summary["draws"]})
        self.judges.update({name: JudgeCounts(**counts) for name, counts in summary["judges"]})
        self.paid.update({(a, b): counts for a, b, *counts in summary["paid"]})
        self.reused.update({(a, b): counts for a, b, *counts in summary["reused"]})
        self._index()


_PLAIN = (
    *("seq", "last_id", "closed", "budget", "calls", "comparisons", "served"),
    *("notes", "names", "active", "roster_changed"),
)


def _add(counts: list[float], share: float, sign: int) -> None:
    win, tie, loss = split_share(share)
    counts[0] += sign * win
    counts[1] += sign * tie
    counts[2] += sign * loss


def _rows(counts: Counts) -> list[list[float]]:
    return [[*pair, *results] for pair, results in counts.items()]
