"""Notes for the reader of a verdict, on what a log left out or may have meant otherwise."""

from collections import defaultdict

from duelist.formats.cells import column_key, plain_name
from duelist.formats.logs.layouts import Layout
from duelist.formats.logs.numbering import JUDGED
from duelist.formats.tables.database import Database
from duelist.wording import counted, listing

_COUNT_HEADINGS = ("n", "weight", "times", "frequency", "freq", "votes", "wins", "counts")


def count_notes(layout: Layout) -> list[str]:
    """Notes on unused columns that may say how often a row happened."""
    return [
        f"Every row counts once. If {heading!r} says how often it happened, name it with --count."
        for column, heading in enumerate(layout.header.cells)
        if "count" not in layout.extras and layout.kind != "counts"
        if column not in layout.columns and column_key(heading) in _COUNT_HEADINGS
    ]


def row_notes(database: Database, unit: str) -> defaultdict[str, list[str]]:
    """Each group's notes on rows and options that do not count, and on ties of a special kind."""
    notes: defaultdict[str, list[str]] = defaultdict(list)
    special = database.execute(
        """SELECT part, status, if(status = 'self', NULL, remark), sum(rows), sum(coalesce(count, rows))
        FROM totals WHERE status IN ('blank', 'self') OR (status = 'judged' AND share = 0.5 AND remark <> '')
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    for part, status, remark, rows, count in special:
        if status == "blank":
            outcome = f"the outcome {remark!r}" if remark else "a blank outcome"
            notes[part].append(f"Left out {counted(rows, unit)} with {outcome}.")
        elif status == "self" and count:
            notes[part].append(f"Left out {counted(count, 'self-comparison')}.")
        elif count:
            notes[part].append(f"Among the ties, {counted(count, 'comparison')} {remark}.")
    unplayed = f"""SELECT part, list(name ORDER BY name) FROM (
        SELECT part, unnest([first, second]) AS name FROM totals
        WHERE status <> 'empty' AND first <> '' AND second <> '' AND (status <> 'judged' OR count = 0)
        EXCEPT SELECT part, unnest([first, second]) FROM {JUDGED}) GROUP BY part"""
    has_unused = database.execute("FROM totals WHERE status <> 'judged' OR count = 0 LIMIT 1").fetchall()
    for part, names in database.execute(unplayed).fetchall() if has_unused else ():
        notes[part].append(f"Left out {listing(names)}, with no outcome against another option.")
    return notes


def spelling_notes(names: list[str]) -> list[str]:
    """A note on names that differ only in case, spacing, a full stop or how an accent is encoded."""
    spellings = defaultdict(list)
    for name in names:
        spellings[plain_name(name)].append(name)
    alike = [name for group in spellings.values() if len(group) > 1 for name in group]
    return [f"{listing(alike, 6)} count as different options; spell a name one way if not."] if alike else []
