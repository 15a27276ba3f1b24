"""No paid answer, and no duel, is lost to a crash, a hang-up, a hanging call or a failing store."""

import fcntl
import os
import pty
import signal
import sqlite3
import subprocess
import termios
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from duelist import TIE, DuelistError, JudgeError, Study, find_winner
from tests.judges.commands import DUELIST, at_terminal, wait_until
from tests.study.judging import NAMES

HELD = "sh -c 'cat > started.$$; until [ -e go ]; do sleep 0.02; done; echo tie'"
RUN = "run", "options.txt", "--study", "a.study", "--judge", HELD, "--workers", "3"


def judges():
    return [int(path.suffix[1:]) for path in Path().glob("started.*")]


def running(process):
    try:
        return psutil.Process(process).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def held_run(*flags, **streams):
    """A run with three calls in flight, which end once the file `go` exists."""
    with subprocess.Popen([*DUELIST, *RUN, *flags], **streams) as process:
        try:
            wait_until(lambda: len(judges()) == 3)
            yield process
        finally:
            process.kill()
            Path("go").touch()


def shown(study):
    return [(duel.id, duel.first, duel.second) for duel in study.history()]


def test_closing_the_terminal_keeps_the_calls_in_flight(cli):
    def take_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    window, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with held_run(**streams, start_new_session=True, preexec_fn=take_terminal) as process:
        os.close(terminal)
        os.close(window)
        time.sleep(0.5)
        process.send_signal(signal.SIGHUP)  # A shell passes on one of its own.
        Path("go").touch()
        assert process.wait(60) == 130
    assert Study.open("a.study").progress()[:3] == (3, 3, 0)


def test_abandoned_calls_are_ended(cli):
    with held_run(stderr=subprocess.PIPE) as process:
        process.send_signal(signal.SIGTERM)
        next(line for line in process.stderr if b"in flight" in line)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
        wait_until(lambda: not any(map(running, judges())))


def test_duels_lost_in_a_crash_are_asked_again(cli):
    with held_run():
        study = Study.open("a.study")
        lost = shown(study)
    assert cli(*RUN, "--budget", "6")[0] == 0
    assert shown(study) == lost and study.progress() == (6, 3, 0, 0, 0)


def test_a_live_runs_duels_are_left_to_it(cli):
    with held_run("--budget", "4") as process:
        study = Study.open("a.study")
        assert cli(*RUN, "--judge", "echo tie", "--same-judge")[0] == 0
        assert [duel.status for duel in study.history()] == ["pending"] * 3 + ["answered"]
        Path("go").touch()
        assert process.wait(60) == 0
    assert study.progress() == (4, 4, 0, 0, 0)


@pytest.mark.parametrize("expired", [False, True])
def test_find_winner_asks_its_own_unanswered_duels_first(lasting_storage, expired):
    study = Study(NAMES, cases=range(50), storage=lasting_storage)
    lost, voters = [study.ask(), study.ask()], study.ask("voter")
    if expired:
        study.expire(lost[1])
    asked = []
    find_winner(NAMES, lambda duel: asked.append(duel) or TIE, budget=6, storage=lasting_storage)
    assert asked[:2] == lost and voters not in asked
    assert study.progress() == (6, 3, 1, 0, 0)


def test_a_person_is_shown_a_duel_that_expired(cli):
    with Study(Path("options.txt").read_text().splitlines(), storage="options.study") as study:
        study.expire(study.ask("terminal"))
    at_terminal("t", "q")
    assert study.entry(1).share == 0.5


def test_calls_that_time_out_still_count_as_in_flight():
    in_flight, most = set(), []

    def slow(duel):
        in_flight.add(call := object())
        most.append(len(in_flight))
        time.sleep(0.2)
        in_flight.remove(call)
        return TIE

    assert find_winner(NAMES, slow, budget=8, workers=2, timeout=0.02).comparisons >= 4
    assert max(most) == 2


def test_calls_that_never_return_end_the_run(monkeypatch):
    monkeypatch.setattr("duelist.judges.workers._LEAST_WAIT_FOR_A_WORKER", 0.1)
    released, calls = threading.Event(), []
    with pytest.raises(JudgeError, match="never returned"):
        find_winner(NAMES, lambda duel: calls.append(duel) or released.wait(), workers=2, timeout=0.2)
    released.set()
    assert len(calls) == 2


@pytest.fixture
def outage(tmp_path):
    """Runs a study whose store refuses all writes from when three calls are in flight."""
    storage = tmp_path / "a.study"

    def execute(statement):
        with closing(sqlite3.connect(storage, 30)) as connection:
            connection.execute(statement)

    def refuse():
        execute("CREATE TRIGGER full BEFORE INSERT ON duelist_events BEGIN SELECT RAISE(FAIL, 'full'); END")

    together = threading.Barrier(3, refuse, timeout=60)

    def run():
        return find_winner(NAMES, lambda duel: (together.wait(), TIE)[1], 3, workers=3, storage=storage)

    run.storage, run.end = storage, lambda: execute("DROP TRIGGER full")
    return run


def once_waiting(caplog, action):
    threading.Thread(target=lambda: (wait_until(lambda: "Holding" in caplog.text), action())).start()


def test_answers_wait_for_the_store_to_come_back(outage, caplog):
    once_waiting(caplog, outage.end)
    assert outage().comparisons == 3
    assert Study.open(outage.storage).progress() == (3, 3, 0, 0, 0)


@pytest.mark.parametrize("ending", ["Ctrl-C", "patience"])
def test_answers_that_cannot_be_stored_are_named(outage, caplog, monkeypatch, ending):
    if ending == "Ctrl-C":
        once_waiting(caplog, lambda: signal.raise_signal(signal.SIGINT))
    else:
        monkeypatch.setattr("duelist.judges.outages._FILE_PATIENCE_SECONDS", 0)
    with pytest.raises(
        DuelistError, match=r"3 answers not stored: duel \d \('\w+' against '\w+'\) tie"
    ) as raised:
        outage()
    outage.end()
    study = Study.open(outage.storage)
    for duel, answer in raised.value.answers:
        study.tell(duel, answer)
    assert study.progress() == (3, 3, 0, 0, 0)
