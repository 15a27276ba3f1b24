"""Handing runs to an executor in batches whose size suits their cost."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue

from duelist.simulation.playing import Batch, Experiment, Measures, play

# An executor does not say how many workers it has, so it is offered enough for a large cluster.
_FIRST_SUBMITTED = 256
_MOST_SUBMITTED = 2048
_MOST_SUBMITTED_BYTES = 2**27
_POLL_SECONDS = 0.1


def play_all(
    work: list[tuple[Experiment, range]],
    jobs: int,
    executor: Executor | None,
    arrived: Callable[[Experiment, int, Measures], None],
    progress: Callable[[float], None],
) -> None:
    """Gives `arrived` consecutive runs with the first one's number, and `progress` the runs played."""
    pool: Executor
    if executor is None:
        pool, window, pieces, taper = ThreadPoolExecutor(jobs, "duelist"), 2 * jobs, 1.0, 2 * jobs - 1
    else:
        largest = max(experiment.chances.nbytes for experiment, _ in work)
        window = max(2 * jobs, min(_MOST_SUBMITTED, _MOST_SUBMITTED_BYTES // largest))
        pool, pieces, taper = executor, max(_FIRST_SUBMITTED, jobs) / len(work), 1
    waiting = deque(
        b for experiment, numbers in work for b in _split(experiment, numbers, len(numbers) / pieces, taper)
    )
    submitted: dict[Future[Measures], Batch] = {}
    finished: SimpleQueue[Future[Measures]] = SimpleQueue()
    played = 0
    try:
        while waiting or submitted:
            while waiting and len(submitted) < window:
                future = pool.submit(play, waiting[0])
                submitted[future] = waiting.popleft()
                future.add_done_callback(finished.put)
            if done := _next(finished):
                batch, measures = submitted.pop(done), done.result()
                count = len(measures["answers"])
                arrived(batch.experiment, batch.numbers.start, measures)
                played += count
                # What the batch had no time for goes back in pieces of the size that did fit.
                waiting.extend(_split(batch.experiment, batch.numbers[count:], count, taper))
            progress(played + sum(batch.status.runs_played for batch in submitted.values()))
    finally:
        for future, batch in submitted.items():
            batch.status.stopped = True
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)


def _split(experiment: Experiment, numbers: range, largest: float, taper: int) -> Iterator[Batch]:
    """Each batch takes at most 1/`taper` of what is left, so that threads finish together."""
    while numbers:
        size = math.ceil(min(largest, len(numbers) / taper))
        yield Batch(experiment, numbers[:size])
        numbers = numbers[size:]


def _next(finished: SimpleQueue[Future[Measures]]) -> Future[Measures] | None:
    try:
        return finished.get(timeout=_POLL_SECONDS)
    except Empty:
        return None
