"""The one way in: a path, standard input, a stream or a data frame becomes a `Source`, and then a table."""

import codecs
import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from duelist.errors import DuelistError
from duelist.formats.records import Frame, Records, json_table, value_rows
from duelist.formats.tables import OptionsByName, Table
from duelist.formats.text import SPACES, TextTable
from duelist.formats.workbooks import Workbook
from duelist.paths import expanded

SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "workbook": rb"PK\x03\x04",
    "old workbook": rb"\xd0\xcf\x11\xe0",
    "array": rb"\x93NUMPY",
    "ballots": rb"(\s*#.*\n)*?# *(DATA TYPE: *[st]o[ci]|ALTERNATIVE NAME)",
    "json": rb"""\s*(\[\s*)*(\{\s*["}]|\[\s*["\]]|\[\s*\[)""",
}
"""How each kind of file starts. Content decides, since standard input has no name to go by."""

SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".soc", ".soi", ".toc", ".toi"), "ballots"),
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
        if self._opening().startswith(b"\x1f\x8b"):
            with gzip.open(self.path) as stream:
                self.path = self._keep(stream, "unpacked")
        opening = self._opening().removeprefix(codecs.BOM_UTF8)
        signed = (kind for kind, signature in SIGNATURES.items() if re.match(signature, opening))
        self.kind = next(signed, SUFFIXES.get(self.suffix, "text"))

    def table(self, *, split_on_spaces: bool = True) -> Table:
        match self.kind:
            case "text":
                return TextTable(self.name, self.scratch, self.path, SPACES if split_on_spaces else ",")
            case "json":
                if self._opening().startswith(codecs.BOM_UTF8):  # which DuckDB does not allow in JSON
                    with self.path.open("rb") as stream:
                        stream.seek(len(codecs.BOM_UTF8))
                        self.path = self._keep(stream, "unmarked")
                return json_table(self.name, self.scratch, self.path, self._opening())
            case "parquet":
                return Records(self.name, self.scratch, self.path)
            case "workbook":
                return Workbook(self.name, self.scratch, self.path)
            case "frame":
                return Frame(self.name, self.scratch, self.given)
            case "values":
                return OptionsByName(self.name, self.scratch, *value_rows(self.given))
        raise DuelistError(f"{self.name}: this kind of file ({self.kind}) is not read here; use CSV or .xlsx")

    def _local_file(self) -> Path:
        if hasattr(self.given, "read"):
            return self._keep(self.given, "received")
        if str(self.given) == "-":
            return self._keep(getattr(sys.stdin, "buffer", sys.stdin), "received")
        if self.given == "":
            raise DuelistError("the path is empty; name a file")
        path = expanded(self.given)
        if path.is_file():
            return path
        with path.open("rb") as pipe:
            return self._keep(pipe, "received")

    def _keep(self, stream: IO[Any] | gzip.GzipFile, name: str) -> Path:
        path = self.scratch() / name
        with path.open("wb") as copy:
            while chunk := stream.read(2**20):
                copy.write(chunk.encode() if isinstance(chunk, str) else chunk)
        return path

    def _opening(self) -> bytes:
        with self.path.open("rb") as stream:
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
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DuelistError(f"{source.name}: it cannot be read ({cause})") from None
