import sys
from pathlib import Path

import pytest

from duelist.cli.app import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command here, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("options.txt").write_text("ab\n=1+1\n$(touch hacked); [red]\n")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["duelist", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, *capsys.readouterr()

    return run
