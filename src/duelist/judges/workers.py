"""Call a judge on several threads at once, each call with a deadline."""

import asyncio
import contextvars
import inspect
import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias

from duelist.study.duel import Duel

Judge: TypeAlias = Callable[[Duel], Any]


@dataclass(eq=False)
class Call:
    duel: Duel
    attempt: int = 0
    delay: float = 0.0
    """Seconds to wait before calling."""


@dataclass
class Reply:
    call: Call
    answer: Any = None
    error: BaseException | None = None
    late: bool = False
    """The call has already been reported as timed out."""


class Workers:
    """Driven by one thread. Its own are daemons, since a call that hangs cannot be stopped, only left."""

    def __init__(self, judge: Judge, timeout: float | None, threaded: bool) -> None:
        self._judge, self._timeout, self._threaded = judge, timeout, threaded
        self.deadlines: dict[Call, float] = {}
        """The calls in flight."""
        self._calls: SimpleQueue[Call | None] = SimpleQueue()
        self._replies: SimpleQueue[Reply] = SimpleQueue()
        self._threads = self._idle = 0
        self._loop = _Loop()

    def start(self, call: Call) -> None:
        self.deadlines[call] = time.monotonic() + call.delay + (self._timeout or math.inf)
        if not self._threaded:
            self._replies.put(self._make(call))
            return
        if not self._idle:
            threading.Thread(target=contextvars.copy_context().run, args=[self._work], daemon=True).start()
            self._threads += 1
            self._idle += 1
        self._idle -= 1
        self._calls.put(call)

    def next_reply(self, patience: float) -> Reply | None:
        """The next call to end or to time out, if one does within `patience` seconds."""
        overdue = min(self.deadlines, key=self.deadlines.__getitem__, default=None)
        left = self.deadlines[overdue] - time.monotonic() if overdue else math.inf
        try:
            reply = self._replies.get(timeout=max(min(left, patience), 0))
        except Empty:
            if overdue is None or left > patience:
                return None
            del self.deadlines[overdue]
            return Reply(overdue, error=TimeoutError(f"no answer within {self._timeout:g} s"))
        self._idle += 1
        reply.late = self.deadlines.pop(reply.call, None) is None
        return reply

    def close(self) -> None:
        for _ in range(self._threads):
            self._calls.put(None)
        self._loop.close()

    def _work(self) -> None:
        while call := self._calls.get():
            self._replies.put(self._make(call))

    def _make(self, call: Call) -> Reply:
        try:
            if call.delay:
                time.sleep(call.delay)
            answer = self._judge(call.duel)
            return (
                self._loop.run(self._await(call, answer))
                if inspect.isawaitable(answer)
                else Reply(call, answer)
            )
        except BaseException as error:
            return Reply(call, error=error)

    async def _await(self, call: Call, answer: Awaitable[Any]) -> Reply:
        try:
            async with asyncio.timeout(self._timeout):
                return Reply(call, await answer)
        except BaseException as error:  # An exit raised here would otherwise end the loop for every call.
            return Reply(call, error=error)


class _Loop:
    """One event loop for all async calls. It has its own thread, as the caller's may be running another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: Future[asyncio.AbstractEventLoop] | None = None
        self._closed: Future[None] = Future()

    def run(self, coroutine: Any) -> Any:
        with self._lock:
            if self._running is None:
                self._running = Future()
                threading.Thread(target=asyncio.run, args=[self._serve(self._running)], daemon=True).start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._running.result()).result()

    def close(self) -> None:
        self._closed.set_result(None)

    async def _serve(self, running: Future[asyncio.AbstractEventLoop]) -> None:
        running.set_result(asyncio.get_running_loop())
        await asyncio.wrap_future(self._closed)
