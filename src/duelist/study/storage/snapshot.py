"""A study in an older format that this user may not change, and so cannot upgrade where it is."""

from sqlalchemy import Connection, MetaData, Table, create_engine, insert, select

from duelist.study.storage import schema
from duelist.study.storage.errors import Forbidden
from duelist.study.storage.memory import MemoryStore

_ROWS_AT_ONCE = 10_000


class Snapshot(MemoryStore):
    """Its events as they were on opening, upgraded in memory by the usual migrations."""

    def __init__(self, source: Connection, label: str, refusal: Forbidden) -> None:
        super().__init__()
        self.label, self._refusal = label, str(refusal)
        engine = create_engine("sqlite://")
        with engine.begin() as copy:
            schema.upgrade(copy, source.scalars(select(schema.versions)).one())
            old = Table(schema.events.name, MetaData(), autoload_with=copy)
            for rows in source.execute(select(old)).mappings().partitions(_ROWS_AT_ONCE):
                copy.execute(insert(old), [dict(row) for row in rows])
            schema.upgrade(copy)
            for row in copy.execute(select(schema.events).order_by(schema.events.c.seq)):
                self.append(schema.event_of(row))
        engine.dispose()
        self.commit()

    def begin(self, durable: bool) -> None:
        raise Forbidden(self._refusal)
