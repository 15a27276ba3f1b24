"""A judge that is another program."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from duelist.errors import DuelistError
from duelist.study.duel import Duel, Outcome

_ANSWERS = "first, second, tie, skip, or the first's share such as 0.7"


class CommandJudge:
    """Runs a command for each duel, without a shell, with `describe(duel)` as JSON on standard input."""

    def __init__(self, command: str, describe: Callable[[Duel], dict[str, Any]], timeout: float) -> None:
        try:
            self._words = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise DuelistError(f"the judge's command cannot be read ({error}): check its quotes") from None
        if not self._words or not shutil.which(self._words[0]):
            raise DuelistError(
                f"the judge {''.join(self._words[:1])!r} is not a program that can be run: "
                'give its path, or its interpreter too, as in --judge "python judge.py"'
            )
        self._describe, self._timeout = describe, timeout
        self._running: set[subprocess.Popen[str]] = set()

    def __call__(self, duel: Duel) -> Outcome | float:
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C at the terminal does not cut short a call that is paid for.
        with subprocess.Popen(
            self._words,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            self._running.add(process)
            try:
                output, errors = process.communicate(
                    json.dumps(self._describe(duel), default=str) + "\n", self._timeout
                )
            except subprocess.TimeoutExpired:
                raise DuelistError(f"no answer within {self._timeout:g} s: see --timeout") from None
            finally:
                self._running.discard(process)
                _stop(process)
        if process.returncode:
            raise DuelistError(
                f"exit status {process.returncode}: {_last_line(errors) or _last_line(output)}"
            )
        return _read(_last_line(output))

    def close(self) -> None:
        """End the calls that are still running."""
        for process in list(self._running):
            _stop(process)


def _stop(process: subprocess.Popen[str]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:500]


def _read(line: str) -> Outcome | float:
    with suppress(ValueError):
        return Outcome(line.strip("\"'").lower())
    with suppress(ValueError):
        if 0 <= (share := float(line)) <= 1:
            return share
    raise DuelistError(f"it printed {line!r}, but its last line must be {_ANSWERS}")
