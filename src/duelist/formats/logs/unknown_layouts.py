"""The error for a log whose layout is not known, with the flags that seem to fit its columns."""

import re
import shlex
from itertools import chain, combinations

from duelist.errors import DuelistError
from duelist.formats.cells import MISSING, is_number, number
from duelist.formats.logs.layouts import SIDES, TIES, side_words
from duelist.formats.logs.winner_column import CODES
from duelist.formats.tables.table import Table
from duelist.wording import printable

_MOST_COLUMNS = 100
_WORDS = set(chain(TIES, *SIDES))

Columns = dict[str, list[str]]
"""The first cells under each heading."""


def unrecognised(table: Table) -> DuelistError:
    header = table.widest_row()
    body = [row for row in table.head if row.number > header.number]
    columns = {
        heading: [row.cell(column) for row in body]
        for column, heading in enumerate(header.cells[:_MOST_COLUMNS])
        if heading and any(row.cell(column) for row in body)
    }
    listing = ", ".join(repr(cell[:30]) for cell in header.cells[:20])
    offers = ", or ".join(map(printable, _offers(columns)))
    advice = (
        f"try {offers}"
        if offers
        else "name them with --first, --second and --winner, or --winner and --loser"
    )
    return table.error(f"the columns ({listing}) are not a known layout; {advice}", header.number)


def _offers(columns: Columns) -> list[str]:
    if len(columns) < 2:
        return []
    first, second = max(combinations(columns, 2), key=lambda pair: _likeness_to_options(columns, *pair))
    others = {heading: cells for heading, cells in columns.items() if heading not in (first, second)}
    options = _flags(first=first, second=second)
    twins = [pair for pair in combinations(others, 2) if _are_twins(*pair)]
    if twins and _self_comparisons(columns, first, second) > len(columns[first]) / 5:
        # Options seldom meet themselves, so part of their names is in other columns.
        options = _flags(first=f"{first}+{twins[0][0]}", second=f"{second}+{twins[0][1]}")
        others = {heading: cells for heading, cells in others.items() if heading not in twins[0]}
    outcomes = [f"{options} {flags}" for flags in _outcome_flags(others, columns[first], columns[second])]
    if_first_won = f"{_flags(winner=first, loser=second)} if the first always won"
    if outcomes and not outcomes[0].endswith("VALUE"):
        return outcomes
    return [*(outcomes or [f"{options} --winner COL"]), if_first_won]


def _self_comparisons(columns: Columns, first: str, second: str) -> int:
    return sum(map(str.__eq__, columns[first], columns[second]))


def _likeness_to_options(columns: Columns, first: str, second: str) -> tuple[int, ...]:
    """A winner column holds the same names as the options', but matches each half the time."""
    one, other = set(columns[first]), set(columns[second])
    are_names = not any(
        all(is_number(cell) or cell.lower() in _WORDS for cell in each) for each in (one, other)
    )
    overlap = bool(one & other)
    return (
        are_names and overlap,
        _are_twins(first, second),
        overlap,
        -_self_comparisons(columns, first, second),
    )


def _are_twins(first: str, second: str) -> bool:
    """Whether two headings differ only in a side, as `clip 1` and `clip 2` do."""
    whole, *rest = side_words(first, second)
    return any(sides != whole and (sides in SIDES or len("".join(sides)) == 2) for sides in rest)


def _outcome_flags(others: Columns, first: list[str], second: list[str]) -> list[str]:
    for heading, cells in others.items():
        rows = zip(cells, first, second, strict=True)
        if all(cell in pair or cell.lower() in (*_WORDS, *MISSING) for cell, *pair in rows):
            return [_flags(winner=heading)]
    numeric = [heading for heading, cells in others.items() if all(map(is_number, filter(None, cells)))]
    for a, b in combinations(numeric, 2):
        if _are_twins(a, b) and re.search("(?i)rank|place|position", a):
            return [f"{_flags(first_score=b, second_score=a)} if the lower number wins"]
        if _are_twins(a, b) or (len(others) == 2 and not all(map(is_number, first))):
            return [_flags(first_score=a, second_score=b), _flags(first_wins=a, second_wins=b)]
    for heading, cells in reversed(others.items()):
        values = {cell.lower() for cell in cells if cell}
        if len(values) > 1 and any(values <= {*codes, "0"} for codes in CODES):
            return [f"{_flags(winner=heading)} --first-won VALUE"]
    for heading in numeric:
        shares = {number(cell) or 0 for cell in others[heading] if cell}
        if len(shares) > 2 and min(shares) >= 0 and max(shares) <= 1:
            return [_flags(share=heading)]
    few = [heading for heading, cells in others.items() if 2 <= len(set(cells)) <= 3]
    return [f"{_flags(winner=few[-1])} --first-won VALUE --second-won VALUE"] if few else []


def _flags(**headings: str) -> str:
    return " ".join(f"--{flag.replace('_', '-')} {shlex.quote(name)}" for flag, name in headings.items())
