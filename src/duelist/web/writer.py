"""Group commit: requests that arrive together share one transaction, and one wait for the disk."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from duelist.errors import DuelistError
from duelist.study.storage.errors import StorageError, again_if_overtaken
from duelist.study.study import Study

Value = TypeVar("Value")


class Writer:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._thread = ThreadPoolExecutor(1, "duelist-writer")
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def run(self, job: Callable[..., Value], *arguments: Any) -> Value:
        """What a job returns or raises, once its transaction is on disk."""
        future: asyncio.Future[Value] = asyncio.get_running_loop().create_future()
        self._waiting.append((partial(job, *arguments), future))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            (jobs, futures), self._waiting = zip(*self._waiting, strict=True), []
            try:
                results = await asyncio.wrap_future(self._thread.submit(self._commit, jobs))
            except Exception as failure:
                results = [failure] * len(jobs)
            for future, result in zip(futures, results, strict=True):
                if not future.cancelled():
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)
        self._draining = None

    @again_if_overtaken
    def _commit(self, jobs: tuple[Callable[[], Any], ...]) -> list[Any]:
        with self._study.batch():
            return [_result_or_refusal(job) for job in jobs]


def _result_or_refusal(job: Callable[[], Any]) -> Any:
    """A refusal concerns one request. Any other failure ends the transaction for all."""
    try:
        return job()
    except StorageError:
        raise
    except DuelistError as refusal:
        return refusal
