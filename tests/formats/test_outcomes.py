"""Outcomes as published files write them."""

import random
import re
import shlex
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from duelist.errors import DuelistError
from duelist.formats.logs import read_log
from tests.formats.helpers import records, tallied

FAULTS = Path(__file__).parents[1] / "faults"
SIGNS = {"first_won": "A>B", "second_won": "B>A"}
SPANS = {"first": "codec1+rate1", "second": "codec2+rate2", "winner": "selected", "first_won": 1}
LEFT_OUT = "Left out 1 row with the outcome 'error'."


@pytest.fixture
def rows(save):
    return lambda text: save(text.replace("|", "\n") + "\n")


@pytest.mark.parametrize(
    ("name", "flags", "expected", "notes"),
    [
        ("verdict_signs_certified.csv", {}, {("x", "y"): (20, 200, 100)}, []),
        ("verdict_signs_certified.csv", SIGNS, {("x", "y"): (20, 200, 100)}, []),
        ("verdict_signs_certified.csv", SIGNS | {"tie": "A=B"}, {("x", "y"): (20, 200, 100)}, []),
        (
            "drawn_scores.csv",
            {},
            {("North", "South"): (0, 2, 1)},
            ["Among the ties, 2 comparisons named a winner but had equal scores."],
        ),
        ("error_value.csv", {}, {("x", "y"): (1, 0, 1)}, [LEFT_OUT]),
        ("error_value.csv", {"ignore": "error"}, {("x", "y"): (1, 0, 1)}, [LEFT_OUT]),
        ("two_games.csv", {}, {("x", "y"): (0, 1, 1)}, [LEFT_OUT]),
        ("chosen.csv", {}, {("coffee", "tea"): (0, 0, 1), ("cocoa", "tea"): (0, 0, 1)}, []),
        ("game.pgn", {}, {("pawn", "rook"): (0, 0, 1)}, []),
        (
            "nested.jsonl",
            {"first": "data.a", "second": "data.b", "winner": "result.selected"},
            {("x", "y"): (1, 0, 0)},
            [],
        ),
        ("hda.csv", {}, {("North", "South"): (2, 1, 0)}, []),
        ("chess.csv", {}, {("pawn", "rook"): (0, 1, 2)}, []),
        (
            "win1_win2.csv",
            {},
            {("coffee", "tea"): (3, 0, 7), ("cocoa", "tea"): (2, 0, 2), ("cocoa", "coffee"): (4, 0, 1)},
            [],
        ),
        ("ranks.csv", {}, {("x", "y"): (3, 0, 0)}, []),
        ("two_column_option.csv", SPANS, {("x+1", "x+2"): (0, 0, 1), ("x+2", "y+1"): (1, 0, 0)}, []),
    ],
)
def test_files_that_were_misread_or_refused(name, flags, expected, notes):
    log = read_log(FAULTS / name, **flags)[None]
    assert (records(log), list(log.notes)) == (expected, notes)


