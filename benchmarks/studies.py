"""Live studies: speed against Optuna, reopening, kills, and a judge that is biased and unreliable."""

import argparse
import math
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import duelist
from benchmarks.harness import DUELIST, peer, table, whole_process
from tests.study.crashes import kill_rounds

GRADED = duelist.load_matrix("graded20").chances.tolist()

OPTUNA = """
import json, sys, time, optuna
optuna.logging.set_verbosity(optuna.logging.ERROR)
study = optuna.create_study(storage=f"sqlite:///{sys.argv[1]}", sampler=optuna.samplers.RandomSampler(0))
space = {"option": optuna.distributions.CategoricalDistribution(list(range(20)))}
study.tell(study.ask(space), 0.0)
began = time.perf_counter()
for _ in range(int(sys.argv[2])):
    study.tell(study.ask(space), 0.0)
print(json.dumps(int(sys.argv[2]) / (time.perf_counter() - began)))
"""

REOPEN = """
import sys, time, duelist
duelist.Study
began = time.perf_counter()
study = duelist.Study.open(sys.argv[1])
study.verdict(), study.ask()
print(time.perf_counter() - began)
"""


def rate(study: duelist.Study, duels: int) -> float:
    """Asks and tells a second."""
    draw = random.Random(study.revision).random
    began = time.perf_counter()
    for _ in range(duels):
        duel = study.ask()
        study.tell(duel, duel.first if draw() < GRADED[duel.first][duel.second] else duel.second)
    return duels / (time.perf_counter() - began)


def grow(study: duelist.Study, duels: int) -> None:
    while (missing := duels - study.progress().comparisons) > 0:
        with study.batch():
            rate(study, min(missing, 10_000))


def speed(folder: Path, scale: float) -> None:
    def scaled(count: int) -> int:
        return math.ceil(count * scale)

    optuna = peer(OPTUNA, folder / "optuna.db", scaled(500))
    duelist.Study(20).prepare()

    def rates() -> Iterator[tuple[str, float]]:
        yield "Optuna, SQLite", optuna
        with duelist.Study(20, seed=0, storage=folder / "speed.study") as study:
            for size in map(scaled, (1000, 100_000)):
                grow(study, size)
                yield (
                    f"SQLite, from duel {size:,}",
                    statistics.median(rate(study, scaled(400)) for _ in range(5)),
                )
        yield "Memory, 20 options", rate(duelist.Study(20, seed=0), scaled(50_000))

    table(
        ["Ask and tell", "A second", "Times Optuna"], ((name, each, each / optuna) for name, each in rates())
    )


def reopen(folder: Path, scale: float) -> None:
    path, duels = folder / "large.study", math.ceil(10**6 * scale)
    with duelist.Study(20, seed=0, storage=path) as study:
        grow(study, duels)
        study.verdict()
    opening = whole_process([sys.executable, "-c", REOPEN, path])
    rows = [
        ("Open, verdict and ask, after imports", float(opening.output)),
        ("The same, whole process", opening.seconds),
        ("duelist status, whole process", whole_process([DUELIST, "status", path]).seconds),
    ]
    table([f"{duels:,} duels, {path.stat().st_size / 2**20:.0f} MiB", "Seconds"], rows)


def kills(folder: Path, scale: float) -> None:
    rounds = max(math.ceil(200 * scale), 2)
    damage = kill_rounds(folder / "killed.study", rounds, folder)
    table(["Rounds of kill -9", "Acknowledged", "Lost", "Counted twice"], [(rounds, *damage)])


def flawed_judge(seed: int) -> Callable[[duelist.Duel], object]:
    """Fails 5% of calls, ties 20% of the rest, and favours the first option by 0.8 logits."""
    draw = random.Random(seed).random

    def judge(duel: duelist.Duel) -> object:
        if draw() < 0.05:
            raise TimeoutError
        if draw() < 0.2:
            return duelist.TIE
        chance = GRADED[duel.first][duel.second]
        odds = chance / (1 - chance) * math.exp(0.8)
        return duel.first if draw() < odds / (1 + odds) else duel.second

    return judge


def flawed(folder: Path, scale: float) -> None:
    runs = max(math.ceil(100 * scale), 2)

    def rows() -> Iterator[tuple[object, ...]]:
        alone = None
        for workers in (1, 8):
            verdicts = [
                duelist.find_winner(20, flawed_judge(n), workers=workers, seed=n) for n in range(runs)
            ]
            spent = [verdict.comparisons for verdict in verdicts]
            mean, error = statistics.fmean(spent), statistics.stdev(spent) / math.sqrt(runs)
            alone = alone or mean
            right = sum(verdict.certified and verdict.winner == 0 for verdict in verdicts)
            yield workers, f"{right} of {runs}", f"{mean:,.0f} ± {error:,.0f}", mean / alone

    table(
        ["Workers, on graded20", "Certified the true winner", "Mean comparisons", "Times one worker"], rows()
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, reopen, kills, flawed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--scale", type=float, default=1.0, help="a fraction of every size, for a quick try")
    parser.add_argument("--folder", help="on the disk to measure (default: the temporary folder)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        for name in arguments.only:
            parts[name](Path(scratch), arguments.scale)
