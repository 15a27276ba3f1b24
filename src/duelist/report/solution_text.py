"""The winners of a known matrix, for a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from duelist.arrays import Name
from duelist.tournament.solution import Solution, Witness
from duelist.wording import printable

_MOST_LISTED = 60


def show_solution(
    solution: Solution, lottery: dict[Name, float] | None, witnesses: dict[str, Witness]
) -> None:
    size = solution.matrix.size
    rows = [
        (target, f"all {size:,} options" if len(winners) == size else _listing(winners) or "none")
        for target, winners in solution.winners.items()
    ]
    if solution.undecided:
        rows.append(
            ("undecided", f"{_listing(solution.undecided)} (banks: raise --time-limit to settle them)")
        )
    if lottery:
        shares = sorted(lottery.items(), key=lambda item: -round(item[1], 6))
        rows.append(("von Neumann", _listing([f"{name} ({share:.3g})" for name, share in shares if share])))

    console = Console()
    console.print(_table("Target", "Winners", rows))
    if witnesses:
        proofs = [
            (f"{target}: {printable(proof.option)}", _wins(proof)) for target, proof in witnesses.items()
        ]
        console.print()
        console.print(_table("Winner", "Witness (> is a win, or a tie that serves as one)", proofs))


def _table(left: str, right: str, rows: Iterable[tuple[str, str]]) -> Table:
    table = Table(box=None, pad_edge=False)
    for header in (left, right):
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _listing(names: Sequence[Name]) -> str:
    shown = ", ".join(map(printable, names[:_MOST_LISTED]))
    rest = len(names) - _MOST_LISTED
    return f"{shown} and {rest:,} more (--json lists all)" if rest > 0 else shown


def _wins(witness: Witness) -> str:
    losers: dict[Name, list[Name]] = {}
    for winner, loser in witness.wins:
        losers.setdefault(winner, []).append(loser)
    return "\n".join(f"{printable(winner)} > {_listing(beaten)}" for winner, beaten in losers.items())
