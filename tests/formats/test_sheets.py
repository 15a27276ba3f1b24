"""Workbooks with more than one sheet."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from duelist.errors import DuelistError
from duelist.formats.matrices import read_matrix
from duelist.formats.options import read_cases, read_options
from tests.formats.helpers import tallied

COVER = [["Title", "Spring trial"], ["Year", 2024], ["Version", 2]]


def book(folder, **sheets):
    made = Workbook()
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    made.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_a_cover_is_not_the_options():
    options = read_options(Path(__file__).parents[1] / "faults/options_cover_sheet.xlsx")
    assert [option.name for option in options] == ["tea", "coffee", "cocoa"]


def test_the_one_sheet_with_a_plain_header_holds_the_options(tmp_path):
    path = book(tmp_path, About=[["Name", "Spring trial"], *COVER], Data=[["name"], ["x"], ["y"]])
    assert [option.name for option in read_options(path)] == ["x", "y"]


def test_options_and_cases_share_a_workbook(tmp_path):
    path = book(tmp_path, About=COVER, cases=[["ask"], ["Why?"]], OPTIONS=[["name"], ["x"], ["y"]])
    assert ([option.name for option in read_options(path)], read_cases(path)) == (
        ["x", "y"],
        ({"ask": "Why?"},),
    )


@pytest.mark.parametrize("read", [read_options, read_cases])
def test_a_list_that_could_be_on_either_sheet_is_refused(tmp_path, read):
    with pytest.raises(DuelistError, match=r"sheets 'About' and 'Data'; call the one"):
        read(book(tmp_path, About=COVER, Data=[["gpt-4"], ["gpt-5"]]))


def test_a_cover_is_not_a_log(tmp_path):
    path = book(tmp_path, About=COVER, Votes=[["winner", "loser"], ["x", "y"]])
    assert tallied(path) == tallied(path, winner="winner", loser="loser") == {("x", "y"): (1, 0, 0)}


def test_a_cover_is_not_a_matrix(tmp_path):
    path = book(tmp_path, About=COVER, Wins=[[None, "x", "y"], ["x", 0, 3], ["y", 1, 0]])
    assert read_matrix(path).chances[0, 1] == 0.75
    assert tallied(path) == {("x", "y"): (3, 0, 1)}


def test_a_faulty_log_is_not_passed_over_for_the_next_sheet(tmp_path):
    header = ["left", "right", "winner"]
    with pytest.raises(DuelistError, match="oops"):
        tallied(book(tmp_path, New=[header, ["x", "y", "oops"]], Old=[header, ["x", "y", "x"]]))
