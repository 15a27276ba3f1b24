"""What a function returns and a command prints."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from duelist import FIRST, SECOND, SKIP, Answer, JudgeError, Study, find_winner
from duelist.judges.command import CommandJudge
from tests.judges.commands import judge


@pytest.mark.parametrize(
    ("answer", "share"),
    [({"winner": SECOND}, 0), ({"winner": 0.25}, 0.25), ({"share": 1}, 1), ({"winner": SKIP}, None)],
)
def test_an_answers_reason_and_cost_reach_the_study(tmp_path, answer, share):
    storage = tmp_path / "a.study"
    find_winner(["a", "b"], lambda duel: Answer(reason="why", cost=2, **answer), budget=1, storage=storage)
    [entry] = Study.open(storage).history()
    assert (entry.share, entry.reason, entry.cost) == (share, "why", 2)


def test_an_index_inside_an_answer_stops_the_study_at_once():
    with pytest.raises(JudgeError, match="cannot be used"):
        find_winner(["a", "b"], lambda duel: Answer(0, "why"))


@pytest.mark.parametrize("printed", ["0", "1", '"1"', "2", "-1", "True"])
def test_a_whole_number_is_no_share(cli, printed):
    status, _, errors = cli(
        "run", "options.txt", "--judge", judge(f"print({printed!r})"), "--study", "a.study"
    )
    assert status == 2 and "such as 1.0" in errors.splitlines()[-1]
    assert Study.open("a.study").progress()[:2] == (1, 0)


@pytest.mark.parametrize("printed", ["0.0", "1.0", ".5", "1e-3"])
def test_a_decimal_is_a_share(printed):
    assert CommandJudge(f"echo {printed}", lambda duel: {}, 20)(None) == float(printed)


@pytest.mark.parametrize("child", ["sleep 100", "while echo serving; do sleep 0.01; done"])
def test_a_command_that_leaves_a_child_running_has_answered(cli, child):
    command = CommandJudge(f"sh -c 'echo $$ > group; echo first; {child} &'", lambda duel: {}, 5)
    try:
        assert command(None) == FIRST
    finally:
        with suppress(ProcessLookupError):
            os.killpg(int(Path("group").read_text()), signal.SIGKILL)


def test_an_answer_may_come_through_a_child():
    assert CommandJudge("sh -c '(sleep 0.2; echo first) &'", lambda duel: {}, 20)(None) == FIRST


def test_a_long_duel_reaches_a_command_that_is_slow_to_read():
    command = "sh -c 'sleep 0.2; [ $(wc -c) -gt 1000000 ] && echo first'"
    assert CommandJudge(command, lambda duel: {"text": "x" * 10**6}, 20)(None) == FIRST
