"""From a grid of chances, percentages or win counts to a preference matrix."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from duelist.arrays import Flags, Floats
from duelist.formats.matrices.grids import ROUNDING, SELF_PLAY, Grid, read_grid
from duelist.formats.sources import open_source
from duelist.tournament.matrix import PreferenceMatrix

SMALL_COUNT = 20
"""A triangle of numbers that never pass this is not taken for percentages."""

_FLOAT_ERROR = 5e-16
_NEVER_COMPARED = (
    "this pair was never compared, so its chance is unknown; fill it in, "
    "or give win counts to `duelist analyze`"
)


def read_matrix(source: Any) -> PreferenceMatrix:
    """The matrix in a file, an array, nested lists or a data frame. Rows beat columns."""
    with open_source(source) as opened:
        grid = read_grid(opened)
    if _is_plain(grid):
        chances, sums = grid.values, grid.sums
        np.fill_diagonal(chances, 0.5)
    else:
        scale = _scale(grid)
        chances = _chances(grid, scale) if scale else _win_rates(grid)
        sums = chances + chances.T
    chances = np.ascontiguousarray(chances)
    _even_out(chances, sums)
    is_file = isinstance(source, str | os.PathLike) and str(source) != "-"
    name = Path(str(source).removesuffix(".gz")).stem if is_file else "matrix"
    return PreferenceMatrix(chances, grid.options, name)


def _is_plain(grid: Grid) -> bool:
    """Whether the grid is a whole matrix of chances already, as most are."""
    whole = np.count_nonzero(np.isnan(grid.sums)) == len(grid.options)
    usual_diagonal = np.isin(np.nan_to_num(grid.values.diagonal()), (0, 0.5)).all()
    in_range = not grid.percent and grid.extremes[1] <= 1
    return bool(whole and usual_diagonal and in_range and grid.adds_up_to(1))


def _scale(grid: Grid) -> float | None:
    """What a cell and its mirror add up to: 1 for chances, 100 for percentages, or None for win counts."""
    diagonal, cells = grid.values.diagonal(), _off_diagonal(grid)
    known = cells[~np.isnan(cells)]
    if grid.percent or _mostly(diagonal == 50):
        return 100
    if _mostly(diagonal == 0.5) and not _mostly(known > 1):
        return 1
    triangle = _lone_triangle(cells) is not None
    most = known.max(initial=0)
    steps = known * (2 if most > 1 else 1)
    whole = np.array_equal(steps, steps.round())
    if triangle and most > 1:
        zeros = not np.isnan(cells[0, 1] + cells[1, 0])
        if whole and zeros and not SMALL_COUNT < most <= 100:
            return None
        grid.refuse(
            (cells == most) & whole & (zeros or not SMALL_COUNT < most <= 100),
            "{value} in a lone triangle could be a percentage or a count; give both triangles, "
            "or write percent signs",
        )
    elif whole and not triangle:
        grid.refuse(
            grid.differs_from(100) & grid.mostly_adds_up_to(100) & (most <= 100),
            "{value} and its mirror {mirror} do not add up to 100, as most pairs do; mend one if these are "
            "percentages, or give win counts to `duelist analyze`",
        )
        return None
    return 100 if _mostly(known > 1) or _mostly(grid.sums[~np.isnan(grid.sums)] > 10) else 1


def win_counts(grid: Grid) -> Floats:
    """The grid as counts, with zeros on the diagonal and for pairs left blank."""
    wins = _off_diagonal(grid)
    grid.refuse(
        np.isnan(wins) & (wins.T > 0), "it is empty, but its mirror has {mirror} wins; write 0 for none"
    )
    wins = np.nan_to_num(wins)
    if str(grid.options[-1]).lower() in ("total", "all", "sum"):
        totals = np.zeros(wins.shape, bool)
        totals[0, -1] = np.array_equal(wins[:-1, -1], np.nansum(grid.values[:-1, :-1], axis=1))
        grid.refuse(totals, "this is a total, not an option; remove the last row and column")
    return wins


def _win_rates(grid: Grid) -> Floats:
    wins = win_counts(grid) + np.eye(len(grid.options))
    diagonal = np.nan_to_num(grid.values.diagonal())
    if np.ptp(diagonal):
        grid.refuse(np.diag(diagonal > 0), "{value} is on the diagonal; write 0 or leave it empty")
    played = wins + wins.T
    grid.refuse(played == 0, _NEVER_COMPARED)
    return wins / played


def _even_out(chances: Floats, sums: Floats) -> None:
    """Share rounding between each entry and its mirror, so that they add up to 1 and a tie is exactly ½."""
    about_half = (chances > 0.5 - _FLOAT_ERROR) & (chances < 0.5 + _FLOAT_ERROR)
    uneven = np.flatnonzero((sums != 1) | about_half)
    rows = uneven // len(chances)
    mirrors = (uneven - rows * len(chances)) * len(chances) + rows
    lead = chances.take(uneven) - chances.take(mirrors)
    gap = np.abs(lead)
    likelier = np.where(gap < 2 * _FLOAT_ERROR, 0.5, 0.5 + gap / 2)
    chances.put(uneven, np.where(lead > 0, likelier, 1 - likelier))


def _chances(grid: Grid, scale: float) -> Floats:
    on_diagonal = np.eye(len(grid.options), dtype=bool)
    grid.refuse(
        grid.values > scale, f"{{value}} is more than {scale}; give chances, percentages or whole counts"
    )
    odd = ~np.isnan(grid.values.diagonal()) & ~np.isin(grid.values.diagonal(), SELF_PLAY)
    grid.refuse(on_diagonal & odd, f"{{value}} is on the diagonal; write {scale / 2:g} or leave it empty")
    chances = _off_diagonal(grid) / scale
    if (unused := _lone_triangle(chances)) is not None:
        chances[unused & (chances.T > 0)] = np.nan
    chances = np.where(np.isnan(chances), 1 - chances.T, chances)
    np.fill_diagonal(chances, 0.5)
    sums = chances + chances.T
    grid.refuse(np.isnan(sums) | (sums == 0), _NEVER_COMPARED)
    grid.refuse(
        np.abs(sums - 1) > ROUNDING + 1e-6,
        f"{{value}} and its mirror {{mirror}} do not add up to {scale}; mend one (a tie is half a win)",
    )
    return chances


def _off_diagonal(grid: Grid) -> Floats:
    cells = grid.values.copy()
    np.fill_diagonal(cells, np.nan)
    return cells


def _lone_triangle(cells: Floats) -> Flags | None:
    """The triangle that holds only blanks or zeros, if just one does."""
    lower = np.tri(len(cells), k=-1, dtype=bool)
    for empty in (np.isnan(cells), ~(cells > 0)):
        unused = [half for half in (lower, lower.T) if empty[half].all()]
        if len(unused) == 1:
            return unused[0]
    return None


def _mostly(flags: Flags) -> bool:
    return bool(2 * np.count_nonzero(flags) > flags.size)
