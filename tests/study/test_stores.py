"""Asking and telling, the same on every store."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from duelist import SKIP, TIE, Study
from duelist.study import journal
from duelist.study.duel import FIRST, SECOND, ConflictingAnswer, NothingToAsk, UnknownDuel
from tests.study.judging import NAMES, ladder, play, play_out, points, reopened


def test_a_study_certifies_the_best_option(storage):
    study = Study(NAMES, seed=1, storage=storage)
    verdict = play_out(study, ladder(NAMES[::-1]))
    assert (verdict.winner, verdict.certified) == ("elm", True)
    again = reopened(study, storage)
    assert again.finished and again.verdict().comparisons == verdict.comparisons
    assert again.ask().first in NAMES


def test_any_mix_of_calls_agrees_with_a_plain_ledger(storage, monkeypatch):
    monkeypatch.setattr(journal, "EVENTS_PER_SUMMARY", 16)
    chance = random.Random(0)
    handles = [Study(NAMES, seed=1, storage=storage)]
    duels, told = {}, {}
    for turn in range(700):
        if turn % 100 == 0:
            handles.append(reopened(handles[0], storage))
        study, move = chance.choice(handles), chance.random()
        duel = chance.choice(list(duels.values())[-12:]) if duels else None
        if move < 0.35 or duel is None:
            duel = study.ask(chance.choice(["ann", "bo", None]))
            assert duels.setdefault(duel.id, duel) is duel
        elif move < 0.85:
            share = told.setdefault(duel.id, chance.choice([0, 1, 0.5, 0.3, None]))
            study.tell(duel.id, SKIP if share is None else None, share=share)
        elif move < 0.92:
            study.retract(duel)
            told.pop(duel.id, None)
        elif move < 0.93:
            theirs = [number for number in told if duels[number].judge == "bo"]
            assert study.retract_judge("bo") == len(theirs)
            told = {number: share for number, share in told.items() if number not in theirs}
        else:
            chance.choice([study.expire, lambda duel, study=study: study.fail(duel, "no")])(duel)

    answers = {number: share for number, share in told.items() if share is not None}
    expected = Counter()
    for number, share in answers.items():
        expected[duels[number].first, duels[number].second] += share
        expected[duels[number].second, duels[number].first] += 1 - share
    for study in [*handles, reopened(handles[0], storage)]:
        assert points(study) == pytest.approx(+expected)
        assert study.progress() == handles[0].progress()
        assert study.progress()[:2] == (len(duels), len(answers))
        assert {each.id: each.share for each in study.history() if each.status == "answered"} == answers
        assert {each.name: each.answers for each in study.judges() if each.answers} == Counter(
            duels[number].judge for number in answers
        )


def test_telling_twice_is_harmless_and_a_conflict_is_refused(storage):
    study = Study(NAMES, storage=storage)
    duel = study.ask()
    study.tell(duel, duel.second)
    study.tell(duel.id, SECOND)
    study.tell(duel, share=0)
    for other in (FIRST, TIE, SKIP):
        with pytest.raises(ConflictingAnswer, match="retract"):
            study.tell(duel, other)
    assert points(study) == {(duel.second, duel.first): 1}
    study.retract(duel)
    study.tell(duel, FIRST)
    assert points(study) == {(duel.first, duel.second): 1}


@pytest.mark.parametrize("number", [0, -1, 2, 10**30, "1", True])
def test_a_duel_that_was_never_asked_is_refused(number, tmp_path):
    study = Study(NAMES, storage=tmp_path / "a.study")
    study.ask()
    with pytest.raises(UnknownDuel):
        study.tell(number, TIE)


def test_an_unanswered_duel_expires_and_a_late_answer_still_counts(storage):
    study = Study(NAMES, storage=storage, expire_after=0)
    late, replacement = study.ask(), study.ask()
    assert study.pending() == [replacement]
    assert study.entry(late).status == "expired"
    study.tell(late, late.first)
    assert points(study) == {(late.first, late.second): 1}


def test_a_batch_is_all_or_nothing(storage):
    study = Study(NAMES, seed=0, storage=storage)
    with study.batch():
        kept = play(study, ladder(NAMES), 5)
        with pytest.raises(ConflictingAnswer):
            study.tell(kept[0], TIE)
    before = points(study)
    with pytest.raises(ZeroDivisionError), study.batch():
        play(study, ladder(NAMES), 5)
        study.retract(kept[0])
        study.retire("ash")
        raise ZeroDivisionError
    for each in (study, reopened(study, storage)):
        assert (points(each), each.options, len(each.history())) == (before, tuple(NAMES), 5)
    play(study, ladder(NAMES), 1)
    assert study.progress().comparisons == 6


def test_threads_share_a_study(storage):
    study = Study(NAMES, storage=storage)
    with ThreadPoolExecutor(8) as pool:
        played = list(pool.map(lambda seed: play(study, ladder(NAMES, seed=seed), 25), range(8)))
    assert len({duel.id for duels in played for duel in duels}) == study.verdict().comparisons == 200


@pytest.mark.parametrize(("scope", "duels"), [("general", 6), ("given", 12)])
def test_a_voter_gets_each_pair_once_or_once_for_each_given_case(storage, scope, duels):
    study = Study(NAMES, cases=["x", "y"], scope=scope, storage=storage)
    given = [study.ask("ann", unseen=True) for _ in range(5)]
    study = reopened(study, storage)
    given += [study.ask("ann", unseen=True) for _ in range(duels - 5)]
    assert len({(frozenset((duel.first, duel.second)), duel.case) for duel in given}) == duels
    assert len({frozenset((duel.first, duel.second)) for duel in given}) == 6
    with pytest.raises(NothingToAsk, match="every pair"):
        study.ask("ann", unseen=True)
    assert study.pending("bo") == []
    assert study.pending("ann") == given
    assert study.ask("bo", unseen=True).judge == "bo"


def test_options_come_and_go(storage):
    study = Study(NAMES, seed=2, storage=storage)
    judge = ladder(["oak", *NAMES], chance=0.9)
    assert play_out(study, judge).winner == "ash"
    study.add("oak")
    assert not study.finished
    assert play_out(study, judge).winner == "oak"
    oaks_wins = {pair: won for pair, won in points(study).items() if pair[0] == "oak"}
    study.retire("oak")
    study.retire("ash")
    verdict = play_out(reopened(study, storage), judge)
    assert (verdict.winner, verdict.options) == ("birch", ("birch", "cedar", "elm"))
    assert verdict.thresholds.ever_listed == 5
    study.add("oak")
    study.add("ash")
    assert oaks_wins and oaks_wins.items() <= points(study).items()


def test_the_first_value_remembered_stays(storage):
    study = Study(NAMES, storage=storage)
    assert study.remember("token", "a") == reopened(study, storage).remember("token", "b") == "a"


def test_the_budget_holds_across_resumes(lasting_storage):
    first = Study(NAMES, storage=lasting_storage, budget=3)
    duel = first.ask()
    first.fail(duel, "timed out")
    first.retry(duel)
    second = Study(NAMES, storage=lasting_storage)
    second.ask()
    for call in (first.ask, second.ask, lambda: second.retry(duel)):
        with pytest.raises(NothingToAsk, match="budget"):
            call()
    Study.open(lasting_storage, budget=4)
    first.ask()
    with pytest.raises(NothingToAsk, match="budget of 4"):
        Study.open(lasting_storage).ask()


def test_workers_that_start_together_choose_different_pairs(lasting_storage):
    workers = [Study(50, policy="dts", seed=0, storage=lasting_storage) for _ in range(2)]
    for worker in workers:
        worker.prepare()
    one, other = ([{duel.first, duel.second} for duel in play(each, lambda duel: TIE, 5)] for each in workers)
    assert one != other


def test_ids_run_on_after_an_orderly_stop(lasting_storage):
    for _ in range(3):
        with Study(NAMES, storage=lasting_storage) as study:
            play(study, ladder(NAMES), 2)
            study.ask()
    assert [duel.id for duel in study.history()] == list(range(1, 10))
