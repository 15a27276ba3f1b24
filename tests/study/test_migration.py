"""A study in format 1 is upgraded whole, or not at all."""

import os
import signal
from typing import get_args

import pytest
from sqlalchemy import Engine, event

from duelist import TIE, Study
from duelist.study.events import Kind
from duelist.study.storage import StorageError, schema
from tests.study.crashes import PROCESSES, in_processes
from tests.study.released import RELEASED, assert_as_released, contents, engine_of, write_format_1

# The upgrade changes the columns first and the rows after, so these refuse it midway.
REFUSE_UPDATES = {
    "sqlite": [
        "CREATE TRIGGER refuse BEFORE UPDATE ON duelist_events WHEN old.seq > 9 "
        "BEGIN SELECT RAISE(ABORT, 'refused'); END"
    ],
    "postgresql": [
        "CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''refused''; END' LANGUAGE plpgsql",
        "CREATE TRIGGER refuse BEFORE UPDATE ON duelist_events FOR EACH ROW WHEN (old.seq > 9) "
        "EXECUTE FUNCTION refuse()",
    ],
}
ALLOW_UPDATES = {"sqlite": ["DROP TRIGGER refuse"], "postgresql": ["DROP FUNCTION refuse CASCADE"]}


@pytest.fixture
def old(lasting_storage):
    write_format_1(lasting_storage)
    return lasting_storage


def execute(storage, statements):
    with engine_of(storage).begin() as connection:
        for statement in statements[connection.dialect.name]:
            connection.exec_driver_sql(statement)


def test_every_kind_of_event_is_upgraded_and_the_study_goes_on(old):
    kinds = {row[1] for row in RELEASED["events"]}
    assert len(kinds) == 13 and kinds <= set(get_args(Kind))
    with Study(["ash", "birch", "cedar"], storage=old) as study:
        assert_as_released(study)
        assert study.remember("question", "other") == "Which tree?"
        study.tell(study.pending("ann")[0], TIE)
    assert contents(old)["duelist_version"][1] == [(schema.FORMAT,)]
    assert Study.open(old).progress().comparisons == RELEASED["progress"][1] + 1


def test_processes_that_open_it_together_upgrade_it_once(old):
    in_processes(4, lambda _: assert_as_released(Study.open(old)))


def test_an_error_midway_leaves_the_old_study(old):
    before = contents(old)
    execute(old, REFUSE_UPDATES)
    with pytest.raises(StorageError, match="refused"):
        Study.open(old)
    assert contents(old) == before
    execute(old, ALLOW_UPDATES)
    assert_as_released(Study.open(old))


@pytest.mark.parametrize("last", ["ALTER TABLE", "UPDATE duelist_events", "UPDATE duelist_version"])
def test_a_kill_midway_leaves_the_old_study(old, last):
    def upgrade():
        @event.listens_for(Engine, "after_cursor_execute")
        def die(connection, cursor, statement, *_):
            if statement.startswith(last):
                os.kill(os.getpid(), signal.SIGKILL)

        Study.open(old)

    before, worker = contents(old), PROCESSES.Process(target=upgrade)
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL and contents(old) == before
    assert_as_released(Study.open(old))
