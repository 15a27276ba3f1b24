"""The one way in: a path, standard input, a stream or a data frame becomes a `Source`, and then a table."""

import codecs
import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from duelist.errors import DuelistError
from duelist.formats.limits import MIB, TOO_DEEP, check_unpacked
from duelist.formats.tables.chess_games import read_games
from duelist.formats.tables.delimited import DelimitedTable
from duelist.formats.tables.duckdb_tables import Frame, Parquet
from duelist.formats.tables.json_files import json_table, tidy_json
from duelist.formats.tables.table import Table
from duelist.formats.tables.values import ValuesTable
from duelist.formats.tables.workbooks import Sheet, choose_sheet, read_sheets
from duelist.paths import expanded

SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "workbook": rb"PK\x03\x04",
    "old workbook": rb"\xd0\xcf\x11\xe0",
    "array": rb"\x93NUMPY",
    "ballots": rb"(\s*#.*\n)*?# *(DATA TYPE: *[st]o[ci]|ALTERNATIVE NAME)",
    "chess games": rb'\s*\[[A-Za-z]\w* +"',
    "json": rb"""\s*(```\w*\s+)?(\[\s*)*(\{\s*["}]|\[\s*["\]]|\[\s*\[)""",
}
"""How each kind of file starts. Content decides, since standard input has no name to go by."""

SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".soc", ".soi", ".toc", ".toi"), "ballots"),
    ".pgn": "chess games",
}


class Source:
    """Data that can be read more than once. A file is at `path`, uncompressed, whatever it came as."""

    def __init__(self, given: Any, cleanup: ExitStack) -> None:
        self.given = given.collect() if hasattr(type(given), "collect") else given  # a lazy frame
        self._cleanup = cleanup
        self.kind = "frame" if hasattr(self.given, "columns") and hasattr(self.given, "dtypes") else "values"
        self._scratch: Path | None = None
        self.suffix = ""
        if isinstance(given, str | os.PathLike):
            self.name = "standard input" if str(given) == "-" else str(given)
            self.suffix = Path(str(given).lower().removesuffix(".gz")).suffix
        else:
            self.name = "the data frame" if self.kind == "frame" else "the data"

    def scratch(self) -> Path:
        """A private folder that lasts as long as the source is open."""
        if self._scratch is None:
            self._scratch = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="duelist-")))
        return self._scratch

    def load(self) -> None:
        if not (isinstance(self.given, str | os.PathLike) or hasattr(self.given, "read")):
            return
        self.path = self._local_file()
        if _opening(self.path).startswith(b"\x1f\x8b"):
            with gzip.open(self.path) as stream:
                self.path = self._keep(self._unpacked(stream), "unpacked")
        opening = _opening(self.path).removeprefix(codecs.BOM_UTF8)
        signed = (kind for kind, signature in SIGNATURES.items() if re.match(signature, opening))
        self.kind = next(signed, SUFFIXES.get(self.suffix, "text"))

    @cached_property
    def json(self) -> Path:
        """A copy that strict JSON parsers accept."""
        return self._keep(tidy_json(self.path, self.name), "tidy")

    @cached_property
    def sheets(self) -> list[Sheet]:
        return self._cleanup.enter_context(read_sheets(self.name, self.scratch, self.path))

    def table(self, fits: Callable[[Table], object] = bool, *, is_prose: bool = False) -> Table:
        """Of a workbook, the first sheet that `fits`, or else its first."""
        match self.kind:
            case "text":
                return DelimitedTable(self.name, self.scratch, self.path, is_prose)
            case "json":
                return json_table(self.name, self.scratch, self.json, _opening(self.json))
            case "parquet":
                return Parquet(self.name, self.scratch, self.path)
            case "workbook":
                return choose_sheet(self.sheets, fits)
            case "chess games":
                return ValuesTable(self.name, self.scratch, read_games(self.path, self.name))
            case "frame":
                return Frame(self.name, self.scratch, self.given)
            case "values":
                return ValuesTable(self.name, self.scratch, self.given)
        raise DuelistError(f"{self.name}: this kind of file ({self.kind}) is not read here; use CSV or .xlsx")

    def _local_file(self) -> Path:
        if hasattr(self.given, "read"):
            return self._keep(_chunks(self.given), "received")
        if str(self.given) == "-":
            return self._keep(_chunks(getattr(sys.stdin, "buffer", sys.stdin)), "received")
        if self.given == "":
            raise DuelistError("the path is empty; name a file")
        path = expanded(self.given)
        if path.is_file():
            return path
        with path.open("rb") as pipe:
            return self._keep(_chunks(pipe), "received")

    def _unpacked(self, stream: gzip.GzipFile) -> Iterator[bytes]:
        packed = self.path.stat().st_size
        for chunk in _chunks(stream):
            check_unpacked(stream.tell(), packed, 128 * MIB, self.name)
            yield chunk

    def _keep(self, chunks: Iterable[bytes], name: str) -> Path:
        path = self.scratch() / name
        with path.open("wb") as copy:
            copy.writelines(chunks)
        return path


def _chunks(stream: IO[Any] | gzip.GzipFile) -> Iterator[bytes]:
    while chunk := stream.read(MIB):
        yield chunk.encode() if isinstance(chunk, str) else chunk


def _opening(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(4096)


@contextmanager
def open_source(given: Any) -> Iterator[Source]:
    """Open a path, "-" for standard input, a stream, a data frame or Python values."""
    with ExitStack() as cleanup:
        source = Source(given, cleanup)
        try:
            source.load()
            yield source
        except FileNotFoundError:
            raise DuelistError(f"{source.name}: there is no such file; check the path") from None
        except IsADirectoryError:
            raise DuelistError(f"{source.name}: it is a folder; name a file in it") from None
        except RecursionError:
            raise DuelistError(f"{source.name}: {TOO_DEEP}") from None
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DuelistError(f"{source.name}: it cannot be read ({cause})") from None
