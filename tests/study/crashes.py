"""Workers that are killed without warning."""

import multiprocessing
import os
import random
import time
from typing import NamedTuple

from duelist import Study
from tests.study.judging import NAMES, ladder, play

# Forked workers start at once, with their code already compiled.
PROCESSES = multiprocessing.get_context("fork")


def in_processes(count, job):
    """What `job(number)` returns in each of some processes, which start it at the same moment."""
    play(Study(NAMES), ladder(NAMES), 1)
    together, results = PROCESSES.Barrier(count), PROCESSES.SimpleQueue()

    def work(number):
        together.wait()
        results.put(job(number))

    workers = [PROCESSES.Process(target=work, args=[number]) for number in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * count
    return [results.get() for _ in workers]


class Damage(NamedTuple):
    acknowledged: int
    lost: int
    counted_twice: int


def _share_for(duel_id):
    return duel_id % 5 / 4


def _answer_until_killed(storage, repeat, acknowledgements):
    study = Study(6, storage=storage)
    for duel_id in repeat:  # As a client would that had not heard back.
        study.tell(duel_id, share=_share_for(duel_id))
    while True:
        duel = study.ask()
        study.tell(duel, share=_share_for(duel.id))
        os.write(acknowledgements.fileno(), b"%d\n" % duel.id)


def kill_rounds(storage, rounds, folder, seed=0):
    """Each round kills two workers at random moments, which may fall while they create or open the study."""
    chance, acknowledged = random.Random(seed), []
    warm = Study(6)
    warm.tell(warm.ask(), share=1)
    with (folder / "acknowledged").open("ab") as file:
        for turn in range(rounds):
            size_before = os.fstat(file.fileno()).st_size
            arguments = storage, acknowledged[-3:], file
            workers = [PROCESSES.Process(target=_answer_until_killed, args=arguments) for _ in range(2)]
            for worker in workers:
                worker.start()
            # Odd rounds wait until answers are flowing, however slow the machine.
            while turn % 2 and os.fstat(file.fileno()).st_size == size_before and workers[0].is_alive():
                time.sleep(0.005)
            for worker in workers:
                time.sleep(chance.uniform(0, 0.1))
                worker.kill()
                worker.join()
                assert worker.exitcode == -9
            acknowledged = [int(line) for line in (folder / "acknowledged").read_text().split()]
    with Study.open(storage) as study:
        kept = {duel.id: duel.share for duel in study.history() if duel.status == "answered"}
        counted = round(study.verdict().records.results.sum())
    lost = sum(kept.get(duel_id) != _share_for(duel_id) for duel_id in acknowledged)
    return Damage(len(acknowledged), lost, counted - len(kept) + len(acknowledged) - len(set(acknowledged)))
