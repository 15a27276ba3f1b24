"""The guarantee where real judges and logs break the textbook assumptions."""

import pytest

from benchmarks.assumptions import SITUATIONS, TARGETS, wrong


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_worse_option_is_seldom_certified(situation):
    # The release certified it in at least 15% of runs in most of these, and in nearly all runs of some.
    rates = [wrong(SITUATIONS[situation], 6, target) for target in TARGETS]
    assert wrong(SITUATIONS[situation], 60) <= 0.05
    assert sum(rates) / len(rates) <= 0.1
