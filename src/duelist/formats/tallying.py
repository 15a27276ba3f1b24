"""DuckDB's pass over a log, which leaves a table `totals` with equal rows counted together."""

from collections.abc import Iterable

from duelist.errors import DuelistError
from duelist.evidence.tallies import MAX_OPTIONS
from duelist.formats.database import Database, literal, literals
from duelist.formats.export import FORMULA
from duelist.formats.layouts import Layout
from duelist.formats.outcomes import KINDS, UNJUDGED, OutcomeRule, number_macros
from duelist.formats.tables import HEAD_ROWS, Table
from duelist.formats.winner_column import FAILED, Vocabulary, WinnerColumn, named_share, two_games

_FEW_VALUES = ("winner", "winner-first", "one-hot")
"""Kinds whose rows repeat so much that it pays to count equal rows before reading any."""

_FAULTS = "('nameless', 'uncounted', 'unknown')"
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


class Tallying:
    """Makes `totals`: part, first, second, share, status, remark, the samples, and sums `count` and `rows`.

    `samples` are the columns of raters and cases. In SQL, the value in column 3 is `v3`.
    """

    rule: OutcomeRule

    def __init__(
        self, database: Database, table: Table, layout: Layout, said: Vocabulary, samples: Iterable[int]
    ) -> None:
        import duckdb

        self.database, self.table, self.layout, self.said = database, table, layout, said
        marks = table.decimal_marks(layout.outcome) if layout.kind == "scores" else set()
        has_numbers = layout.kind != "winner" or "count" in layout.extras
        database.execute((number_macros(marks) if has_numbers else "") + _text_macros(table))
        try:
            self.scan = self._scan(merge=False)
            self._refuse_endless_names()
            self._tally(list(samples))
        except duckdb.Error as error:
            raise table.unreadable(error) from None

    def each_row(self, values: Iterable[int] = (), where: str = "true") -> str:
        """SQL for the rows as `totals` has them, but one by one, and with the values in other columns."""
        return self._judged(
            self._tidied(f"SELECT {self._cells(values)}, 1 AS n FROM {self.scan} WHERE {where}")
        )

    def _scan(self, merge: bool) -> str:
        needed = max(*self.layout.columns, *self.layout.named) + 1
        return _pair_by_pair(self.table.scan(self.database, self.layout.header, needed, merge), self.layout)

    def _cells(self, values: Iterable[int]) -> str:
        return ", ".join([*map(cell, self.layout.columns), *(f"label(c{at}) AS v{at}" for at in values)])

    def _refuse_endless_names(self) -> None:
        """If the first rows are full of new names, count those in the next ones before reading them all."""
        options = self.layout.first, self.layout.second
        if len({row.cell(option[0]) for row in self.table.head for option in options}) > 1.8 * HEAD_ROWS:
            names = ", ".join(name(f"tidy(c{at})" for at in option) for option in options)
            opening = f"SELECT unnest([{names}]) AS name FROM (FROM {self.scan} LIMIT {2 * MAX_OPTIONS})"
            distinct = f"SELECT count(DISTINCT name) FROM ({opening}) WHERE name <> ''"
            check_option_count(self.database.execute(distinct).fetchall()[0][0], self.table)

    def _tally(self, samples: list[int]) -> None:
        layout, run = self.layout, self.database.execute
        if layout.kind in _FEW_VALUES:
            # With no other column, such as an id, whole rows repeat and are split only once.
            scan = self._scan(merge=len(layout.columns) == len(layout.header.cells))
            distinct = f"SELECT {self._cells(samples)}, sum(n)::BIGINT AS n FROM {scan} GROUP BY ALL"
            run(f"CREATE OR REPLACE TEMP TABLE seen AS FROM {self._tidied(distinct)}")
        self.rule = self._rule()
        # Grouping `seen` again would save few rows.
        rows, total = (
            (self._judged("seen"), "") if layout.kind in _FEW_VALUES else (self.each_row(samples), "sum")
        )
        run(
            f"""CREATE OR REPLACE TEMP TABLE totals AS
            SELECT part, first, second, share, status, remark, {"".join(f"v{at}, " for at in samples)}
                {total}(count) AS count, {total}(n / {self.rule.entries}) AS rows
            FROM {rows} {"GROUP BY ALL" if total else ""};
            DROP TABLE IF EXISTS seen"""
        )
        if run(f"FROM totals WHERE status IN {_FAULTS} LIMIT 1").fetchall():
            faults = f"SELECT status, {self._cells(())} FROM {self.each_row()} WHERE status IN {_FAULTS}"
            raise self._fault(*run(f"{faults} LIMIT 1").fetchall()[0])

    def _rule(self) -> OutcomeRule:
        cells = map(cell, self.layout.outcome)
        if self.layout.kind != "winner":
            return KINDS[self.layout.kind](*cells)
        games = [WinnerColumn(self.database, each, self.layout.sides, self.said).rule() for each in cells]
        return games[0] if len(games) == 1 else two_games(*games)

    def _tidied(self, rows: str) -> str:
        """`rows` with tidy cells, the options' names and, for a winner column, its `named_share`."""
        layout = self.layout
        tidy = ", ".join(f"tidy({each}) AS {each}" for each in map(cell, layout.columns))
        winners = map(cell, layout.outcome if layout.kind == "winner" else ())
        named = "".join(f", {named_share(each, self.said)} AS {each}_named" for each in winners)
        names = f"{name(map(cell, layout.first))} AS first, {name(map(cell, layout.second))} AS second"
        return f"(SELECT * {named} FROM (SELECT *, {names} FROM (SELECT * REPLACE ({tidy}) FROM ({rows}))))"

    def _judged(self, source: str) -> str:
        """`source`, with each row's share, count and status. A row left out for a value has it as remark."""
        layout, rule = self.layout, self.rule
        is_header = " AND ".join(
            f"replace(c{at}, chr(65279), '') = {literal(layout.header.cell(at))}" for at in layout.columns
        )
        second, count = layout.second[0], layout.extras.get("count")
        return f"""(SELECT *, (n * times * repeats)::DOUBLE AS count,
            CASE WHEN {" AND ".join(f"c{at} = ''" for at in layout.columns)} THEN 'empty'
                WHEN c{second} = {literal(layout.header.cell(second))} AND {is_header} THEN 'empty'
                WHEN blank THEN 'blank'
                WHEN first = '' OR second = '' THEN 'nameless'
                WHEN repeats IS NULL THEN 'uncounted'
                WHEN first = second THEN 'self'
                WHEN share + times IS NULL THEN 'unknown'
                ELSE 'judged' END AS status, if(blank, excuse, kind_of_tie) AS remark
            FROM (SELECT *, {cell(layout.extras.get("by"))} AS part, ({rule.share})::DOUBLE AS share,
                {rule.times} AS times, {1 if count is None else f"times(c{count})"} AS repeats,
                {self._left_out()}, {rule.remark}::VARCHAR AS kind_of_tie FROM {source}))"""

    def _left_out(self) -> str:
        """SQL for whether a row has no outcome, and for the value that says so unless that is a blank."""
        layout = self.layout
        columns = layout.first if layout.kind == "winner-first" else ()
        cells = [cell(at) for at in (*columns, *layout.outcome) if at is not None]
        marks = [str(value).strip().lower() for value in self.said.ignore]
        marks += [f"{mark}.0" for mark in marks] + ([] if columns or layout.kind == "winner" else [*FAILED])
        blank = " OR ".join(
            [self.rule.blank, *(f"lower({each}) IN {literals(marks)}" for each in cells if marks)]
        )
        shown = literals(mark for mark in (*marks, *FAILED) if mark not in UNJUDGED)
        excuses = " ".join(f"WHEN lower({each}) IN {shown} THEN {each}" for each in cells)
        return f"{blank} AS blank, if(blank, CASE {excuses} END, NULL) AS excuse"

    def _fault(self, status: str, *cells: str) -> DuelistError:
        """The error for a faulty row. DuckDB does not know where it was, so the file is walked to find it."""
        layout = self.layout
        found = dict(zip(layout.columns, cells, strict=True))
        places = (
            (row.number, moved)
            for row in self.table.rows()
            for moved in layout.stand_ins or [{}]
            if row.number > layout.header.number
            and all(row.cell(moved.get(at, at)) == text for at, text in found.items())
        )
        number, moved = next(places, (None, {}))
        headings = {at: repr(layout.heading(moved.get(at, at))) for at in found}

        def quoted(*wanted: int | None) -> str:
            return ", ".join(f"{found[at][:60]!r} in {headings[at]}" for at in wanted if at is not None)

        if status == "nameless":
            empty = layout.second if any(map(found.get, layout.first)) else layout.first
            message = f"{headings[empty[0]]} names no option; fill it in or remove the row"
        elif status == "uncounted":
            message = f"{quoted(layout.extras['count'])} is not a count; write a whole number"
        else:
            message = f"unknown outcome {quoted(*layout.outcome)}: {self.rule.expected}"
        return self.table.error(message, number)


