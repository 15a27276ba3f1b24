import numpy as np
import pytest

from duelist.chance import FOREVER, stream
from duelist.compiling import Kernel
from duelist.policies.parts.bounds import add_duel, advance, challenger, new_bounds
from tests.policies.twins.bounds import upper_bounds


def duel_then_wait(bounds, t, a, b, share, later, challengers):
    changed = add_duel(bounds, t, a, b, share)
    advance(bounds, later)
    for option in range(len(challengers)):
        challengers[option] = challenger(bounds, option, later)
    return changed


step = Kernel(duel_then_wait, "bounds")


@pytest.mark.parametrize("open_only", [False, True])
@pytest.mark.parametrize(
    ("size", "alpha", "offset"), [(2, 0.51, 0), (5, 0.51, 0), (6, 0.05, 0), (7, 0.2, 900)]
)
def test_bounds_follow_their_definition_under_any_duels(size, alpha, offset, open_only):
    random = np.random.default_rng(size)
    bounds = new_bounds(size, alpha, stream(size), offset, open_only)
    chances, wins = random.random((size, size)), np.zeros((size, size), int)
    challengers, t = np.zeros(size, int), 1
    for _ in range(1500):
        a, b = map(int, random.choice(size, 2, replace=False))
        won = random.random() < chances[a, b]
        wins[(a, b) if won else (b, a)] += 1
        later = t + int(random.integers(1, 2 + t // 80))
        step(bounds, t, a, b, float(won), later, challengers)
        t = later

        upper = upper_bounds(wins, t + offset, alpha)
        sure = upper.T < 0.5
        assert (bounds.sure == sure).all()
        assert (bounds.sure_wins == sure.sum(1)).all()
        assert (bounds.sure_losses == sure.sum(0)).all()
        rivals = ~(sure | sure.T if open_only else sure) & ~np.eye(size, dtype=bool)
        for option, chosen in enumerate(challengers):
            against = np.where(rivals[option], upper[:, option], 0)
            tied = np.flatnonzero(against > against.max() - 1e-12) if against.any() else [option]
            assert chosen == max(tied, key=lambda each: bounds.rank[each])
        if (expiry := bounds.now.expiry) < 1e11:
            assert ((upper_bounds(wins, expiry - 1 + offset, alpha).T < 0.5) == sure).all()
            assert ((upper_bounds(wins, expiry + offset, alpha).T < 0.5) != sure).any()
        assert sure.any() or expiry == FOREVER
    assert bounds.now.changes > 0
