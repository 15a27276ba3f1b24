"""A verdict in a few plain sentences, the same wherever it is shown."""

from collections.abc import Iterator
from html import escape

from duelist.claims.registry import claim_named
from duelist.evidence.pairs import played, rivals_led
from duelist.verdict import caveats
from duelist.verdict.contenders import CLEAR_MARGIN
from duelist.verdict.findings import Findings
from duelist.verdict.samples import KINDS
from duelist.wording import counted, cycle_text, listing, percent, printable, score_line

_NOTEBOOK_ROWS = 10


def headline(verdict: Findings) -> str:
    if not verdict.comparisons and not verdict.certified:
        return "No comparisons yet"
    winner = printable(verdict.winner)
    if verdict.impossible:
        answer = "no option beats every other"
    elif not verdict.certified:
        answer = f"{winner} is the best guess, not certified"
    elif verdict.outright:
        answer = f"{winner} wins"
    elif _is_direct(verdict):
        answer = f"nothing beats {winner} by more than {_margin(verdict)}"
    else:
        answer = f"{winner} is certified as a top choice"
    if given := _given(verdict):
        return f"For {given} only: {answer}"
    return answer if answer.startswith(f"{winner} ") else answer[0].upper() + answer[1:]


def sentences(verdict: Findings) -> list[str]:
    """What follows the headline, a topic to each entry."""
    if not verdict.comparisons and not verdict.certified:
        return [f"Any of the {len(verdict.options):,} options could win.", *map(printable, verdict.notes)]
    topics = [
        _claim,
        caveats.hidden_repeats,
        caveats.sameness,
        caveats.unanswered,
        caveats.one_order,
        caveats.uneven_orders,
        _grounds,
        _leniency,
        _groups,
        _contenders,
        _cycles,
        _disagreement,
        caveats.position,
        _next_step,
    ]
    return [*filter(None, (" ".join(topic(verdict)) for topic in topics)), *map(printable, verdict.notes)]


def notebook(verdict: Findings) -> str:
    parts = [
        f"<h4>{escape(headline(verdict))}</h4>",
        *(f"<p>{escape(each)}</p>" for each in sentences(verdict)),
    ]
    if group := verdict.ranking[0] if verdict.ranking else None:
        rows = "".join(
            f"<tr><td>{row.rank}</td><td>{escape(printable(row.option))}</td>"
            f"<td>{row.strength:+.2f} ± {row.high - row.strength:.2f}</td></tr>"
            for row in group[:_NOTEBOOK_ROWS]
        )
        parts.append(f"<table><tr><th>Rank</th><th>Option</th><th>Bradley–Terry</th></tr>{rows}</table>")
    # The classes keep a notebook from typesetting a name between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _is_direct(verdict: Findings) -> bool:
    return all(edge.winner == verdict.winner for edge in verdict.witness)


def _margin(verdict: Findings) -> str:
    return f"{50 + 100 * verdict.tolerance:g} to {50 - 100 * verdict.tolerance:g}"


def _given(verdict: Findings) -> str:
    """The raters and cases that the answer is limited to, if any."""
    samples = [sample for part in verdict.tallies.parts for sample in part.samples]
    kinds = {sample.kind for sample in samples if sample.given or verdict.scope == "given"}
    sizes = {kind: verdict.sample_sizes.get(f"{kind}s") for kind in KINDS if kind in kinds}
    return listing([f"this {kind}" if n == 1 else f"these {n:,} {kind}s" for kind, n in sizes.items() if n])


def _claim(verdict: Findings) -> Iterator[str]:
    winner, confidence = printable(verdict.winner), percent(verdict.confidence)
    claim = claim_named(verdict.target).statement
    if verdict.impossible:
        yield f"With {confidence} confidence there is no Condorcet winner: each option loses to another."
        yield f"The best guess is {winner}. The copeland target always has a winner."
    elif not verdict.certified:
        yield f"The data do not prove, with {confidence} confidence and tolerance {verdict.tolerance:g},"
        yield f"that {winner} is {claim}."
    elif verdict.outright:
        yield f"Certified with {confidence} confidence and no tolerance:"
        yield f"{winner} beats every rival." if _is_direct(verdict) else f"{winner} is {claim}."
    elif _is_direct(verdict):
        yield f"Certified with {confidence} confidence. So {winner} is a safe choice,"
        yield "though it is not shown to be ahead of every rival."
    else:
        yield f"Certified with {confidence} confidence: {winner} is {claim},"
        yield f"if pairs closer than {_margin(verdict)} may be read either way."


