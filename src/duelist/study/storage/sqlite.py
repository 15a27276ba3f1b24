"""A study in one file."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import NullPool, create_engine

from duelist.errors import DuelistError
from duelist.study.storage.database import WAIT_SECONDS

_NOT_A_STUDY = "it is not a duelist study: choose another path"
_REST_PER_SECOND_TIDYING = 50


class Sqlite:
    exclusive = True
    forgetful = True

    def __init__(self, path: Path, create: bool) -> None:
        self.label = str(path)
        try:
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    path.touch(0o600, exist_ok=False)  # It may come to hold access tokens.
            # SQLite would take a file of one byte for an empty database.
            if path.stat().st_size == 1 or not path.is_file():
                raise DuelistError(f"{path}: {_NOT_A_STUDY}")
        except OSError as error:
            raise DuelistError(f"{path}: {error.strerror}: check the study's path") from None
        uri = f"{path.absolute().as_uri()}?mode=rw"
        self.engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, WAIT_SECONDS, uri=True, check_same_thread=False),
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
        )
        self._durable: bool | None = None
        self._next_tidy = 0.0

    def prepare(self, cursor: Any) -> None:
        self._durable = None
        cursor.execute("PRAGMA fullfsync = ON")
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                cursor.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                # Changing the journal mode is the one step that ignores the busy timeout.
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def begin(self, cursor: Any, durable: bool) -> None:
        if durable != self._durable:
            cursor.execute("PRAGMA synchronous = FULL" if durable else "PRAGMA synchronous = NORMAL")
            self._durable = durable
        cursor.execute("BEGIN IMMEDIATE")

    def tidy(self, cursor: Any) -> None:
        """Keep the file itself up to date, for whoever copies it without its write-ahead log."""
        if self._durable and (began := time.monotonic()) >= self._next_tidy:
            with suppress(sqlite3.Error):
                cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            self._next_tidy = began + _REST_PER_SECOND_TIDYING * (time.monotonic() - began)

    def explain(self, error: Exception) -> str:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                return _NOT_A_STUDY
            case sqlite3.SQLITE_CORRUPT:
                return "it is damaged: if it was copied while in use, stop the study and copy it again"
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return f"{error}: if the disk is full, free some space and resume; earlier answers are safe"
            case sqlite3.SQLITE_BUSY:
                return f"another process has held the study for {WAIT_SECONDS} s: let it finish, or stop it"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                return f"{error}: check that you may write to the file and its folder"
        return str(error)
