"""What a log says besides who won: the order shown, and its raters and cases."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from typer.testing import CliRunner

from duelist.cli.app import app
from duelist.errors import DuelistError
from duelist.formats.logs import read_log, samples

FAULTS = Path(__file__).parents[1] / "faults"


def entries(tallies):
    """How often each first, second, share, rater and case came together."""
    found = Counter()
    for at, count in enumerate(tallies.count):
        pair = tallies.options[tallies.first[at]], tallies.options[tallies.second[at]]
        found[*pair, tallies.share[at], *(each.labels[each.codes[at]] for each in tallies.samples)] += count
    return found


def kinds(source, **flags):
    return {sample.heading: sample.kind for sample in read_log(source, **flags)[None].tallies.samples}


def with_columns(header, *rows):
    return f"left,right,winner,{header}\n" + "".join(f"x,y,left,{row}\n" for row in rows)


@pytest.mark.parametrize(
    ("outcome", "shares"),
    [
        ("share", {"0": 0, "0.3": 0.3, "0.5": 0.5, "1": 1}),
        ("winner", {"first": 1, "tie": 0.5, "second": 0}),
    ],
)
def test_entries_match_a_plain_count(save, outcome, shares):
    rng = random.Random(0)
    rows = [
        (*rng.sample("wxyz", 2), rng.choice(list(shares)), rng.choice(["", "7", "ann"]), rng.choice("mn"))
        for _ in range(400)
    ]
    rows = [(*row, rng.choice("pq"), rng.randint(1, 3)) for row in rows]
    lines = (",".join(map(str, row)) for row in rows)
    logs = read_log(
        save(f"first,second,{outcome},worker,clip,topic,count\n" + "\n".join(lines)), by="topic", case=5
    )
    expected = {"p": Counter(), "q": Counter()}
    for first, second, cell, worker, clip, topic, count in rows:
        expected[topic][first, second, shares[cell], worker, clip] += count
    assert {topic: entries(log.tallies) for topic, log in logs.items()} == expected
    assert {log.tallies.order for log in logs.values()} == {"recorded"}


def test_the_command_takes_each_flag_more_than_once(save):
    path = save("left,right,winner,p,q,r,s\nx,y,x,1,1,1,1\nx,y,void,2,2,2,2\nx,y,late,3,3,3,3\n")
    flags = "--rater p --rater q --case r --category s --ignore void --ignore late --order unknown --json"
    result = CliRunner().invoke(app, ["analyze", str(path), *flags.split()])
    assert json.loads(result.stdout)["comparisons"] == 1
    result = CliRunner().invoke(app, ["analyze", str(path), "--case", "absent", *flags.split()])
    assert "unknown column 'absent'" in f"{result.output} {result.exception}"


def test_one_listener_among_nine_is_told_apart():
    tallies = read_log(FAULTS / "one_listener.csv")[None].tallies
    assert [(each.heading, each.kind, len(each.labels)) for each in tallies.samples] == [
        ("listener", "rater", 9)
    ]


@pytest.mark.parametrize(
    ("headings", "kind"),
    [
        ("WorkerId|Rater Name|judge|user_id|SUBJECT|ip|session|annotator.id|meta.listener", "rater"),
        ("example_id|Prompt|questionNumber|doc_idx|test case|Input.sentence|segmentId", "case"),
        ("language|topic|date|prompt_length|system_prompt|num_samples|id|item_1", None),
    ],
)
def test_usual_headings(save, headings, kind):
    for heading in headings.split("|"):
        assert kinds(save(with_columns(heading, "p", "q"))) == ({heading: kind} if kind else {})


def test_flags_add_to_the_usual_headings_and_override_them(save):
    path = save(with_columns("who,what,clip,worker,subject,task", "1,1,1,1,1,1", "2,2,2,2,2,2"))
    assert kinds(path, rater=["who", "task"], case=("what", 6), category="subject") == {
        **dict.fromkeys(["who", "worker", "task"], "rater"),
        **dict.fromkeys(["what", "clip"], "case"),
    }
    with pytest.raises(DuelistError, match="only one of"):
        read_log(path, rater="who", category="who")


@pytest.mark.parametrize(
    ("header", "rows", "flags", "kept"),
    [
        ("voter,documentId", [",-1", "NA,-1"], {}, []),
        ("judge,user", ["gpt,ann", "gpt,ann"], {}, ["user"]),
        ("judge", ['"[gpt, math]"', '"[gpt, chat]"'], {}, []),
        ("judge", ["ann", "ann"], {"rater": "judge"}, ["judge"]),
        ("observer,session", ["ann,1", "bo,1"], {}, ["observer"]),
        ("observer,session", [",1", ",2"], {}, ["session"]),
    ],
)
def test_columns_that_hold_no_sample(save, header, rows, flags, kept):
    assert list(kinds(save(with_columns(header, *rows)), **flags)) == kept


def test_a_rater_spelt_in_several_ways_is_one(save):
    (sample,) = read_log(save(with_columns("rater", "Zoë", "ZOË", "zoe\u0308.", "Al")))[None].tallies.samples
    assert (len(sample.labels), sorted(sample.codes)) == (2, [0, 1, 1, 1])


def test_long_texts_stay_apart_and_short_rows_are_read(save):
    long = "word " * 500
    path = save(
        with_columns("prompt,extra", f"{long}a,1", f" {long}a ,1", f"{long}b,1") + "x,y,right\nx,y,x,,1\n"
    )
    (sample,) = read_log(path)[None].tallies.samples
    assert len(sample.labels) == 3 and max(map(len, sample.labels)) < 100


def test_a_long_log_drops_only_what_never_repeats_within_a_pair(save, monkeypatch):
    monkeypatch.setattr(samples, "MANY_ENTRIES", 1)
    path = save("left,right,winner,user,prompt\nx,y,x,1,p\ny,x,x,1,q\nx,z,x,2,p\n")
    assert kinds(path) == {"user": "rater"}


@pytest.mark.parametrize(
    ("text", "usual"),
    [
        ("left,right,winner,count\nx,y,x,3", "recorded"),
        ("home,away,winner\nx,y,x", "unknown"),
        ("a,b,wins_a,wins_b\nx,y,3,1", "unknown"),
    ],
)
def test_the_order_can_be_overridden(save, text, usual):
    for order in (None, "recorded", "unknown"):
        assert read_log(save(text), order=order)[None].tallies.order == (order or usual)


@pytest.mark.parametrize("text", ["winner,loser\nx,y", "0,3\n1,0"])
def test_some_logs_cannot_have_an_order(save, text):
    assert read_log(save(text), order="unknown")[None].tallies.order == "unknown"
    with pytest.raises(DuelistError, match="leave out --order"):
        read_log(save(text), order="recorded")
