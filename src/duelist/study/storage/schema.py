"""The tables as they are today, and bringing a database up to them."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, column, table

from duelist.errors import DuelistError
from duelist.study.events import Event
from duelist.study.storage import VERSION_TABLE, codec

FORMAT = "2"
"""The newest revision under migrations/versions."""

# CASE is a keyword of SQL.
_EVENT_COLUMNS = ["test_case" if name == "case" else name for name in Event._fields]
events = table("duelist_events", *map(column, _EVENT_COLUMNS))
summaries = table("duelist_summary", column("summary"))
versions = table(VERSION_TABLE, column("version_num"))

# Alembic keeps the running migration in a global.
_migrating = threading.Lock()


def row_of(event: Event) -> tuple[Any, ...]:
    return event if event.fields is None else (*event[:-1], codec.dumps(event.fields))


def event_of(row: Sequence[Any]) -> Event:
    return Event._make(row if row[-1] is None else (*row[:-1], codec.loads(row[-1])))


def require_known(stored_format: str, label: str) -> None:
    if not (stored_format.isdecimal() and int(stored_format) <= int(FORMAT)):
        raise DuelistError(
            f"{label} is in format {stored_format!r} from a newer release, and this one reads up to format "
            f"{FORMAT}: upgrade duelist"
        )


def upgrade(connection: Connection, to_format: str = FORMAT) -> None:
    """Create the tables or update them, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with _migrating:
        command.upgrade(config, to_format)
