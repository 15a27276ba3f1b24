"""What identifies a command as a judge: its words, and the content of the files that they name."""

import json
import logging
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from stat import S_ISREG

from duelist.errors import DuelistError
from duelist.judges.digests import digest, file_digest
from duelist.judges.identity import Part
from duelist.redaction import command_words, redact
from duelist.study.study import Study
from duelist.wording import printable

log = logging.getLogger("duelist.study")

_INTERPRETER = re.compile(
    r"(?i)(python|pypy|py|uvx?|env|(ba|da|z|k|fi)?sh|pwsh|node|npx|deno|bun|ruby|perl|php|lua|java|julia"
    r"|Rscript|[gm]?awk|jq)[\d.]*(\.exe)?"
)
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".lua", ".jl", ".r", ".ps1")


class CommandIdentity:
    """A named file that the judge itself writes, such as a log or a cache, is no part of it.

    Make this before the study is opened: reading a SQLite file would drop this process's locks on it.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._command = digest(json.dumps(words))
        self._digests = {path: _content(path) for path in _named_paths(words)}
        self._stamps = {path: _stamp(path) for path in self._digests if not _is_program(path)}
        """The files that could yet prove to be the judge's output."""
        self._changes: Counter[Path] = Counter()
        self._looked = False

    def parts(self, study: Study) -> dict[str, Part]:
        files = {
            self._key(path): Part(self._label(path), content)
            for path, content in self._digests.items()
            if not study.recall(f"output {self._key(path)}")
        }
        return {"judge": Part("the command", self._command), **files}

    def note_output(self, study: Study) -> None:
        """Call after each of the judge's calls, to learn which files it writes.

        Those are the ones that appear, change in the first call, or keep changing. One change later on is
        more likely the user's edit, which the next run must refuse.
        """
        for path, before in list(self._stamps.items()):
            if (now := _stamp(path)) == before:
                continue
            if before is None or not self._looked or self._changes[path]:
                if not study.recall(f"output {self._key(path)}"):
                    study.remember(f"output {self._key(path)}", "yes")
                    log.info("%s is taken for the judge's output, so may change", self._label(path))
                del self._stamps[path]
            else:
                self._stamps[path] = now
                self._changes[path] += 1
        self._looked = True

    def _key(self, path: Path) -> str:
        return digest(f"{self._command} {path}")

    def _label(self, path: Path) -> str:
        return printable(redact(str(path), self._words))


def _named_paths(arguments: Sequence[str]) -> Iterator[Path]:
    """Whatever could be a file's name, whether or not there is such a file now."""
    words = command_words([shutil.which(arguments[0]) or arguments[0], *arguments[1:]])
    names = [*words, *(word.rpartition("=")[2].strip("@<>;()") for word in words)]
    names += [module.replace(".", "/") + ".py" for flag, module in pairwise(words) if flag == "-m"]
    for path in map(Path, names):
        if not _INTERPRETER.fullmatch(path.name) and not path.is_relative_to("/dev"):
            yield path


def _stamp(path: Path) -> tuple[int, int] | None:
    """A file's size and time of change, or None if there is no such file."""
    with suppress(OSError, ValueError):
        if S_ISREG((found := path.stat()).st_mode):
            return found.st_size, found.st_mtime_ns
    return None


def _content(path: Path) -> str | None:
    with suppress(DuelistError):  # A program may be allowed to run and not to be read.
        return _stamp(path) and file_digest(path)
    return None


def _is_program(path: Path) -> bool:
    if path.suffix:
        return path.suffix.lower() in _SCRIPT_SUFFIXES
    return _stamp(path) is not None and os.access(path, os.X_OK)
