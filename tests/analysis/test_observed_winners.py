from itertools import combinations, pairwise

import numpy as np
import pytest

from duelist.evidence.thresholds import Thresholds
from duelist.report.terminal import show_verdict
from duelist.tournament.solutions import winner_set
from duelist.verdict import observed_winners
from duelist.verdict.decide import decide
from tests.analysis.logs import tallies_of


def verdict_of(counts, options=None):
    return decide(tallies_of(counts, options), Thresholds())


@pytest.mark.parametrize("seed", range(20))
def test_winners_are_those_of_a_round_robin_that_no_option_could_join(seed):
    random = np.random.default_rng(seed)
    pairs = [tuple(random.permutation(pair).tolist()) for pair in combinations(range(6), 2)]
    random.shuffle(pairs)
    played = pairs[seed % 5 :]
    verdict = verdict_of(dict.fromkeys(played, (3, 1, 2)), range(6))
    core = verdict.round_robin

    def all_met(options):
        return all((a, b) in played or (b, a) in played for a, b in combinations(options, 2))

    assert verdict.winner in core and all_met(core)
    assert not any(all_met([*core, other]) for other in range(6) if other not in core)
    chances = np.array([[0.5 if a == b else float((a, b) in played) for b in core] for a in core])
    assert verdict.winner_sets == {
        target: tuple(core[place] for place in winner_set(chances, target))
        for target in ("condorcet", "copeland", "top-cycle", "uncovered", "banks")
    }


def test_an_option_seldom_played_does_not_win_by_default(capsys):
    league = dict.fromkeys(["ab", "bc", "ca", "ad", "bd", "cd"], (90, 0, 10))
    verdict = verdict_of({**league, "de": (90, 0, 10), ("island", "e"): (1, 0, 0)})
    assert verdict.winner_sets["condorcet"] == ()
    assert verdict.winner_sets["copeland"] == tuple("abc")
    show_verdict(verdict, details=True)
    assert "They say nothing of the other 2." in capsys.readouterr().out


def test_with_no_comparisons_the_sets_are_empty():
    assert set(verdict_of({}, "ab").winner_sets.values()) == {()}


def test_a_banks_set_out_of_time_is_none_and_not_a_part(monkeypatch):
    monkeypatch.setattr(observed_winners, "_BANKS_SECONDS", 0)
    found = verdict_of({"ab": (3, 0, 1)}).winner_sets
    assert (found["banks"], found["uncovered"]) == (None, ("a",))


@pytest.mark.parametrize("circle", ["abca", "abcdea"])
def test_a_cycle_is_noise_only_while_one_of_its_leads_is_slim(circle):
    def noise(closing):
        counts = dict.fromkeys(pairwise(circle), (90, 0, 10)) | {(circle[-2], "a"): closing}
        return [set(cycle) for cycle in verdict_of(counts).noise_cycles]

    assert noise((11, 0, 9)) == [set(circle)]
    assert noise((90, 0, 10)) == noise((10, 0, 10)) == noise((9, 0, 11)) == []
