"""Where logs come from, and how their rows add up."""

import gzip
import io
import json
import sys

import pandas as pd
import polars as pl
import pytest
from openpyxl import load_workbook

from duelist.errors import DuelistError
from duelist.evidence.tallies import MAX_OPTIONS
from duelist.formats.logs import read_log
from tests.formats.helpers import SAVED_OTHERWISE, records, tallied, workbook

TEXT = "left,right,score_left,score_right\nCafé,007,1.5,1\n007,NA,2,2\nNA,Café,0.25,10\n"
HEADER, *ROWS = [line.split(",") for line in TEXT.splitlines()]
OBJECTS = [dict(zip(HEADER, [a, b, float(x), float(y)], strict=True)) for a, b, x, y in ROWS]
EXPECTED = {("007", "Café"): (0, 0, 1), ("007", "NA"): (0, 1, 0), ("Café", "NA"): (1, 0, 0)}
JSON_LINES = "".join(json.dumps(each) + "\n" for each in OBJECTS)


@pytest.mark.parametrize("change", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_saved_otherwise(save, change):
    assert tallied(save(change(TEXT))) == EXPECTED


FILES = {
    "log.csv.gz": gzip.compress(TEXT.encode()),
    "log.jsonl": JSON_LINES,
    "marked.jsonl.gz": gzip.compress(JSON_LINES.encode("utf-8-sig")),
    "log.json": json.dumps(OBJECTS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "battles": OBJECTS}),
    "columns.json": pd.DataFrame(OBJECTS).to_json(),
    "index.json": pd.DataFrame(OBJECTS).to_json(orient="index"),
    "split.json": pd.DataFrame(OBJECTS).to_json(orient="split"),
    "spaces.txt": TEXT.replace(",", "  "),
    "it's [1]*?.csv": TEXT,
    "left=x/log.csv": TEXT,
}


@pytest.mark.parametrize("name", FILES)
def test_files_and_standard_input(save, monkeypatch, name):
    save("left,right,score_left,score_right\nnot,this,1,0\n", "it's 1ab.csv")
    path = save(FILES[name], name)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert tallied(path) == tallied("-") == EXPECTED


def test_frames_rows_and_binary_files(tmp_path):
    pl.DataFrame(OBJECTS).write_parquet(tmp_path / "log.parquet")
    sheet = workbook(
        tmp_path / "log.xlsx", [["Trial"], [], HEADER, *(list(each.values()) for each in OBJECTS)]
    )
    frame = pd.DataFrame(OBJECTS)
    sources = [
        frame,
        frame.set_index("left"),
        frame.astype("category"),
        pl.DataFrame(OBJECTS),
        pl.LazyFrame(OBJECTS),
        frame.assign(month=pd.Period("2024-01"), chat=[[{"role": "user"}], [{"text": "half \ud83d"}], None]),
        pl.DataFrame(OBJECTS).with_columns(chat=pl.Series([object()] * 3, dtype=pl.Object)),
    ]
    for source in [*sources, OBJECTS, io.StringIO(TEXT), sheet, tmp_path / "log.parquet"]:
        assert tallied(source) == EXPECTED


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("title", ["Title\n", "\n\n\n", 'a,b,c,d\n\n"Quoted, too"\n \n,\n'])
def test_titles_are_skipped_and_no_more(save, title, ending):
    path = save(f"\ufeff{title}winner,loser\np,q\nr,s\n".replace("\n", ending))
    assert tallied(path) == {("p", "q"): (1, 0, 0), ("r", "s"): (1, 0, 0)}


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_may_set_off_thousands_is_refused_where_it_decides(save, tmp_path, mark):
    def sources(*scores):
        rows = [HEADER, *(["x", "y", *(score.replace(".", mark) for score in pair)] for pair in scores)]
        return save("\n".join(map("\t".join, rows))), workbook(tmp_path / "log.xlsx", rows)

    for source in sources(("1.200", "950")):
        with pytest.raises(DuelistError, match=r"row 2: .* no thousands mark"):
            read_log(source)
    for source in sources(("1.200", "1.100"), ("1.200", "0")):
        assert tallied(source) == {("x", "y"): (2, 0, 0)}
    for source in sources(("1.200", "950"), ("0.873", "1")):
        assert tallied(source) == {("x", "y"): (0, 0, 2)}


def test_stored_numbers_have_no_thousands_marks(tmp_path):
    rows = [HEADER, ["x", "y", 1.234, 2]]
    for source in workbook(tmp_path / "log.xlsx", rows), pd.DataFrame(rows[1:], columns=HEADER), rows:
        assert tallied(source) == {("x", "y"): (0, 0, 1)}


def test_counts_that_could_be_percentages_get_a_note():
    assert "percentages" in read_log([[0, 60], [40, 0]])[None].notes[0]
    assert not read_log([[0, 60], [30, 0]])[None].notes


def test_whole_numbers_in_a_frame_stay_numbers():
    frame = pd.DataFrame({"left": [10, 3, 3], "right": [3, 10, 10], "winner": [10, 10, None]})
    assert tallied(frame) == {(3, 10): (0, 0, 2)}


def test_json_names_stay_as_typed(save):
    rows = [{"winner": "2024-01-02T03:04:05", "loser": 7}, {"winner": "2024-01-02T03:04:05", "loser": "07"}]
    assert read_log(save(json.dumps(rows), "log.json"))[None].tallies.options == (
        "07",
        "7",
        "2024-01-02T03:04:05",
    )


