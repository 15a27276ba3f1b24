"""Open a study's file with whatever rights this user has.

Only SQLite may open the file: closing it any other way would drop this process's locks on it.
"""

import os
import sqlite3
from pathlib import Path


def is_writable(path: Path) -> bool:
    """A writer also makes the -wal and -shm files in the folder."""
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def has_log(path: Path) -> bool:
    """Whether a write-ahead log with anything in it lies beside the file."""
    try:
        return Path(f"{path}-wal").stat().st_size > 0
    except FileNotFoundError:
        return False


def connect(path: Path, timeout: float = 5) -> sqlite3.Connection:
    """`path` is absolute, with links resolved. One who may only read makes no file beside it."""

    def with_query(query: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{path.as_uri()}?{query}", timeout, uri=True, check_same_thread=False)

    if is_writable(path):
        return with_query("mode=rw")
    if not has_log(path):
        return connect_without_log(path)
    if Path(f"{path}-shm").exists():
        return with_query("mode=ro")
    # With no -shm file nobody is writing, and in this mode SQLite keeps the log's index in memory.
    connection = with_query(f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def connect_without_log(path: Path) -> sqlite3.Connection:
    """Read the file alone, taking no lock. The connection does not notice later changes."""
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
