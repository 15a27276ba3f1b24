"""A study refuses another judge, and changed options and cases."""

import hashlib
import itertools
import shutil
import sys
from pathlib import Path

import pytest

from duelist import TIE, DuelistError, Study, find_winner
from duelist.api.studying import study_of
from duelist.formats.options import read_options
from tests.judges.commands import SHORTEST_WINS, judge

RUN = "run", "options.txt", "--study", "a.study", "--budget", "3", "--judge"


def test_an_edited_or_different_command_is_refused_before_any_call(cli):
    command = judge(SHORTEST_WINS)
    assert "storage alone" not in cli(*RUN, command)[1]
    assert "storage alone" in cli(*RUN, command)[1]
    status, _, errors = cli(*RUN, "echo tie")
    assert status == 2 and "the command has changed" in errors
    status, _, errors = cli(*RUN, judge(SHORTEST_WINS.replace("<", ">")), "--budget", "5")
    assert status == 2 and "judge.py has changed" in errors and "--same-judge" in errors
    assert Study.open("a.study").progress().calls == 3
    assert cli(*RUN, command, "--same-judge")[0] == cli(*RUN, command)[0] == 0


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("cat -- rubric.txt", "rubric.txt"),
        ("sh -c 'cat rubric.txt | tail -1'", "rubric.txt"),
        ("sh -c 'echo tie' --rubric=rubric.txt", "rubric.txt"),
        (f"{sys.executable} -S -m module", "module.py"),
        ("./script", "script"),
    ],
)
def test_each_file_that_a_command_names_counts(cli, command, file):
    Path("rubric.txt").write_text("tie\n")
    Path("module.py").write_text("print('tie')")
    Path("script").write_text("#!/bin/sh\necho tie")
    Path("script").chmod(0o700)
    assert cli(*RUN, command)[0] == cli(*RUN, command)[0] == 0
    Path(file).write_text(Path(file).read_text().replace("tie", "first"))
    assert f"{file} has changed" in cli(*RUN, command)[2]


@pytest.mark.parametrize("exists", [False, True])
def test_the_judges_own_log_and_its_interpreter_may_change(cli, exists):
    shutil.copy(shutil.which("sh"), "sh")
    if exists:
        Path("calls.log").write_text("old")
    command = "./sh -c 'echo called >> calls.log; echo tie'"
    assert cli(*RUN, command)[0] == 0
    with Path("sh").open("ab") as interpreter:
        interpreter.write(b"upgraded")
    assert cli(*RUN, command, "--budget", "5")[0] == 0
    Path("calls.log").unlink()
    assert cli(*RUN, command)[0] == 0


def test_an_edit_during_a_run_is_not_taken_for_the_judges_output(cli):
    Path("rubric.txt").write_text("old")
    code = "import json, sys\nif json.load(sys.stdin)['id'] == 2: open('rubric.txt', 'w').write('newer')\n"
    command = judge(code + "print('tie')") + " rubric.txt"
    assert cli(*RUN, command)[0] == 0
    assert "rubric.txt has changed" in cli(*RUN, command)[2]


def test_named_judges_share_a_study_and_each_keeps_its_identity(cli):
    assert cli(*RUN, "echo tie", "--name", "ann")[0] == 0
    assert cli(*RUN, "echo first", "--name", "bo", "--budget", "6")[0] == 0
    assert cli(*RUN, "echo first", "--name", "ann")[0] == 2
    assert [each.answers for each in Study.open("a.study").judges()] == [3, 3]


def test_a_judge_that_never_answered_may_be_mended(cli):
    assert cli(*RUN, judge("print(1)"))[0] == 2
    assert cli(*RUN, judge("print('tie')"))[0] == 0


def test_a_study_without_an_identity_adopts_the_first_judge(cli):
    with Study([option.name for option in read_options("options.txt")], storage="a.study") as study:
        study.tell(study.ask(), TIE)
    assert (cli(*RUN, "echo tie")[0], cli(*RUN, "echo first")[0]) == (0, 2)


PRELUDE = "import functools\nfrom duelist import FIRST, SECOND\n"
FUNCTIONS = {
    "plain": "def judge(duel):\n    return FIRST",
    "async": "async def judge(duel):\n    return FIRST",
    "lambda": "other, judge = (lambda duel: 1), (lambda duel: FIRST)",
    "nested lambda": "judge = (lambda: lambda duel: FIRST)()",
    "helper": "def side():\n    return FIRST\ndef judge(duel):\n    return side()",
    "partial": "def f(n, duel):\n    return FIRST\njudge = functools.partial(f, 1)",
    "partial's argument": "def f(side, duel):\n    return 0.5\njudge = functools.partial(f, 'FIRST')",
    "method": "class J:\n    def f(self, duel):\n        return FIRST\njudge = J().f",
    "object": "class J:\n  def f(self): return FIRST\n  def __call__(self, d): return self.f()\njudge = J()",
    "cache": "@functools.cache\ndef judge(duel):\n    return FIRST",
    "decorator": "def wrap(f):\n    return lambda d: f(d)\n@wrap\ndef judge(duel):\n    return FIRST",
}


