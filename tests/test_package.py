"""The package as a whole: its names, its command's manners, and how it is extended."""

import ast
import os
import pkgutil
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import duelist
from duelist.cli import commands

ROOT = Path(__file__).parent.parent
PACKAGE = Path(duelist.__file__).parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DUELIST = [sys.executable, "-m", "duelist"]
COMMANDS = {file.name for file in pkgutil.iter_modules(commands.__path__)}
HEAVY = {"numpy", "numba", "scipy", "duckdb", "sqlalchemy", "matplotlib", "fastapi", "distributed", "pandas"}


def run(*arguments, stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [*DUELIST, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | variables
    )


@pytest.mark.parametrize(
    "arguments", [["--version"], ["--help"], *([name, "-h"] for name in sorted(COMMANDS))]
)
def test_help_loads_no_heavy_library(arguments):
    done = run(*arguments, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "duelist" in loaded
    assert not loaded & HEAVY


def test_every_exported_name_resolves():
    assert {"Study", "analyze", "find_winner", "simulate", "winners"} <= set(duelist.__all__)
    assert all(getattr(duelist, name) is not None for name in duelist.__all__)
    assert not hasattr(duelist, "no_such_name")


def test_every_imported_library_is_declared():
    imported = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    libraries = {module.partition(".")[0] for module in imported} - sys.stdlib_module_names - {"duelist"}
    extras = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
    declared = {re.match(r"[\w-]+", each)[0] for each in PROJECT["dependencies"] + extras if ">=" in each}
    providers = packages_distributions()
    assert {providers[library][0].lower().replace("_", "-") for library in libraries} <= declared


def test_the_version_is_the_changelogs_latest():
    latest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.M)[1]
    assert run("--version").stdout == f"duelist {latest}\n"


def test_help_lists_every_command_whole_with_live_studies_first():
    listing = run().stdout.partition("Commands:")[2]
    names = re.findall(r"^  (\w+)", listing, re.M)
    assert names[0] == "run" and set(names) == COMMANDS
    assert "..." not in listing


def test_the_shell_completes_commands_and_flags():
    def completions(line):
        typed = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return run(_DUELIST_COMPLETE="complete_bash", **typed).stdout.split()

    assert completions("duelist sim") == ["simulate"]
    assert completions("duelist simulate --hor") == ["--horizon"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solv"], "solv"),
        (["solve"], "duelist solve --help"),
        (["solve", "hudry", "--tagret", "banks"], "--target"),
        (["solve", "hudry", "--target"], "--target"),
        (["solve", "hudry", "two\nlines"], "lines"),
        (["simulate", "hudry", "--seed", "many"], "--seed"),
        (["solve", "no-such.csv"], "no-such.csv"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    done = run(*arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert line.startswith("duelist: ") and cause in line


@pytest.mark.parametrize("arguments", ["--help", "--version", "solve hudry", "solve random50 --json"])
def test_a_broken_pipe_is_silent(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = run(*arguments.split(), stdout=pipe, PYTHONUNBUFFERED="")
    assert (done.returncode, done.stderr) == (1, "")


def test_names_that_the_locale_cannot_spell(tmp_path):
    (matrix := tmp_path / "drinks.csv").write_text(",茶,milk\n茶,0.5,0.9\nmilk,0.1,0.5\n", encoding="utf-8")
    assert "\\u8336" in run("solve", matrix, PYTHONIOENCODING="ascii").stdout


def test_ctrl_c_is_silent(tmp_path):
    command = [*DUELIST, "simulate", "hudry", "--policy", "uniform", "--horizon", "1e12"]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as process:
        try:
            assert "Compiling" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A copy of the package, with no cache, which child processes import in place of the real one."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return shutil.copytree(PACKAGE, tmp_path / "duelist", ignore=shutil.ignore_patterns("__pycache__"))


def simulate(policy="uniform"):
    done = run("simulate", "arithmetic5", "--policy", policy, "--horizon", "5000", "--runs", "2", "--json")
    assert done.returncode == 0, done.stderr
    return done


def test_an_edit_to_a_file_that_a_kernel_reaches_recompiles_it(copy):
    first, again = simulate(), simulate()
    assert "Compiling" in first.stderr and "Compiling" not in again.stderr
    assert first.stdout == again.stdout
    chance = copy / "chance.py"
    chance.write_text(chance.read_text(encoding="utf-8").replace("2.0**-53", "2.0**-54"), encoding="utf-8")
    assert simulate().stdout != first.stdout


def test_the_digest_follows_modules_that_are_loaded_by_name(copy):
    (copy / "first.py").write_text("")
    (copy / "listing.py").write_text(
        "from importlib import import_module\nMODULES = (import_module('duelist.first'),)\ndef pick(): pass"
    )

    def digest(also="os"):
        code = f"import {also}; from duelist import compiling, listing; from duelist.policies import ucb_ts"
        code += "; print(compiling.source_digest([listing.pick, ucb_ts.template]))"
        return subprocess.check_output([sys.executable, "-c", code])

    before = digest()
    assert digest(also="duelist.policies.rucb, duelist.policies.ucb_ts.own_rule") == before
    (copy / "first.py").write_text("EDITED = True")
    assert digest() != before


def test_no_writable_cache_folder(copy, tmp_path, monkeypatch):
    # A file where each folder should be stops root too, which permissions would not.
    for folder in [file.parent for file in copy.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    for variable in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(variable, str(copy / "__pycache__" / "inside"))
    assert simulate().stdout
    assert not list(tmp_path.rglob("*.kernel"))


def test_the_contributors_policy_takes_one_file_and_one_line(copy):
    page = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    ((path, code),) = re.findall(r'```python title="src/duelist/(policies/[^"]+)"\n(.*?)```', page, re.S)
    (line,) = re.findall(r"```diff\n _FILES = \{\n\+(.*)", page)
    (copy / path).write_text(code, encoding="utf-8")
    registry = copy / "policies/registry.py"
    text = registry.read_text(encoding="utf-8").replace("_FILES = {", "_FILES = {" + line)
    registry.write_text(text, encoding="utf-8")

    name = line.split('"')[3]
    checks = [sys.executable, "-m", "pytest", "tests/policies/test_every_policy.py", "-q", "-k", name]
    done = subprocess.run(checks, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert name in simulate(f"{name}:rate=2").stdout


def test_the_contributors_claim_takes_one_file_and_one_line(copy, tmp_path):
    page = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    ((path, code),) = re.findall(r'```python title="src/duelist/(claims/[^"]+)"\n(.*?)```', page, re.S)
    (line,) = re.findall(r"```diff\n _FILES = \(\n\+(.*)", page)
    (copy / path).write_text(code, encoding="utf-8")
    registry = copy / "claims/registry.py"
    registry.write_text(registry.read_text("utf-8").replace("_FILES = (", "_FILES = (" + line), "utf-8")

    (tmp_path / "chain.csv").write_text("a,b,wins_a,wins_b\nw,x,99,0\nx,y,99,0\ny,z,99,0\n")
    script = """
import sys, duelist
print([duelist.analyze(sys.argv[1], target).certified for target in ("three-steps", "uncovered")])
print(duelist.find_winner(4, lambda duel: max(duel.first, duel.second), target="three-steps"))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "chain.csv"], capture_output=True, text=True
    )
    assert done.stdout.startswith("[True, False]\nNothing beats 3 "), done.stdout + done.stderr
