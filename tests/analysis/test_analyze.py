import io
import json
import sys

import pandas as pd
import polars as pl
import pytest
from typer.testing import CliRunner

import duelist
from duelist.cli.app import app
from tests.analysis.logs import A_AND_B, in_both_orders, rows_of, write_log


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "log.csv", in_both_orders(A_AND_B))


def run(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_head_to_head_winner_is_named_with_the_cycle_and_the_disagreement(log, tmp_path):
    verdict = duelist.analyze(log)
    assert (verdict.winner, verdict.certified, verdict.comparisons) == ("A", True, 6000)
    assert [set(cycle) for cycle in verdict.cycles] == [set("CDE")]
    assert verdict.noise_cycles == ()
    page = tmp_path / "report.html"
    for text in str(verdict), verdict._repr_html_(), run(log, "--report", page), page.read_text("utf-8"):
        assert "A wins" in text
        assert "95% confidence and no tolerance: A beats every rival" in text
        assert "puts B first and A at rank 2" in text
        assert "A is 360–240 against B" in text
        assert " > ".join(verdict.cycles[0]) in text.replace("&gt;", ">")


def test_a_best_guess_is_not_called_a_win(tmp_path):
    counts = {("new", "old"): (23, 48, 20), **{("old", rival): (90, 0, 10) for rival in "xyz"}}
    verdict = duelist.analyze(write_log(tmp_path / "log.csv", rows_of(counts)))
    assert not verdict.certified
    assert str(verdict).startswith(f"{verdict.winner} is the best guess, not certified.")
    assert "Next, compare" in str(verdict)


@pytest.mark.parametrize(
    ("duels", "flags", "headline"),
    [
        (1, ["--top", 2], "The best guess at the top 2 is a and b, not certified."),
        (1, ["--target", "ranking"], "The best guess at the order is a, then b, then c, not certified."),
        (6, ["--top", 2], "The top 2 is probably a and b, but that is not certified."),
        (6, ["--target", "Ranking"], "The order is probably a, then b, then c, but that is not certified."),
        (50, ["--top", 1], "The certified top 1 is a."),
        (50, ["--target", "ranking"], "The certified order is a, then b, then c."),
    ],
)
def test_a_guess_a_likely_order_and_a_certified_one_are_worded_apart(tmp_path, duels, flags, headline):
    counts = dict.fromkeys(["bc", "ab", "ac"], (3 * duels, 0, duels))
    text = run(write_log(tmp_path / "log.csv", rows_of(counts)), "--order", "unknown", *flags)
    assert text.startswith(headline)
    assert "puts the chance" in text
    assert ("would take about" in text) == ("not certified" in headline)


def test_a_cycle_shares_a_tier_and_widens_a_top_k(log):
    ranking, top = duelist.analyze(log, "ranking"), duelist.analyze(log, top=3)
    assert ranking.certified and top.certified
    assert [set(tier) for tier in ranking.tiers] == [{"A"}, {"B"}, set("CDE")]
    assert [row.option for row in ranking.ranking[0]] == list(ranking.top)
    assert "B has a higher strength than A" in str(ranking)
    assert "No single order fits: in 1 of the 10 pairs" in str(ranking)
    assert len(top.top) == 5
    assert "A proven cycle runs across place 3" in str(top)
    assert duelist.analyze(log, top=2).top == ("A", "B")


@pytest.mark.parametrize("asked", [{"top": 5}, {"top": 0}, {"top": 2, "target": "banks"}])
def test_a_top_k_that_cannot_be_is_refused(log, asked):
    with pytest.raises(duelist.DuelistError, match="top"):
        duelist.analyze(log, **asked)


def test_the_ranking_follows_the_answer_and_the_rest_is_on_request(log):
    brief, full = run(log), run(log, "--details")
    assert full.startswith(brief)
    assert "Chance best" in brief
    assert "copeland" not in brief.lower()
    assert all(title in full and title not in brief for title in ["Witness", "Cycles", "Winner sets"])


def test_a_certificate_does_not_claim_that_its_winner_is_the_only_one(tmp_path):
    log = write_log(tmp_path / "log.csv", in_both_orders(dict.fromkeys(["ab", "bc"], (90, 0, 10))))
    verdict = duelist.analyze(log, "top-cycle")
    assert verdict.certified
    assert "a is a winner, not that it is the only one, so it stands without ruling out" in str(verdict)


def test_unlinked_groups_are_named_and_ranked_apart(tmp_path):
    log = write_log(tmp_path / "log.csv", rows_of({"ab": (90, 0, 10), "xy": (6, 0, 4)}))
    verdict = duelist.analyze(log)
    assert sorted(verdict.groups) == [("a", "b"), ("x", "y")]
    assert not verdict.certified
    assert "(a and b)" in str(verdict)
    assert "Ranking of group 2 of 2" in run(log)


def test_frames_and_standard_input_give_the_file_s_verdict(log, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log.read_bytes())))
    expected = json.loads(run(log, "--json"))
    for source in pd.read_csv(log), pl.read_csv(log), "-":
        assert duelist.analyze(source).to_dict() == expected
    assert set(expected) <= set(dir(duelist.analyze(log)))


def test_flags_map_columns_and_by_gives_a_verdict_a_group(tmp_path):
    rows = [("en", "p", "q", 1)] * 40 + [("fr", "p", "q", 2), ("fr", "q", "p", 1)] * 15
    log = write_log(tmp_path / "log.csv", rows, ["language", "one", "other", "pick"])
    flags = ["--first", "one", "--second", 3, "--winner", "pick", "--first-won", 1, "--by", "language"]
    found = json.loads(run(log, *flags, "--json", "--report", tmp_path / "page.html"))
    assert {group: (each["winner"], each["comparisons"]) for group, each in found.items()} == {
        "en": ("p", 40),
        "fr": ("q", 30),
    }
    assert "fr</a>: q wins" in (tmp_path / "page.html").read_text("utf-8")
    assert "== fr ==" in run(log, *flags)


def test_a_study_keeps_its_own_settings_unless_others_are_given(tmp_path):
    path = tmp_path / "saved.study"
    with duelist.Study(["a", "b", "c"], "uncovered", 0.1, seed=0, storage=path) as study:
        assert str(duelist.analyze(study)).startswith("No comparisons yet")
        for _ in range(12):
            duel = study.ask()
            study.tell(duel, min(duel.first, duel.second))
        expected = study.verdict().to_dict()
    assert duelist.analyze(path).to_dict() == json.loads(run(f"sqlite:///{path}", "--json")) == expected
    other = duelist.analyze(path, "copeland")
    assert (other.target, other.tolerance, other.comparisons) == ("copeland", 0.1, 12)
    with pytest.raises(duelist.DuelistError, match="leave out --by"):
        duelist.analyze(path, by="judge")


def test_a_report_never_replaces_the_log_and_a_bad_place_is_named(log, tmp_path):
    before = log.read_bytes()
    with pytest.raises(duelist.DuelistError, match="would overwrite"):
        run(log, "--report", log)
    assert log.read_bytes() == before
    with pytest.raises(duelist.DuelistError, match="cannot be written"):
        run(log, "--report", tmp_path / "missing" / "page.html")
