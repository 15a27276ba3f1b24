"""Where a study's events are kept: in memory, in a SQLite file, or in PostgreSQL."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from duelist.errors import DuelistError, require_extra
from duelist.study.events import Event
from duelist.study.storage import address, sqlite_file
from duelist.study.storage.errors import StorageError as StorageError
from duelist.study.storage.memory import MemoryStore

Storage: TypeAlias = str | PathLike[str]

VERSION_TABLE = "duelist_version"


class Store(Protocol):
    """An ordered list of events with one writer at a time. Its owner keeps threads apart."""

    label: str
    """How messages name it."""
    forgetful: bool
    """Whether a power cut can undo a transaction that is not durable."""

    def begin(self, durable: bool) -> None:
        """Wait to become the writer."""

    def append(self, event: Event) -> None: ...

    def summarize(self, summary: Callable[[], dict[str, Any]]) -> None:
        """Keep what the events so far add up to, if that would speed up opening."""

    def commit(self) -> None: ...

    def rollback(self) -> None: ...

    def summary(self) -> dict[str, Any] | None: ...

    def since(self, seq: int, limit: int) -> list[Event]: ...

    def of_duel(self, duel: int) -> list[Event]: ...

    def of_judge(self, judge: str) -> list[Event]: ...

    def close(self) -> None: ...


def open_store(storage: Storage | None, create: bool) -> Store:
    if storage is None:
        return MemoryStore()
    if not isinstance(storage, str | PathLike) or fspath(storage).strip() in ("", ":memory:"):
        raise DuelistError("storage must be a file's path or a PostgreSQL URL, or None to stay in memory")
    from duelist.study.storage.sql import open_database

    if path := address.path_of(storage):
        from duelist.study.storage.sqlite import Sqlite

        return open_database(Sqlite(path, create), create)
    if not address.is_postgres(storage):
        raise DuelistError(address.FORM)
    require_extra("postgres", "psycopg", "a study in PostgreSQL")
    from duelist.study.storage.postgres import Postgres

    return open_database(Postgres(fspath(storage)), create)


def is_study(source: object) -> bool:
    """Whether `source` is a database URL, or the path of a study file. A garbled address is refused."""
    if not isinstance(source, str | PathLike):
        return False
    # A log may have any name, even one that looks like an address.
    path = Path(source) if os.path.isfile(source) else address.path_of(source)  # noqa: PTH113
    if path is None:
        return address.is_postgres(source)
    try:
        if not path.is_file():
            return False
        with closing(sqlite_file.connect(path.resolve())) as connection:
            found = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [VERSION_TABLE])
            return found.fetchone() is not None
    except (sqlite3.Error, OSError):
        return False
