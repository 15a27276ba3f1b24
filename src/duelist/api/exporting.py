"""A study's duels as CSV or JSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from duelist.formats.export import write_csv
from duelist.study.study import Study

COLUMNS = ("id", "first", "second", "outcome", "share", "case", "judge", "time", "error")
_OUTCOMES: dict[float | None, str] = {1.0: "first", 0.0: "second", 0.5: "tie"}


def _rows(study: Study) -> Iterator[tuple[Any, ...]]:
    """A row of `COLUMNS` for each duel, with plain values. Only answered duels have a share."""
    for duel in study.history():
        outcome = _OUTCOMES.get(duel.share, "share") if duel.status == "answered" else duel.status
        time = duel.at.isoformat(timespec="milliseconds")
        yield duel.id, duel.first, duel.second, outcome, duel.share, duel.case, duel.judge, time, duel.error


def export(study: Study, stream: TextIO) -> None:
    """Write every duel as CSV."""
    write_csv(stream, COLUMNS, (list(map(_cell, row)) for row in _rows(study)))


def export_json(study: Study, stream: TextIO) -> None:
    """Write every duel as a JSON list, one object a line."""
    stream.write("[")
    for number, row in enumerate(_rows(study)):
        stream.write(
            ("," if number else "") + "\n" + json.dumps(dict(zip(COLUMNS, row, strict=True)), default=str)
        )
    stream.write("\n]\n")


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value) if isinstance(value, Path) else value
