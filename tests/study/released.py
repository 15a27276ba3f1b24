"""A study in format 1, for either database.

format-1.json holds the rows that release 0.1.0 wrote, with every kind of event, and what it reported of them.
"""

import json
from pathlib import Path

from sqlalchemy import MetaData, NullPool, Table, create_engine, insert, select

from duelist.study.storage import schema
from tests.study.judging import points

RELEASED = json.loads(Path(__file__).with_name("format-1.json").read_text())


def engine_of(storage):
    url = str(storage)
    url = url.replace("postgresql:", "postgresql+psycopg:") if "://" in url else f"sqlite:///{url}"
    return create_engine(url, poolclass=NullPool)


def write_format_1(storage):
    with engine_of(storage).begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        schema.upgrade(connection, "1")
        events = Table("duelist_events", MetaData(), autoload_with=connection)
        connection.execute(insert(events).values(RELEASED["events"]))
        connection.execute(insert(schema.summaries).values([RELEASED["summary"]]))


def contents(storage):
    """Every table's columns and rows."""
    with engine_of(storage).connect() as connection:
        (found := MetaData()).reflect(connection)
        return {
            name: (table.c.keys(), connection.execute(select(table).order_by(table.c[0])).all())
            for name, table in found.tables.items()
        }


def assert_as_released(study):
    assert list(study.progress()[:5]) == RELEASED["progress"]
    assert (list(study.options), study.budget, study.settings.seed) == (RELEASED["options"], 1000, 3)
    assert points(study) == {(a, b): taken for a, b, taken in RELEASED["points"]}
    history = study.history()
    assert [[e.id, e.first, e.second, e.case, e.judge, e.status, e.share] for e in history] == RELEASED[
        "history"
    ]
    assert history[1].error == r"nul\x00, half a pair \udcff, é"
