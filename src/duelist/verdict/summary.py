"""A verdict in a few plain sentences, the same wherever it is shown."""

from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from duelist.tournament.targets import Target
from duelist.verdict.ruling_out import CLEAR_MARGIN
from duelist.wording import counted, cycle_text, listing, percent, printable, score_line

if TYPE_CHECKING:
    from duelist.verdict.verdict import Verdict

_CLAIMS = {
    Target.CONDORCET: "a Condorcet winner (it beats every rival)",
    Target.COPELAND: "a Copeland winner (no option beats more rivals)",
    Target.TOP_CYCLE: "in the top cycle (a chain of wins leads from it to every rival)",
    Target.UNCOVERED: "in the uncovered set (it beats each rival, or beats an option that does)",
    Target.BANKS: "in the Banks set (it heads a chain of wins that no option beats entirely)",
}
_NOTEBOOK_ROWS = 10


def headline(verdict: "Verdict") -> str:
    if not verdict.comparisons and not verdict.certified:
        return "No comparisons yet"
    if verdict.impossible:
        return "No option beats every other"
    winner = printable(verdict.winner)
    return f"{winner} wins" if verdict.certified else f"{winner} is the best guess, not certified"


def sentences(verdict: "Verdict") -> list[str]:
    """What follows the headline, a topic to each entry."""
    if not verdict.comparisons and not verdict.certified:
        return [f"Any of the {len(verdict.options):,} options could win.", *map(printable, verdict.notes)]
    topics = [
        _claim,
        _grounds,
        _leniency,
        _groups,
        _contenders,
        _cycles,
        _disagreement,
        _position,
        _next_step,
    ]
    return [*filter(None, (" ".join(topic(verdict)) for topic in topics)), *map(printable, verdict.notes)]


def notebook(verdict: "Verdict") -> str:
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


def _claim(verdict: "Verdict") -> Iterator[str]:
    thresholds, winner = verdict.thresholds, printable(verdict.winner)
    claim, confidence = _CLAIMS[thresholds.target], percent(thresholds.confidence)
    if verdict.impossible:
        yield f"With {confidence} confidence there is no Condorcet winner: each option loses to another."
        yield f"The best guess is {winner}. The copeland target always has a winner."
    elif verdict.certified and thresholds.tolerance:
        yield f"Certified with {confidence} confidence: {winner} is {claim},"
        yield f"if pairs within {thresholds.tolerance:g} of a coin flip may be read either way."
    elif verdict.certified:
        yield f"Certified with {confidence} confidence and no tolerance: {winner} is {claim}."
    else:
        yield f"The data do not prove, with {confidence} confidence and tolerance {thresholds.tolerance:g},"
        yield f"that {winner} is {claim}."


def _grounds(verdict: "Verdict") -> Iterator[str]:
    size, records = len(verdict.options), verdict.records
    yield f"{counted(verdict.comparisons, 'comparison')} of {counted(size, 'option')}"
    yield f"covered {len(records.wins):,} of {counted(size * (size - 1) // 2, 'pair')}."
    leads, level, trails = records.pair_scores()[:, verdict.options.index(verdict.winner)].tolist()
    others = {"is level with": level, "trails": trails, "has not met": size - 1 - leads - level - trails}
    led = "every rival" if leads == size - 1 else counted(leads, "rival")
    clauses = [f"leads {led}", *(f"{verb} {n:,}" for verb, n in others.items() if n)]
    yield f"Head to head, {printable(verdict.winner)} {listing(clauses)}."
    if doubtful := [edge for edge in verdict.witness if not edge.proven and edge.wins + edge.losses]:
        edge = min(doubtful, key=lambda edge: edge.margin)
        yield f"The weakest record in its case is {printable(edge.winner)} against {printable(edge.loser)},"
        yield f"{score_line(edge.wins, edge.ties, edge.losses)}."


def _leniency(verdict: "Verdict") -> Iterator[str]:
    if lost := [edge for edge in verdict.witness if verdict.certified and edge.margin < -CLEAR_MARGIN]:
        edge = min(lost, key=lambda edge: edge.margin)
        yield f"{printable(edge.winner)} clearly trails {printable(edge.loser)},"
        yield f"{score_line(edge.wins, edge.ties, edge.losses)}, but by less than the tolerance,"
        yield "and the certificate counts that as a win. A smaller tolerance may change the verdict."


def _groups(verdict: "Verdict") -> Iterator[str]:
    linked = [group for group in verdict.groups if len(group) > 1]
    if len(linked) > 1:
        named = [f"({listing(group, 3)})" for group in linked]
        yield f"No comparison links these {len(linked):,} groups, so they are not ranked against each other:"
        yield f"{listing(named, 4)}."
    if linked and (alone := [group[0] for group in verdict.groups if len(group) == 1]):
        yield f"Never compared: {listing(alone)}."


def _contenders(verdict: "Verdict") -> Iterator[str]:
    rivals = [option for option in verdict.contenders if option != verdict.winner]
    if rivals and verdict.certified:
        yield f"The certificate shows that {printable(verdict.winner)} is a winner,"
        yield f"not that it is the only one, so it stands without ruling out {listing(rivals, 3)}."
    elif rivals:
        yield f"Other contenders, likeliest first: {listing(rivals)}."


def _cycles(verdict: "Verdict") -> Iterator[str]:
    if verdict.cycles:
        yield f"Preferences run in a cycle that noise does not explain: {cycle_text(verdict.cycles[0])}."
    if len(verdict.cycles) > 1:
        yield f"There are at least {len(verdict.cycles)} such cycles."


def _disagreement(verdict: "Verdict") -> Iterator[str]:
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


def _position(verdict: "Verdict") -> Iterator[str]:
    if bias := verdict.position_bias:
        yield "Position bias:" if bias.significant else "No clear position bias:"
        yield f"in an even pair, the option shown first would take {0.5 + bias.advantage:.1%} of the wins"
        yield f"({percent(verdict.confidence)} interval {0.5 + bias.low:.1%} to {0.5 + bias.high:.1%})."


def _next_step(verdict: "Verdict") -> Iterator[str]:
    if verdict.certified or verdict.impossible:
        return
    if verdict.next_pairs:
        yield "Next, compare {} with {}.".format(*map(printable, verdict.next_pairs[0]))
    if verdict.remaining is None:
        yield "No certificate is in reach with these settings."
    elif verdict.remaining:
        yield f"A certificate would take about {counted(verdict.remaining, 'more comparison')}."
