"""Resuming, and refusing what is not this release's study."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from duelist import TIE, Duel, DuelistError, Study, analyze
from duelist.study import journal
from duelist.study.storage import is_study
from duelist.study.storage.sql import SqlStore
from tests.study.judging import NAMES, ladder, play, play_out, points


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.fixture
def frozen(tmp_path):
    return shutil.copy(Path(__file__).with_name("format-1.study"), tmp_path / "frozen.study")


def test_a_format_1_study_resumes(frozen):
    study = Study(["ash", "birch", ("cedar", 2)], target="uncovered", seed=7, storage=frozen)
    cedar = ("cedar", 2)
    assert study.progress() == (46, 41, 1, 1, 1)
    assert points(study) == {("ash", cedar): 12.75, (cedar, "ash"): 0.25, ("ash", 4): 13.5, (4, "ash"): 0.5}
    assert study.pending() == [Duel(46, "ash", cedar, {"q": [1, 2]}, "bo")]
    assert (study.remember("token", "other"), study.budget, study.ask().id) == ("abc", 5000, 47)
    assert play_out(study, ladder(["ash", cedar, 4])).winner == "ash"


@pytest.mark.parametrize("with_summary", [True, False])
def test_a_format_2_study_opens_whole(tmp_path, with_summary):
    path = shutil.copy(Path(__file__).with_name("format-2.study"), tmp_path / "frozen.study")
    if not with_summary:
        execute(path, "DELETE FROM duelist_summary")
    study = Study(["ash", "birch"], cases=[f"p{n}" for n in range(40)], storage=path)
    verdict, history = study.verdict(), study.history()
    assert (study.progress(), study.budget, study.finished) == ((13, 14, 1, 1, 2), 500, True)
    assert (verdict.winner, verdict.certified, verdict.sample_sizes) == (
        "ash",
        True,
        {"raters": 5, "cases": 11},
    )
    assert verdict.record("ash", "birch") == (10.4, 0.6, 0)
    assert (history[0].reason, history[0].cost, history[1].role) == ("It is clearer.", 0.25, "voter")
    assert (history[3].retried, history[4].excused, history[5].status) == (True, True, "retracted")
    assert study.pending() == [Duel(12, "birch", "ash", "p25", "bo")]


def test_the_summary_is_only_a_short_cut(frozen):
    with Study.open(frozen) as study:
        before = study.progress(), points(study), study.judges(), study.pending()
    execute(frozen, "DELETE FROM duelist_summary")
    study = Study.open(frozen)
    assert (study.progress(), points(study), study.judges(), study.pending()) == before


def test_opening_reads_only_the_latest_events(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "EVENTS_PER_SUMMARY", 64)
    with Study(NAMES, storage=tmp_path / "a.study") as study:
        play(study, ladder(NAMES), 500)
    read, since = [], SqlStore.since
    monkeypatch.setattr(SqlStore, "since", lambda *given: read.extend(page := since(*given)) or page)
    study = Study.open(tmp_path / "a.study")
    play(study, ladder(NAMES), 1)
    assert study.verdict().comparisons == 501 and len(read) < 70


def test_a_newer_format_is_refused_untouched(frozen):
    execute(frozen, "UPDATE duelist_version SET version_num = '999'")
    before = frozen.read_bytes()
    with pytest.raises(DuelistError, match=r"newer release.*upgrade duelist"):
        Study(NAMES, storage=frozen)
    assert frozen.read_bytes() == before and list(frozen.parent.iterdir()) == [frozen]


@pytest.mark.parametrize(
    "content", ["x", "first,second,winner\n" * 100, None], ids=["byte", "csv", "database"]
)
def test_another_kind_of_file_is_refused_untouched(content, tmp_path):
    path = tmp_path / "mine"
    path.write_text(content) if content else execute(path, "CREATE TABLE mine (x)")
    before = path.read_bytes()
    with pytest.raises(DuelistError, match="choose another path"):
        Study(NAMES, storage=path)
    assert not is_study(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_half_a_copy_is_called_damaged(frozen):
    frozen.write_bytes(frozen.read_bytes()[:6000])
    with pytest.raises(DuelistError, match="copy it again"):
        Study.open(frozen)


def test_opening_creates_nothing(tmp_path, postgres_url):
    for nowhere in (tmp_path / "absent.study", tmp_path, postgres_url):
        with pytest.raises(DuelistError):
            Study.open(nowhere)
    assert list(tmp_path.iterdir()) == []


def test_a_path_may_hold_any_character_or_be_a_url(tmp_path):
    path = tmp_path / "new folder" / "50% #1?é.study"
    with Study(NAMES, storage=path) as study:
        study.tell(study.ask(), TIE)
    assert is_study(path) and path.stat().st_mode & 0o077 == 0
    assert Study.open(f"sqlite:///{path}").progress().comparisons == 1


def test_settings_left_out_are_the_stored_ones_and_others_are_refused(lasting_storage):
    settings = {"target": "top-cycle", "tolerance": 0.1, "confidence": 0.9, "seed": 1, "cases": [1, 2]}
    stored = Study(NAMES, storage=lasting_storage, **settings).settings
    assert Study(NAMES[::-1], storage=lasting_storage).settings == stored
    assert Study(NAMES, "Top cycle", policy="Witness", storage=lasting_storage).settings == stored
    others = {"target": "copeland", "tolerance": 0.05, "confidence": 0.95, "seed": 2, "cases": [1, 3]}
    others |= {"policy": "uniform", "goal": "regret", "deterministic": True, "options": NAMES[1:]}
    for name, value in others.items():
        with pytest.raises(DuelistError, match=name):
            Study(**{"options": NAMES, name: value}, storage=lasting_storage)


def test_options_and_cases_come_back_as_they_were(lasting_storage):
    options = [1, "1", 0.25, ("a", (2, "b")), Path("a.png"), "nul\0 '; --", np.int64(9)]
    cases = [{"tuple": [1], "b": (None, True)}, ["x"], ("x",), "\udcff"]
    study = Study(options, cases=cases, storage=lasting_storage)
    study.fail(study.ask(), "nul\0")
    again = Study.open(lasting_storage)
    assert (again.options, again.settings.cases) == (tuple(options), cases)


def test_no_message_shows_a_password(postgres_url):
    assert "s3cret" not in Study(NAMES, storage=postgres_url).location
    for old, new in [
        ("word@", "wrong@"),
        ("s3cret-word@", "a@s3cret@"),
        ("s3cret-word@", "a@s3cret/b@"),
        ("s3cret-word@", "a@s3cret?b@"),
        ("postgresql", "mysql"),
        ("/study", "/absent"),
        (":s3cret-word@127.0.0.1:", ":s3cret"),
    ]:
        with pytest.raises(DuelistError) as raised:
            Study(NAMES, storage=postgres_url.replace(old, new))
        assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(
    "address",
    [
        Path("postgresql://ann:s3cret@127.0.0.1/trees"),
        Path("postgresql+psycopg://127.0.0.1/trees?password=s3cret"),
        Path("folder", "postgres://ann:s3cret@127.0.0.1"),
        " postgresql://ann:s3cret@127.0.0.1/trees",
        "postgresql:/ann:s3cret@127.0.0.1/trees",
        "ann:s3cret@127.0.0.1/trees",
        "host=127.0.0.1 password=s3cret",
        "dbname=trees password = 's3cret/a b'",
        "Host=127.0.0.1;Password=s3cret",
        "host=/run/absent dbname=trees",
        "dbname=trees",
    ],
    ids=str,
)
def test_a_servers_address_never_names_a_file(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for use in (lambda: Study(NAMES, storage=address), lambda: Study.open(address), lambda: analyze(address)):
        with pytest.raises(DuelistError, match="postgresql://user:password@host") as raised:
            use()
        assert "s3cret" not in str(raised.value)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "name", ["host=a/lr=0.1.study", "postgres.study", "12:30@home.study", "user=ann.study"]
)
def test_a_path_may_resemble_an_address(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Study(NAMES, storage=name).close()
    assert is_study(tmp_path / name)


def test_a_log_may_have_any_name(tmp_path):
    (log := tmp_path / "judge=a user=b.csv").write_text("winner,loser\nash,elm\n")
    assert analyze(log).comparisons == 1


def test_an_empty_file_becomes_private(tmp_path):
    path = tmp_path / "a.study"
    path.touch()
    path.chmod(0o666)
    with Study(NAMES, storage=path):
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 3
    path.chmod(0o660)  # Sharing a study is its owner's choice.
    Study(NAMES, storage=path).close()
    assert path.stat().st_mode & 0o777 == 0o660


def test_a_job_imports_only_the_storage_it_uses(frozen):
    Study.open(frozen).close()  # Only a change of format needs Alembic.
    code = (
        "import sys, duelist; from duelist.study.storage import StorageError;"
        "duelist.Study(3); assert 'sqlalchemy' not in sys.modules;"
        f"duelist.Study.open({str(frozen)!r}); assert 'alembic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
