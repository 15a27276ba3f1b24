import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from duelist.formats.tables.database import connect
from tests.formats.helpers import tallied


def _wins(count):
    return tallied(pd.DataFrame({"left": ["x"] * count, "right": "y", "winner": "left"}))["x", "y"][0]


def test_threads_do_not_see_each_others_rows():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(_wins, range(1, 13))) == list(range(1, 13))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_both_sides_of_a_fork_can_read():
    assert _wins(1) == 1
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(_wins, [2, 3]).get(timeout=60) == [2, 3]
    assert _wins(4) == 4


def test_a_read_leaves_nothing_for_the_next(tmp_path):
    assert _wins(2) == 2
    with connect(tmp_path) as database:
        assert database.execute("SHOW ALL TABLES").fetchall() == []


def test_a_database_that_spilled_is_not_used_again(tmp_path):
    with connect(tmp_path) as database:
        database.execute("SET threads = 1; SET memory_limit = '20MB'")
        database.execute("CREATE TEMP TABLE big AS SELECT hash(range) FROM range(4000000)")
        assert (tmp_path / "spill").exists()
    assert not (tmp_path / "spill").exists()
    assert _wins(2) == 2
