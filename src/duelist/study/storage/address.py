"""Tell a file's path from a database's address. No message repeats an address, which may hold a password."""

import re
from os import PathLike, fspath
from pathlib import Path

from duelist.errors import DuelistError
from duelist.paths import expanded

FORM = "storage must be a path, or a URL like postgresql://user:password@host/database (write @ in it as %40)"

_MEANT_FOR_A_SERVER = re.compile(
    r"""
    (^|[/\\:])\s*postgres[\w+]*:                # A URL, of which Path keeps only one slash.
    | :[^/]+@[^/]+(/|:\d)                       # user:password@host/database
    | password\s*=                              # The rest are libpq's pairs of keyword and value.
    | ^\s*(host|dbname|service)\s*=[^/]*$
    | =.*\s(host|port|dbname|user)\s*=
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_postgres(storage: str | PathLike[str]) -> bool:
    return re.match(r"postgres(ql)?(\+\w+)?://", fspath(storage)) is not None


def path_of(storage: str | PathLike[str]) -> Path | None:
    """None for a URL. A server's address in any other form is refused, so that it never names a file."""
    if is_postgres(storage):
        return None
    text = fspath(storage).removeprefix("sqlite:///")
    if _MEANT_FOR_A_SERVER.search(text):
        raise DuelistError(
            "a database's address was given in place of a file's path: name a study in PostgreSQL by a "
            "string (not a Path) like postgresql://user:password@host/database"
        )
    return None if "://" in text else expanded(text)
