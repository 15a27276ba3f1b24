"""Each layout, holding the same five comparisons."""

import pytest

from duelist.errors import DuelistError
from duelist.formats.logs import read_log
from tests.formats.helpers import SAVED_OTHERWISE, records, tallied

PAIRS = ["x,y", "y,x", "x,y", "y,z", "z,x"]
EXPECTED = {("x", "y"): (2, 1, 0), ("y", "z"): (0, 0, 1), ("x", "z"): (0, 0, 1)}


def log(header, outcomes):
    rows = (f"{pair},{outcome}\n" for pair, outcome in zip(PAIRS, outcomes.split("|"), strict=True))
    return f"{header}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("header", "outcomes", "ordered"),
    [
        ("model_a,model_b,winner", "model_a|model_b|tie (bothbad)|model_b|model_a", True),
        ("Model A,Model B,Winner", "A|b|both_bad|Model B|MODEL_A", True),
        ("left,right,winner", "left|RIGHT|Tie|right|left", True),
        ("right,left,winner", "right|left|tie|left|right", True),
        ("first,second,winner", "x|X|draw|z|z", True),
        ("first,second,outcome,share", "first,1|second,0|tie,0.5|second,|share,1.0", True),
        ("home_team,away_team,winner", "home|away|draw|away_team|z", False),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie",
            "1,0,0|0,1,0|0,0,1|,1,|True,False,False",
            True,
        ),
        ("condition_A,condition_B,is_A_selected", "1|0|0.5|FALSE|true", True),
        ("home_team,away_team,home_score,away_score", "10,9|-1,0|2,2.0|0.5,1|3,0", False),
        ("model_a,model_b,score_a,score_b", "10,9|-1,0|2,2.0|0.5,1|3,0", True),
        ("generator_1,generator_2,preference", "1|2.0|0|2|1", False),
        ("model_a,model_b,wins_a,wins_b,ties", "1,0,0|0,1,0|0,0,1|0,1,|1,0,0", False),
    ],
)
def test_known_layouts(save, header, outcomes, ordered):
    found = read_log(save(log(header, outcomes)))[None]
    assert records(found) == EXPECTED
    assert (found.tallies.comparisons, found.tallies.order == "recorded") == (5, ordered)
    assert len(found.notes) == ("bad" in outcomes)


@pytest.mark.parametrize(
    ("header", "outcomes", "flags"),
    [
        ("p,q,r", "p|q|tie|q|p", {"winner": "R"}),
        ("p,q,r", "1|0|tie|0|1.0", {"winner": 3, "first_won": 1}),
        ("p,q,r", "0|1|0.5|1|0", {"winner": "3", "first_won": "0"}),
        ("p,q,r", "1|2|0|2|1", {"winner": "r", "first_won": 1, "tie": 0}),
        ("p,q,r", "H|A|D|A|H", {"winner": "r", "first_won": "H", "second_won": "A", "tie": "D"}),
        ("p,q,r", "1|0|.5|0|1", {"share": "r"}),
        ("p,q,r,s", "3,1|1,3|2,2|0,1|1,0", {"first_score": "r", "second_score": "s"}),
        ("p,q,r,s,t", "1,0,0|0,1,0|0,0,1|0,1,0|1,0,0", {"first_wins": 3, "second_wins": 4, "ties": 5}),
    ],
)
def test_flags_map_other_layouts(save, header, outcomes, flags):
    assert tallied(save(log(header, outcomes)), first="p", second=2, **flags) == EXPECTED


def test_winner_and_loser(save):
    found = read_log(save("loser,winner,count,draw\ny,x,2,0\nx,y,1,1\ny,z,1,\nx,z,1,no\n"))[None]
    assert (records(found), found.tallies.order == "recorded") == (EXPECTED, False)


@pytest.mark.parametrize(
    "flags", [{"winner": "Item1 ID", "loser": "Item2 ID"}, {"first": 3, "second": 2, "winner": 2}]
)
@pytest.mark.parametrize("title", ["", "Survey\n"])
def test_a_column_that_always_wins(save, flags, title):
    found = read_log(save(title + "User ID, Item1 ID, Item2 ID\n1,2,3\n1,3,2\n2,2,3\n"), **flags)[None]
    assert (records(found), found.tallies.order == "recorded") == ({("2", "3"): (2, 0, 1)}, False)


def test_a_file_with_no_header_keeps_its_first_row(save):
    assert tallied(save("x,y\ny,z\n"), winner=1, loser=2) == {("x", "y"): (1, 0, 0), ("y", "z"): (1, 0, 0)}
    assert len(tallied(save("v,w,left\nx,y,right\n"), first=1, second=2, winner=3)) == 2


def test_a_preference_between_the_ends_is_a_share(save):
    assert tallied(save("generator_1,generator_2,preference\nx,y,1.9\nx,y,\n")) == {("x", "y"): (0, 0.2, 0.8)}


def test_a_matrix_may_be_labelled_by_its_columns_alone(save):
    assert tallied(save("x,y\n0,3\n2,0\n")) == {("x", "y"): (3, 0, 2)}


