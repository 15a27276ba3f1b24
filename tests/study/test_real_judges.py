"""Studies whose judges repeat themselves, answer late, skip or fail."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import duelist
from duelist import SKIP, NothingToAsk, Study
from duelist.api.exporting import export
from duelist.judges.failures import JudgeError
from tests.study.judging import NAMES, ladder, play, play_out, reopened


def by_case(duel):
    """The earlier name wins two cases in three, every time."""
    return (min if duel.case % 3 else max)(duel.first, duel.second)


def test_each_case_comes_once_before_any_comes_again_the_other_way_round():
    rng = random.Random(0)
    duels = play(Study(["a", "b"], cases=range(9), seed=1), lambda _: rng.choice("ab"), 18)
    assert sorted(duel.case for duel in duels[:9]) == list(range(9))
    assert len({(duel.first, duel.case) for duel in duels}) == 18


def test_a_study_stops_when_its_cases_are_used_up_and_goes_on_with_more(storage):
    study = Study(NAMES, cases=range(24), seed=0, storage=storage)
    verdict = play_out(study, by_case)
    assert (verdict.winner, verdict.certified, verdict.sample_sizes) == ("ash", False, {"cases": 24})
    assert verdict.comparisons <= 24 * 6 + 20
    assert "more cases" in str(verdict)
    with pytest.raises(NothingToAsk, match="more cases"):
        reopened(study, storage).ask()

    more = Study(NAMES, cases=range(24 + 3 * verdict.more_needed["cases"]), seed=0, earlier=verdict)
    assert play_out(more, by_case).certified
    asked = [{(frozenset(duel[1:3]), duel.case) for duel in each.history()} for each in (study, more)]
    assert not asked[0] & asked[1]


def test_given_cases_are_all_that_matter():
    verdict = play_out(Study(NAMES, cases=range(24), scope="given", seed=0), by_case)
    assert verdict.certified
    assert str(verdict).startswith("For these 24 cases only: ")


def test_a_case_listed_twice_counts_once():
    verdict = play_out(Study(["a", "b"], cases=[1, 2] * 50, seed=0), by_case)
    assert (verdict.certified, verdict.record("a", "b")) == (False, (2, 0, 0))


def test_repeats_of_a_case_average_out_a_liking_for_the_first():
    def judge(duel):
        return "a" if duel.case % 4 == 0 else duel.first

    verdict = play_out(Study(["a", "b"], cases=range(60), seed=3), judge)
    assert (verdict.winner, verdict.certified) == ("a", True)


def test_a_certificate_waits_for_the_pending_duels_and_is_then_kept(storage):
    study = Study(["a", "b"], seed=0, storage=storage)
    slow = [study.ask() for _ in range(6)]
    play(study, lambda _: "a", 12)
    assert not study.finished and not study.verdict().certified
    assert study.awaiting_last_answers
    play_out(study, lambda _: "a")
    late = [*slow, *(study.ask() for _ in range(10))]
    assert reopened(study, storage).finished
    for duel in late:
        study.tell(duel, "b")
    verdict = reopened(study, storage).verdict()
    assert (study.finished, verdict.winner, verdict.certified) == (True, "a", True)

    study.retract(late[0])
    assert not study.finished and not study.verdict().certified
    assert "1 answer taken back" in str(study.verdict())


def skipping(rate):
    rng = random.Random(0)
    return lambda duel: SKIP if rng.random() < rate else ladder(NAMES, 0.7, rng.random())(duel)


def test_many_skips_put_a_certificate_out_of_reach_unless_they_are_ignored():
    study = Study(NAMES, seed=0)
    verdict = play_out(study, skipping(0.6))
    assert (verdict.certified, verdict.remaining) == (False, None)
    assert study.progress().calls < 1000
    assert "--skips ignore" in str(verdict)
    assert play_out(Study(NAMES, seed=0, skips="ignore", earlier=verdict), skipping(0.6)).certified


def test_a_few_skips_or_failures_only_cost_some_duels():
    assert play_out(Study(NAMES, seed=0), skipping(0.1)).certified
    rng = random.Random(0)

    def flaky(duel):
        return 1 / 0 if rng.random() < 0.1 else ladder(NAMES, 0.7, rng.random())(duel)

    assert duelist.find_winner(NAMES, flaky, seed=0).certified


def test_a_voters_skip_is_an_abstention():
    study = Study(["a", "b"], seed=0)
    for voter in range(40):
        study.tell(study.ask(str(voter), unseen=True), SKIP if voter % 4 else "a")
    verdict = study.verdict()
    assert (verdict.certified, verdict.sample_sizes) == (True, {"raters": 10})


def test_a_judge_that_is_wrongly_called_deterministic_is_found_out():
    found = Counter()
    for seed in range(40):
        judge = ladder(["b", "a"], 0.6, seed)
        verdict = duelist.find_winner(["a", "b"], judge, deterministic=True, seed=seed, timeout=None)
        found.update([verdict.winner, "not deterministic" in str(verdict)])
    assert found["b"] >= 39 and found[True] >= 37


@pytest.mark.parametrize("seed", range(6))
def test_finished_agrees_with_the_verdict_through_any_mix_of_events(seed):
    rng = random.Random(seed)
    study = Study(
        NAMES[:3], tolerance=0.3, cases=range(40), seed=seed, skips=rng.choice(["against", "ignore"])
    )
    judge, pending = ladder(NAMES, 0.85, seed), []
    while not study.verdict().certified:
        assert not study.finished
        if len(pending) < 4:
            pending.append(study.ask())
        elif rng.random() < 0.05:
            study.fail(pending[0], "no answer"), study.retry(pending[0])
        else:
            duel = pending.pop(rng.randrange(4))
            study.tell(duel, SKIP if rng.random() < 0.05 else judge(duel))
    assert study.finished


@dataclass
class Question:
    text: str


@pytest.mark.parametrize(
    ("before", "again"),
    [
        (np.arange(3), [0, 1, 2]),
        ([Question(text) for text in "xyz"], [Question(text) for text in "zyxx"]),
        ([{"a": n, "b": 0} for n in range(3)], [{"b": 0, "a": n} for n in range(3)]),
        (["x\n", "y\n", "z\n"], ["x", "y", "z"]),
    ],
)
def test_a_case_is_known_again_in_another_form(before, again):
    earlier = play_out(Study(["a", "b"], cases=[*before] * 9, seed=0), lambda _: "a")
    assert earlier.record("a", "b") == (3, 0, 0)
    assert Study(["a", "b"], cases=again, earlier=earlier).finished
    assert not Study(["a", "b"], cases=[Question(text) for text in "pqr"], earlier=earlier).finished


@pytest.mark.parametrize("steps", ["fail retry", "fail", "expire retry"])
def test_a_second_call_is_no_evidence_however_it_is_recorded(steps):
    study = Study(["a", "b"], seed=0)
    for _ in range(15):
        duel = study.ask()
        for step in steps.split():
            getattr(study, step)(duel, *["timed out"] * (step == "fail"))
        study.tell(duel, "a")
    verdict = study.verdict()
    assert (verdict.certified, verdict.record("a", "b")) == (False, (15, 0, 0))


@pytest.mark.parametrize("target", ["copeland", "top-cycle", "uncovered", "banks"])
def test_a_study_stops_when_the_pair_that_matters_is_always_skipped(target):
    judge = ladder(NAMES, 0.7)
    study = Study(NAMES, target, seed=0)
    verdict = play_out(
        study, lambda duel: SKIP if {duel.first, duel.second} == {*NAMES[:2]} else judge(duel), 3000
    )
    assert (verdict.certified, verdict.remaining) == (False, None)


def test_a_study_that_has_given_up_stays_so_in_every_process(lasting_storage):
    study = Study(NAMES, seed=0, storage=lasting_storage)
    study.expire(late := study.ask())
    play_out(study, skipping(0.6))
    study.tell(late, late.first)
    again = Study.open(lasting_storage)
    assert "--skips ignore" in str(again.verdict())
    assert study.finished and again.finished
    again.retract(late)
    assert not study.finished


def test_voters_who_always_have_a_page_open_do_not_keep_a_study_going():
    study = Study(["a", "b"], cases=range(5), seed=0)
    duel = study.ask("0", unseen=True)
    for voter in range(1, 60):
        duel, before = study.ask(str(voter), unseen=True), duel
        study.tell(before, "a")
    assert study.finished


def test_a_case_that_every_voter_skips_does_not_hold_up_the_others():
    study = Study(["a", "b"], cases=range(4), seed=0)
    for voter in range(12):
        duel = study.ask(str(voter), unseen=True)
        study.tell(duel, "a" if duel.case else SKIP)
    assert Counter(entry.case for entry in study.history()) == dict.fromkeys(range(4), 3)


@pytest.mark.parametrize("workers", [1, 4])
def test_a_run_with_a_bad_key_spoils_nothing(tmp_path, monkeypatch, workers):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    key = {}
    run = partial(
        duelist.find_winner, ["a", "b"], lambda _: key["a"], cases=range(12), storage=tmp_path / "s"
    )
    for _ in range(2):
        with pytest.raises(JudgeError, match="KeyError"):
            run(workers=workers)
    key["a"] = "a"
    verdict = run()
    assert verdict.certified and "count against" not in str(verdict)
    with (tmp_path / "duels.csv").open("w") as file:
        export(Study.open(tmp_path / "s"), file)
    assert duelist.analyze(tmp_path / "duels.csv").certified


def test_given_cases_take_no_earlier_results_on_others():
    earlier = play_out(Study(["a", "b"], cases=range(60), scope="given", seed=0), lambda _: "a")
    assert str(earlier).startswith("For these 60 cases only")
    assert Study(["a", "b"], cases=range(60), scope="given", earlier=earlier).finished
    with pytest.raises(duelist.DuelistError, match="other cases"):
        Study(["a", "b"], cases=["q", "r"], scope="given", earlier=earlier)


def test_more_cases_are_not_asked_for_while_most_are_unused():
    assert not duelist.find_winner(12, by_case, cases=range(60), budget=100, seed=0).more_needed
