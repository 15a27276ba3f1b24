from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from duelist.evidence.pairs import add, new_pairs, row_of
from duelist.model.pair_guess import guess, new_model, refit

SIZE = 8


def fitted(chances, duels, left_out=()):
    rng, pairs, model = np.random.default_rng(0), new_pairs(SIZE, 99), new_model(SIZE)
    for a, b in set(combinations(range(SIZE), 2)) - set(left_out):
        wins = rng.binomial(duels, chances[a, b])
        add(pairs, a, b, 1.0, wins), add(pairs, a, b, 0.0, duels - wins)
    for _ in range(200):
        if refit(model, pairs) < 1e-4:
            return model, lambda a, b: guess(model, pairs, a, b, row_of(pairs, a, b))
    raise AssertionError("the fit did not converge")


def ladder():
    strengths = np.linspace(1, -1, SIZE)
    return expit(strengths[:, None] - strengths)


def test_an_unplayed_pair_is_filled_in_from_the_others():
    _, guessed = fitted(ladder(), 2000, left_out=[(1, 6)])
    assert guessed(1, 6).mean == pytest.approx(ladder()[1, 6], abs=0.03)
    assert guessed(6, 1).mean == pytest.approx(1 - guessed(1, 6).mean)
    assert guessed(1, 6).variance > 5 * guessed(1, 5).variance


def test_a_pairs_own_results_outweigh_the_strengths():
    chances = ladder()
    chances[0, 7] = 0.2
    assert fitted(chances, 2000)[1](0, 7).mean == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("spread", [0.05, 0.2])
def test_the_size_of_the_quirks_is_recovered(spread):
    chances = 0.5 + spread * np.random.default_rng(1).choice([-1, 1], (SIZE, SIZE))
    assert np.sqrt(fitted(chances, 5000)[0].now.quirk) == pytest.approx(spread, rel=0.4)
