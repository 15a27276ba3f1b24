"""How often a worse option is certified where judges and logs break the textbook assumptions.

    python -m benchmarks.assumptions [RUNS]

In each situation the option A takes 44% of its duels with B, which is outside the tolerance, and the bound on
certifying it is 5%. With a third option, C, both beat it soundly. The tests run the same situations, briefly.
"""

import heapq
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import duelist
from benchmarks.harness import table
from duelist.evidence.tallies import Sample, Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.verdict.decide import decide

TARGETS = ("condorcet", "copeland", "top-cycle", "uncovered", "banks")
WORSE = 0.44
_BUDGET = 600


def _log(first: Any, a_won: Any, settings: dict[str, Any], third: bool, **columns: Any) -> duelist.Verdict:
    """`first` is 0 where A was shown first. The columns are of raters or of cases."""
    rows = np.column_stack([first, 1 - first, a_won != first, np.ones(len(first))])
    if third:
        beaten = [(0, 2, 1, 1), (2, 0, 0, 1), (1, 2, 1, 1), (2, 1, 0, 1)] * 20
        rows = np.vstack([rows, beaten])
    samples = []
    for kind, codes in columns.items():
        labels, codes = np.unique(
            np.append(codes, -1 - np.arange(len(rows) - len(codes))), return_inverse=True
        )
        samples.append(Sample(kind, kind, list(map(str, labels)), codes))
    entries = rows[:, 0].astype(int), rows[:, 1].astype(int), rows[:, 2], rows[:, 3]
    tallies = Tallies(tuple("ABC"[: 2 + third]), *entries, "recorded", tuple(samples))
    return decide(tallies, Thresholds(**settings))


def mostly_first(rng: Generator, third: bool, share: float, **settings: Any) -> duelist.Verdict:
    first = (rng.random(600) >= share).astype(int)
    return _log(first, rng.random(600) < WORSE + 0.25 * (1 - 2 * first), settings, third)


def growing_log(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    first = (rng.random(2000) >= 0.6).astype(int)
    a_won = rng.random(2000) < 0.449 + 0.25 * (1 - 2 * first)
    for rows in np.geomspace(20, 2000, 40).astype(int):
        verdict = _log(first[:rows], a_won[:rows], settings, third)
        if verdict.certified and verdict.winner == "A":
            break
    return verdict


def _likings(rng: Generator, count: int) -> Any:
    """Each rater's or case's own chance for A, which is often near 0 or 1."""
    return rng.beta(WORSE, 1 - WORSE, count)


def repeated_prompts(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    case = np.repeat(np.arange(24), 25)
    return _log(
        rng.integers(2, size=600), rng.random(600) < _likings(rng, 24)[case], settings, third, case=case
    )


def raters_on_few_prompts(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    rater, case = np.divmod(np.arange(750), 5)
    a_won = rng.random(750) < 0.8 * _likings(rng, 5)[case] + 0.2 * _likings(rng, 150)[rater]
    return _log(rng.integers(2, size=750), a_won, settings, third, rater=rater, case=case)


def _study(rng: Generator, third: bool, **settings: Any) -> duelist.Study:
    options = rng.permutation(list("ABC"[: 2 + third])).tolist()
    return duelist.Study(options, seed=int(rng.integers(2**32)), budget=_BUDGET, **settings)


def _winner(duel: duelist.Duel, a_wins: bool) -> str:
    pair = {duel.first, duel.second}
    return min(pair) if "C" in pair or a_wins else "B"


def _played(study: duelist.Study, judge: Callable[[duelist.Duel], object]) -> duelist.Verdict:
    with suppress(duelist.NothingToAsk):
        while not study.finished:
            study.tell(duel := study.ask(), judge(duel))
    return study.verdict()


def few_cases(rng: Generator, third: bool, noisy: bool, **settings: Any) -> duelist.Verdict:
    likings = _likings(rng, rng.integers(4, 31))
    likings = likings if noisy else rng.random(len(likings)) < likings
    study = _study(rng, third, cases=range(len(likings)), **settings)
    return _played(study, lambda duel: _winner(duel, rng.random() < likings[duel.case]))


def the_same_cases_again(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    a_wins, verdict = rng.random(12) < WORSE, None
    for _ in range(4):
        study = _study(rng, third, cases=range(12), earlier=verdict, **settings)
        verdict = _played(study, lambda duel: _winner(duel, a_wins[duel.case]))
    return verdict


def voters_with_cases(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    study = _study(rng, third, cases=range(200), **settings)
    for voter in range(60):
        likes_a = rng.random() < WORSE
        with suppress(duelist.NothingToAsk):
            while not study.finished:
                study.tell(duel := study.ask(str(voter), unseen=True), _winner(duel, likes_a))
    return study.verdict()


def quick_wins(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    study, now = _study(rng, third, **settings), 0.0
    in_flight: list[tuple[float, int, str]] = []
    with suppress(duelist.NothingToAsk):
        while not study.finished:
            while len(in_flight) < 40:
                winner = _winner(duel := study.ask(), rng.random() < WORSE)
                delay = rng.uniform(0.9, 1.1) * (1 if winner == "A" else 2)
                heapq.heappush(in_flight, (now + delay, duel.id, winner))
            now, answered, winner = heapq.heappop(in_flight)
            study.tell(answered, winner)
    return study.verdict()


def skips_losses(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    def judge(duel: duelist.Duel) -> object:
        winner = _winner(duel, rng.random() < WORSE)
        return duelist.SKIP if winner == "B" and rng.random() < 0.5 else winner

    return _played(_study(rng, third, **settings), judge)


def fails_on_losses(rng: Generator, third: bool, **settings: Any) -> duelist.Verdict:
    study = _study(rng, third, **settings)

    def judge(duel: duelist.Duel) -> object:
        while (winner := _winner(duel, rng.random() < WORSE)) == "B" and rng.random() < 0.5:
            study.fail(duel, "timed out")
            study.retry(duel)
        return winner

    return _played(study, judge)


SITUATIONS = {
    "A log with A always first, for a judge that likes the first": partial(mostly_first, share=1.0),
    "The same with A first in 88% of rows": partial(mostly_first, share=0.88),
    "A first in 60%, with a 44.9% share, and 40 looks as the log grows": growing_log,
    "24 prompts, each judged 25 times": repeated_prompts,
    "150 raters on 5 prompts": raters_on_few_prompts,
    "A study of 4 to 30 cases, whose judge repeats itself": partial(few_cases, noisy=False),
    "The same with a judge that varies": partial(few_cases, noisy=True),
    "Four studies of the same 12 cases, each starting from the last": the_same_cases_again,
    "Voters with 200 cases, each voter of one mind": voters_with_cases,
    "40 duels in flight, and A's wins come back twice as fast": quick_wins,
    "The judge skips half of B's wins": skips_losses,
    "The judge fails on half of B's wins, and is called again": fails_on_losses,
}


def wrong(situation: Callable[..., duelist.Verdict], runs: int, target: str | None = None) -> float:
    """For A and B alone or, given a target, with C."""
    rng, settings = np.random.default_rng(0), {"target": target} if target else {}
    verdicts = (situation(rng, target is not None, **settings) for _ in range(runs))
    return float(np.mean([verdict.certified and verdict.winner == "A" for verdict in verdicts]))


def main(runs: int = 1000) -> None:
    rows = (
        [name, f"{wrong(each, runs):.1%}", f"{max(wrong(each, runs // 5, target) for target in TARGETS):.1%}"]
        for name, each in SITUATIONS.items()
    )
    table(["A is certified", "Two options", "Three, at the worst target"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
