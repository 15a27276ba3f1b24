"""Playing runs: the work that a thread, a process or a cluster's worker is given."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from duelist.arrays import Floats, Ints, Words
from duelist.chance import stream
from duelist.claims.tolerated_winners import tolerated_tiers
from duelist.compiling import eagerly, is_compiled
from duelist.errors import DuelistError
from duelist.policies.protocol import Goal, Setup
from duelist.policies.registry import Configured
from duelist.simulation.entrants import Entrant
from duelist.simulation.loop import Arena, loop_for, new_run
from duelist.simulation.settings import Settings
from duelist.simulation.stopping import Guess, Stopping
from duelist.simulation.uncompiled import python_loop
from duelist.tournament.regret import worse_weight

Measures: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by name, with a row for each run."""

BATCH_SECONDS = 1.0
_SLICE_SECONDS = 0.05
_TRACE_ROWS = 2**14

# Ctrl-C reaches a process pool's workers too, but the batches already queued for them cannot be cancelled.
_interrupted: set[UUID] = set()


@dataclass(frozen=True, eq=False)
class Experiment:
    """One policy on one matrix."""

    chances: Floats
    regrets: Floats
    entrant: Entrant
    settings: Settings
    sweep: UUID
    """Tells a worker which experiments belong together."""


@dataclass(eq=False)
class BatchStatus:
    """Shared with a batch that runs in a thread. In another process it is a copy, and does nothing."""

    stopped: bool = False
    runs_played: float = 0.0


@dataclass(frozen=True, eq=False)
class Batch:
    experiment: Experiment
    numbers: range
    status: BatchStatus = field(default_factory=BatchStatus)


def play(batch: Batch) -> Measures:
    """The batch's first runs: at least one, and as many more as start within `BATCH_SECONDS`."""
    if batch.experiment.sweep in _interrupted:
        raise CancelledError
    try:
        with batch.experiment.entrant.blamed(), eagerly():
            rows = _rows(batch)
    except KeyboardInterrupt:
        _interrupted.add(batch.experiment.sweep)
        raise
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _rows(batch: Batch) -> list[dict[str, Any]]:
    deadline = time.monotonic() + BATCH_SECONDS
    measure = _Game.identify if batch.experiment.settings.goal is Goal.IDENTIFY else _Game.regret
    rows = []
    # A loop over the games would keep one's state alive while the next one's is made.
    for row in map(measure, _games(batch)):
        rows.append(row)
        batch.status.runs_played = len(rows)
        if time.monotonic() > deadline:
            break
    return rows


@eagerly()
def rehearse(experiment: Experiment, compiling: bool) -> None:
    """Start a run, so that a policy that cannot run says so before any work is done."""
    with experiment.entrant.blamed():
        game = next(_games(Batch(experiment, range(1))))
    if compiling:
        game.advance(game.state, game.arena, game.run, 0)
        if experiment.settings.goal is Goal.IDENTIFY:
            Stopping(game.setup).guess()


def _games(batch: Batch) -> Iterator["_Game"]:
    experiment, settings = batch.experiment, batch.experiment.settings
    size = len(experiment.chances)
    setup = settings.setup(size)
    configured = experiment.entrant.configured.for_question(setup.thresholds)
    weight, checkpoints = worse_weight(settings.pair_regret), np.array(settings.rounds, np.int64)
    # Each run owns a stretch of a counter-based generator: two streams, then a sort key for each option.
    blocks = 2 + (size + 3) // 4
    source = np.random.Philox(key=stream(settings.seed)[:2], counter=batch.numbers.start * blocks)
    for _ in batch.numbers:
        words = source.random_raw(4 * blocks)
        order = words[8 : 8 + size].argsort() if settings.shuffle else np.arange(size)
        arena = Arena(
            experiment.chances.take(order, 0).take(order, 1), experiment.regrets[order], weight, checkpoints
        )
        yield _Game(configured, setup, arena, order, words, batch.status)


