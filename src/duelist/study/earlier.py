"""Results that a study starts from, as plain values that can be stored."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from duelist.evidence.tallies import MISSED, NOBODY, PENDING, Sample, Tallies
from duelist.study.events import unordered


def stored_parts(tallies: Tallies) -> list[dict[str, Any]]:
    return [_stored(part) for part in tallies.parts]


def _stored(part: Tallies) -> dict[str, Any]:
    columns = [part.first, part.second, np.nan_to_num(part.share, nan=-1), part.count]
    # The study that awaits a pending duel will not tell this one its answer.
    status = np.zeros(len(part.first), int) if part.status is None else part.status
    columns += [np.where(status == PENDING, MISSED, status)]
    samples = [_sorted(sample) for sample in part.samples]
    columns += [sample.codes for sample in samples]
    # The same results must be stored alike, whatever order they were read in.
    order = np.lexsort(columns[::-1])
    return {
        "columns": [column[order].tolist() for column in columns],
        "order": part.order,
        "samples": [[each.heading, each.kind, list(each.labels), each.given] for each in samples],
        "suspects": list(part.suspects),
    }


def _sorted(sample: Sample) -> Sample:
    order = sorted(range(len(sample.labels)), key=sample.labels.__getitem__)
    codes = np.append(np.argsort(order), NOBODY).astype(int)[sample.codes]
    return sample._replace(labels=[sample.labels[place] for place in order], codes=codes)


def restored(earlier: dict[str, Any]) -> Tallies:
    tallies = None
    for part in earlier["parts"]:
        first, second, share, count, status, *codes = (np.array(each, float) for each in part["columns"])
        samples = tuple(
            Sample(heading, kind, labels, column.astype(int), given)
            for (heading, kind, labels, given), column in zip(part["samples"], codes, strict=True)
        )
        tallies = Tallies(
            tuple(earlier["options"]),
            first.astype(int),
            second.astype(int),
            np.where(share < 0, np.nan, share),
            count,
            part["order"],
            samples,
            tuple(part["suspects"]),
            status.astype(int),
            earlier=tallies,
        )
    assert tallies
    return tallies


def already_used(earlier: Tallies | None, kind: str) -> Iterator[tuple[tuple[int, int], str, str]]:
    """Each pair with a rater or case that it has had, as the column's heading and the label in it."""
    for part in earlier.parts if earlier else ():
        for sample in part.sampled(kind):
            for a, b, code in zip(
                part.first.tolist(), part.second.tolist(), sample.codes.tolist(), strict=True
            ):
                if code != NOBODY:
                    yield unordered(a, b), sample.heading, sample.labels[code]
