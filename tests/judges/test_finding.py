"""`find_winner`, with judges that are slow, fail, hang and are interrupted."""

import asyncio
import itertools
import random
import signal
import threading
import time
from collections import Counter

import pytest

from duelist import SKIP, TIE, DuelistError, Study, find_winner
from duelist.judges import stalling
from duelist.judges.failures import JudgeError
from duelist.study import asking
from duelist.study.duel import FIRST
from tests.study.judging import NAMES, ladder


def recording(judge):
    def recorded(duel):
        recorded.duels.append(duel)
        return judge(duel)

    recorded.duels = []
    return recorded


@pytest.mark.parametrize("workers", [1, 8])
def test_a_function_judges(storage, workers):
    judge = recording(ladder(NAMES[::-1], chance=0.9))
    verdict = find_winner(NAMES, judge, workers=workers, storage=storage, seed=0)
    assert (verdict.winner, verdict.certified, verdict.comparisons) == ("elm", True, len(judge.duels))


def test_calls_overlap_up_to_the_number_of_workers():
    together = threading.Barrier(4, timeout=20)
    assert find_winner(NAMES, lambda duel: (together.wait(), TIE)[1], budget=12, workers=4).comparisons == 12


def test_an_async_judge_works_inside_a_running_loop():
    decide, loops, running, most = ladder(NAMES), set(), set(), [0]

    async def judge(duel):
        loops.add(asyncio.get_running_loop())
        running.add(duel.id)
        most[0] = max(most[0], len(running))
        await asyncio.sleep(0.01)
        running.remove(duel.id)
        return decide(duel)

    async def notebook():
        return find_winner(NAMES, judge, workers=4, seed=0)

    assert asyncio.run(notebook()).winner == "ash"
    assert len(loops) == 1 and 1 < most[0] <= 4


def test_without_a_timeout_one_worker_is_the_callers_thread():
    threads = set()
    find_winner(NAMES, lambda duel: threads.add(threading.current_thread()) or TIE, budget=3, timeout=None)
    assert threads == {threading.current_thread()}


def test_a_float_is_a_share_unless_options_are_such_floats():
    assert find_winner(3, lambda duel: float(duel.first > duel.second)).winner == 2
    assert find_winner([0.0, 0.5, 1.0], lambda duel: min(duel.first, duel.second)).winner == 0.0
    assert find_winner([1.5, 2.5], lambda duel: float(duel.first > duel.second)).winner == 2.5


def test_a_boolean_stops_the_study_at_once():
    judge = recording(lambda duel: True)
    with pytest.raises(JudgeError, match=r"duel\.first"):
        find_winner(NAMES, judge)
    assert len(judge.duels) == 1