@pytest.mark.parametrize(
    ("header", "values", "flags"),
    [
        ("model_a,model_b,verdict", "A>>B A=B B>>A", {}),
        ("model_a,model_b,verdict", "[[B<A]] [[B=A]] [[A<<B]]", {}),
        ("model_a,model_b,verdict", "A>>B A=B A<B", SIGNS),
        ("model_a,model_b,verdict", "B>>A A=B A>>B", {"first_won": "B>A", "second_won": "A>B"}),
        ("model_a,model_b,verdict", "A>>B A>B B>A", {"first_won": "A>>B", "tie": "A>B", "second_won": "B>A"}),
        ("model_a,model_b,verdict", "x>y = y>>x", {}),
        ("model_a,model_b,verdict", "**A** Tie. model-b", {}),
        ("left,right,vote", "A+ A A-", {"first_won": "A+", "tie": "A", "second_won": "A-"}),
        ("left,right,vote", "+ ~ -", {"first_won": "+", "tie": "~", "second_won": "-"}),
        ("left,right,vote", "+ = -", {"first_won": "+"}),
        ("white_id,black_id,winner", "white 1/2 black", {}),
        ("left,right,vote", "left error right", {"tie": "error"}),
        ("HomeTeam,AwayTeam,FTR", "H D A", {}),
        ("away,home,result", "A D H", {"first": "away", "second": "home"}),
        ("White,Black,Result", "1–0 ½-½ 0-1", {}),
        ("black,white,result", "0-1 1/2-1/2 1-0", {"first": "black", "second": "white"}),
        ("white,black,winner", "white draw B", {}),
        ("model_1,model_2,g1_winner,g2_winner", "model_1,model_1 tie,model_1 model_2,y", {}),
        ("a,b,score_a,score_b", "−1,−2 −1,-1 −3,0", {}),
        ("item1,item2,rank1,rank2", "1,2 3,3 10,9", {}),
    ],
)
def test_a_win_a_tie_and_a_loss(rows, header, values, flags):
    lines = [
        f"x,y,{value}" for value, times in zip(values.split(), (1, 2, 3), strict=True) for _ in range(times)
    ]
    assert tallied(rows("|".join([header, *lines])), **flags) == {("x", "y"): (1, 2, 3)}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("a,b,winner|x,y,A?", {}, "unknown outcome 'A\\?'"),
        ("a,b,winner|x,y,A>=B", {}, "unknown outcome"),
        ("a,b,winner|x,y,B>A|x,y,A>B", {"first_won": "B>A"}, "row 3: .*--second-won"),
        ("model_a,model_b,winner|B,A,A>B", {}, "--winner-holds"),
        ("home,away,result|x,y,A|x,y,B", {}, "row 3: unknown outcome 'B'"),
        ("team1,team2,result|x,y,A|x,y,H", {}, "row 3: unknown outcome 'H'"),
        ("model_1,model_2,g1_winner,g2_winner|x,y,model_1,oops", {}, "'oops' in 'g2_winner'"),
        (
            "system1,system2,system3,rank1,rank2,rank3|x,y,z,1,2,3|x,y,z,1,2,last",
            {},
            "row 3: .*'last' in 'rank3'",
        ),
        ("player1,player2,player1_rank,player2_rank|x,y,1,2", {}, "not a known layout"),
        ("winner,loser,winner_score,loser_score|x,y,about 2,2", {}, "row 2: .*'about 2'"),
        ("a,b,p,q|x,y,x,1", {"winner": "p+q"}, "--winner takes one column"),
        ("a,b,winner|x,y,x", {"first": "a+c", "second": "b"}, "unknown column 'a\\+c'"),
        ("a,b,winner|x,y,x", {"tie": "no", "ignore": "No"}, "different values"),
    ],
)
def test_what_is_unclear_is_refused(rows, text, flags, message):
    with pytest.raises(DuelistError, match=message):
        read_log(rows(text), **flags)


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,WinnerPts,LoserPts|x,y,2,2.0|x,y,3,1|x,y,,",
        "winner,loser,score|x,y,2-2|x,y,6-6 7-5|x,y,1:0",
        "winner,loser,score1,score2|x,y,2,2|x,y,3,1|x,y,0,1",
        "winner,loser,home_goals,away_goals|x,y,2,2|x,y,3,1|x,y,0,1",
        "Winner,Loser,WRank,LRank,WPts,LPts,result|x,y,8,9,40,40,|x,y,8,9,41,40,|x,y,8,9,,,draw",
        "winner,loser,result|x,y,Draw|x,y,win|x,y,",
        "winner,loser,w_score,l_score,draw|x,y,1,1,1|x,y,1,1,0|x,y,68,70,",
        "candidate_chosen,candidate_not_chosen,tie|x,y,1|x,y,0|x,y,",
    ],
)
def test_draws_beside_a_winner_and_a_loser(rows, text):
    assert tallied(rows(text)) == {("x", "y"): (2, 1, 0)}


@pytest.mark.parametrize(
    ("text", "ignore", "value"),
    [
        ("white,black,result|x,y,1-0|x,y,*", None, "*"),
        ("a,b,winner|x,y,x|x,y,Unsure", ["unsure", "other"], "Unsure"),
        ("a,b,winner|x,y,x|x,y,tie", "tie", "tie"),
        ("a,b,share|x,y,1|x,y,-1.0", -1, "-1.0"),
        ("a,b,score_a,score_b|x,y,1,0|x,y,1,error", None, "error"),
        ("a,b,wins_a,wins_b|x,y,1,0|x,y,?,?", "?", "?"),
        ("winner,loser|x,y|void,y", "void", "void"),
    ],
)
def test_ignored_rows_are_counted(rows, text, ignore, value):
    log = read_log(rows(text), ignore=ignore)[None]
    assert records(log) == {("x", "y"): (1, 0, 0)}
    assert log.notes[0] == f"Left out 1 row with the outcome {value!r}."


def test_an_option_may_be_called_error(rows):
    assert tallied(rows("a,b,winner|error,x,error|x,y,y")) == {
        ("error", "x"): (1, 0, 0),
        ("x", "y"): (0, 0, 1),
    }


