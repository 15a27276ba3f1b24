"""JSON and JSON Lines."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from duelist.errors import DuelistError
from duelist.formats.limits import MAX_DEPTH, MAX_ROW_BYTES, MIB, TOO_DEEP, TOO_LONG
from duelist.formats.tables.database import Database, file_arguments, list_as_columns, literal
from duelist.formats.tables.duckdb_tables import DuckdbTable
from duelist.formats.tables.key_paths import KeyPath, dotted, key_paths, pointer
from duelist.formats.tables.table import Table
from duelist.formats.tables.values import ValuesTable
from duelist.formats.text import open_text, read_lines, read_text

MAX_LOADED_BYTES = 256 * MIB

_FENCE = re.compile(rb"(?m)^ *```\w* *\r?$")
_SURROGATE = re.compile(rb"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")
"""Its group is half of an emoji. Escaped backslashes and whole pairs match too, so as to be passed over."""


class JsonObjects(DuckdbTable):
    """Objects in a list or one to a line. A nested value is a column headed by its path, as `data.a`."""

    _paths: list[KeyPath] | None = None

    def relation(self, database: Database) -> str:
        return f"""read_json_objects({file_arguments(self.source)}, format = 'auto',
            compression = 'uncompressed', maximum_object_size = {MAX_ROW_BYTES})"""

    def text_columns(self, database: Database) -> tuple[list[str], str]:
        if self._paths is None:
            self._paths = key_paths(self._structures(database))
        pointers = [literal(pointer(path)) for path in self._paths or [("",)]]
        cells = f"SELECT json_extract_string(json, [{', '.join(pointers)}]) AS cells"
        scan = f"(SELECT {list_as_columns(len(pointers))} FROM ({cells} FROM {self.relation(database)}))"
        return list(map(dotted, self._paths)), scan

    def _structures(self, database: Database) -> Iterator[dict[str, Any]]:
        """Every different arrangement of keys in the whole file, in the order first seen."""
        each = f"SELECT json_structure(json) AS keys, row_number() OVER () n FROM {self.relation(database)}"
        found = database.execute(f"SELECT keys, min(n) AS n FROM ({each}) GROUP BY keys ORDER BY n")
        for text, number in iter(found.fetchone, None):
            try:
                structure = _parsed(text)
            except RecursionError:
                raise self.error(TOO_DEEP, number) from None
            if isinstance(structure, dict):
                yield structure
            elif structure not in ("JSON", "NULL"):  # DuckDB describes {} and null so. They are blank rows.
                raise self.error("it is not an object like the other rows; mend or remove it", number)

    def place(self, number: int) -> str:
        if not _is_json_lines(self.source):
            return f"record {number}"
        filled = (line for line, text in enumerate(read_lines(self.source, self.name), 1) if text.strip())
        return f"line {next(islice(filled, number - 1, None))}"

    def unreadable(self, error: Exception) -> DuelistError:
        if "maximum_object_size" in str(error) and not _is_json_lines(self.source):
            return self.error(f"one record: {TOO_LONG}")
        for _ in read_json(self.source, self.name):  # This raises an error that names the line, if it can.
            pass
        return super().unreadable(error)


def tidy_json(path: Path, name: str) -> Iterator[bytes]:
    """The file without a byte-order mark or fences, and with U+FFFD for each half of a cut emoji."""

    def tidy(piece: bytes) -> bytes:
        piece = _SURROGATE.sub(lambda found: rb"\ufffd" if found[1] else found[0], piece)
        return _FENCE.sub(b"", piece) if b"`" in piece else piece

    with path.open("rb") as stream:
        rest = stream.read(3).removeprefix(codecs.BOM_UTF8)
        for chunk in iter(partial(stream.read, MIB), b""):
            # A list may be all on one line, so pieces end at a comma too, which is in no escape or fence.
            rest += chunk
            end = max(rest.rfind(b","), rest.rfind(b"\n")) + 1
            yield tidy(rest[:end])
            if len(rest := rest[end:]) > MAX_ROW_BYTES:
                raise DuelistError(f"{name}, one record: {TOO_LONG}")
        yield tidy(rest)


def json_table(name: str, scratch: Callable[[], Path], path: Path, opening: bytes) -> Table:
    """DuckDB streams a series of objects. Other shapes are loaded whole."""
    if re.match(rb"\s*\[\s*\{", opening) or (opening.lstrip()[:1] == b"{" and _is_json_lines(path)):
        return JsonObjects(name, scratch, path)
    values = list(read_json(path, name))
    return ValuesTable(name, scratch, values[0] if len(values) == 1 else values)


def read_json(path: Path, name: str) -> Iterator[Any]:
    """The one value in a JSON file, or each of those in JSON Lines."""
    if _is_json_lines(path):
        texts = read_lines(path, name)
    elif path.stat().st_size > MAX_LOADED_BYTES:
        raise DuelistError(
            f"{name}: it is over {MAX_LOADED_BYTES // MIB} MiB, the limit for one value; use JSON Lines"
        )
    else:
        texts = iter([read_text(path, name)])
    for line, text in enumerate(texts, 1):
        try:
            if filled := text.rstrip():
                yield _parsed(filled)
        except RecursionError:
            raise DuelistError(f"{name}, line {line}: {TOO_DEEP}") from None
        except ValueError as error:
            where, cause = line - 1 + getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise DuelistError(
                f"{name}, line {where}: it is not valid JSON ({cause}); mend it there"
            ) from None


def _parsed(text: str) -> Any:
    """The value in `text`. Nesting past the limit raises RecursionError, as far deeper nesting would."""
    level = [value := json.loads(text)]
    if len(text) > 2 * MAX_DEPTH and isinstance(value, list | dict):
        for _ in range(MAX_DEPTH):
            parts = (part for each in level for part in (each.values() if isinstance(each, dict) else each))
            if not (level := [part for part in parts if isinstance(part, list | dict)]):
                return value
        raise RecursionError
    return value


def _is_json_lines(path: Path) -> bool:
    """Whether the first line is a whole value, and another follows."""
    with open_text(path) as stream:
        opening = list(islice(filter(str.strip, iter(partial(stream.readline, MAX_ROW_BYTES), "")), 2))
    try:
        json.loads(opening[0])
    except (IndexError, ValueError, RecursionError):
        return False
    return len(opening) == 2
