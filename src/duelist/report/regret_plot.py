"""Curves of a simulation, with bands of one standard error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from duelist.arrays import Flags
from duelist.policies.protocol import Goal
from duelist.simulation.result import Result
from duelist.simulation.statistics import standard_error
from duelist.wording import printable

# Ten colours, seven markers and three dashes repeat together only after 210 curves.
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #222222 #e69f00 #56b4e9 #7b3fb5 #8c564b #8a9a1b".split()  # noqa: SIM905
_MARKERS = "os^Dv*X"
_DASHES = ("-", "--", "-.")
_MARKS_PER_CURVE = 5
_LEGEND_ROWS = 18
_MOST_CURVES = 2 * _LEGEND_ROWS


def curve_style(place: int) -> dict[str, Any]:
    """Matplotlib's keywords for the curve in this place."""
    return {
        "color": _COLOURS[place % len(_COLOURS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "linestyle": _DASHES[place // len(_COLOURS) % len(_DASHES)],
        "markersize": 5,
        "linewidth": 1.5,
    }


def style_axes(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def worth_plotting(result: Result) -> Flags:
    """Checkpoints past the first few, which are noise and would take up half of a logarithmic plot."""
    return result.rounds >= min(100, result.horizon / 100)


def draw_mean(axes: Axes, rounds: NDArray[Any], runs: NDArray[Any], label: str, place: int) -> None:
    """The mean of runs × rounds, in a band of one standard error."""
    mean, error = runs.mean(axis=0), standard_error(runs)
    style = curve_style(place)
    # Markers are staggered, so that curves which coincide can all be seen.
    spacing = max(len(rounds) // _MARKS_PER_CURVE, 1)
    axes.plot(rounds, mean, label=plot_text(label), markevery=(place % spacing, spacing), **style)
    axes.fill_between(rounds, mean - error, mean + error, color=style["color"], alpha=0.18, linewidth=0)


def draw_regret(
    axes: Axes,
    result: Result,
    policies: Iterable[str] | None = None,
    *,
    log: bool = True,
    order: Sequence[str] | None = None,
    legend: bool = True,
) -> None:
    """Cumulative regret against rounds: log-log, or with `log` false on a linear regret axis.

    A policy's style follows its place in `order`, so that several panels can agree.
    """
    regret = result.regret
    curves = {label: regret[label] for label in policies or result.policies}
    shown = worth_plotting(result)
    _draw(
        axes,
        result.rounds[shown],
        {k: runs[:, shown] for k, runs in curves.items()},
        order or result.policies,
    )
    if log and any(runs.any() for runs in curves.values()):
        axes.set_yscale("log", nonpositive="mask")
    axes.set(xlabel="Rounds", ylabel=f"Cumulative {result.target} regret")
    if legend:
        _legend(axes, [-runs[:, -1].mean() for runs in curves.values()])


def result_figure(result: Result) -> Figure:
    """Regret or, to identify, the shares of runs that have certified and that guess right."""
    title = plot_text(result.matrix.name)
    if len(result.policies) > _MOST_CURVES:
        title += f": the best {_MOST_CURVES} of {len(result.policies):,} policies"
        result = replace(result, measures={k: result.measures[k] for k in result.ranking()[:_MOST_CURVES]})
    columns = -(-len(result.policies) // _LEGEND_ROWS)
    figure = Figure(figsize=(7.5 + 2 * columns, 4.8), layout="constrained")
    if result.goal is Goal.REGRET:
        draw_regret(figure.add_subplot(), result)
    else:
        _draw_identification(figure, result)
    figure.suptitle(title)
    return figure


def plot_text(text: object, longest: int = 48) -> str:
    """Text that Matplotlib will not read as mathematics, shortened in the middle if it is long."""
    shown = printable(str(text))
    if len(shown) > longest:
        shown = f"{shown[: longest // 2]}…{shown[-longest // 2 :]}"
    return shown.replace("$", r"\$")


def _draw_identification(figure: Figure, result: Result) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    counts = np.concatenate(list(result.comparisons.values()))
    last = min(1.5 * counts.max(), result.horizon)
    spent = np.geomspace(min(counts.min(), last) / 2, last, 120)
    certified = {label: runs[:, None] <= spent for label, runs in result.comparisons.items()}
    _draw(left, spent, certified, result.policies)
    shown = slice(np.searchsorted(result.rounds, last) + 1)
    _draw(
        right,
        result.rounds[shown],
        {k: runs[:, shown] for k, runs in result.accuracy.items()},
        result.policies,
    )
    stop = "Stopped" if result.settings.until == "likely" else "Certified"
    left.set(title=stop, xlabel="Comparisons", ylabel="Share of runs", ylim=(-0.03, 1.03))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(title="Best guess is right", xlabel="Comparisons")
    _legend(right, [-runs.mean() for runs in certified.values()])


def _draw(axes: Axes, rounds: NDArray[Any], curves: Mapping[str, NDArray[Any]], order: Sequence[str]) -> None:
    for label, runs in curves.items():
        draw_mean(axes, rounds, runs, label, order.index(label))
    style_axes(axes)


def _legend(axes: Axes, ranks: list[float]) -> None:
    """Beside the plot, listing the curves last drawn in the order that they lie from top to bottom."""
    lines = [axes.lines[place - len(ranks)] for place in np.argsort(ranks, kind="stable")]
    axes.legend(
        lines,
        [str(line.get_label()) for line in lines],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        handlelength=2.6,
        ncols=-(-len(lines) // _LEGEND_ROWS),
    )