def test_a_matrix_of_counts_leaves_unplayed_pairs_out(save):
    found = read_log(save(",z,x,y\nx,0,1,3\ny,2,1,0\nz,0,0,0\n"))[None]
    assert records(found) == {("x", "y"): (3, 0, 1), ("y", "z"): (2, 0, 0)}
    assert (found.tallies.order == "recorded", found.notes) == (False, ("Left out 1 self-comparison.",))


@pytest.mark.parametrize("change", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
@pytest.mark.parametrize("text", [",x,y,z|x,,3,1|y,2,,0|z,4,5,", "x,0,3,1|y,2,0,0|z,4,5,0"])
def test_a_matrix_is_known_however_it_is_saved(save, change, text):
    expected = {("x", "y"): (3, 0, 2), ("x", "z"): (1, 0, 4), ("y", "z"): (0, 0, 5)}
    assert tallied(save(change(text.replace("|", "\n") + "\n"))) == expected


@pytest.mark.parametrize(
    ("rows", "flags", "expected"),
    [
        ("007,7,007|NA,7,NA|NA,7,7", {}, {("007", "7"): (1, 0, 0), ("7", "NA"): (1, 0, 1)}),
        ("tie,x,tie|x,tie,x", {}, {("tie", "x"): (1, 0, 1)}),
        ("tie,x,tie|x,tie,model_b", {}, {("tie", "x"): (1, 1, 0)}),
        ("B,A,A|C,A,C", {}, {("A", "B"): (1, 0, 0), ("A", "C"): (0, 0, 1)}),
        ("B,A,A|C,D,B", {}, {("A", "B"): (0, 0, 1), ("C", "D"): (0, 0, 1)}),
        ("B,A,A", {"winner_holds": "names"}, {("A", "B"): (1, 0, 0)}),
        ("B,A,A", {"winner_holds": "sides"}, {("A", "B"): (0, 0, 1)}),
        ("2,1,1|3,1,3", {}, {("1", "2"): (1, 0, 0), ("1", "3"): (0, 0, 1)}),
        ("2,1,1|3,1,2", {"first_won": 1}, {("1", "2"): (0, 0, 1), ("1", "3"): (1, 0, 0)}),
        ("x,X,X", {}, {("X", "x"): (1, 0, 0)}),
    ],
)
def test_names_that_look_like_something_else(save, rows, flags, expected):
    assert tallied(save("model_a,model_b,winner\n" + rows.replace("|", "\n")), **flags) == expected


FAULTS = [
    ("left,right,winner|x,y,1|x,y,0", {}, 'row 2: .* which value means "first won"'),
    ("left,right,winner|x,y,1|x,y,2", {}, "--first-won"),
    ("left,right,preference|x,y,1|x,y,0", {}, "--first-won"),
    ("left,right,winner|1,2,1|2,1,1", {}, "--winner-holds"),
    ("left,right,winner|x,y,1|x,y,2|x,y,0", {"first_won": 1}, "row 3: .*--second-won"),
    ("left,right,winner|x,y,left|x,y,rihgt", {"first_won": "left"}, "row 3: unknown outcome 'rihgt'"),
    ("model_a,model_b,winner|A,B,A|B,A,A", {}, "row 3: .*--winner-holds"),
    ("left,right,winner|tie,x,tie|x,y,tie|x,y,y", {}, "row 2: .*--winner-holds"),
    ("left,right,winner|x,y,x|x,y,z", {}, "row 3: unknown outcome 'z' in 'winner'"),
    ("left,right,winner|x,,left", {}, "row 2: 'right' names no option"),
    ("a,b,winner_a,winner_b|x,y,1,1", {}, "row 2: .* exactly one"),
    ("a,b,score_a,score_b|x,y,1,2|x,y,1,won", {}, "row 3: .*'won'"),
    ('a,b,score_a,score_b|x,y,"1,200",900', {}, "row 2: .*'1,200'"),
    ("a;b;score_a;score_b|x;y;1.200;900,5", {}, "row 2: .*'1.200'"),
    ("a;b;wins_a;wins_b|x;y;1.000;900", {}, "row 2: .*thousands"),
    ("a,b,wins_a,wins_b|x,y,-1,2", {}, "row 2: .*whole numbers"),
    ("generator_1,generator_2,preference|x,y,3", {}, "row 2: .*from 1"),
    ("winner,loser,count|x,y,many", {}, "row 2: 'many' in 'count' is not a count"),
    ("left,right,winner,winner|x,y,x,y", {}, "two columns are headed 'winner'"),
    ("p,q,r|x,y,x", {}, r"\('p', 'q', 'r'\) are not a known layout"),
    ("left,right,winner|x,y,x", {"by": "winer"}, "did you mean 'winner'"),
    ("left,right,winner|x,y,x", {"winner": 4}, "unknown column 4"),
    ("left,right,winner|x,y,x", {"first": 1}, "--first needs --second"),
    ("left,right,winner", {}, "no comparison"),
    ("0.5,0.6|0.4,0.5", {}, "duelist solve"),
    ("50,60|40,50", {}, "duelist solve"),
]


@pytest.mark.parametrize(("text", "flags", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_faults_are_named(save, text, flags, message):
    with pytest.raises(DuelistError, match=message):
        read_log(save(text.replace("|", "\n")), **flags)
