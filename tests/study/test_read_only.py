"""A study that may be read but not changed: by its file, its folder or its database role."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import psycopg
import pytest

from duelist import TIE, Study
from duelist.cli.app import app
from duelist.study.storage import StorageError
from tests.study.crashes import PROCESSES, in_processes
from tests.study.released import RELEASED, assert_as_released, contents, write_format_1

NOBODY = 65534


@pytest.fixture
def folder():
    """Unlike `tmp_path`, it is within another user's reach."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def outputs(storage):
    printed = []
    for command in ("status", "export", "analyze"):
        with redirect_stdout(StringIO()) as output:
            app([command, str(storage), "--json"], standalone_mode=False)
        printed.append(json.loads(output.getvalue()))
    return printed


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """Running the commands also loads their code, which another user might not be allowed to read."""
    write_format_1(path := tmp_path_factory.mktemp("writable") / "a.study")
    return outputs(path)


def give_up_root():
    if os.geteuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def assert_only_readable(storage, expected, refusal):
    assert outputs(storage) == expected
    with Study.open(storage) as study:
        for write in (lambda: study.tell(study.pending()[0], TIE), lambda: Study.open(storage, budget=5)):
            with pytest.raises(StorageError, match=refusal):
                write()
        assert_as_released(study)


@pytest.mark.parametrize("upgraded", [False, True], ids=["format 1", "current"])
@pytest.mark.parametrize("modes", [(0o444, 0o777), (0o666, 0o555)], ids=["file", "folder"])
def test_a_read_only_file(folder, expected, modes, upgraded):
    write_format_1(path := folder / "a.study")
    if upgraded:
        Study.open(path).close()
    before = path.read_bytes()
    path.chmod(modes[0])
    folder.chmod(modes[1])
    in_processes(1, lambda _: give_up_root() or assert_only_readable(path, expected, "a.study is read-only"))
    assert path.read_bytes() == before and list(folder.iterdir()) == [path]


@pytest.mark.parametrize("copied", [["", "-wal"], ["", "-wal", "-shm"]], ids=["wal", "wal and shm"])
def test_a_read_only_copy_is_read_with_its_log(folder, tmp_path, expected, copied):
    write_format_1(path := tmp_path / "a.study")
    with Study.open(path) as study:
        study.tell(study.pending()[0], TIE)
        study.ask()  # Only the log has this.
        subprocess.run(["cp", *(f"{path}{ending}" for ending in copied), folder], check=True)
        progress = study.progress()
    for each in [*folder.iterdir(), folder]:
        each.chmod(0o555)
    assert in_processes(1, lambda _: give_up_root() or Study.open(folder / "a.study").progress()) == [
        progress
    ]


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes two users")
def test_a_reader_follows_a_writer_who_starts_later(folder, expected):
    write_format_1(path := folder / "a.study")
    Study.open(path).close()
    path.chmod(0o644)
    turn, seen = PROCESSES.Barrier(2, timeout=60), PROCESSES.SimpleQueue()

    def read():
        give_up_root()
        study = Study.open(path)
        for _ in range(3):
            seen.put(study.progress().comparisons - RELEASED["progress"][1])
            turn.wait(), turn.wait()

    (reader := PROCESSES.Process(target=read)).start()
    turn.wait()
    with Study.open(path) as study:
        study.tell(study.pending()[0], TIE)
        turn.wait(), turn.wait()
        study.tell(study.ask(), TIE)
    turn.wait(), turn.wait(), turn.wait()
    reader.join()
    assert [seen.get() for _ in range(3)] == [0, 1, 2]


def test_a_file_that_may_not_be_read_is_refused(folder, expected):
    path = shutil.copy(Path(__file__).with_name("format-1.study"), folder / "a.study")
    path.chmod(0)

    def read(_):
        give_up_root()
        with pytest.raises(StorageError, match="you may read it"):
            Study.open(path)

    in_processes(1, read)


@pytest.mark.parametrize("upgraded", [False, True], ids=["format 1", "current"])
@pytest.mark.parametrize("limit", ["role", "session"])
def test_a_read_only_database(postgres_url, expected, limit, upgraded):
    write_format_1(postgres_url)
    if upgraded:
        Study.open(postgres_url).close()
    if limit == "role":
        role = f"reader_of_{postgres_url.rpartition('/')[2]}"
        with psycopg.connect(postgres_url) as connection:
            connection.execute(f"CREATE ROLE {role} LOGIN PASSWORD 's3cret-word'")
            connection.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
        url = postgres_url.replace("//duelist:", f"//{role}:")
    else:
        url = f"{postgres_url}?options=-cdefault_transaction_read_only%3Don"
    before = contents(postgres_url)
    assert_only_readable(url, expected, "a role that may write")
    assert contents(postgres_url) == before
