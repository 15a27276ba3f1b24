"""Chess games in Portable Game Notation (PGN), as a row of tags for each."""

import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from duelist.errors import require_extra
from duelist.formats.text import read_lines

_TAG = re.compile(r'\s*\[(\w+)\s+"')


def read_games(path: Path, name: str) -> list[dict[str, str]]:
    """Each game's tags, without those that are unknown."""
    require_extra("chess", "chess", "Reading PGN")
    from chess.pgn import read_headers

    stream: Any = SimpleNamespace(readline=partial(next, _spaced(read_lines(path, name)), ""))
    games = iter(partial(read_headers, stream), None)
    # Most values come again and again, so one copy of each saves much memory.
    return [
        {sys.intern(tag): sys.intern(text) for tag, text in game.items() if text != "?"}
        for game in games
        if game
    ]


def _spaced(lines: Iterator[str]) -> Iterator[str]:
    """The lines, with a gap before each game: the library takes games that touch for one."""
    tags: set[str] = set()
    has_moves = False
    for line in lines:
        if tag := _TAG.match(line):
            if has_moves or tag[1] in tags:
                # The brace ends a comment that was left open, which would hide the games after it.
                yield from ("}\n", "\n")
                tags, has_moves = set(), False
            tags.add(tag[1])
        elif line.strip():
            has_moves = True
        else:
            continue
        yield line + "\n"
