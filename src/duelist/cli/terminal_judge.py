"""A person at the terminal as the judge."""

from contextlib import suppress

import typer
from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from duelist.api.studying import OptionsByName, question_of
from duelist.cli.live import spending
from duelist.judges.lost_duels import LostDuels
from duelist.judges.runner import from_storage
from duelist.report.terminal import plain
from duelist.study.duel import FIRST, SECOND, SKIP, TIE, ConflictingAnswer, NothingToAsk
from duelist.study.reports import Entry
from duelist.study.study import Study
from duelist.verdict.verdict import Verdict

_ANSWERS = {"1": FIRST, "\x1b[d": FIRST, "2": SECOND, "\x1b[c": SECOND, "t": TIE, "s": SKIP}
_KEYS = "1 or ← left    2 or → right    t tie    s skip    u undo    q quit"


def judge_at_terminal(study: Study, options: OptionsByName, judge: str) -> Verdict:
    """Ask until the study is finished or the person quits. The leader is not shown, lest it sway them."""
    if study.finished:
        return from_storage(study.verdict())
    lost = LostDuels(study, judge)
    with lost.running(), suppress(KeyboardInterrupt, EOFError):
        # Showing a duel again costs nothing, so it is not counted as another call.
        unanswered = [duel.id for duel in lost.waiting if duel.first in options and duel.second in options]
        _ask_person(study, options, judge, unanswered[::-1])
    return study.verdict()


def _ask_person(study: Study, options: OptionsByName, judge: str, waiting: list[int]) -> None:
    """The duels in `waiting` come before any new one, the last of them first."""
    console = Console(stderr=True, highlight=False)
    question = question_of(study)
    history = [duel for duel in study.history(judge) if duel.first in options and duel.second in options]
    answered = [duel.id for duel in history if duel.status in ("answered", "skipped")]
    while waiting or not study.finished:
        try:
            duel = study.entry(waiting.pop() if waiting else study.ask(judge))
        except NothingToAsk as reason:
            console.print(plain(f"Stopped early: {reason}."))
            return
        _show(console, study, options, duel, question)
        key = _next_key(can_undo=bool(answered))
        if key == "q":
            return
        if key == "u":
            waiting += duel.id, answered.pop()
            study.retract(waiting[-1])
        else:
            with suppress(ConflictingAnswer):  # It was answered at another terminal meanwhile.
                study.tell(duel.id, _ANSWERS[key])
            answered.append(duel.id)


def _next_key(can_undo: bool) -> str:
    while True:
        key = typer.getchar().lower()
        if key in _ANSWERS or key == "q" or (key == "u" and can_undo):
            return key
        if not key:
            raise EOFError


def _show(console: Console, study: Study, options: OptionsByName, duel: Entry, question: str) -> None:
    sides = Table.grid(expand=True)
    sides.add_column(ratio=1)
    sides.add_column(ratio=1)
    contents = (options[duel.first], options[duel.second])
    sides.add_row(
        *(
            Panel(_lines(each.text or str(each.path)), title=key)
            for each, key in zip(contents, "12", strict=True)
        )
    )
    console.rule(plain(question), align="left", style="dim")
    if duel.case is not None:
        console.print(_lines(_as_text(duel.case)))
    console.print(sides)
    console.print(f"{_KEYS}\n[dim]{spending(study.progress(), study.budget)}\n")


def _as_text(case: object) -> str:
    if isinstance(case, dict):
        return "\n".join(f"{column}: {_as_text(value)}" for column, value in case.items())
    return str(case)


def _lines(text: str) -> Text:
    return Text("\n").join(plain(line.expandtabs()) for line in text.splitlines())