class _Game:
    """One run. The policy's option i is the matrix's option `order[i]`."""

    def __init__(
        self,
        configured: Configured,
        setup: Setup,
        arena: Arena,
        order: Ints,
        words: Words,
        status: BatchStatus,
    ) -> None:
        self.policy, self.setup, self.arena = configured.policy, setup, arena
        self.order, self.status, self.runs_before = order, status, status.runs_played
        trace_rows = _TRACE_ROWS if setup.goal is Goal.IDENTIFY else 0
        self.run = new_run(arena, words[:4], words[4:8], trace_rows)
        self.state = configured.start(setup, self.run.policy_rng)
        self.advance: Any
        if is_compiled(self.policy.select) and is_compiled(self.policy.observe):
            # A step can cost about a nanosecond for each pair.
            self.advance, self.steps = loop_for(self.policy), min(2**26 // setup.size**2, 2**18)
        else:
            self.advance, self.steps = python_loop(self.policy, setup.size, self.run.judge_rng), 8
        # Cheap steps can give way to costly ones at any round, so the pace is capped.
        self.most_steps = max(16 * self.steps, 4096)

    def regret(self) -> dict[str, Any]:
        while not self._play_on(self.arena):
            pass
        wins = self.run.wins
        plays = (wins + wins.T).sum(axis=0)
        return {"regret": self.run.regret, "plays": self._unshuffled(plays), "answers": self._answer(plays)}

    def identify(self) -> dict[str, Any]:
        run, checkpoints, stopping = self.run, self.arena.checkpoints, Stopping(self.setup)
        guesses: list[Guess] = []
        found = None
        while (passed := len(guesses)) < len(checkpoints):
            # Duels past the certificate are wasted, so a chunk is a small part of what has been played.
            self.steps = int(min(self.steps, 128 + int(run.now.played) // 4, stopping.until_check))
            reached = self._play_on(self.arena._replace(checkpoints=checkpoints[: passed + 1]))
            trace, run.now.traced = run.trace[: run.now.traced], 0
            duels = np.ones((len(trace), 4))
            duels[:, :2] = trace[:, 1:]
            counted = stopping.add(duels)
            if stopping.stopped:
                found = int(trace[counted - 1, 0])
                guesses += [stopping.guess()] * (len(checkpoints) - passed)
                _, winners, losers = trace[counted:].T
                np.subtract.at(run.wins, (winners, losers), 1)
            elif reached:
                guesses.append(stopping.guess())
        np.fill_diagonal(run.wins, 0)
        measures = {
            "comparisons": float(found) if found else np.inf,
            "certified": stopping.certified,
            "plays": self._unshuffled((run.wins + run.wins.T).sum(axis=0)),
            "guesses": self.order[[guess.first for guess in guesses]],
            "answers": self.order[guesses[-1].first],
        }
        if (thresholds := self.setup.thresholds).seeks_order:
            right = [tolerated_tiers(self.arena.chances, thresholds, guess.tiers) for guess in guesses]
            measures |= {"tiers": self._unshuffled(guesses[-1].tiers), "accuracy": right}
        return measures

    def _play_on(self, arena: Arena) -> bool:
        """Play for about `_SLICE_SECONDS`, so that an interrupt is heard soon whatever a step costs."""
        if self.status.stopped:
            raise CancelledError
        began = time.monotonic()
        if self.advance(self.state, arena, self.run, self.steps):
            return True
        fitting = int(self.steps * _SLICE_SECONDS / max(time.monotonic() - began, _SLICE_SECONDS / 4))
        self.steps = max(1, min(fitting, self.most_steps))
        self.status.runs_played = self.runs_before + self.run.now.played / self.setup.known_horizon()
        return False

    def _answer(self, plays: Ints) -> int:
        if self.policy.recommend is None:
            leads = (self.run.wins > self.run.wins.T).sum(axis=1)
            return int(self.order[np.lexsort((plays, leads))[-1]])
        answer = self.policy.recommend(self.state)
        if not (isinstance(answer, int | np.integer) and 0 <= answer < self.setup.size):
            raise DuelistError(
                f"policy {self.policy.name} recommended {answer!r}: "
                f"recommend must return an option from 0 to {self.setup.size - 1}"
            )
        return int(self.order[answer])

    def _unshuffled(self, counts: Ints) -> Ints:
        restored = np.empty_like(counts)
        restored[self.order] = counts
        return restored
