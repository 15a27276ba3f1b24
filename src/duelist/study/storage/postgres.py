"""A study in a PostgreSQL schema, for workers on many machines."""

from typing import Any

from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from duelist.errors import DuelistError, require_extra
from duelist.study.storage.database import WAIT_SECONDS

_LOCK = int.from_bytes(b"duelist")
_FORM = (
    "storage must be a path, or a URL like postgresql://user:password@host/database (write @ in it as %40)"
)


class Postgres:
    exclusive = False
    forgetful = False

    def __init__(self, address: str) -> None:
        # No message repeats an address that did not parse, since any part of it could be the password.
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise DuelistError(_FORM) from None
        misplaced = url.password and address.count("@") > 1
        if url.get_backend_name() not in ("postgres", "postgresql") or misplaced:
            raise DuelistError(_FORM)
        require_extra("postgres", "psycopg", "a study in PostgreSQL")
        self.label = url.set(query={}).render_as_string(hide_password=True)
        self._secrets = [url.password, *url.normalized_query.get("password", ())]
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
            isolation_level="AUTOCOMMIT",
            poolclass=NullPool,
        )

    def prepare(self, cursor: Any) -> None:
        cursor.execute(f"SET lock_timeout = '{WAIT_SECONDS}s'")

    def begin(self, cursor: Any, durable: bool) -> None:
        # Always durable: workers outlive a crash of the server, and would remember what it forgot.
        cursor.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_LOCK})")

    def tidy(self, cursor: Any) -> None:
        """The server looks after itself."""

    def explain(self, error: Exception) -> str:
        text = " ".join(str(error).split())
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "***")
        return text
