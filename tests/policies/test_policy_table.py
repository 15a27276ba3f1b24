"""The table in docs/policies.md is the registry's. `python -m tests.policies.test_policy_table` prints it."""

import json
from pathlib import Path

from duelist.policies.registry import NAMES, lookup

PAGE = Path(__file__).parents[2] / "docs" / "policies.md"


def table():
    rows = ["| Policy | Assumes | Parameters | Paper |", "|---|---|---|---|"]
    for policy in (lookup(name) for name in NAMES if name not in ("witness", "likely")):
        settings = [
            key if default is None else f"{key}={json.dumps(default)}".replace('"', "")
            for key, default in policy.defaults.items()
        ]
        parameters = " ".join(f"`{setting}`" for setting in settings) or "none"
        rows.append(f"| `{policy.name}` | {policy.assumes} | {parameters} | {policy.paper} |")
    return "\n".join(rows)


def test_the_table_matches_the_registry():
    blocks = PAGE.read_text(encoding="utf-8").split("\n\n")
    assert [block for block in blocks if block.startswith("| Policy |")] == [table()]


if __name__ == "__main__":
    print(table())
