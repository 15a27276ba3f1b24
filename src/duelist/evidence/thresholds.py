"""What a certificate must prove, and how surely."""

import math
from dataclasses import dataclass
from numbers import Real

from duelist.errors import DuelistError
from duelist.tournament.targets import Target

# The part of the error budget that is kept for a list of options that changes midway.
_RESERVE = 0.02


@dataclass(frozen=True)
class Thresholds:
    target: Target = Target.COPELAND
    tolerance: float = 0.05
    confidence: float = 0.95
    ever_listed: int = 0
    """Once options have been added or retired after the first answer: how many there have ever been."""

    def __post_init__(self) -> None:
        if not (isinstance(self.tolerance, Real) and 0 <= self.tolerance < 0.5):
            raise DuelistError(f"tolerance must be at least 0 and under 0.5, not {self.tolerance!r}")
        if not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
            raise DuelistError(f"confidence must be between 0 and 1, such as 0.95, not {self.confidence!r}")

    def require_certifiable(self) -> None:
        if self.target is Target.BORDA:
            others = ", ".join(target for target in Target if target is not Target.BORDA)
            raise DuelistError(f"head-to-head wins cannot certify a borda winner: choose from {others}")

    def bars(self, size: int) -> tuple[float, float]:
        """The log wealth needed by a winner's own direct win, and by any other edge of a witness.

        docs/guarantee.md shows that these two union bounds add up to the error allowed.
        """
        error = 1 - self.confidence
        if n := self.ever_listed:
            bar = math.log(max(n - 1, 1) * n * (n + 1) / (_RESERVE * error))
            return bar, bar
        error *= 1 - _RESERVE
        # Direct wins get most of the budget among a few options, where one usually beats all the rest.
        part = min(max(4 / size, 0.5), 0.8)
        if self.target is Target.CONDORCET or size <= 2:
            direct = other = float(size)
        else:
            direct, other = (size - 1) / part, (size - 1) * (size - 2) / 2 / (1 - part)
        return math.log(direct / error), math.log(other / error)
