"""What differs between the databases that can hold a study."""

from typing import Any, Protocol

from sqlalchemy import Engine

WAIT_SECONDS = 60
"""How long a writer waits for its turn."""


class Database(Protocol):
    label: str
    engine: Engine
    """In autocommit, since `begin` starts each transaction itself."""
    exclusive: bool
    """Whether it holds a study and nothing else."""
    forgetful: bool
    """Whether a power cut can undo a transaction that is not durable."""

    def prepare(self, cursor: Any) -> None:
        """Set up a new connection, once it is known to lead to a study or to room for one."""

    def begin(self, cursor: Any, durable: bool) -> None:
        """Start a transaction as the only writer."""

    def tidy(self, cursor: Any) -> None:
        """Do any upkeep that is due after a commit, without ever failing."""

    def explain(self, error: Exception) -> str:
        """The driver's error as one line, with its mend and without secrets."""
