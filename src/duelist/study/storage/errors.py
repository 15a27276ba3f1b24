"""How a store fails, and which calls are made again or given up when it does."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from duelist.errors import DuelistError

Given = ParamSpec("Given")
Value = TypeVar("Value")


class StorageError(DuelistError):
    """The database failed. What was being written is not acknowledged, and all before it stands."""


class Unreachable(StorageError):
    """The server stayed away for as long as a call waits."""


class Forbidden(StorageError):
    """The study may not be changed by this user."""


class Overtaken(StorageError):
    """A lost connection undid a transaction, and another process wrote before it could be sent again."""


def again_if_overtaken(transaction: Callable[Given, Value]) -> Callable[Given, Value]:
    """Start a transaction afresh on what the other process wrote. Each repeat takes another outage."""

    @wraps(transaction)
    def repeat(*given: Given.args, **named: Given.kwargs) -> Value:
        for _ in range(3):
            try:
                return transaction(*given, **named)
            except Overtaken:
                continue
        return transaction(*given, **named)

    return repeat


class StoreLock:
    """A re-entrant lock. Threads that were queued behind an `Unreachable` call fail with it.

    Otherwise each would wait for the server in turn, and the last would wait many times the limit.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._failure: Unreachable | None = None

    def __enter__(self) -> None:
        known = self._failure
        self._lock.acquire()
        if (failure := self._failure) is not known:
            self._lock.release()
            raise Unreachable(str(failure))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Unreachable):
            self._failure = error
        self._lock.release()
