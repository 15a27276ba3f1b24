"""`duelist run`: a live study, judged by a command or at the terminal."""

import hashlib
import os
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duelist.cli.common import AsJson, print_json
from duelist.cli.study_options import Options, StudyFlags, with_study_flags
from duelist.errors import DuelistError

if TYPE_CHECKING:
    from duelist.api.studying import OptionsByName
    from duelist.study.duel import Duel


@with_study_flags
def command(
    options: Options,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Gets each duel as JSON on standard input, and prints first, second, tie, skip or a share. "
            "Without it, you judge at the terminal.",
        ),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(
            metavar="PATH_OR_URL", help="Where to keep the study. [default: a file named after OPTIONS]"
        ),
    ] = None,
    workers: Annotated[int, typer.Option(help="How many calls of the judge to run at once.")] = 1,
    *,
    flags: StudyFlags,
    deterministic: Annotated[
        bool, typer.Option("--deterministic", help="Never pay twice for the same pair, order and case.")
    ] = False,
    timeout: Annotated[float, typer.Option(help="Seconds that one call may take.")] = 600,
    retries: Annotated[int, typer.Option(help="How many more times to try a call that fails.")] = 2,
    name: Annotated[str | None, typer.Option(help="Record the answers under this judge's name.")] = None,
    same_judge: Annotated[
        bool, typer.Option("--same-judge", help="Resume although the judge's command or files have changed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find the best option, the best few or a ranking with a live judge. The same command resumes."""
    from duelist.api.studying import OptionsByName
    from duelist.cli.live import live_display
    from duelist.cli.terminal_judge import judge_at_terminal
    from duelist.formats.options import read_cases, read_options
    from duelist.judges.command import CommandJudge
    from duelist.judges.command_identity import CommandIdentity
    from duelist.judges.identity import require_same_judge
    from duelist.judges.runner import Runner, check_calls
    from duelist.judges.signals import STOP_SIGNALS
    from duelist.report.terminal import show_verdict
    from duelist.wording import counted, printable

    listed = OptionsByName((option.name, option) for option in read_options(options))
    check_calls(workers, timeout, retries)
    if judge is None and not sys.stdin.isatty():
        raise DuelistError("there is no terminal to judge at: give --judge COMMAND")
    program = None if judge is None else CommandJudge(judge, lambda duel: _describe(duel, listed), timeout)
    identity = None if program is None else CommandIdentity(program.words)
    storage = _default_path(options, judge) if study is None else study
    cases = read_cases(flags.cases) if flags.cases else None
    with flags.open(
        list(listed.values()), storage, cases=cases, deterministic=deterministic or None
    ) as opened:
        so_far = counted(opened.progress().comparisons, "comparison")
        print(f"Study: {printable(opened.location)} ({so_far} so far)", file=sys.stderr)
        interrupted = False
        if program is None or identity is None:
            verdict = judge_at_terminal(opened, listed, name or "terminal")
        else:
            require_same_judge(opened, name, identity.parts(opened), same_judge, "--same-judge")
            note_output = partial(identity.note_output, opened)
            runner = Runner(opened, program, workers, None, retries, name, after_call=note_output)
            with closing(program), live_display(opened):
                verdict = runner.run(STOP_SIGNALS)
            interrupted = runner.interruption is not None
    if as_json:
        print_json(verdict.to_dict() | {"study": opened.location})
    else:
        show_verdict(verdict)
    if interrupted:
        raise typer.Exit(130)


def _default_path(options: Path, judge: str | None) -> str:
    """Each judge gets its own file, so that trying another never resumes the first one's verdict."""
    mark = "" if judge is None else "-" + hashlib.sha256(os.fsencode(judge)).hexdigest()[:6]
    return f"{options.absolute().stem}{mark}.study"


def _describe(duel: "Duel", options: "OptionsByName") -> dict[str, Any]:
    described = {"id": duel.id, "first": duel.first, "second": duel.second, "case": duel.case}
    for side, option in (("first", options[duel.first]), ("second", options[duel.second])):
        described |= {f"{side}_text": option.text, f"{side}_path": option.path}
    return described
