"""The examples do what they say."""

import json
import runpy
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

import duelist

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_bots_run_in_a_circle_and_a_true_winner_is_certified(capsys):
    example = runpy.run_path(str(EXAMPLES / "bots.py"), run_name="__main__")
    bots = list(example["BOTS"])
    chances = np.full((len(bots), len(bots)), 0.5)
    for i, j in zip(*np.triu_indices(len(bots), 1), strict=True):
        results = [example["play"](duelist.Duel(game, bots[i], bots[j])) for game in range(300)]
        chances[i, j] = (results.count(bots[i]) + results.count(duelist.TIE) / 2) / 300
        chances[j, i] = 1 - chances[i, j]
    assert duelist.winners(chances, "condorcet") == ()
    headline = capsys.readouterr().out.splitlines()[0]
    winners = [bots[winner] for winner in duelist.winners(chances, "copeland")]
    assert headline in [f"{winner} is certified as a top choice." for winner in winners]


class Wordy(BaseHTTPRequestHandler):
    """A chat server that answers by repeating its system prompt, and judges the longer answer better."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply, question = (message["content"] for message in request["messages"])
        if "Second answer" in question:
            _, first, second = question.split("\n\n")
            reply = "First." if len(first) > len(second) else "Second."
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())


def test_the_llm_recipe_speaks_to_a_chat_server(tmp_path, monkeypatch):
    folder = shutil.copytree(EXAMPLES / "llm", tmp_path / "llm")
    with ThreadingHTTPServer(("127.0.0.1", 0), Wordy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("LLM_MODEL", "wordy")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        command = [sys.executable, "-m", "duelist", "run", "prompts", "--cases", "questions.txt", "--json"]
        command += ["--judge", f"{sys.executable} judge.py", "--workers", "2"]
        verdict = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)
        server.shutdown()
    assert (verdict["winner"], verdict["certified"]) == ("stepwise.txt", True)


def test_the_dice_strategies_are_ranked_with_the_known_best_first(capsys):
    """Holding at 20 gives a turn its largest expected score."""
    runpy.run_path(str(EXAMPLES / "pig.py"), run_name="__main__")
    rows = capsys.readouterr().out.splitlines()[-7:]
    assert rows[0].startswith("hold at 20 ") and all(row.endswith("% to be the best") for row in rows)
