"""Ranked ballots in PrefLib's formats: .soc, .soi, .toc and .toi."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.errors import DuelistError
from duelist.formats.limits import check_side
from duelist.formats.sources import Source
from duelist.formats.text import read_lines

_CANDIDATE = r"\d{1,9}\s*"
_PLACE = rf"(?:{_CANDIDATE}|\{{\s*{_CANDIDATE}(?:,\s*{_CANDIDATE})*+\}}\s*)"
_BALLOT = re.compile(rf"\d{{1,12}}\s*:\s*(?:{_PLACE}(?:,\s*{_PLACE})*+)?,?")

_COLON, _OPEN, _CLOSE = -1, -2, -3
"""Numbers that stand for punctuation, so that many ballots become one array."""

_BATCH_LINES = 2048


class _Ballots(NamedTuple):
    voters: Ints
    """How many cast each ballot. The other arrays have an entry for each mention of a candidate, in order."""
    ballot: Ints
    candidate: Ints
    rank: Ints


def read_ballots(source: Source, ranked_beats_unranked: bool) -> tuple[tuple[str, ...], Floats, Floats, int]:
    """The candidates, the matrices of their wins and ties, and the number of voters.

    Two candidates whom a ballot leaves out are not compared by it.
    """
    facts = dict(_facts(source))
    names = {
        int(key.split()[-1]): name
        for key, name in facts.items()
        if re.fullmatch(r"ALTERNATIVE NAME \d+", key)
    }
    if len(set(names.values())) < max(len(names), 2):
        raise DuelistError(
            f"{source.name}: give each of two or more candidates a line '# ALTERNATIVE NAME 1: …' "
            "and a name of their own"
        )
    check_side(len(names), source.name)
    index = {number: place for place, number in enumerate(names)}
    counts = np.zeros((2, len(names), len(names)))
    voters = 0
    for ballots in _batches(source, index):
        _add(ballots, counts)
        voters += int(ballots.voters.sum())
    wins, ties = counts[0], counts[1] + counts[1].T
    np.fill_diagonal(ties, counts[1].diagonal())
    if facts.get("NUMBER VOTERS", str(voters)) != str(voters):
        raise DuelistError(
            f"{source.name}: it declares {facts['NUMBER VOTERS']} voters but holds {voters}; "
            "it may be cut short, or NUMBER VOTERS needs mending"
        )
    if ranked_beats_unranked:
        # The diagonal counts the ballots that rank a candidate, who wins on all but those tied or lost.
        wins = ties.diagonal()[:, None] - ties - wins.T
    return tuple(names.values()), wins, ties, voters


def _facts(source: Source) -> Iterator[tuple[str, str]]:
    for line in read_lines(source.path, source.name):
        if "#" in line and (fact := re.match(r"\s*#([^:]*):(.*)", line)):
            yield fact[1].strip().upper(), fact[2].strip()


def _add(ballots: _Ballots, counts: Floats) -> None:
    """Count each mention against itself and the later ones on its ballot: wins in layer 0, ties in 1."""
    voters, ballot, candidate, rank = ballots
    size, weight = counts.shape[1], voters[ballot].astype(float)
    ends = np.cumsum(np.bincount(ballot))[ballot]
    earlier = later = np.arange(len(ballot))
    while len(earlier):
        level = rank[earlier] == rank[later]
        cells = (level * size + candidate[earlier]) * size + candidate[later]
        np.add.at(counts.reshape(-1), cells, weight[earlier])
        more = later + 1 < ends[earlier]
        earlier, later = earlier[more], later[more] + 1


def _batches(source: Source, index: dict[int, int]) -> Iterator[_Ballots]:
    """The ballots, with candidates numbered by `index`. The first faulty line raises an error."""
    lines = enumerate(map(str.strip, read_lines(source.path, source.name)), 1)
    filled = (line for line in lines if line[1] and line[1][0] != "#")
    while batch := list(islice(filled, _BATCH_LINES)):
        numbers, texts = zip(*batch, strict=True)
        voters, ballot, written, rank = _parse(list(takewhile(_BALLOT.fullmatch, texts)))
        candidate = np.array([index.get(number, -1) for number in written.tolist()], np.int64)
        mentions = np.sort((ballot * len(index) + candidate)[candidate >= 0])
        repeating = mentions[1:][mentions[1:] == mentions[:-1]] // len(index)
        faulty = min([*ballot[candidate < 0][:1], *repeating[:1], len(voters)])
        if faulty < len(batch):
            undeclared = written[(ballot == faulty) & (candidate < 0)]
            raise DuelistError(f"{source.name}, line {numbers[faulty]}: {_fault(texts[faulty], undeclared)}")
        yield _Ballots(voters, ballot, candidate, rank)


def _parse(texts: list[str]) -> _Ballots:
    """Well-formed lines, with the candidates' numbers as they are written."""
    text = " ".join(texts).replace(",", " ")
    for mark, code in (":", _COLON), ("{", _OPEN), ("}", _CLOSE):
        text = text.replace(mark, f" {code} ")
    tokens = np.array(text.split(), np.int64)
    is_count = np.roll(tokens == _COLON, -1)
    is_mention = (tokens >= 0) & ~is_count
    in_braces = np.cumsum(tokens == _OPEN) > np.cumsum(tokens == _CLOSE)
    ballot, rank = np.cumsum(is_count) - 1, np.cumsum(~in_braces | (tokens == _OPEN))
    return _Ballots(tokens[is_count], ballot[is_mention], tokens[is_mention], rank[is_mention])


def _fault(line: str, undeclared: Ints) -> str:
    if not _BALLOT.fullmatch(line):
        text = re.sub(r"\s*([:,{}])\s*", r"\1", " ".join(line.split()))
        return f"{text[:40]!r} is not a ballot; write it like '12: 3,{{1,4}},2'"
    if len(undeclared):
        return f"candidate {undeclared.min()} has no ALTERNATIVE NAME line; add one"
    return "a candidate is ranked twice; keep one of the ranks"
