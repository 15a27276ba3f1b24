"""The witness policy, for a ranking and a top k."""

import numpy as np
import pytest

import duelist
from benchmarks.orders import ordered

QUESTIONS = [{"top": 2}, {"target": "ranking"}]


def certify(matrix, policies="witness", **settings):
    return duelist.simulate(matrix, policies, until="certified", horizon=10**6, rounds=[], **settings)


def with_cycle(*chances):
    """Option 0 is the best and 4 the worst. 1 beats 2, 2 beats 3 and 3 beats 1 with these chances."""
    matrix = ordered(5, 0.9)
    for pair, chance in zip([(1, 2), (2, 3), (3, 1)], chances, strict=True):
        matrix[pair], matrix[pair[::-1]] = chance, 1 - chance
    return matrix


@pytest.mark.parametrize(
    ("question", "tiers"),
    [
        ({"target": "ranking"}, [0, 1, 1, 1, 2]),
        ({"top": 1}, [0, 1, 1, 1, 1]),
        ({"top": 2}, [0, 0, 0, 0, 1]),
        ({"top": 4}, [0, 0, 0, 0, 1]),
    ],
)
def test_a_cycle_shares_a_tier_and_widens_a_top_that_it_straddles(question, tiers):
    assert certify(with_cycle(0.8, 0.8, 0.8), runs=5, **question).tiers["witness"].tolist() == [tiers] * 5


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("narrow", [0.5, 0.53, 0.55, 0.57, 0.6, 0.61])
def test_narrow_cycles_end(narrow, question):
    for chances in (narrow, narrow, narrow), (0.9, 0.9, narrow):
        result = certify(with_cycle(*chances), tolerance=0.1, runs=5, **question)
        assert result.comparisons["witness"].max() < 50_000
        assert result.wrong["witness"].sum() <= 1


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("matrix", ["hudry", "tennis", "noisy-order12", "near-tied8"])
def test_every_run_certifies(matrix, question):
    result = certify(matrix, runs=5, tolerance=0.1, **question)
    assert result.certified["witness"].all()
    assert not result.wrong["witness"].any()


@pytest.mark.parametrize("question", QUESTIONS)
def test_pairs_just_outside_the_tolerance_are_seldom_certified_the_wrong_way(question):
    result = certify(ordered(3, 0.701), runs=300, tolerance=0.2, confidence=0.7, **question)
    assert 0 < result.wrong["witness"].mean() < 0.3


def test_a_top_needs_a_small_part_of_round_robins_comparisons():
    spent = certify("graded12", ["witness", "uniform"], top=3, runs=10).comparisons
    assert spent["witness"].mean() * 4 < spent["uniform"].mean()


@pytest.mark.parametrize("question", QUESTIONS)
def test_pending_duels_spread_over_pairs(question):
    study = duelist.Study(9, seed=0, until="certified", **question)
    assert len({frozenset([duel.first, duel.second]) for duel in (study.ask() for _ in range(8))}) == 8


def test_a_study_outgrows_its_first_table_and_resumes(tmp_path):
    rng, size = np.random.default_rng(0), 48
    settings = {"target": "ranking", "until": "certified", "tolerance": 0.45, "confidence": 0.5}
    options = rng.permutation(size).tolist()

    def judge(duel):
        return min(duel.first, duel.second)

    first = duelist.find_winner(options, judge, budget=1500, storage=tmp_path / "a.study", **settings)
    assert not first.certified
    verdict = duelist.find_winner(options, judge, budget=10**4, storage=tmp_path / "a.study", **settings)
    assert verdict.certified
    assert verdict.comparisons < 8 * size * (size - 1) / 2


@pytest.mark.parametrize(("size", "question"), [(301, {"target": "ranking"}), (1001, {"top": 3})])
def test_an_absurd_size_is_refused_with_the_limit(size, question):
    with pytest.raises(duelist.DuelistError, match=f"at most {size - 1:,} options"):
        duelist.Study(size, until="certified", **question)
