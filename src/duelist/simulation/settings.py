"""What a simulation is asked to do, checked once."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from duelist.checks import whole_number
from duelist.claims.registry import claim_for, target_named
from duelist.errors import DuelistError
from duelist.evidence.thresholds import Thresholds
from duelist.policies.protocol import Goal, Setup
from duelist.tournament.matrix import PreferenceMatrix
from duelist.tournament.regret import worse_weight
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target

HORIZON = 100_000
MAX_OPTIONS = 4_000
MAX_HORIZON = 10**12
MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Settings:
    """With the matrix, the policy and the run's number, these fix every number of a run."""

    goal: Goal
    target: str
    """A `Target`, or "ranking"."""
    rounds: tuple[int, ...]
    """The checkpoints, ending at the horizon."""
    seed: int
    pair_regret: str
    tolerance: float
    confidence: float
    shuffle: bool
    top: int | None = None
    until: str = "certified"

    @property
    def horizon(self) -> int:
        return self.rounds[-1]

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.target, self.tolerance, self.confidence, top=self.top, until=self.until)

    def setup(self, size: int) -> Setup:
        return Setup(size, self.horizon, self.thresholds, self.goal)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Settings":
        goal, target, rounds = Goal(saved["goal"]), _target(saved["target"]), tuple(saved["rounds"])
        return replace(cls(**saved), goal=goal, target=target, rounds=rounds)


def settings_for(
    matrix: PreferenceMatrix,
    *,
    goal: str | None = None,
    target: str | None = None,
    top: int | None = None,
    until: str | None = None,
    horizon: float = HORIZON,
    rounds: Iterable[int] | None = None,
    seed: int = 0,
    pair_regret: str = "average",
    tolerance: float = Thresholds.tolerance,
    confidence: float = Thresholds.confidence,
    shuffle: bool = True,
) -> Settings:
    whole_number(f"the number of options in {matrix.name}", matrix.size, 2, MAX_OPTIONS)
    horizon = whole_number("horizon", horizon, 1, MAX_HORIZON)
    worse_weight(str(pair_regret))
    if shuffle not in (True, False):
        raise DuelistError(f"shuffle must be true or false, not {shuffle!r}")
    if target is None:
        unbeaten = top is None and winner_set(matrix.chances, Target.CONDORCET)
        target = Target.CONDORCET if unbeaten else Target.COPELAND
    asked = Thresholds(_target(target), tolerance, confidence, top=top)
    to_identify = asked.seeks_order or until is not None
    aim = (Goal.IDENTIFY if to_identify else Goal.REGRET) if goal is None else Goal.named(goal)
    if aim is Goal.IDENTIFY:
        claim_for(asked, matrix.size)
    elif to_identify:
        raise DuelistError("top, until and the target ranking have no regret: use the goal identify")
    if until is not None or asked.seeks_order:
        asked = replace(asked, until="likely" if until is None else until)
    return Settings(
        aim,
        asked.target,
        _checkpoints(rounds, horizon, aim, matrix.size),
        whole_number("seed", seed, 0, 2**64 - 1),
        pair_regret,
        float(tolerance),
        float(confidence),
        bool(shuffle),
        None if top is None else int(top),
        asked.until,
    )


def _target(name: str) -> str:
    key = Target.BORDA if str(name).strip().lower() == Target.BORDA else target_named(name)
    return key if key == "ranking" else Target.named(key)


def _checkpoints(asked: Iterable[int] | None, horizon: int, goal: Goal, size: int) -> tuple[int, ...]:
    decades = math.ceil(math.log10(horizon))
    if asked is not None:
        listed = asked if isinstance(asked, Iterable) else [asked]
        marks = {whole_number("each of rounds", mark, 1, horizon) for mark in listed}
    elif goal is Goal.IDENTIFY:
        marks = {size * step * 10**decade for decade in range(decades) for step in (1, 2, 5)}
    else:
        marks = {round(10 ** (tenth / 10)) for tenth in range(10 * decades)}
    return (*sorted(mark for mark in marks if mark < horizon), horizon)
