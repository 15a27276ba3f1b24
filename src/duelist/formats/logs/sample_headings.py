"""What the headings of a log's other columns say of them: raters, cases, categories or nothing known."""

import re
from typing import Literal

from duelist.formats.cells import column_key
from duelist.formats.logs.layouts import Layout

Kind = Literal["rater", "case"]

JUDGES = "judge|evaluator|annotator|grader"
"""Raters that are often a model. If there is only one, it is the instrument and not a sample."""

VISITS = "session|ip|ipaddress|ipaddr|cookie|device"
"""These stand for raters only in a log that does not say who the raters were."""

RATERS = (
    "rater|voter|worker|turker|observer|user|participant|subject|listener|viewer|assessor|respondent|labell?er"
    f"|reviewer|panell?ist|taster|tester|expert|person|prolificpid|{JUDGES}|{VISITS}"
)
CASES = (
    "prompt|question|instruction|query|qid|case|scene|example|sample|item|task|input|doc|document|segment|seg"
    "|utterance|utt|sentence|stimulus|content|conversation|conv|dialog|dialogue|problem|instance|article"
    "|passage|srcindex"
)
CATEGORIES = (
    "language|lang|locale|srclang|trglang|category|topic|domain|genre|type|kind|split|subset|dataset|benchmark"
    "|criterion|aspect|difficulty|turn|tournament|league|division|div|competition|event|season|round|surface"
    "|venue|site|city|country|region|age|gender|date|day|week|month|year|time|timestamp|tstamp|eco|opening"
)
RESULTS = (
    "score|margin|diff|difference|delta|gap|rating|grade|rank|elo|point|pt|goal|odd|confidence|strength|prob"
    "|probability|logit|logprob|reward|share|percent|rate|total|win|won|winner|loss|loser|outcome|result|verdict"
    "|choice|preference|judgment|judgement|reason|reasoning|rationale|explanation|justification|comment"
    "|minus|lead|advantage|w|l"
)
"""Words in the heading of a column that says again what the outcome was."""


def sample_columns(layout: Layout) -> dict[int, Kind]:
    """The columns of raters and of cases: those that the user names, and those with a usual heading."""
    kinds: dict[int, Kind] = {}
    for column in sorted({*range(len(layout.header.cells)), *layout.named}):
        heading = layout.header.cell(column)
        named, unclaimed = layout.named.get(column), column not in (*layout.named, *layout.columns)
        if named == "rater" or (unclaimed and is_heading_of(RATERS, heading)):
            kinds[column] = "rater"
        elif named == "case" or (unclaimed and is_heading_of(CASES, heading)):
            kinds[column] = "case"
    return kinds


def spare_columns(layout: Layout) -> list[int]:
    """The columns of which nothing is known."""
    known = {*layout.columns, *layout.named, *sample_columns(layout)}
    return [
        column
        for column, heading in enumerate(layout.header.cells)
        if column not in known and not _is_harmless(heading)
    ]


def is_heading_of(nouns: str, heading: str) -> bool:
    """Whether a heading, or the end of a path into JSON, is such as `worker` or `MTurk WorkerId`."""
    prefix = "test|source|src|mturk|crowd|human|eval|anon|hashed|client|id"
    suffix = "id|uid|uuid|name|idx|index|number|num|nr|no|key|code|hash|text|email"
    parts = heading.split(".")
    endings = (column_key("".join(parts[start:])) for start in range(len(parts)))
    return any(re.fullmatch(f"({prefix})?({nouns})({suffix})?", ending) for ending in endings)


def _is_harmless(heading: str) -> bool:
    """Whether a heading has a word for a result, or ends in one for a category, as `prompt_type` does."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading)]
    is_category = is_heading_of(CATEGORIES, heading) or (bool(words) and re.fullmatch(CATEGORIES, words[-1]))
    is_result = any(re.fullmatch(f"({RESULTS})s?", word) for word in words) and words[-1] != "id"
    return bool(is_category or is_result)