@pytest.mark.parametrize(
    "text",
    [
        "a,b,winner|x,y,tie|x,y,tie (bothbad)|y,x,both_bad",
        "a,b,wins_a,wins_b,ties,ties_bothbad|x,y,0,0,1,2",
        "a,b,winner_a,winner_b,winner_tie,both_bad|x,y,0,0,1,0|x,y,0,0,0,1|x,y,0,0,1,1",
    ],
)
def test_both_bad_is_counted_apart(rows, text):
    log = read_log(rows(text))[None]
    assert records(log) == {("x", "y"): (0, 3, 0)}
    assert log.notes == ('Among the ties, 2 comparisons had the answer "both bad".',)


def test_rankings_match_a_plain_count(rows):
    rng, expected = random.Random(0), Counter()
    header = "srclang,documentId,segmentId,judgeId," + ",".join(
        f"system{n}Id,system{n}rank" for n in range(1, 6)
    )
    lines = [header]
    for row in range(60):
        ranks = {name: rng.randint(1, 4) for name in rng.sample("stuvwxyz", rng.randint(2, 5))}
        cells = [f"{name},{rank}" for name, rank in ranks.items()] + [",-1"] * (5 - len(ranks))
        lines.append(f"de,-1,{row},j{row % 3}," + ",".join(rng.sample(cells, 5)))
        for a, b in combinations(sorted(ranks), 2):
            expected[a, b, 1 + (ranks[a] > ranks[b]) - (ranks[a] < ranks[b])] += 1
    log = read_log(rows("|".join([*lines, header])))[None]
    assert records(log) == {(a, b): tuple(expected[a, b, n] for n in range(3)) for a, b, _ in expected}
    assert [sample.heading for sample in log.tallies.samples] == ["segmentId", "judgeId"]
    assert (log.tallies.order, log.notes) == ("unknown", ())


@pytest.mark.parametrize(
    "moves", ["\n1. e4 {a\n\nnote} e5\n\n", "1. e4 e5\n", "\n\n\n1. e4 {open\n", "", "\n"]
)
def test_no_chess_game_is_lost(save, moves):
    games = [("Tal, M", "Réti", "1-0"), ("Réti", "Tal, M", "1/2-1/2"), ("Réti", "Tal, M", "*")]
    text = "".join(
        f'[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n{moves}'
        for white, black, result in games
    )
    log = read_log(save(text, "games"))[None]
    assert records(log) == {("Réti", "Tal, M"): (0, 1, 1)}
    assert log.notes == ("Left out 1 row with the outcome '*'.",)


def test_a_winner_and_a_loser_may_span_columns(rows):
    path = rows("wc,wr,lc,lr|x,1,ref,|x,1,ref,")
    assert tallied(path, winner="wc+wr", loser="3+4") == {("ref", "x+1"): (0, 0, 2)}


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        (
            "who,clip 1,clip 2,best|ann,x,y,x|ann,y,z,z|bo,z,x,z",
            "--first 'clip 1' --second 'clip 2' --winner best",
        ),
        ("best,p,q|x,x,y|z,y,z|z,z,x", "--first p --second q --winner best"),
        ("p,q,r|x,y,1|y,x,0", "--first p --second q --winner r --first-won VALUE"),
        ("i,j,y|1,2,1|2,3,0|3,1,1", "--first i --second j --winner y --first-won VALUE"),
        ("p,q,r|x,y,0.2|y,x,0.7|x,y,1", "--first p --second q --share r"),
        ("p,q,n1,n2|x,y,7,3|x,z,2,2|y,z,1,4", "--first p --second q --first-wins n1 --second-wins n2"),
        ("p,q,rank1,rank2|x,y,1,2|y,z,2,1", "--first p --second q --first-score rank2 --second-score rank1"),
        ("User,Car1,Car2|1,9,3|1,7,9|1,3,7|1,3,9", "--winner Car1 --loser Car2"),
        (
            "c1,r1,c2,r2,pick|x,1,x,2,2|x,2,y,1,1",
            "--first c1+r1 --second c2+r2 --winner pick --first-won VALUE",
        ),
    ],
)
def test_an_unknown_layout_gets_flags_that_work(rows, text, offer):
    with pytest.raises(DuelistError, match=f"not a known layout; try .*{re.escape(offer)}"):
        read_log(rows(text))
    words = shlex.split(offer.replace("VALUE", "1"))
    flags = {flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert read_log(rows(text), **flags)[None].tallies.comparisons >= text.count("|")
