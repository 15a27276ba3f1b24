"""The layouts of logs that are known, and the flags that describe any other."""

from dataclasses import dataclass, field
from itertools import chain, combinations, takewhile

from duelist.formats.cells import column_key
from duelist.formats.tables import Row

Column = str | int
"""A column's heading, or its number from 1."""

JUDGED_THINGS = ("model", "condition", "option", "item", "system", "candidate")
"""Players and teams are not among them: their ranks are from before the match, and not its outcome."""

SHOWN_PAIRS = (
    *(("first", "second"), ("left", "right")),
    *((f"{thing}_{a}", f"{thing}_{b}") for thing in JUDGED_THINGS for a, b in ("ab", "12")),
    ("a", "b"),
)
"""Option columns that give the order in which the judge saw the two."""

OTHER_PAIRS = (
    *(("generator_1", "generator_2"), ("home_team", "away_team"), ("home", "away"), ("white", "black")),
    *((f"{side}_{a}", f"{side}_{b}") for side in ("team", "player") for a, b in ("ab", "12")),
)

BOTH_BAD = ("tie (bothbad)", "both_bad", "both are bad", "ties_bothbad", "winner_tie_bothbad")
TIES = (
    *("tie", "tied", "draw", "drawn", "equal", "same", "0.5", "=", "1/2-1/2", "½-½", "0.5-0.5"),
    *("tie (inconsistent)", "both_good", *BOTH_BAD),
)
SIDES = (("first", "second"), ("left", "right"), ("a", "b"), ("model_a", "model_b"), ("1-0", "0-1"))
"""Words that a winner column may hold, as well as the option columns' own headings."""

_BOTH_BAD = "?" + "|".join(map(column_key, BOTH_BAD))
_TIE_COUNT = f"?ties|draws|tie|draw {_BOTH_BAD}"

OUTCOMES = (
    # A kind of outcome and its columns. {0} and {1} stand for the option columns, whole or in part, so that
    # wins_{0} is wins_model_a or wins_a. A column after a ? may be absent, and | parts alternatives.
    ("share", "share ?outcome"),
    ("one-hot", f"winner_{{0}} winner_{{1}} ?winner_tie|tie|draw {_BOTH_BAD}"),
    ("counts", "wins_{0}|{0}_wins wins_{1}|{1}_wins " + _TIE_COUNT),
    ("counts", "wins losses " + _TIE_COUNT),
    ("winner", "winner|outcome|result|choice|chosen|selected|preferred|vote|verdict|preference|label|ftr"),
    ("winner", "g1_winner g2_winner"),
    ("first-won", "is_{0}_selected|{0}_won|{0}_selected"),
    ("scores", "score_{0}|{0}_score|{0}_goals score_{1}|{1}_score|{1}_goals"),
    ("counts", "win_{0} win_{1} " + _TIE_COUNT),
)

ALPACA_EVAL = ("generator_1", "preference")
"""Only beside this option column is a preference known to run from 1 to 2."""

WINNER_AND_LOSER = (
    *((f"winner{end}", f"loser{end}") for end in ("", "_name", "_id")),
    *(("chosen", "not_chosen"), ("candidate_chosen", "candidate_not_chosen")),
)

_SCORE = "?{0}_score|score_{0}|{0}_goals|goals_{0}|{0}_points|points_{0}|{0}_pts|pts_{0}"
SIGNS_OF_A_TIE = f"?tie|draw|is_tie|is_draw {_SCORE} {_SCORE.replace('0', '1')} ?result|outcome ?score"
"""Beside a winner and a loser, the columns that may show that neither won."""

RANKED = "{0}{1}|{0}{1}_id|{0}{1}_name {0}{1}_rank|rank_{0}{1}|rank_{1}"
"""The columns of an option and of its rank in the row, where {0} is a judged thing and {1} is its label."""

FLAGS = {
    "share": ("share",),
    "counts": ("first_wins", "second_wins", "ties"),
    "scores": ("first_score", "second_score"),
    "winner": ("winner",),
}
"""The flags that name each kind of outcome's columns."""


@dataclass(frozen=True)
class Layout:
    """Columns are counted from 0. An option's name may span several."""

    header: Row
    first: tuple[int, ...]
    second: tuple[int, ...]
    kind: str
    outcome: tuple[int | None, ...]
    ordered: bool = False
    ranked: tuple[tuple[int, ...], ...] = ()
    """Each option's column and its rank's, if a row ranks several. The fields above hold the first two."""
    extras: dict[str, int] = field(default_factory=dict)
    """The columns for `by` and `count`, if there are any."""
    named: dict[int, str] = field(default_factory=dict)
    """The columns that the user calls a "rater", a "case" or a "category"."""
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[int]:
        """Those that say who met, what came of it, how often, and in which group."""
        used = chain(self.first, self.second, self.outcome, self.extras.values(), *self.ranked)
        return sorted({column for column in used if column is not None})

    @property
    def stand_ins(self) -> list[dict[int, int]]:
        """For each pair of options that a row ranks, the columns that take the place of the first two."""
        pairs = [a + b for a, b in combinations(self.ranked, 2)]
        return [dict(zip(pairs[0], pair, strict=True)) for pair in pairs]

    @property
    def sides(self) -> list[tuple[str, str]]:
        return side_words(self.header.cell(self.first[0]), self.header.cell(self.second[0]))

    def heading(self, column: int) -> str:
        return self.header.cell(column) or f"column {column + 1}"


def side_words(first: str, second: str) -> list[tuple[str, str]]:
    """What two option columns may be called for short: model_a and model_b, or a and b."""
    keys = column_key(first), column_key(second)
    start = _shared(*keys)
    end = _shared(*(key[start:][::-1] for key in keys))
    short = keys[0][start : len(keys[0]) - end], keys[1][start : len(keys[1]) - end]
    return [pair for pair in (keys, short) if all(pair)] or [("first", "second")]


def _shared(one: str, other: str) -> int:
    """How many letters two words start with in common."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))
