import random
from itertools import combinations

import pytest

from duelist.errors import DuelistError
from duelist.formats.logs import read_log
from tests.formats.helpers import records

NAMES = "".join(f"# ALTERNATIVE NAME {number}: {name}\n" for number, name in enumerate("vwxyz", 1))


@pytest.mark.parametrize("unranked", ["last", "ignore"])
def test_ballots_match_a_plain_count(save, unranked):
    rng = random.Random(0)
    lines, expected = [], {pair: [0, 0, 0] for pair in combinations("vwxyz", 2)}
    for _ in range(60):
        voters = rng.randint(1, 9)
        ranks = {name: rng.randrange(4) for name in rng.sample("vwxyz", rng.randint(0, 5))}
        levels = [
            [str("vwxyz".index(name) + 1) for name in ranks if ranks[name] == rank] for rank in range(4)
        ]
        places = [level[0] if len(level) == 1 else "{" + ", ".join(level) + "}" for level in levels if level]
        lines.append(f"{voters}: {','.join(places)}\r\n")
        for (a, b), counts in expected.items():
            if (a in ranks) + (b in ranks) >= (1 if unranked == "last" else 2):
                mine, theirs = ranks.get(a, 9), ranks.get(b, 9)
                counts[(mine >= theirs) + (mine > theirs)] += voters
    log = read_log(save(NAMES + "".join(lines), "poll.toi"), unranked=unranked)[None]
    assert records(log) == {pair: tuple(counts) for pair, counts in expected.items()}
    assert log.tallies.order == "unknown"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NAMES + "3: 1,2\n2: 1,{2", "line 7: .* is not a ballot"),
        (NAMES + "3: 1 2\n", "line 6: .* is not a ballot"),
        (NAMES + "3: 1,6\n", "line 6: candidate 6"),
        (NAMES + "3: 1,{2,1}\n", "line 6: a candidate is ranked twice"),
        ("# NUMBER VOTERS: 5\n" + NAMES + "3: 1,2\n", "declares 5 voters but holds 3"),
        ("3: 1,2\n", "ALTERNATIVE NAME"),
    ],
    ids=range(6),
)
def test_faults_are_named(save, text, message):
    with pytest.raises(DuelistError, match=message):
        read_log(save(text, "poll.soi"))


def test_long_files_are_counted_and_checked_to_the_end(save):
    text = NAMES + "2: {1,2},{3,4}\n" * 5000
    found = records(read_log(save(text, "poll.toi"))[None])
    assert (found["v", "w"], found["w", "x"]) == ((0, 10_000, 0), (10_000, 0, 0))
    with pytest.raises(DuelistError, match="line 5006: a candidate is ranked twice"):
        read_log(save(text + "1: 2,2\n1: 9\nrubbish\n", "poll.toi"))
