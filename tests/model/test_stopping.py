"""The schedule of checks, against the truth."""

from functools import cache

import numpy as np
import pytest

from duelist.evidence.thresholds import Thresholds
from duelist.model.chances import chance_of_winner
from duelist.model.posterior import fit
from duelist.model.stopping import first_check, next_check


@cache
def chance_of_leader(wins, losses):
    return chance_of_winner(fit(2, [0], [1], [max(wins, losses)], [0], [min(wins, losses)]), 0, 0.05)


@pytest.mark.parametrize("share", [0.56, 0.6])
def test_a_lucky_start_seldom_makes_the_worse_of_two_options_likely(share):
    rng, wrong = np.random.default_rng(0), []
    for _ in range(2000):
        duels = first_check(2, Thresholds(until="likely"))
        wins = rng.binomial(duels, share)
        while (chance := chance_of_leader(wins, duels - wins)) < 0.95:
            more = next_check(duels, chance, 0.95) - duels
            wins, duels = wins + rng.binomial(more, share), duels + more
        wrong.append(wins < duels / 2)
    assert np.mean(wrong) <= 0.05
