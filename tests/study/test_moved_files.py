"""A study's file is copied, renamed, deleted or replaced while in use."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from duelist import TIE, Study
from duelist.study.storage import StorageError, checkpoints, sqlite
from tests.study.crashes import PROCESSES, in_processes
from tests.study.judging import NAMES, ladder, play

WARNING = "without its -wal file, and lacks any answers given after"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shell(command):
    """Another process must touch the files, or this one would lose its locks."""
    subprocess.run(command, shell=True, check=True)


def started(name="a.study", answers=50):
    study = Study(NAMES, storage=name)
    play(study, ladder(NAMES), answers)
    return study


def answers_in(name):
    with Study.open(name) as study:
        return study.progress().comparisons


@pytest.mark.parametrize("rest", [0, 1], ids=["slow judge", "fast judge"])
@pytest.mark.parametrize(
    "command",
    [
        "mv a.study b.study",
        "rm a.study",
        "rm a.study*",
        "rm a.study-wal",
        "mv other.study a.study",
        "cp other.study a.study",
        "cp backup.study a.study",
        ": > a.study",
    ],
)
def test_tell_fails_once_the_file_is_another(command, rest, monkeypatch):
    monkeypatch.setattr(sqlite, "_LONGEST_REST", rest)
    started("other.study").close()
    started().close()
    shell("cp a.study backup.study")
    study = started()
    duel = study.ask()
    shell(command)
    with pytest.raises(StorageError, match=r"a\.study .*while in use"):
        study.tell(duel, TIE)
    if command == "rm a.study-wal":  # The log was folded in, so nothing stops the study.
        study.tell(duel, TIE)
        assert answers_in("a.study") == 101
    else:
        with pytest.raises(StorageError):
            study.tell(duel, TIE)


@pytest.mark.parametrize("noticed", [False, True])
def test_a_renamed_file_has_every_acknowledged_answer(noticed, caplog):
    with started() as study:
        duel = study.ask()
        shell("mv a.study b.study")
        if noticed:
            with pytest.raises(StorageError):
                study.tell(duel, TIE)
    assert answers_in("b.study") == 50 and WARNING not in caplog.text


def test_a_study_goes_on_once_its_file_is_put_back():
    study = started()
    duel = study.ask()
    shell("mv a.study b.study")
    with pytest.raises(StorageError):
        study.tell(duel, TIE)
    shell("mv b.study a.study")
    study.tell(duel, TIE)
    assert answers_in("a.study") == 51


def test_a_copy_of_the_file_alone_says_what_it_lacks(caplog):
    with started(answers=1):
        pass
    with Study.open("a.study") as study:
        for copy in range(8):
            play(study, ladder(NAMES), 4**copy % 301)
            shell(f"cp a.study {copy}.study")
            caplog.clear()
            assert answers_in(f"{copy}.study") <= answers_in("a.study")
            assert caplog.text.count(WARNING) == 1 and f"{copy}.study was copied" in caplog.text


def test_a_copy_says_so_until_it_is_resumed(caplog):
    with started():
        shell("cp a.study copy.study")
    assert answers_in("copy.study") == answers_in("copy.study")
    started("copy.study").close()
    answers_in("copy.study")
    assert caplog.text.count(WARNING) == 3


def test_a_copy_of_the_file_alone_has_the_answers_of_a_slow_judge(monkeypatch):
    monkeypatch.setattr(sqlite, "_LONGEST_REST", 0)
    with started(answers=3):
        shell("cp a.study copy.study")
    assert answers_in("copy.study") == 3


def test_whole_copies_open_quietly(caplog):
    with started() as study:
        shell("cp a.study b.study; cp a.study-wal b.study-wal")
        with closing(sqlite3.connect("a.study")) as source, closing(sqlite3.connect("c.study")) as backup:
            source.backup(backup)
        study.ask()
    shell("cp a.study d.study")
    assert [answers_in(f"{name}.study") for name in "abcd"] == [50] * 4 and WARNING not in caplog.text


def test_a_crash_during_a_checkpoint_leaves_no_warning(caplog):
    def crash():
        study = started()
        checkpoints.finish = lambda _: os._exit(0)
        play(study, ladder(NAMES), 10**6)

    (worker := PROCESSES.Process(target=crash)).start()
    worker.join()
    assert answers_in("a.study") == answers_in("a.study") > 50 and WARNING not in caplog.text


def test_processes_that_checkpoint_together_keep_the_file_marked(monkeypatch):
    def job(_):
        with started(answers=1) as study:
            for _ in range(30):
                play(study, ladder(NAMES), 1)
                assert checkpoints.number_in_file(Path("a.study").resolve()) > 0

    monkeypatch.setattr(sqlite, "_LONGEST_REST", 0)
    in_processes(4, job)
    assert answers_in("a.study") == 124
