"""Finding raters or cases under a heading that nobody recognised.

Among the rows of one pair in one order, outcomes are shuffled. If rows that share a value agree far more in
the log than in its shuffles, they are not independent.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.formats.logs.sample_headings import spare_columns
from duelist.formats.logs.tallying import Tallying, cell, name

MOST_ROWS = 100_000
"""Of a longer log, about this many rows are tested: all those of the pairs that were compared most."""

FEWEST_VALUES = 4
"""With fewer in a pair, a column is a category, or it names the options or the winner."""

FALSE_ALARMS = 0.004
"""How often a clean log may have a suspect. With fewer, a log of four prompts could slip by too often."""

_SHUFFLES = 100


class _Rows(NamedTuple):
    """One entry for each comparison, sorted by pair and then by order."""

    pair: Ints
    swapped: Ints
    """1 where the pair's later name came first."""
    share: Floats
    """That of the pair's earlier name."""
    value: Ints

    def only(self, kept: Any) -> "_Rows":
        return _Rows(*(column[kept] for column in self))


def find_suspects(tallying: Tallying, samples: list[int]) -> tuple[str, ...]:
    """The headings of spare columns whose repeats agree far more than chance and `samples` explain."""
    layout = tallying.layout
    if not (spare := spare_columns(layout)):
        return ()
    columns = _fetch(tallying, [*spare, *samples])
    pair, count = _numbered(columns["pair"]), columns["count"]
    # A row that happened many times is that many comparisons, or fewer in proportion if there are too many.
    times = np.ceil(count * min(1, 2 * MOST_ROWS / max(count.sum(), 1))).astype(int)
    # Where the winner is written first, the order is the outcome and must be shuffled with it.
    swapped = columns["swapped"].astype(int) * (layout.kind != "winner-first")
    order = np.lexsort((swapped, pair))
    entry = np.repeat(order, times[order])
    suspects = []
    for column in spare:
        value = _numbered(pair, columns[f"v{column}"])
        if np.sum(np.bincount(value) > 1) < FEWEST_VALUES:
            continue
        rows = _Rows(pair, swapped, columns["share"], value).only(entry)
        kept = np.arange(len(entry))
        for sample in samples:
            # Rows that also share a known rater or case count once already.
            units = _numbered(rows.value[kept], columns[f"v{sample}"][entry[kept]])
            kept = kept[np.sort(np.unique(units, return_index=True)[1])]
        if _agree(_with_many_values(rows.only(kept)), len(spare)):
            suspects.append(layout.heading(column))
    return tuple(suspects)


def _fetch(tallying: Tallying, values: list[int]) -> dict[str, Any]:
    layout, run = tallying.layout, tallying.database.execute
    where = "true"
    if run("SELECT sum(rows) FROM totals").fetchall()[0][0] > MOST_ROWS:
        pair = "xor(hash({}), hash({}))".format
        busiest = run(
            f"""SELECT pair FROM (
                SELECT {pair("first", "second")} AS pair, sum(rows) AS rows FROM totals
                WHERE status = 'judged' GROUP BY ALL
            ) QUALIFY sum(rows) OVER (ORDER BY rows DESC, pair) - rows < {MOST_ROWS}
            ORDER BY rows DESC, pair LIMIT {MOST_ROWS // 10}"""
        ).fetchall()
        # Joined to that query instead, DuckDB would hold the whole file in memory.
        wanted = ", ".join(f"{code}::UBIGINT" for (code,) in busiest)
        names = (name(f"tidy({cell(at)})" for at in option) for option in (layout.first, layout.second))
        where = f"{pair(*names)} IN ({wanted})"
    # `tidy` would take longer to plan than to run, where there are hundreds of columns.
    hashes = [f"hash(nullif(trim(c{column}), '')) AS v{column}" for column in values]
    # Sorting makes the result the same however the rows are arranged.
    rows: dict[str, Any] = run(
        f"""FROM (SELECT hash(part, least(first, second), greatest(first, second)) AS pair,
            first > second AS swapped, if(first > second, 1 - share, share) AS share, count, COLUMNS('^v')
        FROM {tallying.each_row(hashes, where)} WHERE status = 'judged' AND count > 0 LIMIT {5 * MOST_ROWS}
        ) t ORDER BY hash(t)"""
    ).fetchnumpy()
    return rows


def _numbered(codes: Any, hashes: Any = 0) -> Ints:
    """Each distinct combination as a number from 0."""
    return np.unique(codes.astype(np.uint64) ^ np.uint64(hashes), return_inverse=True)[1]


def _with_many_values(rows: _Rows) -> _Rows:
    firsts = np.unique(rows.value, return_index=True)[1]
    return rows.only(np.bincount(rows.pair[firsts])[rows.pair] >= FEWEST_VALUES)


def _agree(rows: _Rows, tests: int) -> bool:
    sizes = np.bincount(rows.value)
    repeated = np.sum(sizes > 1)
    if not repeated or _restates_the_side(rows):
        return False
    above = rows.share > _means(rows.pair, rows.share) + 1e-9
    block = 2 * rows.pair + rows.swapped
    observed = _purity(rows.value, above, sizes)
    z = -NormalDist().inv_cdf(FALSE_ALARMS / tests)
    # The first term allows for the skew of a chi-squared statistic. The second passes over an effect too
    # slight to matter, since chance alone adds about 1 for each value that repeats.
    least = (z**2 - 1) * 2 / 3 + repeated / 10
    random, shuffled = np.random.default_rng(0), []
    for _ in range(_SHUFFLES):
        shuffled.append(_purity(rows.value, above[np.argsort(block + random.random(len(block)))], sizes))
        if observed < np.mean(shuffled) + least:
            return False
    return bool(observed > np.mean(shuffled) + z * np.std(shuffled, ddof=1) + least)


def _purity(value: Ints, above: Any, sizes: Ints) -> float:
    """Twice the log-likelihood of the outcomes when each value has its own rate, as in a G-test."""
    hits = np.bincount(value, above)
    return float(2 * (_x_log_x(hits) + _x_log_x(sizes - hits) - _x_log_x(sizes)))


def _x_log_x(counts: Any) -> float:
    counts = counts[counts > 1]
    return float(np.sum(counts * np.log(counts)))


def _restates_the_side(rows: _Rows) -> bool:
    """Whether a value favours one side in both orders, as a score does. A case favours one option."""
    residual = rows.share - _means(2 * rows.pair + rows.swapped, rows.share)
    one, other = (np.bincount(rows.value, residual * (rows.swapped == order)) for order in (0, 1))
    return bool(np.sum(one * other) < -0.5 * np.sqrt(np.sum(one**2) * np.sum(other**2)) - 1e-9)


def _means(group: Ints, share: Floats) -> Floats:
    """For each row, the mean share in its group."""
    return np.bincount(group, share)[group] / np.bincount(group)[group]
