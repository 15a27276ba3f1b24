"""A private DuckDB database that stays off the network."""

import glob
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

Database: TypeAlias = Any
"""A DuckDB connection. The module is imported only when one is opened."""


_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "pandas_analyze_sample": 0,  # or it guesses the type of objects from a sample, and fails on the rest
}

_spare: list[Database] = []
"""At most one empty database, kept since starting one takes longer than reading a small log."""
_spare_lock = threading.RLock()
_LONG_SECONDS = 0.25
"""After a longer reading the database is closed, since it would hold on to the memory that it used."""


@contextmanager
def connect(scratch: Path) -> Iterator[Database]:
    """A connection to a database that nothing else is using. Make only TEMP objects, which end with it."""
    import duckdb

    with _spare_lock:
        instance = _spare.pop() if _spare else duckdb.connect(config=_SETTINGS)
    spill, sound, began = scratch / "spill", True, time.monotonic()
    try:
        with instance.cursor() as database:
            database.execute(f"SET enable_progress_bar = false; SET temp_directory = {literal(str(spill))}")
            yield database
    except (Exception, KeyboardInterrupt) as error:
        sound = False
        if isinstance(error, RuntimeError) and "interrupted" in str(error):  # how DuckDB reports Ctrl-C
            raise KeyboardInterrupt from None
        raise
    finally:
        was_brief = time.monotonic() - began < _LONG_SECONDS
        with _spare_lock:
            # One that has spilled is tied to its folder.
            if sound and was_brief and not _spare and not spill.exists():
                _spare.append(instance)
            else:
                instance.close()


def _close_spare() -> None:
    """A forked process would inherit the database without its threads."""
    _spare_lock.acquire()
    while _spare:
        _spare.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_spare, after_in_parent=_spare_lock.release, after_in_child=_spare_lock.release
    )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return "(" + ", ".join(map(literal, texts)) + ")"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def list_as_columns(width: int) -> str:
    """The list `cells` as c0, c1, …."""
    return ", ".join(f"cells[{column + 1}] AS c{column}" for column in range(width))


def file_literal(path: Path) -> str:
    """This one local file, not a pattern or a URL."""
    return literal(glob.escape(str(path.resolve())))


def file_arguments(path: Path) -> str:
    """A reader's arguments for one local file, whatever its folders are called."""
    return f"{file_literal(path)}, hive_partitioning = false"
