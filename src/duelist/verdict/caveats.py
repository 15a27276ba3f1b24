"""Sentences on what in the data keeps a certificate away, or should make a reader wary of one."""

from collections.abc import Iterator

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.evidence.tallies import MISSED, PENDING
from duelist.verdict.findings import Findings
from duelist.wording import counted, listing, percent, printable

_LEAST_TO_REMARK_ON = 10
_UNEVEN = 4.0
"""The standard errors by which two orders differ before that is remarked on."""


def hidden_repeats(verdict: Findings) -> Iterator[str]:
    if suspects := [repr(heading) for part in verdict.tallies.parts for heading in part.suspects]:
        yield f"Rows with the same {listing(suspects)} agree far beyond chance, so they are not separate"
        yield "judgements and prove nothing. Name the column with --case or --rater, to count each value once"
        yield "for a pair, or with --category if it is neither."


def one_order(verdict: Findings) -> Iterator[str]:
    pairs, shown = _shown(verdict)
    if len(one_way := np.flatnonzero(shown.min(axis=1) == 0)) and not verdict.certified:
        most = one_way[shown[one_way].sum(axis=1).argmax()]
        names = [printable(verdict.options[option]) for option in pairs[most]]
        yield "{} was always shown before {}".format(*(names if shown[most, 0] else names[::-1]))
        yield f"({counted(len(one_way), 'pair')} seen in one order only). That proves nothing,"
        yield "since the judge may favour a side. Compare the other way round too or, if the columns are"
        yield "not the order shown, pass --order unknown."


def uneven_orders(verdict: Findings) -> Iterator[str]:
    _, shown = _shown(verdict)
    fewer, total = shown.min(axis=1), shown.sum(axis=1)
    if uneven := ((fewer > 0) & (total - 2 * fewer > _UNEVEN * np.sqrt(total))).sum():
        yield f"In {counted(uneven, 'pair')}, one order was shown far more than the other. The verdict weighs"
        yield "both orders the same, so it may differ from what the plain records suggest."


def _shown(verdict: Findings) -> tuple[Ints, Floats]:
    """The pairs of any log that records the order, and how often each was shown each way round."""
    pairs, shown = [np.zeros((0, 2), int)], [np.zeros((0, 2))]
    for part in verdict.tallies.parts:
        if part.order == "recorded":
            low, high, pair = part.pairing
            pairs.append(np.column_stack([low, high]))
            slot = 2 * pair + (part.first > part.second)
            shown.append(np.bincount(slot, part.count, 2 * len(low)).reshape(-1, 2).astype(float))
    return np.concatenate(pairs), np.concatenate(shown)


def unanswered(verdict: Findings) -> Iterator[str]:
    pending, missed = (
        sum(
            part.count[part.status == status].sum()
            for part in verdict.tallies.parts
            if part.status is not None
        )
        for status in (PENDING, MISSED)
    )
    if missed and verdict.skips == "ignore":
        yield f"Skips and failures are ignored ({counted(missed, 'duel')}),"
        yield "so the verdict holds only if they have nothing to do with who would have won."
    elif missed:
        yield f"Skips, failures and timeouts ({counted(missed, 'duel')}) count against both options,"
        yield "since they could have gone either way."
    if pending and not (verdict.certified or verdict.thresholds.format_1):
        yield f"A certificate must survive whatever the {counted(pending, 'pending duel')} may say."


def sameness(verdict: Findings) -> Iterator[str]:
    tallies = verdict.tallies
    answered = ~np.isnan(tallies.share)
    shares, count = tallies.share[answered], tallies.count[answered].sum()
    if count < _LEAST_TO_REMARK_ON:
        return
    if (shares == 0.5).all():
        yield "Every answer was a tie, so nothing tells the options apart. Check that the judge sees them."
    elif tallies.order == "unknown":
        return
    elif (shares > 0.5).all() or (shares < 0.5).all():
        side = "first" if shares[0] > 0.5 else "second"
        yield f"Every answer chose the option shown {side}. Check that the judge looks at the options."
    elif not tallies.samples:
        shown = (tallies.first.astype(np.int64) * len(tallies.options) + tallies.second)[answered]
        questions, seen, question = np.unique(shown, return_index=True, return_inverse=True)
        if count >= 3 * len(questions) and (shares == shares[seen][question]).all():
            yield "A pair shown in the same order always got the same answer, so this may be one opinion"
            yield "repeated, which says nothing of other judges or inputs."


def position(verdict: Findings) -> Iterator[str]:
    if (bias := verdict.position_bias) and bias.significant:
        yield "Position bias: in an even pair, the option shown first would take"
        yield f"{0.5 + bias.advantage:.1%} of the votes"
        yield f"({percent(verdict.confidence)} interval {0.5 + bias.low:.1%} to {0.5 + bias.high:.1%})."
