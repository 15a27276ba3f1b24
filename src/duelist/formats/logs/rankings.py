"""Rows that rank two or more options, as WMT's do. Each pair in a row is a comparison."""

from collections.abc import Iterator
from itertools import chain, combinations
from string import ascii_lowercase

from duelist.formats.logs.layouts import JUDGED_THINGS, SHOWN_PAIRS, Headings, Layout
from duelist.formats.logs.outcomes import OutcomeRule
from duelist.formats.tables.database import literal

_RANKED = "{0}{1}|{0}{1}_id|{0}{1}_name {0}{1}_rank|rank_{0}{1}|rank_{1}"
"""The columns of an option and of its rank in the row, where {0} is a judged thing and {1} is its label."""


def ranking_layouts(headings: Headings) -> Iterator[Layout]:
    """Ranks of players and teams are not looked for: they are from before the match, and not its outcome."""
    for thing in JUDGED_THINGS if any("rank" in key for key in headings.keys) else ():
        labels = chain(map(str, range(len(headings.keys))), ascii_lowercase)
        places = (headings.matching(_RANKED, [(thing, label)]) for label in labels)
        ranked = tuple(tuple(at for at in place if at is not None) for place in places if place)
        if len(ranked) > 1:
            (first, first_rank), (second, second_rank) = ranked[:2]
            pair = (first,), (second,)
            ordered = len(ranked) == 2 and pair in headings.pairs(SHOWN_PAIRS)
            yield Layout(headings.row, *pair, "ranks", (first_rank, second_rank), ordered, ranked)


def ranks_rule(first: str, second: str) -> OutcomeRule:
    """The lower rank wins. WMT writes -1 for a system that was not ranked."""
    return OutcomeRule(
        f"missing({first}) OR missing({second}) OR -1 IN (number({first}), number({second}))",
        f"(sign(times({second}) - times({first})) + 1) / 2",
        "write ranks as whole numbers, with 1 for the best",
    )


def stand_ins(layout: Layout) -> list[dict[int, int]]:
    """For each pair of options that a row ranks, the columns that take the place of the first two."""
    pairs = [a + b for a, b in combinations(layout.ranked, 2)]
    return [dict(zip(pairs[0], pair, strict=True)) for pair in pairs]


def pair_by_pair(scan: str, layout: Layout) -> str:
    """`scan`, with a row that ranks more than two options written once for each pair of them."""
    if len(pairs := stand_ins(layout)) < 2:
        return scan
    moved = (f"unnest([c{', c'.join(str(pair[at]) for pair in pairs)}]) AS c{at}" for at in pairs[0])
    # A row may rank fewer options than there are columns for, and a header may come again.
    in_use = (
        f"(tidy(c{option}) <> '' OR NOT (missing(tidy(c{rank})) OR tidy(c{rank}) = '-1'))"
        for option, rank in layout.ranked[:2]
    )
    rank = layout.ranked[0][1]
    rows = f"{scan} WHERE tidy(c{rank}) <> {literal(layout.header.cell(rank))}"
    return f"(FROM (SELECT * REPLACE ({', '.join(moved)}) FROM {rows}) WHERE {' AND '.join(in_use)})"
