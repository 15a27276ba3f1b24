"""A study in a PostgreSQL schema, for workers on many machines."""

import time
from collections.abc import Callable
from typing import Any

import psycopg
from sqlalchemy import NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from duelist.errors import DuelistError
from duelist.study.storage import database
from duelist.study.storage.address import FORM
from duelist.study.storage.errors import Forbidden, StorageError, Unreachable

_SHORTEST_CONNECT_TIMEOUT = 2
"""In seconds. The driver rounds a shorter one up."""

# Every commit is durable, whatever the server's default: workers outlive a crash of the server, and would
# remember what it forgot. Each schema has a lock of its own.
_BEGIN = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SELECT pg_advisory_xact_lock({int.from_bytes(b"duel")}, oid::int)
    FROM pg_namespace WHERE nspname = current_schema()
"""


class _TimedConnection(psycopg.Connection[Any]):
    """Gives up on a frozen server, which still acknowledges packets and so escapes libpq's own timeouts."""

    seconds_left: Callable[[], float]

    def wait(self, *given: Any, **named: Any) -> Any:
        try:
            return super().wait(*given, **{"timeout": max(self.seconds_left(), 0), **named})
        except psycopg.OperationalError as error:
            if self.seconds_left() > 0:
                raise
            self.close()
            raise psycopg.OperationalError("the server does not answer") from error


class Postgres:
    exclusive = False
    forgetful = False
    keeps_connection = True

    def __init__(self, address: str) -> None:
        # No message repeats an address that did not parse, since any part of it could be the password.
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise DuelistError(FORM) from None
        if url.password and address.count("@") > 1:
            raise DuelistError(FORM)
        self.label = url.set(query={}).render_as_string(hide_password=True)
        self._secrets = [url.password, *url.normalized_query.get("password", ())]
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", poolclass=NullPool
        )
        event.listen(self.engine, "do_connect", self._connect)
        self._deadline = 0.0
        self._reached = False
        """A server that never answered is not waited for, since its address may be mistyped."""

    def _connect(self, dialect: object, record: object, given: Any, named: Any) -> _TimedConnection:
        timeout = max(min(int(self._seconds_left()), 10), _SHORTEST_CONNECT_TIMEOUT)
        connection = _TimedConnection.connect(*given, **{"connect_timeout": timeout, **named})
        connection.seconds_left = self._seconds_left
        return connection

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def start_call(self) -> None:
        self._deadline = time.monotonic() + database.WAIT_SECONDS

    def may_retry(self, error: Exception) -> bool:
        return self._is_away(error) and self._seconds_left() > _SHORTEST_CONNECT_TIMEOUT

    def _is_away(self, error: Exception) -> bool:
        # Errors of the connection itself have no code, or one of class 08. 57P is a shutdown.
        code = getattr(error, "sqlstate", None) or "08"
        lost = isinstance(error, psycopg.OperationalError) and code.startswith(("08", "57P"))
        return self._reached and lost

    def prepare(self, cursor: Any, new: bool) -> None:
        # The wait for the lock ends before the call's own limit, so that the error names the right cause.
        # The keepalives make the server free the lock of a worker whose network has gone.
        cursor.execute(
            f"SET lock_timeout = '{database.WAIT_SECONDS - 1}s'; SET tcp_keepalives_idle = 15; "
            "SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
        )
        self._reached = True

    def begin(self, cursor: Any, durable: bool) -> None:
        cursor.execute(_BEGIN)

    def commit(self, cursor: Any) -> None:
        cursor.execute("COMMIT")

    def explain(self, error: Exception) -> StorageError:
        text = " ".join(str(error).split())
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "***")
        if self._is_away(error):
            return Unreachable(f"{self.label}: {text}: resume when it is back; earlier answers are safe")
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction):
            return Forbidden(f"{self.label}: {text}: connect as a role that may write to the study")
        if isinstance(error, psycopg.errors.LockNotAvailable):
            text = database.BUSY
        return StorageError(f"{self.label}: {text}")
