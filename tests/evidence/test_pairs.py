from collections import defaultdict

import numpy as np
import pytest

from duelist.evidence.pairs import add, new_pairs, played, rival_in, row_of, with_room


@pytest.mark.parametrize("size", [5, 40, 100_000])
def test_a_growing_table_agrees_with_a_dictionary(size):
    rng, pairs, expected = np.random.default_rng(0), new_pairs(size, 2), defaultdict(lambda: [0, 0, 0])
    some = rng.choice(size, min(size, 30), replace=False)
    for _ in range(500):
        (a, b), outcome = rng.choice(some, 2, replace=False).tolist(), int(rng.integers(3))
        pairs = with_room(pairs, 1)
        add(pairs, a, b, 1 - outcome / 2, 1.0)
        expected[min(a, b), max(a, b)][outcome if a < b else 2 - outcome] += 1
    assert {(a, b): counts for a, b, *counts in zip(*played(pairs), strict=True)} == expected
    assert len(pairs.options) <= 2 * len(expected) + 3
    for option in some.tolist():
        rivals, row = set(), pairs.newest_row[option]
        while row:
            rival, row = rival_in(pairs, row, option)
            rivals.add(rival)
        assert rivals == {sum(pair) - option for pair in expected if option in pair}
        assert rivals == {other for other in some.tolist() if row_of(pairs, other, option)}
