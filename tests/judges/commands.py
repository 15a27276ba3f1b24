"""Running `duelist run` and its judges."""

import os
import pty
import select
import subprocess
import sys
import termios
import time
from pathlib import Path

DUELIST = [sys.executable, "-m", "duelist"]
SHORTEST_WINS = """
import json, sys
duel = json.load(sys.stdin)
print(json.dumps(duel), file=open("seen.jsonl", "a"))
print("thinking")
print("first" if len(duel["first_text"]) < len(duel["second_text"]) else "Second")
"""


def judge(code):
    Path("judge.py").write_text(code)
    return f"{sys.executable} -S -E judge.py"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def at_terminal(*keys):
    """Run `duelist run` in a terminal, press each key once it is awaited, and return what was shown."""
    keyboard, terminal = pty.openpty()
    shown = b""

    def awaiting(duels):
        nonlocal shown
        while select.select([keyboard], [], [], 0)[0]:
            shown += os.read(keyboard, 4096)
        return shown.count(b"q quit") >= duels and not termios.tcgetattr(terminal)[3] & termios.ICANON

    with subprocess.Popen(
        [*DUELIST, "run", "options.txt"], stdin=terminal, stdout=terminal, stderr=terminal
    ) as process:
        try:
            for duels, key in enumerate(keys, 1):
                wait_until(lambda duels=duels: awaiting(duels))
                os.write(keyboard, key.encode())
            wait_until(lambda: awaiting(0) is not None and process.poll() is not None)
        finally:
            process.kill()
    assert process.returncode == 0
    return shown.decode()
