"""A study in one file."""

import logging
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import NullPool, create_engine, event

from duelist.errors import DuelistError
from duelist.study.storage import checkpoints, sqlite_file
from duelist.study.storage.database import BUSY, WAIT_SECONDS
from duelist.study.storage.errors import Forbidden, StorageError
from duelist.study.storage.file_guard import FileGuard

_NOT_A_STUDY = "it is not a duelist study: choose another path"
_REST_PER_SECOND_OF_CHECKPOINT = 50
_LONGEST_REST = 1.0
"""In seconds. The write-ahead log grows until the next checkpoint."""

_log = logging.getLogger("duelist")


class Sqlite:
    exclusive = True
    forgetful = True

    def __init__(self, path: Path, create: bool) -> None:
        self.label = str(path)
        try:
            if create and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    path.touch(0o600, exist_ok=False)
            # SQLite would take a file of one byte for an empty database.
            if path.stat().st_size == 1 or not path.is_file():
                raise DuelistError(f"{path}: {_NOT_A_STUDY}")
        except OSError as error:
            raise DuelistError(f"{path}: {error.strerror}: check the study's path") from None
        self._path = path.resolve()
        self._writable = sqlite_file.is_writable(self._path)
        # One who may only read cannot tell from an open connection that a writer has started.
        self.keeps_connection = self._writable
        self.engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite_file.connect(self._path, WAIT_SECONDS),
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
        )
        event.listen(self.engine, "close", self._before_closing)
        self._durable: bool | None = None
        self._warned = self._new = False
        self._next_checkpoint = 0.0
        self._guard: FileGuard | None = None
        self._overwritten = False

    def start_call(self) -> None:
        """SQLite's busy timeout is the limit."""

    def may_retry(self, error: Exception) -> bool:
        return False

    def prepare(self, cursor: Any, new: bool) -> None:
        if self._writable:
            if new:
                self._make_private()
                # A commit writes whole pages, and an event is small (`speed` in benchmarks/studies.py).
                cursor.execute("PRAGMA page_size = 1024")
            cursor.execute("PRAGMA fullfsync = ON")
            cursor.execute("PRAGMA wal_autocheckpoint = 0")
            _use_log(cursor)
        if checkpoints.number(cursor) > 0:
            if not sqlite_file.has_log(self._path):
                self._warn_of_missing_log(cursor)
            elif self._writable:
                checkpoints.finish(cursor)  # The process that began it may have crashed.
        self._guard = FileGuard(self._path) if self._writable else None
        self._durable, self._next_checkpoint, self._new = None, 0.0, new

    def _make_private(self) -> None:
        """A study may come to hold access tokens, and an empty file may have been made by anything."""
        try:
            self._path.chmod(0o600)
        except OSError as error:
            raise DuelistError(
                f"{self.label} cannot be made private ({error.strerror}): give a path that does not exist yet"
            ) from None

    def _warn_of_missing_log(self, cursor: Any) -> None:
        if not self._warned:
            self._warned = True
            last = cursor.execute("SELECT at FROM duelist_events ORDER BY seq DESC LIMIT 1").fetchall()
            _log.warning(
                "%s was copied or moved while in use, without its -wal file, and lacks any answers given "
                "after %s. To have them, stop the original, run `duelist status` on it, and copy it again.",
                self.label,
                time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(last[0][0])) if last else "it was created",
            )

    def begin(self, cursor: Any, durable: bool) -> None:
        if not self._writable:
            raise self._read_only()
        self._flush_commits(cursor, durable)
        cursor.execute("BEGIN IMMEDIATE")

    def _flush_commits(self, cursor: Any, durable: bool) -> None:
        if durable != self._durable:
            cursor.execute("PRAGMA synchronous = FULL" if durable else "PRAGMA synchronous = NORMAL")
            self._durable = durable

    def commit(self, cursor: Any) -> None:
        assert self._guard
        due = self._durable and time.monotonic() >= self._next_checkpoint
        if due or self._overwritten or (self._durable and not self._guard.looks_untouched()):
            self._require_same_file(cursor, self._guard)
        cursor.execute("COMMIT")
        if due:
            began = time.monotonic()
            try:
                self._flush_commits(cursor, False)
                checkpoints.checkpoint(cursor, self._path)
                self._guard.note_checkpoint()
            except sqlite3.Error:  # The commit stands all the same.
                cursor.connection.rollback()
            # A new study's settings come in its second commit, and a copy is of no use without them.
            rest = 0 if self._new else _REST_PER_SECOND_OF_CHECKPOINT * (time.monotonic() - began)
            self._new = False
            self._next_checkpoint = time.monotonic() + min(rest, _LONGEST_REST)

    def _require_same_file(self, cursor: Any, guard: FileGuard) -> None:
        if guard.has_moved():
            raise StorageError(
                f"{self.label} or its -wal file was renamed, deleted or replaced while in use: "
                "put it back, or resume the study where it is now"
            )
        if self._overwritten or guard.was_overwritten(cursor):
            self._overwritten = True
            raise StorageError(
                f"{self.label} was overwritten while in use, which damages it: "
                "stop every process that uses it, and put a copy in its place"
            )

    def _before_closing(self, connection: Any, record: object) -> None:
        """SQLite leaves the log of a renamed file under the old name, where its answers would be lost."""
        if self._guard and self._guard.has_moved():
            with suppress(sqlite3.Error):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self._guard = None

    def _read_only(self) -> Forbidden:
        return Forbidden(f"{self.label} is read-only: allow writing to it and its folder, or use a copy")

    def explain(self, error: Exception) -> StorageError:
        text = str(error)
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_READONLY:
                return self._read_only()
            case sqlite3.SQLITE_NOTADB:
                text = _NOT_A_STUDY
            case sqlite3.SQLITE_CORRUPT:
                text = "it is damaged: if it was copied while in use, stop the study and copy it again"
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                text += ": if the disk is full, free some space and resume; earlier answers are safe"
            case sqlite3.SQLITE_BUSY:
                text = BUSY
            case sqlite3.SQLITE_CANTOPEN:
                text += ": check that it is still there, and that you may read it"
        return StorageError(f"{self.label}: {text}")


def _use_log(cursor: Any) -> None:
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
