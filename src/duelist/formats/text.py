"""UTF-8 text, in whole lines that end in a line feed whatever they ended in."""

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


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def read_block(stream: TextIO, size: int, name: str, line: int, longest: int = MAX_ROW_BYTES) -> str:
    """The next `size` characters and the rest of their last line. `line` is the number of their first."""
    text = stream.read(size) + stream.readline(longest + 1)
    last = text.rfind("\n", 0, -1) + 1
    if ("\0" in text or not text.isascii()) and (found := re.search("[\0\udc80-\udcff]", text)):
        place = found.start()
        problem = (
            "the encoding is not UTF-8 (it may be UTF-16 or Windows-1252, or hold a NUL); "
            "save the file as UTF-8, which Excel calls 'CSV UTF-8'"
        )
    elif len(text[last:].encode()) > longest:
        place, problem = last, TOO_LONG
    else:
        return text
    line += text.count("\n", 0, place)
    raise DuelistError(f"{name}, line {line}: {problem}")


def read_lines(path: Path, name: str, longest: int = MAX_ROW_BYTES) -> Iterator[str]:
    """Each line, without its ending."""
    with open_text(path) as stream:
        line = 1
        while block := read_block(stream, BLOCK, name, line, longest):
            lines = block.removesuffix("\n").split("\n")
            yield from lines
            line += len(lines)
