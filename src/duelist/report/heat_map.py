"""Head-to-head records laid out as a grid, row against column."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.evidence.pairs import Pairs, results_among
from duelist.wording import score_line

_SHADE_EDGES = (0.02, 0.08, 0.16, 0.28)
_OVERVIEW_OPTIONS = 400
_OVERVIEW_CELLS = 20_000


class Square(NamedTuple):
    shade: int
    percent: int
    record: str


class Overview(NamedTuple):
    size: int
    paths: dict[int, str]
    """For each shade, an SVG path with a unit stroke through each of its cells."""


def cells(records: Pairs, options: list[int]) -> list[list[Square | None]]:
    """None for a pair never compared."""
    tables = results_among(records, options)
    shades = _shades(tables).tolist()
    return [
        [
            Square(
                shade, round(100 * (wins + ties / 2) / (wins + ties + losses)), score_line(wins, ties, losses)
            )
            if wins + ties + losses
            else None
            for shade, (wins, ties, losses) in zip(row_shades, row, strict=True)
        ]
        for row_shades, row in zip(shades, tables.transpose(1, 2, 0).tolist(), strict=True)
    ]


def overview(records: Pairs, options: list[int]) -> Overview:
    """A dot for each pair, among as many of the first options as keep the page small."""
    tables = results_among(records, options[:_OVERVIEW_OPTIONS])
    played = tables.sum(axis=0) > 0
    size = int((2 * np.tril(played).sum(axis=1).cumsum() <= _OVERVIEW_CELLS).sum())
    played, shades = played[:size, :size], _shades(tables[:, :size, :size])
    return Overview(
        size,
        {
            shade: "".join(f"M{x} {y}h1" for y, x in np.argwhere(played & (shades == shade)).tolist())
            for shade in np.unique(shades[played]).tolist()
        },
    )


def _shades(tables: Floats) -> Ints:
    """From 0, a heavy loss, through 4, even, to 8. Two added ties keep a thin record pale."""
    wins, ties, losses = tables
    lead = (wins - losses) / (2 * (wins + ties + losses + 2))
    return len(_SHADE_EDGES) + np.sign(lead).astype(int) * np.digitize(np.abs(lead), _SHADE_EDGES)