def _grounds(verdict: Findings) -> Iterator[str]:
    size, winner = len(verdict.options), verdict.options.index(verdict.winner)
    low, high, wins, ties, losses = played(verdict.records)
    yield f"{counted(verdict.comparisons, 'comparison')} of {counted(size, 'option')}"
    yield f"covered {len(low):,} of {counted(size * (size - 1) // 2, 'pair')}."
    if sizes := [counted(n, kinds.removesuffix("s")) for kinds, n in verdict.sample_sizes.items()]:
        counting = ", each counted once for a pair, so the answer is about others like them"
        yield f"They come from {listing(sizes)}{'' if _given(verdict) else counting}."
    leads, level, trails = rivals_led(verdict.records)[:, winner].tolist()
    others = {"is level with": level, "trails": trails, "has not met": size - 1 - leads - level - trails}
    led = "every rival" if leads == size - 1 else counted(leads, "rival")
    clauses = [f"leads {led}", *(f"{verb} {n:,}" for verb, n in others.items() if n)]
    yield f"Head to head, {printable(verdict.winner)} {listing(clauses)}."
    if verdict.certified and (own := (low == winner) | (high == winner)).any():
        lead = (wins - losses) / (wins + ties + losses) * (2 * (low == winner) - 1)
        rival = verdict.options[(low + high - winner)[own][lead[own].argmin()]]
        yield f"Its worst record is {score_line(*verdict.record(verdict.winner, rival))},"
        yield f"against {printable(rival)}."
    elif doubtful := [edge for edge in verdict.witness if not edge.proven and edge.wins + edge.losses]:
        edge = min(doubtful, key=lambda edge: edge.margin)
        yield f"The weakest record in its case is {printable(edge.winner)} against {printable(edge.loser)},"
        yield f"{score_line(edge.wins, edge.ties, edge.losses)}."


def _leniency(verdict: Findings) -> Iterator[str]:
    # With uneven orders the plain record is not what was weighed.
    as_weighed = verdict.certified and not verdict.outright and not any(caveats.uneven_orders(verdict))
    if lost := [edge for edge in verdict.witness if as_weighed and edge.margin < -CLEAR_MARGIN]:
        edge = min(lost, key=lambda edge: edge.margin)
        yield f"{printable(edge.winner)} clearly trails {printable(edge.loser)},"
        yield f"{score_line(edge.wins, edge.ties, edge.losses)}, but by less than the tolerance,"
        yield "and the certificate counts that as a win. A smaller tolerance may change the verdict."


def _groups(verdict: Findings) -> Iterator[str]:
    linked = [group for group in verdict.groups if len(group) > 1]
    if len(linked) > 1:
        named = [f"({listing(group, 3)})" for group in linked]
        yield f"No comparison links these {len(linked):,} groups, so they are not ranked against each other:"
        yield f"{listing(named, 4)}."
    if linked and (alone := [group[0] for group in verdict.groups if len(group) == 1]):
        yield f"Never compared: {listing(alone)}."


def _contenders(verdict: Findings) -> Iterator[str]:
    rivals = [option for option in verdict.contenders if option != verdict.winner]
    if rivals and verdict.certified:
        yield f"The certificate shows that {printable(verdict.winner)} is a winner,"
        yield f"not that it is the only one, so it stands without ruling out {listing(rivals, 3)}."
    elif rivals:
        yield f"Other contenders, likeliest first: {listing(rivals)}."


def _cycles(verdict: Findings) -> Iterator[str]:
    if verdict.cycles:
        yield f"Preferences run in a cycle that noise does not explain: {cycle_text(verdict.cycles[0])}."
    if len(verdict.cycles) > 1:
        yield f"There are at least {len(verdict.cycles)} such cycles."


def _disagreement(verdict: Findings) -> Iterator[str]:
    group = verdict.ranking[0] if verdict.ranking else ()
    if own := next((row for row in group if row.option == verdict.winner and row.rank > 1), None):
        winner, top = printable(verdict.winner), printable(group[0].option)
        yield f"The Bradley–Terry ranking disagrees: it puts {top} first and {winner} at rank {own.rank},"
        yield "because it rewards wide margins and not only who beats whom."
        between = verdict.record(verdict.winner, group[0].option)
        yield (
            f"{winner} is {score_line(*between)} against {top}."
            if any(between)
            else "The two have never met."
        )


def _next_step(verdict: Findings) -> Iterator[str]:
    if verdict.certified or verdict.impossible or verdict.tallies.suspects:
        return
    if more := [counted(n, f"more {kinds.removesuffix('s')}") for kinds, n in verdict.more_needed.items()]:
        yield f"Judging the same ones again adds little: a certificate would take about {listing(more)}."
        yield "If only those at hand matter, use --scope given."
    elif verdict.remaining:
        yield "Next, compare {} with {}.".format(*map(printable, verdict.next_pairs[0]))
        yield f"A certificate would take about {counted(verdict.remaining, 'more comparison')}."
