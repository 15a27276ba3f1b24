"""RMED's empirical divergences, kept up to date one duel at a time.

A pair's evidence is N·kl(p, ½). An option's rivals are those that lead or tie it, and its divergence is the
sum of its evidence against them.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.compiling import inlined

LEAST_REGRET = 0.01
_COUNTS = np.arange(2.0**15)
_N_LOG_N = _COUNTS * np.log(np.maximum(_COUNTS, 1))


class Now(Variables):
    leader: int


class Divergences(NamedTuple):
    order: Ints
    """Breaks ties."""
    wins: Floats
    rates: Floats
    evidence: Floats
    """Held in the row of the option that trails; 0 in the other."""
    rivals: Ints
    rival_counts: Ints
    totals: Floats
    n_log_n: Floats
    now: Now


def new_divergences(order: Ints) -> Divergences:
    size = len(order)
    wins, rates, evidence = np.zeros((3, size, size))
    rates += 0.5
    rivals, rival_counts = np.empty((size, size), np.int32), np.zeros(size, np.int64)
    return Divergences(
        order, wins, rates, evidence, rivals, rival_counts, np.zeros(size), _N_LOG_N, Now(leader=order[0])
    )


@inlined
def add_win(table: Divergences, winner: int, loser: int) -> None:
    won, lost = table.wins[winner, loser] + 1, table.wins[loser, winner]
    duels = won + lost
    table.wins[winner, loser] = won
    table.rates[winner, loser], table.rates[loser, winner] = won / duels, lost / duels
    if won == lost or duels == 1:
        table.rivals[loser, table.rival_counts[loser]] = winner
        table.rival_counts[loser] += 1
    elif won == lost + 1:
        drop_rival(table, winner, loser)
    evidence = n_log_n(table, won) + n_log_n(table, lost) - n_log_n(table, duels) + duels * math.log(2)
    # Multiples of 2⁻³⁰ add exactly, so the running totals do not drift.
    evidence = 0.0 if won == lost else np.rint(evidence * 2.0**30) * 2.0**-30
    behind = loser if won > lost else winner
    ahead = winner + loser - behind
    change = evidence - table.evidence[behind, ahead]
    table.evidence[behind, ahead] = evidence
    table.totals[behind] += change
    now = table.now
    if table.totals[behind] < table.totals[now.leader]:
        now.leader = behind
    elif behind == now.leader and change > 0:
        for option in table.order:
            if table.totals[option] < table.totals[now.leader]:
                now.leader = option


@inlined
def n_log_n(table: Divergences, count: float) -> float:
    return float(table.n_log_n[int(count)]) if count < len(table.n_log_n) else count * math.log(count)


@inlined
def drop_rival(table: Divergences, option: int, rival: int) -> None:
    table.rival_counts[option] -= 1
    place = 0
    while table.rivals[option, place] != rival:
        place += 1
    table.rivals[option, place] = table.rivals[option, table.rival_counts[option]]


@inlined
def worst_rival(table: Divergences, option: int) -> int:
    """The rival against which the option has its lowest win rate."""
    worst, lowest = option, math.inf
    for place in range(table.rival_counts[option]):
        rival = table.rivals[option, place]
        if table.rates[option, rival] < lowest:
            worst, lowest = rival, table.rates[option, rival]
    return worst


@inlined
def cheapest_rival(table: Divergences, option: int) -> int:
    """The paper's b*: who rules the option out at least regret per unit of evidence; else the leader."""
    leader = table.now.leader
    cheapest, least = leader, math.inf
    for place in range(table.rival_counts[option]):
        rival = table.rivals[option, place]
        regret = max(table.rates[leader, option] + table.rates[leader, rival] - 1, LEAST_REGRET)
        spent = regret * (table.wins[option, rival] + table.wins[rival, option])
        evidence = table.evidence[option, rival]
        if evidence > 0 and spent < least * evidence:
            cheapest, least = rival, spent / evidence
    return int(cheapest)
