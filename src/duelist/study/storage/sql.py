"""A store in a SQL database.

Events are read and written on the driver's cursor, in statements that SQLAlchemy compiles once. Through a
`Connection`, ask and tell on SQLite take 1.5 times as long (`speed` in benchmarks/studies.py).
"""

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from duelist.errors import DuelistError
from duelist.study.events import Event
from duelist.study.storage import codec, schema
from duelist.study.storage.database import Database
from duelist.study.storage.schema import events, summaries, versions


class StorageError(DuelistError):
    """The database failed. What was being written is not acknowledged, and all before it stands."""


_IN_ORDER = select(events).order_by(events.c.seq)
_STATEMENTS: dict[str, Any] = {
    "append": insert(events),
    "since": _IN_ORDER.where(events.c.seq > bindparam("after"), events.c.seq <= bindparam("last")),
    "of_duel": _IN_ORDER.where(events.c.duel == bindparam("duel")),
    "of_judge": _IN_ORDER.where(events.c.judge == bindparam("judge")),
}


class SqlStore:
    def __init__(self, database: Database, create: bool) -> None:
        self.label, self.forgetful = database.label, database.forgetful
        self._database, self._create = database, create
        dialect: Any = database.engine.dialect
        positional = type(dialect)(paramstyle="qmark" if dialect.positional else "format")
        self._sql = {name: str(each.compile(dialect=positional)) for name, each in _STATEMENTS.items()}
        self._errors = (dialect.loaded_dbapi.Error, DBAPIError)
        self._connection: Connection
        self._cursor: Any = None
        self._closer: Callable[[], object] = lambda: None
        self._unsent: list[tuple[Any, ...]] = []
        self._in_transaction = False
        self._busy = threading.RLock()
        """Held during each call, so that a fork finds the connection at rest."""
        _stores.add(self)

    def begin(self, durable: bool) -> None:
        self._run(lambda: self._database.begin(self._cursor, durable))
        self._in_transaction = True

    def append(self, event: Event) -> None:
        self._unsent.append(event if event.fields is None else (*event[:-1], codec.dumps(event.fields)))

    def summarize(self, summary: Callable[[], dict[str, Any]]) -> None:
        self._run(lambda: self._connection.execute(delete(summaries)))
        self._run(lambda: self._connection.execute(insert(summaries).values([codec.dumps(summary())])))

    def commit(self) -> None:
        def commit() -> None:
            self._send()
            self._cursor.execute("COMMIT")
            self._in_transaction = False
            self._database.tidy(self._cursor)

        self._run(commit)

    def rollback(self) -> None:
        with self._busy:
            self._unsent, self._in_transaction = [], False
            try:
                if self._cursor:
                    self._cursor.connection.rollback()
            except self._errors:
                self.close()

    def summary(self) -> dict[str, Any] | None:
        text = self._run(lambda: self._connection.scalar(select(summaries)))
        return codec.loads(text) if text else None

    def since(self, seq: int, limit: int) -> list[Event]:
        return self._events("since", seq, seq + limit)

    def of_duel(self, duel: int) -> list[Event]:
        return self._events("of_duel", duel)

    def of_judge(self, judge: str) -> list[Event]:
        return self._events("of_judge", judge)

    def close(self) -> None:
        """The next call connects again."""
        with self._busy, suppress(*self._errors):
            self._cursor = None
            self._closer()

    def _events(self, query: str, *values: object) -> list[Event]:
        def fetch() -> Any:
            self._send()
            return self._cursor.execute(self._sql[query], values).fetchall()

        rows = self._run(fetch)
        return [Event._make(row if row[-1] is None else (*row[:-1], codec.loads(row[-1]))) for row in rows]

    def _send(self) -> None:
        if self._unsent:
            self._cursor.executemany(self._sql["append"], self._unsent)
            self._unsent = []

    def _run(self, job: Callable[[], Any]) -> Any:
        """Run a job, again if the server had dropped the connection while it was idle."""
        with self._busy:
            idle = self._cursor
            try:
                if not idle:
                    if self._in_transaction:
                        raise StorageError(f"{self.label}: an earlier failure ended this batch")
                    self._connect()
                return job()
            except self._errors as error:
                cause: Any = getattr(error, "orig", error)
                dropped = idle and self._database.engine.dialect.is_disconnect(cause, idle.connection, idle)
                self.close()
                if dropped and not self._in_transaction:
                    return self._run(job)
                raise StorageError(f"{self.label}: {self._database.explain(cause)}") from None

    def _connect(self) -> None:
        self._connection = connection = self._database.engine.connect()
        self._closer = weakref.finalize(self, connection.close)
        try:
            self._cursor = connection.connection.cursor()
            stored = self._format()
            if stored is None and not self._create:
                raise DuelistError(f"{self.label} holds no study yet")
            self._database.prepare(self._cursor)
            if stored != schema.FORMAT:
                self._database.begin(self._cursor, durable=True)
                if self._format() != schema.FORMAT:  # Unless another process got there first.
                    schema.upgrade(connection)
                self._cursor.connection.commit()
        except BaseException:
            self.close()
            raise

    def _format(self) -> str | None:
        """None where there is room for a study but none yet."""
        tables = inspect(self._connection).get_table_names(self._connection.dialect.default_schema_name)
        if versions.name in tables:
            stored = "".join(self._connection.scalars(select(versions)))
            schema.require_known(stored, self.label)
            return stored
        if tables and self._database.exclusive:
            raise DuelistError(f"{self.label} is another program's database: choose another path")
        return None


# A connection must not cross a fork: the child would share its socket, or think it held its file locks.
_stores: weakref.WeakSet[SqlStore] = weakref.WeakSet()
_held: list[SqlStore] = []


def _before_fork() -> None:
    for store in list(_stores):
        store._busy.acquire()
        _held.append(store)
        if not store._in_transaction:
            store.close()


def _after_fork() -> None:
    while _held:
        _held.pop()._busy.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
