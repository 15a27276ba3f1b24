"""An answer gains a reason and a cost, and each meaning of `detail` gets a column or a name of its own.

A new kind of event, or a new name in `fields`, needs no further change to the tables.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_FIELD_OF_KIND = {"created": "settings", "added": "option", "noted": "notes", "budgeted": "budget"}


def upgrade() -> None:
    op.alter_column("duelist_events", "detail", new_column_name="fields")
    for name, kind in ("role", sa.Text), ("reason", sa.Text), ("cost", sa.Double), ("error", sa.Text):
        op.add_column("duelist_events", sa.Column(name, kind))
    # A summary only saves time, and is made again from the events.
    op.execute("DELETE FROM duelist_summary")

    events = sa.table("duelist_events", *map(sa.column, ["seq", "kind", "error", "fields"]))
    connection, changes = op.get_bind(), []
    for seq, kind, _, text in connection.execute(sa.select(events).where(events.c.fields.is_not(None))).all():
        detail = json.loads(text)
        if kind == "failed":
            # PostgreSQL's text holds neither a NUL nor half of a surrogate pair.
            error = detail.replace("\0", r"\x00").encode(errors="backslashreplace").decode()
            changes.append({"number": seq, "error": error, "fields": None})
        else:
            if kind == "created":
                _keep_meaning(detail["dict"])
            fields = json.dumps({"dict": {_FIELD_OF_KIND[kind]: detail}})
            changes.append({"number": seq, "error": None, "fields": fields})
    if changes:
        connection.execute(events.update().where(events.c.seq == sa.bindparam("number")), changes)


def _keep_meaning(settings: dict[str, Any]) -> None:
    """Every answer counted, and no other duel did. Earlier results were rows of wins, ties and losses."""
    settings |= {"scope": "given", "skips": "ignore", "format_1": True}
    if settings["earlier"]:
        earlier = settings["earlier"]["dict"]
        entries = [
            (first, second, share, count, 0)
            for first, second, *counts in earlier.pop("rows")
            for share, count in zip((1.0, 0.5, 0.0), counts, strict=True)
        ]
        columns = [[entry[place] for entry in entries if entry[3]] for place in range(5)]
        # A known order was taken to be random.
        order = "random" if earlier.pop("ordered") else "unknown"
        earlier["parts"] = [{"dict": {"columns": columns, "order": order, "samples": [], "suspects": []}}]
