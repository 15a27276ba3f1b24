"""Fold the write-ahead log into a study's file, so that a copy of the file alone knows that it is one.

A checkpoint after every answer would keep the file whole, but makes each commit about 70% slower (see `speed`
in benchmarks/studies.py). So checkpoints are numbered in SQLite's `user_version`. The number is positive
while it is folded into the file, and is then made negative in the log. Whoever reads the log too, or the file
after the last process has closed it, sees a negative number. A positive one, with no log, marks a partial
copy.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from duelist.study.storage import sqlite_file

_TRIES = 100
"""A millisecond apart. A reader holds a checkpoint back until its query ends."""


def number(reader: Any) -> int:
    return int(reader.execute("PRAGMA user_version").fetchall()[0][0])


def number_in_file(path: Path) -> int:
    with closing(sqlite_file.connect_without_log(path)) as connection:
        # This lets the header be read even if a crash cut the last checkpoint short.
        connection.execute("PRAGMA writable_schema = ON")
        return number(connection)


def checkpoint(cursor: Any, path: Path) -> None:
    while True:
        # The first number is random, so that another study's file is not taken for this one.
        _renumber(cursor, lambda last: (last or secrets.randbits(24)) + 1)
        cursor.execute("BEGIN IMMEDIATE")
        if number(cursor) > 0:  # Unless another process has just made it negative.
            break
        cursor.execute("COMMIT")
    # The write lock keeps the number as it is. SQLite lets only another connection checkpoint meanwhile.
    with closing(sqlite_file.connect(path)) as other:
        other.execute("PRAGMA fullfsync = ON")
        for _ in range(_TRIES):
            [(busy, logged, folded)] = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            if not busy and folded == logged:
                break
            time.sleep(0.001)
    cursor.execute("COMMIT")
    finish(cursor)


def finish(cursor: Any) -> None:
    _renumber(cursor, lambda last: -last)


def _renumber(cursor: Any, change: Callable[[int], int]) -> None:
    cursor.execute("BEGIN IMMEDIATE")
    cursor.execute(f"PRAGMA user_version = {change(abs(number(cursor)))}")
    cursor.execute("COMMIT")