def test_failures_are_retried_count_against_the_budget_and_lose_nothing(tmp_path):
    turns = itertools.count()

    @recording
    def judge(duel):
        if next(turns) % 3 == 0:
            raise ConnectionError("busy")
        return TIE

    for budget in (30, 30, 45):
        verdict = find_winner(NAMES, judge, budget=budget, storage=tmp_path / "a.study")
        assert (len(judge.duels), verdict.comparisons) == (budget, budget * 2 // 3)
    assert judge.duels[0] == judge.duels[1]
    assert not verdict.records.results[:, ::2].any()
    assert "budget of 45 calls is spent" in str(verdict)


def test_a_run_of_failures_stops_with_the_judges_own_error(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)

    @recording
    def judge(duel):
        if duel.id > 5:
            raise PermissionError("the key has expired")
        return TIE

    with pytest.raises(JudgeError, match="the key has expired") as raised:
        find_winner(NAMES, judge, retries=1)
    assert isinstance(raised.value.__cause__, PermissionError)
    assert raised.value.verdict.comparisons == 5
    assert Counter(duel.id for duel in judge.duels[5:]) == dict.fromkeys(range(6, 11), 2)
    with pytest.raises(JudgeError, match="ZeroDivisionError"):
        find_winner(NAMES, lambda duel: 1 / 0, budget=2)


@pytest.mark.parametrize("kind", ["function", "async"])
def test_a_call_that_hangs_is_left_and_tried_again(kind):
    turns, released = itertools.count(), threading.Event()

    def function(duel):
        return (released.wait() if next(turns) == 0 else None) or TIE

    async def coroutine(duel):
        return await asyncio.sleep(1000 if next(turns) == 0 else 0, TIE)

    judge, workers = (function, 2) if kind == "function" else (coroutine, 1)
    verdict = find_winner(NAMES, judge, budget=4, workers=workers, timeout=0.5)
    released.set()
    assert verdict.comparisons == 3 and "1 failed" in str(verdict)


@pytest.mark.parametrize("stored", [False, True])
def test_ctrl_c_keeps_the_calls_in_flight(stored, tmp_path):
    together = threading.Barrier(4, lambda: signal.raise_signal(signal.SIGINT), timeout=20)

    def judge(duel):
        together.wait()
        time.sleep(0.3)
        return TIE

    if stored:
        with pytest.raises(KeyboardInterrupt):
            find_winner(NAMES, judge, workers=4, storage=tmp_path / "a.study")
        assert Study.open(tmp_path / "a.study").progress()[:3] == (4, 4, 0)
    else:
        assert find_winner(NAMES, judge, workers=4).comparisons == 4
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_duel_left_pending_by_a_crash_does_not_block_a_sequential_policy(tmp_path, caplog):
    settings = {"policy": "if2", "storage": tmp_path / "a.study"}
    Study(NAMES, **settings).ask()
    assert find_winner(NAMES, ladder(NAMES, chance=1), workers=4, **settings).certified
    assert "allows one pending duel" in caplog.text


def test_studies_that_cannot_finish_stop(monkeypatch):
    circle = lambda duel: duel.first if (duel.first - duel.second) % 3 == 1 else duel.second  # noqa: E731
    assert find_winner(3, circle, target="condorcet").impossible
    assert "so many duels were skipped" in str(find_winner(3, lambda duel: SKIP))
    assert "skipped 100 duels in a row" in str(find_winner(3, lambda duel: SKIP, skips="ignore"))
    monkeypatch.setattr(stalling, "_COIN_FLIP_DUELS", 500)
    assert "too close to call" in str(find_winner(2, lambda duel: TIE, tolerance=0))
    monkeypatch.setattr(asking, "_FREE_DRAWS", 500)
    assert "add cases" in str(find_winner(2, lambda duel: TIE, tolerance=0, deterministic=True))
    with pytest.raises(DuelistError, match="give a budget"):
        find_winner(3, circle, goal="regret")


@pytest.mark.parametrize("workers", [1, 8])
@pytest.mark.parametrize("scope", ["given", "general"])
def test_a_deterministic_judge_is_paid_twice_only_for_eight_checks(scope, workers, tmp_path):
    judge = recording(lambda duel: ladder(NAMES, seed=f"{duel.first} {duel.second} {duel.case}")(duel))
    settings = {"cases": range(8), "deterministic": True, "seed": 0, "storage": tmp_path / "a.study"}
    find_winner(NAMES, judge, scope=scope, budget=10, workers=workers, **settings)
    verdict = find_winner(NAMES, judge, budget=1000, workers=workers, **settings)
    paid = {(duel.first, duel.second, duel.case) for duel in judge.duels}
    # Eight cases are too few to speak for others, and a sample's cases are never shown twice in one order.
    certified, checks = (True, 8) if scope == "given" else (False, 0)
    assert (verdict.winner, verdict.certified) == ("ash", certified)
    assert verdict.comparisons == len(judge.duels) == len(paid) + checks


def test_reused_answers_keep_the_guarantee():
    """a wins in 4 of 10 cases, so certifying it is wrong, and may happen in a fifth of runs at most."""

    def run(seed):
        judge = lambda duel: "a" if duel.case < 4 else "b"  # noqa: E731
        settings = {"tolerance": 0.09, "confidence": 0.8, "deterministic": True, "seed": seed}
        return find_winner(["a", "b"], judge, cases=range(10), scope="given", timeout=None, **settings)

    verdicts = [run(seed) for seed in range(100)]
    assert all(verdict.certified for verdict in verdicts)
    assert sum(verdict.winner == "a" for verdict in verdicts) <= 20


def test_position_bias_cancels():
    draw, fair = random.Random(0).random, ladder(NAMES[::-1], chance=0.9)
    verdict = find_winner(NAMES, lambda duel: FIRST if draw() < 0.5 else fair(duel), seed=0)
    assert (verdict.winner, verdict.certified) == ("elm", True)
    assert verdict.position_bias.significant and verdict.position_bias.advantage == pytest.approx(
        0.25, abs=0.1
    )
