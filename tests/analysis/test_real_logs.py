"""Logs whose rows are not independent, or not in a random order, and the words for them."""

from pathlib import Path

import numpy as np
import pytest

import duelist
from duelist.evidence.thresholds import Thresholds
from duelist.proof.ledger import Ledger
from duelist.verdict.decide import decide
from duelist.verdict.naming import named_winner
from tests.analysis.logs import rows_of, tallies_of, write_log

FAULTS = Path(__file__).parent.parent / "faults"
HEADER = ["model_a", "model_b", "winner"]


def test_a_pair_seen_in_one_order_proves_nothing():
    verdict = duelist.analyze(FAULTS / "always_first.csv")
    assert not verdict.certified
    assert "new was always shown before old" in str(verdict)
    assert "--order unknown" in str(verdict)
    assert duelist.analyze(FAULTS / "always_first.csv", order="unknown").certified
    assert not duelist.Study(verdict.options, earlier=verdict).finished


def test_a_listener_counts_once():
    verdict = duelist.analyze(FAULTS / "one_listener.csv")
    assert (verdict.winner, verdict.record("b", "a"), verdict.sample_sizes) == ("b", (8, 0, 1), {"raters": 9})
    assert "9 raters. Each counts once for a pair" in str(verdict)
    assert duelist.Study(verdict.options, earlier=verdict).verdict().record("b", "a") == (8, 0, 1)


def test_an_option_that_is_shown_to_trail_the_best_is_not_named():
    verdict = duelist.analyze(FAULTS / "trailing.csv")
    assert (verdict.winner, verdict.certified) == ("new", False)
    assert verdict.next_pairs[0] in [("new", "x"), ("new", "y")]
    assert duelist.analyze(FAULTS / "trailing.csv", "uncovered").winner == "new"


@pytest.mark.parametrize("target", ["copeland", "uncovered"])
@pytest.mark.parametrize("options", ["abc", "bac", "cba"])
def test_of_several_that_qualify_the_likeliest_is_named(options, target):
    tallies = tallies_of({"ab": (20, 950, 30), "ac": (90, 0, 10), "bc": (90, 0, 10)}, options)
    verdict = decide(tallies, Thresholds(target))
    assert (verdict.winner, verdict.certified) == ("b", True)
    assert options[named_winner(Ledger.of(tallies, Thresholds(target)))] == "b"


def test_the_better_option_is_found_though_the_worse_is_mostly_shown_first(tmp_path):
    log = write_log(tmp_path / "log.csv", rows_of({"ab": (2860, 0, 1540), "ba": (510, 0, 90)}))
    verdict = duelist.analyze(log)
    assert (verdict.winner, verdict.certified, verdict.ranking[0][0].option) == ("b", True, "b")
    assert verdict.record("a", "b") == (2950, 0, 2050)
    assert "weighs both orders the same" in str(verdict)


def repeated_prompts(path, heading, prompts=24):
    rows = [
        (*order, "a" if prompt % 3 else "b", f"p{prompt}")
        for prompt in range(prompts)
        for order in [("a", "b"), ("b", "a")] * 12
    ]
    return write_log(path, rows, ["left", "right", "winner", heading])


def test_too_few_cases_are_named_with_how_many_more_and_the_other_scope(tmp_path):
    log = repeated_prompts(tmp_path / "log.csv", "example_id")
    general, given = duelist.analyze(log), duelist.analyze(log, scope="given")
    assert (general.certified, general.scope, general.record("a", "b")) == (False, "general", (16, 0, 8))
    assert f"about {general.more_needed['cases']} more cases" in str(general)
    assert "'example_id' (cases)" in str(general)
    enough = repeated_prompts(tmp_path / "more.csv", "example_id", 24 + 2 * general.more_needed["cases"])
    assert duelist.analyze(enough).certified
    assert str(given).startswith("For these 24 cases only: a wins.")


def test_repeats_under_an_unknown_heading_withhold_the_certificate(tmp_path):
    log = repeated_prompts(tmp_path / "log.csv", "zork")
    verdict = duelist.analyze(log)
    assert not verdict.certified
    assert "Rows with the same 'zork' agree far beyond chance" in str(verdict)
    assert not duelist.Study(verdict.options, earlier=verdict).finished
    assert duelist.analyze(log, category="zork").certified


@pytest.mark.parametrize(
    ("counts", "headline", "remark"),
    [
        ({"ab": (0, 40, 0), "ba": (0, 40, 0)}, "Nothing beats a by more than 55 to 45.", "answer was a tie"),
        ({"ab": (500, 0, 0), "ba": (500, 0, 0)}, "", "Every answer chose the option shown first"),
        ({"ab": (20, 0, 0), "ba": (0, 0, 20)}, "a wins.", "one opinion repeated"),
        ({"ab": (280, 0, 240), "ba": (250, 0, 270)}, "Nothing beats a by more", "worst record is 550–490"),
    ],
)
def test_words_claim_no_more_than_is_proven(tmp_path, counts, headline, remark):
    verdict = duelist.analyze(write_log(tmp_path / "log.csv", rows_of(counts)))
    assert str(verdict).startswith(headline)
    assert remark in str(verdict)
    assert verdict.outright == (headline == "a wins.")


def test_repeated_cases_do_not_invent_a_position_bias(tmp_path):
    rng, found = np.random.default_rng(0), 0
    for _ in range(30):
        first, won = rng.integers(2, size=(2, 30))
        rows = [("xy"[f], "yx"[f], "xy"[w], case) for case, (f, w) in enumerate(zip(first, won, strict=True))]
        log = write_log(tmp_path / "log.csv", rows * 25, [*HEADER, "prompt"])
        found += duelist.analyze(log, scope="given").position_bias.significant
    assert found <= 3
