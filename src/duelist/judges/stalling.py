"""Notice when a run with no budget would never end."""

from duelist.judges.failures import Streaks
from duelist.study.duel import Answer, Duel
from duelist.study.study import Study

_SKIPS_IN_A_ROW = 100
_COIN_FLIP_DUELS = 20_000
"""With no tolerance, a pair still undecided after this many is within about 0.01 of a coin flip."""


class Stalling:
    def __init__(self, study: Study) -> None:
        self._study, self._skips, self._answers = study, Streaks(), 0

    def reason_after(self, duel: Duel, answer: Answer) -> str | None:
        """Why to stop, if this answer shows that going on is useless."""
        self._answers += 1
        if answer.share is not None:
            self._skips.end(duel)
        elif self._skips.extend(duel) >= _SKIPS_IN_A_ROW:
            return f"the judge skipped {_SKIPS_IN_A_ROW} duels in a row; give a budget to go on"
        if self._answers % _COIN_FLIP_DUELS == 0 and self._stuck_on_a_coin_flip():
            return "a pair is too close to call with no tolerance; give a budget to go on"
        return None

    def _stuck_on_a_coin_flip(self) -> bool:
        return self._study.settings.tolerance == 0 and any(
            not edge.proven and edge.wins + edge.ties + edge.losses >= _COIN_FLIP_DUELS
            for edge in self._study.verdict().witness
        )