@pytest.fixture
def resume(tmp_path):
    """Runs one stored study with the judge that a program defines, from a file or else with no source."""
    budgets = itertools.count(1)

    def run(code, in_file=True, **settings):
        budget, scope = next(budgets), {}
        file = tmp_path / f"judge_{budget}.py"
        file.write_text(PRELUDE + code)
        exec(compile(file.read_text(), str(file) if in_file else "<string>", "exec"), scope)
        return find_winner(["a", "b"], scope["judge"], budget, storage=tmp_path / "a.study", **settings)

    return run


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.parametrize("code", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_function_is_known_by_its_source(resume, code, in_file):
    resume(code, in_file)
    assert resume("# A comment.\n\n" + code.replace("return ", "return   "), in_file).comparisons == 2
    edited = code.replace("FIRST", "SECOND")
    with pytest.raises(DuelistError, match="same_judge=True"):
        resume(edited, in_file)
    assert resume(edited, in_file, same_judge=True).comparisons == 4


def test_the_rest_of_a_lambdas_line_and_a_docstring_do_not_count(resume):
    resume('def f():\n    "Old."\n    return FIRST\njudge, budget = lambda duel: f(), 10')
    assert resume("def f():\n    return (\nFIRST)\njudge, budget = lambda duel: f(), 20").comparisons == 2


TABLE = "name,text,image\na,{},a.png\nb,Blue,b.png\n"


@pytest.fixture
def images(cli):
    Path("cases").mkdir()
    for name in ("a.png", "b.png", "cases/x.png", "cases/y.png"):
        Path(name).write_bytes(b"\x89PNG\0" + name.encode())


@pytest.mark.parametrize(
    ("before", "file", "after"),
    [
        (TABLE.format("Red"), "a.png", "another image"),
        ("name,text\na,\nb,Blue\n", "options.csv", "name,text\na,Red\nb,Blue\n"),
        ("name,text\na,Red\nb,Blue\n", "options.csv", "name,text\na,\nb,Blue\n"),
    ],
    ids=["image beside a text", "filled in", "blanked"],
)
def test_an_edited_option_is_refused(images, before, file, after):
    Path("options.csv").write_text(before)
    for _ in range(2):
        study_of(read_options("options.csv"), "a.study").close()
    Path(file).write_text(after)
    with pytest.raises(DuelistError, match="option 'a' has changed"):
        study_of(read_options("options.csv"), "a.study")


def test_the_digests_of_the_first_release_still_hold(images):
    with Study(["a", "b"], storage="a.study") as study:
        study.remember("content of a", hashlib.sha256(Path("a.png").read_bytes()).hexdigest())
        study.remember("content of b", hashlib.sha256(b"Blue").hexdigest())
    Path("options.csv").write_text(TABLE.format("").replace("Blue", ""))
    with pytest.raises(DuelistError, match="option 'b' has changed"):
        study_of(read_options("options.csv"), "a.study")
    Path("options.csv").write_text(TABLE.format(""))
    assert study_of(read_options("options.csv"), "a.study").options == ("a", "b")


@pytest.mark.parametrize("cases", ["cases", "cases/list.csv"])
def test_a_replaced_image_among_the_cases_is_refused(cli, images, cases):
    if cases.endswith(".csv"):
        Path(cases).write_text("question,image\nWhat?,x.png\nWho?,y.png\n")
    run = *RUN, "echo tie", "--cases", cases
    assert cli(*run)[0] == cli(*run)[0] == 0
    Path("cases/x.png").write_text("another image")
    assert "x.png' has changed" in cli(*run)[2]


@pytest.mark.parametrize("file", ["a.png", "cases/x.png"])
def test_a_replaced_file_is_refused_by_find_winner(images, file):
    def run():
        options, cases = [Path("a.png"), Path("b.png")], [Path("cases/x.png")]
        return find_winner(options, lambda duel: TIE, 1, cases=cases, storage="a.study")

    assert run().comparisons == run().comparisons == 1
    Path(file).write_text("another image")
    with pytest.raises(DuelistError, match=f"{file}' has changed"):
        run()
