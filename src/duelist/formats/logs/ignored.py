"""Outcomes that leave a row out: marks of a failure, and values that the user says to ignore."""

from collections.abc import Iterable

from duelist.formats.logs.layouts import Layout
from duelist.formats.logs.outcomes import UNJUDGED
from duelist.formats.tables.database import literals

FAILED = ("error", "*")
"""What MT-Bench writes when the judge failed, and chess for a game that was not finished."""


def left_out(layout: Layout, blank: str, ignore: Iterable[object]) -> str:
    """SQL for `blank`, whether a row has no outcome, and `ignored`, the value that says so if any does."""
    columns = layout.first if layout.kind == "winner-first" else ()
    cells = [f"c{at}" for at in (*columns, *layout.outcome) if at is not None]
    marks = [str(value).strip().lower() for value in ignore]
    # Where a cell may be an option's name, a mark of failure may be one too.
    marks += [f"{mark}.0" for mark in marks] + ([] if columns or layout.kind == "winner" else [*FAILED])
    blank = " OR ".join([blank, *(f"lower({each}) IN {literals(marks)}" for each in cells if marks)])
    shown = literals(mark for mark in (*marks, *FAILED) if mark not in UNJUDGED)
    values = " ".join(f"WHEN lower({each}) IN {shown} THEN {each}" for each in cells)
    return f"{blank} AS blank, if(blank, CASE {values} END, NULL) AS ignored"
