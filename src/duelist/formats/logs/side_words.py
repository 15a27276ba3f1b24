"""The words that a winner column may use for the sides, such as `left`, `A>B`, `1-0` and `H`."""

import re

from duelist.formats.cells import is_number, number
from duelist.formats.logs.layouts import SIDES

INITIALS = {("home", "away"): ("h", "a"), ("white", "black"): ("w", "b")}
"""Beside these option columns, D is a draw and 1-0 is a win for the first of the two, wherever it stands."""

Sides = list[tuple[str, str]]

_DECORATION = re.compile(r"""[\s_()\[\]"'`]|\*\*|[.!]$|(?<=[a-z])-(?=\w)""")


def as_word(cell: object) -> str:
    """A cell as it is looked up: `Model A` is `model_a`, `[[A]]` is `A` and `1.0` is `1`. Signs stay."""
    text = str(cell).strip()
    if is_number(text):
        return f"{number(text):.15g}"
    return _DECORATION.sub("", text.casefold()).replace("–", "-") or text


def synonyms(word: str) -> list[str]:
    """The ways to write what a word says: A>B is also A>>B, B<A and B<<A."""
    if not (parts := re.fullmatch(r"(\w+)(>+|<+|=+)(\w+)", word)):
        return [word]
    left, sign, right = parts[1], parts[2][0], parts[3]
    mirrored = {">": "<", "<": ">", "=": "="}[sign]
    return [way for n in (1, 2) for way in (left + sign * n + right, right + mirrored * n + left)]


def usual_meanings(own_sides: Sides, only_own: bool) -> dict[str, float]:
    """The words for the sides, and for how they compare."""
    sides, meanings = [*([] if only_own else SIDES), *own_sides], {}
    for names, initials in INITIALS.items():
        for step in (1, -1):
            if names[::step] in own_sides:
                sides = [pair for pair in sides if pair != ("a", "b")]
                sides += [(pair[::step][0], pair[::step][1]) for pair in (initials, ("1-0", "0-1"))]
                meanings["d"] = 0.5
    for first, second in (map(as_word, pair) for pair in sides):
        if not first.isdigit():
            meanings |= {first: 1.0, second: 0.0}
        for sign, share in {">": 1.0, "=": 0.5, "<": 0.0}.items():
            meanings |= dict.fromkeys(synonyms(first + sign + second), share)
    return meanings