def test_rows_left_out_are_reported(save):
    text = "left,right,winner\nx,y,left\nx,y,\nx,new,NA\nx,x,left\n,,\nleft,right,winner\n"
    log = read_log(save(text))[None]
    assert (records(log), log.tallies.comparisons) == ({("x", "y"): (1, 0, 0)}, 1)
    assert log.notes == (
        "Left out 2 rows with a blank outcome.",
        "Left out 1 self-comparison.",
        "Left out new, with no outcome against another option.",
    )


def test_each_group_has_its_own_options_and_keeps_the_order_shown(save):
    logs = read_log(save("left,right,winner,task,who\ny,x,left,p,1\ny,x,left,p,1\ny,z,z,,1\n"), by=4, rater=5)
    assert {key: log.tallies.options for key, log in logs.items()} == {"(blank)": ("y", "z"), "p": ("x", "y")}
    tallies = logs["p"].tallies
    assert (tallies.order, tallies.first.tolist(), tallies.count.tolist()) == ("recorded", [1], [2])


GOOD = "left,right,winner,note\n" + "x,y,left,\n" * 3000
FAULTS = [
    (GOOD + "x,y,oops,\n", "a.csv", "row 3002: unknown outcome 'oops'"),
    (
        'Title\n\nleft,right,winner,note\nx,y,x,"two\nlines"\n\nx,y,oops,\n',
        "a.csv",
        r"row 6 \(line 7\): unknown",
    ),
    ("a,b,wins_a,wins_b\nx,y,n/a,950\n", "a.csv", "row 2: .* 0 for none"),
    (GOOD + "x,y", "a.csv", "row 3002: it has 2 cells where 4 belong"),
    (GOOD + "x,y,left,a,b\n", "a.csv", "row 3002: it has 5 cells"),
    ("winner,loser,day\nxx,yy,1\nxx,y", "a.csv", "row 3: it has 2 cells"),
    (GOOD + 'x,y,left,"open\nx,y,left,\n', "a.csv", "line 3002: a quoted cell"),
    ((GOOD + "Café,y,left,\n").encode("cp1252"), "a.csv", "line 3002: the encoding is not UTF-8"),
    (GOOD.encode("utf-16"), "a.csv", "not UTF-8"),
    (JSON_LINES.encode("utf-16"), "a.jsonl", "not UTF-8"),
    (
        JSON_LINES + "\n" + json.dumps(OBJECTS[0] | {"score_left": "oops"}),
        "a.jsonl",
        "line 5: unknown outcome",
    ),
    (json.dumps([*OBJECTS, OBJECTS[0] | {"left": None}]), "a.json", "record 4: 'left' names no option"),
    (JSON_LINES + '{"left": "x', "a.jsonl", "line 4: it is not valid JSON"),
    (gzip.compress(GOOD.encode())[:-20], "a.csv.gz", "cannot be read"),
    (b"PAR1\x15 cut short", "a.parquet", "cannot be read"),
    (b"PK\x03\x04 cut short", "a.xlsx", "not a readable workbook"),
    (b"\xd0\xcf\x11\xe0", "a.xls", "use CSV or .xlsx"),
    ("\n", "a.csv", "empty"),
    ("winner,loser\n" + "".join(f"x,{n}\n" for n in range(MAX_OPTIONS)), "a.csv", "than 100,000 options"),
]


@pytest.mark.parametrize(("content", "name", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_faults_are_named(save, content, name, message):
    with pytest.raises(DuelistError, match=f"{name}.*{message}") as caught:
        read_log(save(content, name))
    assert "\n" not in str(caught.value)


def test_a_misspelt_argument_is_not_passed_over(save):
    with pytest.raises(DuelistError, match="unknown argument 'raters'"):
        read_log(save(TEXT), raters="left")


def test_a_pattern_is_not_a_path(save, tmp_path):
    save(TEXT)
    with pytest.raises(DuelistError, match="no such file"):
        read_log(tmp_path / "*.csv")


def test_five_thousand_options(save):
    tallies = read_log(save("winner,loser\n" + "".join(f"{n},{n + 1}\n" for n in range(4999))))[None].tallies
    assert tallies.options == tuple(map(str, range(5000)))
    assert (tallies.second - tallies.first == 1).all() and tallies.count.sum() == 4999


def test_names_that_look_alike_stay_apart_with_a_note(save):
    log = read_log(save("winner,loser\nGPT 4,x\ngpt\u00a04,x\n"))[None]
    assert len(log.tallies.options) == 3
    assert "count as different options" in log.notes[0]


def test_long_quoted_answers_do_not_hide_the_delimiter(save):
    answer = '"' + "| a; b |\tc\n" * 30 + '"'
    assert tallied(save("left,right,answer,winner\n" + f"x,y,{answer},x\n" * 50)) == {("x", "y"): (50, 0, 0)}


def test_other_sheets_are_mentioned(tmp_path):
    path = workbook(tmp_path / "log.xlsx", [HEADER, *ROWS])
    book = load_workbook(path)
    book.copy_worksheet(book.active)
    book.save(path)
    assert read_log(path)[None].notes == ("Only the sheet 'Sheet' was read, of 2.",)
    with pytest.raises(DuelistError, match="Only the sheet"):
        read_log(path, by="region")


def test_counts_in_a_frame_or_an_array():
    frame = pd.DataFrame([[0, 3], [1, 0]], index=["x", "y"], columns=["x", "y"])
    assert tallied(frame) == {("x", "y"): (3, 0, 1)}
    assert tallied(frame.to_numpy()) == tallied([[0, 3], [1, 0]]) == {(0, 1): (3, 0, 1)}
