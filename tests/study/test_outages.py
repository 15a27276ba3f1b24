"""A PostgreSQL server that restarts, crashes, freezes or goes for good."""

import os
import select
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import httpx
import psycopg
import pytest
from sqlalchemy import make_url

from duelist import TIE, Study, find_winner
from duelist.study.storage import StorageError, database
from tests.study.judging import NAMES, ladder, play


@pytest.fixture
def short_wait(monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 3)


@contextmanager
def cutting(url, marker, delivered, meanwhile=lambda: None):
    """The study through a relay, which drops its connection the first time that it sends `marker`."""
    address, cut = make_url(url), threading.Event()

    def relay(client):
        with client, socket.create_connection((address.host, address.port)) as server, suppress(OSError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is client and marker in data and cut.is_set():
                    cut.clear()
                    if delivered:
                        server.sendall(data)
                        server.recv(1 << 16)
                    server.close()
                    meanwhile()
                    return
                (server if source is client else client).sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        relayed = address.set(port=listener.getsockname()[1])
        with Study.open(relayed.render_as_string(hide_password=False)) as study:
            cut.set()
            yield study
    assert not cut.is_set()


@pytest.mark.parametrize("rival", [False, True], ids=["alone", "another writes meanwhile"])
@pytest.mark.parametrize("delivered", [False, True], ids=["request lost", "reply lost"])
@pytest.mark.parametrize("marker", [b"BEGIN", b"INSERT", b"COMMIT\0"], ids=bytes.decode)
@pytest.mark.parametrize("call", ["ask", "tell"])
def test_a_call_that_is_cut_off_counts_once(postgres_url, call, marker, delivered, rival):
    direct = Study(NAMES, storage=postgres_url)
    mine, theirs = direct.ask(), direct.ask()
    with cutting(postgres_url, marker, delivered, lambda: rival and direct.tell(theirs, TIE)) as study:
        if call == "ask":
            assert study.ask().id == 3
        else:
            study.tell(mine, TIE)
        expected = 2 + (call == "ask"), rival + (call == "tell")
        assert study.progress()[:2] == Study.open(postgres_url).progress()[:2] == expected


@pytest.mark.parametrize("delivered", [False, True], ids=["request lost", "reply lost"])
def test_a_batch_that_is_cut_off_counts_once(postgres_url, delivered):
    Study(NAMES, storage=postgres_url).close()
    with cutting(postgres_url, b"COMMIT\0", delivered) as study, study.batch():
        study.retract(play(study, ladder(NAMES), 5)[0])
    assert Study.open(postgres_url).progress()[:2] == (5, 4)


def test_a_batch_that_another_overtakes_is_refused_whole(postgres_url):
    direct = Study(NAMES, storage=postgres_url)
    with cutting(postgres_url, b"COMMIT\0", False, direct.ask) as study:
        with pytest.raises(StorageError, match="repeat it"), study.batch():
            play(study, ladder(NAMES), 5)
        assert study.progress()[:2] == direct.progress()[:2] == (1, 0)


def test_a_connection_dropped_while_idle_is_made_again(postgres_url):
    study = Study(NAMES, storage=postgres_url)
    duel = study.ask()
    with psycopg.connect(postgres_url) as other:
        other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    study.tell(duel, TIE)
    assert Study.open(postgres_url).progress().comparisons == 1


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_find_winner_keeps_every_answer_through_a_restart(own_postgres, mode):
    url, calls, better = f"{own_postgres.url}/postgres", count(), ladder(NAMES, chance=1)
    restart = threading.Timer(1, own_postgres.start)

    def judge(duel):
        if next(calls) == 5:
            own_postgres.stop(mode)
            restart.start()
        return better(duel)

    try:
        verdict = find_winner(NAMES, judge, storage=url, workers=4, seed=0)
    finally:
        restart.join()
    assert (verdict.winner, verdict.certified) == ("ash", True)
    assert Study.open(url).progress().comparisons == next(calls)


def test_a_crash_loses_no_answer_where_the_server_commits_lazily(own_postgres):
    own_postgres.stop("fast")
    own_postgres.start("-c synchronous_commit=off -c wal_writer_delay=10s")
    play(Study(NAMES, storage=f"{own_postgres.url}/postgres"), ladder(NAMES), 20)
    own_postgres.stop()
    own_postgres.start()
    assert Study.open(f"{own_postgres.url}/postgres").progress().comparisons == 20


def test_a_lasting_loss_is_an_error_and_the_call_can_be_repeated(own_postgres, short_wait):
    study = Study(NAMES, storage=f"{own_postgres.url}/postgres")
    duel = study.ask()
    own_postgres.stop()
    with pytest.raises(StorageError, match="resume when it is back"):
        study.tell(duel, TIE)
    own_postgres.start()
    study.tell(duel, TIE)
    assert study.progress().comparisons == 1


def test_a_frozen_server_holds_up_no_thread_for_long(postgres_url, short_wait):
    study = Study(NAMES, storage=postgres_url)
    duels = [study.ask() for _ in range(20)]
    with psycopg.connect(postgres_url) as other:
        [(backend,)] = other.execute(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
    with ThreadPoolExecutor(len(duels)) as pool:
        os.kill(backend, signal.SIGSTOP)
        try:
            calls = [pool.submit(study.tell, duel, TIE) for duel in duels]
            errors = [call.exception(timeout=30) for call in calls]
        finally:
            os.kill(backend, signal.SIGCONT)
    assert all(isinstance(error, StorageError) and "does not answer" in str(error) for error in errors)
    study.tell(duels[0], TIE)
    assert Study.open(postgres_url).progress().comparisons == 1


def test_schemas_have_locks_of_their_own(postgres_url, short_wait):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE SCHEMA a; CREATE SCHEMA b")
    one, same, other = (Study(NAMES, storage=f"{postgres_url}?options=-csearch_path%3D{x}") for x in "aab")
    with one.batch():
        other.tell(other.ask(), TIE)
        with pytest.raises(StorageError, match="another process has held"):
            same.ask()
    assert (one.progress().comparisons, other.progress().comparisons) == (0, 1)


def test_a_database_that_was_set_back_is_not_written_to(postgres_url):
    study = Study(NAMES, storage=postgres_url)
    duel = study.ask()
    study.close()
    with psycopg.connect(postgres_url) as connection:
        connection.execute("DELETE FROM duelist_events WHERE duel = 1")
    with pytest.raises(StorageError, match="set back"):
        study.tell(duel, TIE)


@pytest.mark.parametrize("command", ["status", "export", "analyze"])
def test_commands_report_a_lost_server_in_one_line(command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://ann:s3cret@127.0.0.1:{closed.getsockname()[1]}/trees"
        done = subprocess.run([sys.executable, "-m", "duelist", command, url], capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "s3cret" not in done.stderr


def impatient(*arguments):
    """The command line, waiting 3 s for a lost server."""
    code = (
        "from duelist.study.storage import database; database.WAIT_SECONDS = 3;"
        "from duelist.cli.app import main; main()"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **pipes)


def test_run_reports_a_server_that_goes_for_good(own_postgres, tmp_path):
    (options := tmp_path / "options.txt").write_text("a\nb\nc\n")
    url = f"{own_postgres.url}/postgres"
    with impatient("run", options, "--study", url, "--judge", "sh -c 'sleep 0.2; echo tie'") as running:
        assert running.stderr.readline().startswith("Study:")
        own_postgres.stop()
        errors = running.stderr.read()
    assert running.returncode == 2 and "Traceback" not in errors and "s3cret" not in errors
    assert "resume when it is back" in errors


def test_serve_refuses_votes_while_the_server_is_away_and_then_goes_on(own_postgres, tmp_path):
    (options := tmp_path / "options.txt").write_text("a\nb\nc\n")
    with impatient("serve", options, "--study", f"{own_postgres.url}/postgres", "--port", 0) as serving:
        try:
            address, token = serving.stdout.readline().split()[-1].split("/?token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60) as voter:
                assert voter.post("/api/duels").is_success
                own_postgres.stop()
                assert voter.post("/api/duels").status_code == 503
                own_postgres.start()
                assert voter.post("/api/duels").is_success
            own_postgres.stop()
        finally:
            serving.terminate()
        errors = serving.stderr.read()
    assert serving.returncode == 0 and "Traceback" not in errors and "s3cret" not in errors
