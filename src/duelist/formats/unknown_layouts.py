"""The error for a log whose layout is not known, with the flags that seem to fit its columns."""

import shlex
from itertools import chain, combinations

from duelist.errors import DuelistError
from duelist.formats.cells import MISSING, is_number
from duelist.formats.layouts import SIDES, TIES, side_words
from duelist.formats.tables import Table
from duelist.formats.winner_column import CODES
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
    if not (pairs := [pair for pair in combinations(columns, 2) if _may_be_options(columns, *pair)]):
        return []
    first, second = max(pairs, key=lambda pair: _likeness_to_options(columns, *pair))
    others = {heading: cells for heading, cells in columns.items() if heading not in (first, second)}
    options = _flags(first=first, second=second)
    if outcomes := _outcome_flags(others, columns[first], columns[second]):
        return [f"{options} {outcome}" for outcome in outcomes]
    return [f"{options} --winner COL", f"{_flags(winner=first, loser=second)} if the first always won"]


def _may_be_options(columns: Columns, first: str, second: str) -> bool:
    """An option seldom meets itself, while a winner column matches each option half the time."""
    return 5 * sum(map(str.__eq__, columns[first], columns[second])) <= len(columns[first])


def _likeness_to_options(columns: Columns, first: str, second: str) -> tuple[bool, bool, bool]:
    one, other = set(columns[first]), set(columns[second])
    are_names = not any(all(map(is_number, each)) for each in (one, other))
    return are_names, _are_twins(first, second), bool(one & other)


def _are_twins(first: str, second: str) -> bool:
    """Whether two headings are one word with different sides, as `clip 1` and `clip 2` are."""
    return len(set(side_words(first, second))) > 1


def _outcome_flags(others: Columns, first: list[str], second: list[str]) -> list[str]:
    for heading, cells in others.items():
        rows = zip(cells, first, second, strict=True)
        if all(cell in pair or cell.lower() in (*_WORDS, *MISSING) for cell, *pair in rows):
            return [_flags(winner=heading)]
    numeric = [heading for heading, cells in others.items() if all(map(is_number, filter(None, cells)))]
    for a, b in combinations(numeric, 2):
        if _are_twins(a, b) or len(others) == 2:
            return [_flags(first_score=a, second_score=b), _flags(first_wins=a, second_wins=b)]
    for heading, cells in others.items():
        if any({cell.lower() for cell in cells if cell} <= {*codes, "0", "0.5"} for codes in CODES):
            return [f"{_flags(winner=heading)} --first-won VALUE"]
    for heading in numeric:
        if all(cell.startswith(("0", ".")) or cell in ("", "1", "1.0") for cell in others[heading]):
            return [_flags(share=heading)]
    few = [heading for heading, cells in others.items() if len(set(cells)) <= 3]
    return [f"{_flags(winner=few[-1])} --first-won VALUE --second-won VALUE"] if few else []


def _flags(**headings: str) -> str:
    return " ".join(f"--{flag.replace('_', '-')} {shlex.quote(name)}" for flag, name in headings.items())
