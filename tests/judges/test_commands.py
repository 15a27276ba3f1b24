"""`duelist run`, `status` and `export`."""

import csv
import io
import json
import os
import select
import signal
import subprocess
from pathlib import Path

import pytest

import duelist
from duelist import DuelistError, Study
from duelist.judges.command import CommandJudge
from tests.judges.commands import DUELIST, SHORTEST_WINS, at_terminal, judge, wait_until
from tests.study.judging import points


def test_a_command_judges_and_the_same_command_resumes(cli):
    Path("cases.txt").write_text("x\ny\n")
    run = (
        "run",
        "options.txt",
        "--judge",
        judge(SHORTEST_WINS),
        "--cases",
        "cases.txt",
        "--scope",
        "given",
        "--workers",
        "2",
        "--json",
    )
    status, output, errors = cli(*run, "--budget", "5")
    [file] = map(str, Path().glob("options-*.study"))
    assert (status, json.loads(output)["comparisons"]) == (0, 5) and file in errors
    assert json.loads(cli(*run)[1])["comparisons"] == 5
    verdict = json.loads(cli(*run, "--budget", "9999")[1])
    seen = [json.loads(line) for line in Path("seen.jsonl").read_text().splitlines()]
    assert (verdict["winner"], verdict["certified"], verdict["comparisons"]) == ("ab", True, len(seen))
    assert {duel["case"] for duel in seen} == {"x", "y"} and not Path("hacked").exists()

    spent = json.loads(cli("status", file, "--json")[1])
    assert (spent["calls"], spent["budget"]) == (len(seen), 9999)
    assert "For these 2 cases only: " in cli("status", file)[1]
    assert {(duel["id"], duel["first"]) for duel in json.loads(cli("export", file, "--json")[1])} == {
        (duel["id"], duel["first"]) for duel in seen
    }


def test_an_export_is_safe_to_open_and_reads_back(cli):
    study = Study(["=1+1", "b"], cases=[{"q": "é"}], scope="given", storage="a.study")
    for answer in ({"winner": "b"}, {"winner": duelist.TIE}, {"share": 0.25}, {"winner": duelist.SKIP}):
        study.tell(study.ask("ann"), **answer)
    study.fail(study.ask(), "boom")
    study.ask()
    rows = list(csv.DictReader(io.StringIO(cli("export", "a.study")[1])))
    assert [row["outcome"] for row in rows[1:]] == ["tie", "share", "skipped", "failed", "pending"]
    assert {rows[0]["first"], rows[0]["second"], rows[0]["case"]} == {"'=1+1", "b", '{"q": "é"}'}
    assert cli("export", "a.study", "--out", "log.csv")[0] == 0
    assert duelist.analyze("log.csv").record("b", "=1+1") == study.verdict().record("b", "=1+1")
    assert cli("export", "a.study", "--out", "a.study")[0] == 2
    assert Study.open("a.study").progress().comparisons == 3


def test_changed_options_are_refused_unless_asked_for(cli):
    Path("prompts").mkdir()
    for name in ("a", "bb", "ccc"):
        Path("prompts", name).write_text(name * 2)
    run = "run", "prompts", "--judge", judge(SHORTEST_WINS), "--study", "a.study", "--budget", "4"
    assert cli(*run)[0] == 0
    Path("prompts/a").write_text("edited")
    assert "'a' has changed" in cli(*run)[2]
    Path("prompts/a").rename("prompts/a2")
    assert "--update-options" in cli(*run)[2]
    assert cli(*run, "--update-options")[0] == cli(*run)[0] == 0
    assert Study.open("a.study").options == ("bb", "ccc", "a2")


@pytest.mark.parametrize(
    ("code", "message"),
    [("raise SystemExit('out of credit')", "exit status 1: out of credit"), ("print('A')", "printed 'A'")],
)
def test_a_failing_command_is_reported_in_its_own_words(cli, code, message):
    status, output, errors = cli("run", "options.txt", "--judge", judge(code), "--budget", "2")
    assert (status, output) == (2, "") and message in errors.splitlines()[-1]


@pytest.mark.parametrize(
    "flags", [[], ["--judge", "./absent"], ["--judge", "'"], ["--judge", "true", "--workers", "0"]]
)
def test_a_run_that_cannot_start_leaves_no_file(cli, flags):
    status, _, errors = cli("run", "options.txt", *flags)
    assert (status, len(errors.splitlines()), list(Path().iterdir())) == (2, 1, [Path("options.txt")])


def test_a_timeout_ends_the_command_and_its_children(cli):
    os.mkfifo("held")
    held = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
    hanging = CommandJudge("sh -c '(echo up; sleep 100) > held & wait'", lambda duel: {}, timeout=1)
    with pytest.raises(DuelistError, match="no answer within 1 s"):
        hanging(None)
    assert os.read(held, 10) == b"up\n"
    # The pipe ends only once the child that holds it has gone.
    assert select.select([held], [], [], 20)[0] and os.read(held, 10) == b""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_signal_keeps_the_calls_in_flight_and_status_reads_a_running_study(cli, stop):
    slow = "sh -c 'touch started.$$; until [ -e go ]; do sleep 0.02; done; echo tie'"
    command = [*DUELIST, "run", "options.txt", "--judge", slow, "--study", "a.study", "--workers", "3"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # A shell's background job ignores Ctrl-C.
    ) as process:
        try:
            wait_until(lambda: len(list(Path().glob("started.*"))) == 3)
            assert json.loads(cli("status", "a.study", "--json")[1])["pending"] == 3
        finally:
            os.killpg(process.pid, stop)
            next(line for line in process.stderr if b"in flight" in line)
            Path("go").touch()
        assert b"interrupted" in process.stdout.read()
    assert process.returncode == 130
    assert Study.open("a.study").progress()[:3] == (3, 3, 0)


def test_a_person_judges_undoes_quits_and_resumes(cli):
    shown = at_terminal("1", "t", "u", "\x1b[C", "s", "q")
    study = Study.open("options.study")
    assert [(duel.status, duel.share) for duel in study.history()] == [
        ("answered", 1),
        ("answered", 0),
        ("skipped", None),
        ("pending", None),
    ]
    assert "[red]" in shown and "not certified" in shown
    at_terminal("T", "\x03")
    assert study.history()[3].share == 0.5
    assert sum(points(study).values()) == 3
