"""What differs between the databases that can hold a study."""

from typing import Any, Protocol

from sqlalchemy import Engine

WAIT_SECONDS = 60
"""How long a call waits for its turn to write, or for a server that has gone."""
BUSY = f"another process has held the study for {WAIT_SECONDS} s: let it finish, or stop it"


class Database(Protocol):
    label: str
    engine: Engine
    """In autocommit, since `begin` starts each transaction itself."""
    exclusive: bool
    """Whether it holds a study and nothing else."""
    forgetful: bool
    """Whether a power cut can undo a transaction that is not durable."""
    keeps_connection: bool
    """Whether a connection may serve more than one call."""

    def start_call(self) -> None:
        """Allow `WAIT_SECONDS` for all that follows."""

    def may_retry(self, error: Exception) -> bool:
        """Whether the server is away, and the call has time left to connect again."""

    def prepare(self, cursor: Any, new: bool) -> None:
        """Set up a connection, once it is known to lead to a study or to room for a `new` one."""

    def begin(self, cursor: Any, durable: bool) -> None:
        """Start a transaction as the only writer."""

    def commit(self, cursor: Any) -> None: ...

    def explain(self, error: Exception) -> Exception:
        """The driver's error as a `StorageError` of one line, with its mend and without secrets."""
