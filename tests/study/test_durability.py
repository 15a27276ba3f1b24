"""No acknowledged answer is lost: to a kill, a full disk, a dropped connection or other processes."""

import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from duelist import TIE, Study
from duelist.study.storage import StorageError, is_study
from tests.study.crashes import in_processes, kill_rounds
from tests.study.judging import NAMES, ladder, play, points


def test_kill_9_loses_nothing_and_counts_nothing_twice(lasting_storage, tmp_path):
    damage = kill_rounds(lasting_storage, 6, tmp_path)
    assert damage.acknowledged > 0
    assert (damage.lost, damage.counted_twice) == (0, 0)


def test_eight_processes_create_and_share_a_study(lasting_storage):
    def job(number):
        study = Study(NAMES, storage=lasting_storage)
        token = study.remember("token", str(number))
        return token, [duel.id for duel in play(study, ladder(NAMES, seed=number), 60)]

    tokens, ids = zip(*in_processes(8, job), strict=True)
    study = Study.open(lasting_storage)
    assert len(set(tokens)) == 1
    assert sorted(number for each in ids for number in each) == [duel.id for duel in study.history()]
    assert study.progress() == (480, 480, 0, 0, 0)
    assert sum(points(study).values()) == 480


def test_an_open_study_survives_a_fork(lasting_storage):
    study = Study(NAMES, storage=lasting_storage)
    play(study, ladder(NAMES), 5)
    in_processes(3, lambda number: len(play(study, ladder(NAMES), 20)))
    play(study, ladder(NAMES), 5)
    assert Study.open(lasting_storage).progress().comparisons == 70


def test_looking_at_an_open_file_keeps_its_locks(tmp_path):
    path = tmp_path / "a.study"
    study = Study(NAMES, storage=path)
    assert is_study(path)
    # Were the locks gone, this visitor would remove the write-ahead log on leaving.
    visit = (
        f"import sqlite3; c = sqlite3.connect({str(path)!r}); c.execute('PRAGMA schema_version'); c.close()"
    )
    subprocess.run([sys.executable, "-c", visit], check=True)
    assert (tmp_path / "a.study-wal").exists()
    study.close()


def test_a_full_disk_gives_a_clear_error_and_the_study_stays_whole(tmp_path):
    path = tmp_path / "a.study"

    def fill(_):
        study, told = Study(NAMES, storage=path), 0
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, unlimited[1]))
        with pytest.raises(StorageError, match=r"a\.study: .* disk is full"):
            while True:
                study.tell(study.ask(), TIE)
                told += 1
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
        assert study.progress().comparisons == told > 0
        study.tell(study.ask(), TIE)
        return told + 1

    assert in_processes(1, fill) == [Study.open(path).verdict().comparisons]
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_an_id_forgotten_in_a_power_cut_is_not_used_again(tmp_path):
    path = tmp_path / "a.study"
    with Study(NAMES, storage=path) as study:
        play(study, ladder(NAMES), 3)
    study = Study.open(path)
    study.tell(study.ask(), TIE)
    forgotten = [study.ask().id for _ in range(5)]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM duelist_events WHERE duel >= ?", forgotten[:1])
    assert Study.open(path).ask().id > max(forgotten)


@pytest.mark.parametrize(
    "settings", [{}, {"policy": "rucb"}, {"deterministic": True, "cases": range(999)}], ids=str
)
def test_no_kernel_is_built_while_the_study_is_locked(settings, tmp_path):
    code = f"""
from duelist import Study, compiling
study = Study(3, storage="a.study", **{settings})
build, locked = compiling.Kernel.compile, []
compiling.Kernel.compile = lambda kernel: locked.append(study._journal._writing) or build(kernel)
while not (locked and study.finished):
    study.tell(duel := study.ask(), min(duel.first, duel.second))
    for kernel in compiling._uncompiled:
        kernel.cache.uncompiled_seconds += 0.1
assert locked and not any(locked)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
