"""A store in a SQL database.

Events are read and written on the driver's cursor, in statements that SQLAlchemy compiles once. Through a
`Connection`, ask and tell on SQLite take 1.5 times as long (`speed` in benchmarks/studies.py).
"""

import logging
import os
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from duelist.errors import DuelistError
from duelist.study.events import Event
from duelist.study.storage import Store, codec, schema
from duelist.study.storage.database import WAIT_SECONDS, Database
from duelist.study.storage.errors import Forbidden, Overtaken, StorageError
from duelist.study.storage.schema import events, summaries, versions
from duelist.study.storage.snapshot import Snapshot

_SECONDS_BETWEEN_TRIES = 0.2

_IN_ORDER = select(events).order_by(events.c.seq)
_STATEMENTS: dict[str, Any] = {
    "append": insert(events),
    "since": _IN_ORDER.where(events.c.seq > bindparam("after"), events.c.seq <= bindparam("last")),
    "of_duel": _IN_ORDER.where(events.c.duel == bindparam("duel")),
    "of_judge": _IN_ORDER.where(events.c.judge == bindparam("judge")),
}

_log = logging.getLogger("duelist")


def open_database(database: Database, create: bool) -> Store:
    store = SqlStore(database, create)
    try:
        store.since(0, 1)
    except Forbidden as refusal:
        with suppress(DBAPIError), database.engine.connect() as connection:
            return Snapshot(connection, database.label, refusal)
        raise
    return store


class SqlStore:
    """A transaction outlives its connection: its events are kept until the commit is known to have ended."""

    def __init__(self, database: Database, create: bool) -> None:
        self.label, self.forgetful = database.label, database.forgetful
        self._database, self._create = database, create
        dialect: Any = database.engine.dialect
        positional = type(dialect)(paramstyle="qmark" if dialect.positional else "format")
        self._sql = {name: str(each.compile(dialect=positional)) for name, each in _STATEMENTS.items()}
        self._errors = (dialect.loaded_dbapi.Error, DBAPIError, OSError)
        self._connection: Connection
        self._cursor: Any = None
        self._closer: Callable[[], object] = lambda: None
        self._latest: tuple[Any, ...] | None = None
        """The last committed row that this process has read or written."""
        self._rows: list[tuple[Any, ...]] = []
        """The transaction's rows, of which the database has the first `_sent`."""
        self._sent = 0
        self._in_transaction = False
        self._busy = threading.RLock()
        """Held during each call, so that a fork finds the connection at rest."""
        _stores.add(self)

    def begin(self, durable: bool) -> None:
        self._run(lambda: self._database.begin(self._cursor, durable))
        self._in_transaction = True

    def append(self, event: Event) -> None:
        self._rows.append(schema.row_of(event))

    def summarize(self, summary: Callable[[], dict[str, Any]]) -> None:
        def replace() -> None:
            self._connection.execute(delete(summaries))
            self._connection.execute(insert(summaries).values([codec.dumps(summary())]))

        self._run(replace)

    def commit(self) -> None:
        def commit() -> None:
            self._send()
            self._database.commit(self._cursor)
            self._latest = self._rows[-1] if self._rows else self._latest
            self._rows, self._sent, self._in_transaction = [], 0, False

        self._run(commit)

    def rollback(self) -> None:
        with self._busy:
            self._rows, self._sent, self._in_transaction = [], 0, False
            try:
                if self._cursor:
                    self._database.start_call()
                    self._cursor.connection.rollback()
            except self._errors:
                self.close()

    def summary(self) -> dict[str, Any] | None:
        text = self._run(lambda: self._connection.scalar(select(summaries)))
        return codec.loads(text) if text else None

    def since(self, seq: int, limit: int) -> list[Event]:
        rows = self._fetch("since", seq, seq + limit)
        if rows and not self._rows and (self._latest is None or rows[-1][0] > self._latest[0]):
            self._latest = rows[-1]
        return [schema.event_of(row) for row in rows]

    def of_duel(self, duel: int) -> list[Event]:
        return [schema.event_of(row) for row in self._fetch("of_duel", duel)]

    def of_judge(self, judge: str) -> list[Event]:
        return [schema.event_of(row) for row in self._fetch("of_judge", judge)]

    def close(self) -> None:
        """The next call connects again."""
        with self._busy, suppress(*self._errors):
            self._cursor = None
            self._closer()

    def _fetch(self, query: str, *values: object) -> Any:
        def fetch() -> Any:
            self._send()
            return self._cursor.execute(self._sql[query], values).fetchall()

        return self._run(fetch)

    def _send(self) -> None:
        if len(self._rows) == self._sent + 1:  # For one row, psycopg's `executemany` is slower.
            self._cursor.execute(self._sql["append"], self._rows[-1])
        elif len(self._rows) > self._sent:
            self._cursor.executemany(self._sql["append"], self._rows[self._sent :])
        self._sent = len(self._rows)

    def _run(self, job: Callable[[], Any]) -> Any:
        """Run a job, and again on a new connection for as long as a server that has gone may come back."""
        with self._busy:
            self._database.start_call()
            failures = 0
            while True:
                try:
                    if not self._cursor:
                        self._connect()
                    return job()
                except self._errors as error:
                    self.close()
                    cause: Any = getattr(error, "orig", error)
                    failures += 1
                    if failures == 2 and self._database.may_retry(cause):
                        _log.warning("Waiting up to %d s for %s to come back.", WAIT_SECONDS, self.label)
                    if failures > 1:  # A connection that was dropped while idle is made again at once.
                        time.sleep(_SECONDS_BETWEEN_TRIES)
                    if not self._database.may_retry(cause):
                        raise self._database.explain(cause) from None
                except DuelistError:
                    self.close()
                    raise
                finally:
                    if not self._database.keeps_connection:
                        self.close()

    def _connect(self) -> None:
        self._connection = self._database.engine.connect()
        self._closer = weakref.finalize(self, self._connection.close)
        try:
            self._cursor = self._connection.connection.cursor()
            stored = self._format()
            if stored is None and self._latest:
                raise self._replaced()
            if stored is None and not self._create:
                raise DuelistError(f"{self.label} holds no study yet")
            self._database.prepare(self._cursor, new=stored is None)
            if stored != schema.FORMAT:
                self._database.begin(self._cursor, durable=True)
                if self._format() != schema.FORMAT:  # Unless another process got there first.
                    schema.upgrade(self._connection)
                self._database.commit(self._cursor)
            self._resume()
        except BaseException:
            self.close()
            raise

    def _resume(self) -> None:
        """Check that this is still the same study, and take up the transaction that was cut off, if any."""
        if self._in_transaction:
            # Once this has the lock, the old transaction has either been committed or undone.
            self._database.begin(self._cursor, durable=True)
        seq = self._latest[0] if self._latest else 0
        rows = {row[0]: row for row in self._cursor.execute(self._sql["since"], (seq - 1, seq + 1))}
        if rows.get(seq) != self._latest:
            raise self._replaced()
        self._sent = 0
        if self._in_transaction and seq + 1 in rows:
            if [rows[seq + 1]] != self._rows[:1]:
                raise Overtaken(f"{self.label}: a lost connection undid this batch: repeat it")
            self._sent = len(self._rows)  # The commit arrived, and only its reply was lost.

    def _replaced(self) -> StorageError:
        return StorageError(
            f"{self.label} was emptied, replaced or set back while in use: restore it, or open it afresh"
        )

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