def check_option_count(count: int, table: Table) -> None:
    if count > MAX_OPTIONS:
        raise table.error(
            f"it has more than {MAX_OPTIONS:,} options, the limit; check the columns, or use fewer"
        )


def cell(column: int | None) -> str:
    return "''" if column is None else f"c{column}"


def name(parts: Iterable[str]) -> str:
    """SQL for an option's name, which joins with + those of its cells that are filled."""
    first, *others = parts
    filled = ", ".join(f"nullif({part}, '')" for part in (first, *others))
    return f"concat_ws('+', {filled})" if others else first


def _text_macros(table: Table) -> str:
    """`tidy` is `Table.clean` in SQL, and `label` also shortens a long text to its start and a digest."""
    trimmed = f"trim(coalesce(x, ''), {literal(_SPACES)})"
    if table.delimiter:
        protected = literal(f"^'({FORMULA})")
        trimmed = rf"regexp_replace({trimmed}, {protected}, '\1')"
    # Most cells plainly need nothing, which is quicker to see than to trim.
    plain = "unicode(x) BETWEEN 40 AND 126 AND unicode(x[-1]) BETWEEN 33 AND 126"
    return f"""CREATE TEMP MACRO tidy(x) AS if({plain}, x, {trimmed});
        CREATE TEMP MACRO short(x) AS if(strlen(x) > 100, left(x, 60) || '… ' || hex(hash(x)), x);
        CREATE TEMP MACRO label(x) AS short(tidy(x));"""


def _pair_by_pair(scan: str, layout: Layout) -> str:
    """`scan`, with a row that ranks more than two options written once for each pair of them."""
    if len(pairs := layout.stand_ins) < 2:
        return scan
    moved = (f"unnest([{', '.join(cell(pair[at]) for pair in pairs)}]) AS c{at}" for at in pairs[0])
    # A row may rank fewer options than there are columns for, and a header may come again.
    in_use = (
        f"(tidy(c{option}) <> '' OR NOT (missing(tidy(c{rank})) OR tidy(c{rank}) = '-1'))"
        for option, rank in layout.ranked[:2]
    )
    rank = layout.ranked[0][1]
    rows = f"{scan} WHERE tidy(c{rank}) <> {literal(layout.header.cell(rank))}"
    return f"(FROM (SELECT * REPLACE ({', '.join(moved)}) FROM {rows}) WHERE {' AND '.join(in_use)})"
