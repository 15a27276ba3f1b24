"""UTF-8 text, whole or some lines at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from duelist.errors import DuelistError
from duelist.formats.limits import MAX_ROW_BYTES, TOO_LONG

BLOCK = 2**16
"""How many characters are read at a time."""

MARKDOWN = re.compile(r" *(```\w*|\|?( *:?-{3,}:? *\|)+( *:?-{3,}:?)?) *")
"""A code fence, or the rule under a table's header: lines that come with pasted text and hold no data."""


def open_text(path: Path, keep_endings: bool = False) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="" if keep_endings else None)


def read_text(path: Path, name: str, keep_endings: bool = False) -> str:
    with open_text(path, keep_endings) as stream:
        return _decoded(stream.read(), name, 1)


def read_block(stream: TextIO, size: int, name: str, line: int) -> str:
    """The next `size` characters and the rest of their last line. `line` is the number of their first."""
    start, end = stream.read(size), stream.readline(MAX_ROW_BYTES + 1)
    text = _decoded(start + end, name, line)
    if len((start.rpartition("\n")[2] + end).encode()) > MAX_ROW_BYTES:
        line += start.count("\n")
        raise DuelistError(f"{name}, line {line}: {TOO_LONG}")
    return text


def read_lines(path: Path, name: str) -> Iterator[str]:
    """Each line, without its ending."""
    with open_text(path) as stream:
        line = 1
        while block := read_block(stream, BLOCK, name, line):
            lines = block.removesuffix("\n").split("\n")
            yield from lines
            line += len(lines)


def _decoded(text: str, name: str, line: int) -> str:
    if ("\0" in text or not text.isascii()) and (found := re.search("[\0\udc80-\udcff]", text)):
        line += text.count("\n", 0, found.start())
        raise DuelistError(
            f"{name}, line {line}: the encoding is not UTF-8 (it may be UTF-16 or Windows-1252, or hold a "
            "NUL); save the file as UTF-8, which Excel calls 'CSV UTF-8'"
        )
    return text
