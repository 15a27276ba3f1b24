"""What a witness must establish, by brute force."""

import itertools

import numpy as np

from duelist.tournament.solutions import winner_set

CERTIFIABLE = ["condorcet", "copeland", "top-cycle", "uncovered", "banks"]


def completions(size, edges):
    free = [pair for pair in itertools.combinations(range(size), 2) if not {pair, pair[::-1]} & set(edges)]
    for turns in itertools.product([1, -1], repeat=len(free)):
        chances = np.eye(size) / 2
        for winner, loser in [*edges, *(pair[::turn] for pair, turn in zip(free, turns, strict=True))]:
            chances[winner, loser] = 1.0
        yield chances


def wins_whatever_else_holds(option, size, edges, target):
    one_way = len({frozenset(edge) for edge in edges}) == len(edges)
    return one_way and all(option in winner_set(each, target) for each in completions(size, edges))


def has_witness(option, size, edges, target):
    """From the definitions, for edges that hold no pair both ways."""
    beats = np.zeros((size, size), bool)
    for edge in edges:
        beats[edge] = True
    rivals = [rival for rival in range(size) if rival != option]
    steps = {"condorcet": 1, "uncovered": 2, "top-cycle": size}
    if target in steps:
        return np.linalg.matrix_power(beats + np.eye(size), steps[target])[option].all()
    if target == "copeland":
        return beats.sum(axis=0)[rivals].min() >= size - 1 - beats[option].sum()
    chains = ((option, *rest) for length in range(size) for rest in itertools.permutations(rivals, length))
    return any(
        all(beats[pair] for pair in itertools.combinations(chain, 2))
        and all(rival in chain or beats[list(chain), rival].any() for rival in rivals)
        for chain in chains
    )


def is_sensible(option, size, edges, outright, target):
    """A Copeland winner must beat every rival, or else no rival can be one that beats all others."""
    rivals = set(range(size)) - {option}
    direct = {(option, rival) for rival in rivals} <= set(edges)
    return target != "copeland" or direct or rivals <= {loser for _, loser in outright}
