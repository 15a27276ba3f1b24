"""A row reads the same wherever it stands, and whatever the file holds around it."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from duelist.errors import DuelistError
from duelist.formats.matrices import read_matrix
from duelist.formats.sources import open_source
from duelist.formats.tables.database import connect
from duelist.formats.tables.table import HEAD_ROWS
from duelist.formats.text import BLOCK
from tests.formats.helpers import tallied, workbook

FAULTS = Path(__file__).parents[1] / "faults"

quick = settings(
    derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
delimiters = st.sampled_from(",;\t|")
endings = st.sampled_from(["\n", "\r\n", "\r"])
padding = st.text(" \xa0", max_size=3)


def scanned(path):
    """The rows that DuckDB scans, which must be those that Python walks."""
    with open_source(path) as source, connect(source.scratch()) as database:
        table = source.table()
        walked = [tuple(map(row.cell, range(3))) for row in table.rows()][1:]
        scan = table.scan(database, table.head[0], 3)
        try:
            found = database.execute(f"SELECT c0, c1, c2 FROM {scan}").fetchall()
        except Exception as error:
            raise table.unreadable(error) from None
        found = [tuple(table.clean([cell or "" for cell in row])) for row in found]
    assert list(filter(any, found)) == walked
    return Counter(walked)


def placed(row, delimiter, ending):
    """Files with the row first, past the opening rows, across the end of a block, and last."""
    header, filler = (delimiter.join(cells) + "\n" for cells in (("a", "b", "c"), ("x", "y", "z" * 59)))
    # The header's padding makes the first block end two characters into a row.
    header = header.rjust(len(filler) - 2)
    rows = BLOCK // len(filler) + HEAD_ROWS
    for at in 0, HEAD_ROWS + 1, BLOCK // len(filler) - 1, rows:
        yield f"{header}{filler * at}{row}\n{filler * (rows - at)}".replace("\n", ending)


@quick
@given(st.lists(st.text('ab,;|\t"\n é`-', max_size=6), min_size=3, max_size=3), delimiters, endings, padding)
def test_a_quoted_row_reads_as_it_was_written(save, cells, delimiter, ending, pad):
    cells[0] += "q"
    row = delimiter.join(pad + '"' + cell.replace('"', '""') + '"' + pad for cell in cells)
    for text in placed(row, delimiter, ending):
        assert scanned(save(text))[tuple(map(str.strip, cells))] == 1


@quick
@given(st.lists(st.text('ab" \xa0\x1f\\`-#', max_size=4), min_size=1, max_size=5), delimiters, endings)
def test_any_row_reads_the_same_or_is_refused_wherever_it_stands(save, cells, delimiter, ending):
    def reading(text):
        try:
            return scanned(save(text))
        except DuelistError as error:
            return str(error).split(": ")[1][:16]

    first, *others = map(reading, placed(delimiter.join(cells), delimiter, ending))
    assert others == [first] * 3


@quick
@given(
    st.sampled_from(["0.25", " 0.25 ", '  "0.25"', '"0,25" ', "", "-", "NA", "2.5e-1"]), st.integers(1, 59)
)
def test_a_cell_of_a_matrix_reads_the_same_in_any_row(save, cell, row):
    cells = np.full((60, 60), "0.5", object)
    cells[row, 0], cells[0, row] = cell, "0.75"
    expected = np.full((60, 60), 0.5)
    expected[row, 0], expected[0, row] = 0.25, 0.75
    assert np.array_equal(read_matrix(save("\n".join(map(",".join, cells)))).chances, expected)


def test_rows_of_many_lines_match_the_csv_module(save):
    rows = [(f"x{n}", "y", "line\n" * (n % 40) + 'say "end"') for n in range(3000)]
    csv.writer(stream := io.StringIO()).writerows([("a", "b", "c"), *rows])
    assert scanned(save(stream.getvalue())) == Counter(rows)


def test_a_short_row_is_read_last_as_it_is_first(save):
    assert tallied(save("winner,loser,note\nx,y\nx,y,z\nx,y\n")) == {("x", "y"): (3, 0, 0)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("padded_quotes.csv", {("a", "b"): (100, 0, 3)}),
        ("prompt_line_break.xlsx", {("c", "d"): (2, 0, 0)}),
        ("fenced.jsonl", {("coffee", "tea"): (0, 0, 1)}),
    ],
)
def test_logs_that_were_misread_or_refused(name, expected):
    assert tallied(FAULTS / name) == expected


def test_a_count_over_100_is_no_percentage():
    assert read_matrix(FAULTS / "counts_over_100.csv").chances[0].tolist() == pytest.approx([0.5, 0.81, 0.75])


def test_a_name_keeps_its_line_break(save, tmp_path):
    rows = [["winner", "loser"], ["x\ny", "z"]]
    for source in rows, workbook(tmp_path / "log.xlsx", rows), save('winner,loser\r\n"x\r\ny",z\r\n'):
        assert tallied(source) == {("x\ny", "z"): (1, 0, 0)}


@pytest.mark.parametrize(
    "form", [lambda rows: "\n".join(map(json.dumps, rows)), json.dumps], ids=["lines", "list"]
)
def test_a_json_key_counts_however_late_it_comes(save, form):
    rows = [{"winner": "x", "loser": "y"}] * 50_000 + [{}, None, {"winner": "x", "loser": "y", "tie": 1}]
    assert tallied(save(form(rows), "log.json")) == {("x", "y"): (50_000, 1, 0)}


@pytest.mark.parametrize("cut", ["\ud83d", "\ude00 \ud83d", "\\\ud83d"])
def test_a_cut_emoji_rejects_nothing_and_a_whole_one_is_kept(save, cut):
    rows = [{"winner": "😀", "loser": "\\ud83d", "chat": cut}] * 2
    for text in "\n".join(map(json.dumps, rows)), json.dumps(rows), json.dumps({"votes": rows}):
        assert tallied(save(text, "log.json")) == {("\\ud83d", "😀"): (0, 0, 2)}


def test_nested_values_are_columns_and_lists_are_json_text(save):
    rows = [
        {"a/b": {"~c": {"d": "x"}}, "list": [1, "é"]},
        {"a/b": "y", "ids": dict.fromkeys(map(str, range(2000)))},
    ]
    for given_as in rows, save(json.dumps(rows), "log.json"):
        with open_source(given_as) as source:
            header, first, second = source.table().head
        assert header.cells == ["a/b", "list", "ids", "a/b.~c", "a/b.~c.d"]
        assert first.cells == ['{"~c":{"d":"x"}}', '[1,"é"]', "", '{"d":"x"}', "x"]
        assert (second.cell(0), second.cell(4)) == ("y", "")
