import itertools

import numpy as np
import pytest

from duelist import DuelistError, load_matrix, simulate, winners
from duelist.claims.registry import claim_named
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.proof.ledger import Ledger
from duelist.tournament.targets import Target
from duelist.verdict.decide import decide
from tests.evidence.definitions import CERTIFIABLE, has_witness, is_sensible, wins_whatever_else_holds


def tallies_of(size, rows):
    """From rows of (first, second, wins, ties, losses)."""
    first, second, *counts = np.array(rows, float).reshape(-1, 5).T
    return Tallies.of_counts(range(size), first.astype(int), second.astype(int), *counts)


def expected_tallies(chances, duels):
    pairs = itertools.combinations(range(len(chances)), 2)
    return tallies_of(
        len(chances), [(a, b, duels * chances[a, b], 0, duels * chances[b, a]) for a, b in pairs]
    )


def claims(verdict):
    return [(edge.winner, edge.loser) for edge in verdict.witness]


@pytest.mark.parametrize("target", CERTIFIABLE)
def test_a_certificate_is_given_exactly_when_the_proven_edges_hold_a_witness(target):
    rng, certified = np.random.default_rng(0), 0
    for _ in range(300):
        size = int(rng.integers(2, 7))
        pairs = list(itertools.combinations(range(size), 2))
        kinds = rng.choice(["won", "lost", "tied", "unplayed"], len(pairs), p=[0.35, 0.35, 0.15, 0.15])
        counts = {"won": (99, 0, 0), "lost": (0, 0, 99), "tied": (0, 999, 0), "unplayed": (0, 0, 0)}
        turns = {"won": [1], "lost": [-1], "tied": [1, -1]}
        ways = [
            [pair[::turn] for turn in turns[kind]]
            for pair, kind in zip(pairs, kinds, strict=True)
            if kind in turns
        ]
        rows = [(*pair, *counts[kind]) for pair, kind in zip(pairs, kinds, strict=True)]
        verdict = decide(tallies_of(size, rows), Thresholds(Target(target)))
        outright = [each[0] for each in ways if len(each) == 1]
        readings = itertools.product(*ways)
        assert verdict.certified == any(
            has_witness(option, size, edges, target) and is_sensible(option, size, edges, outright, target)
            for edges in readings
            for option in range(size)
        )
        # Certified or not, the edges shown would make the option named a winner.
        assert len(set(map(frozenset, claims(verdict)))) == len(verdict.witness)
        assert has_witness(verdict.winner, size, claims(verdict), target)
        if verdict.certified:
            certified += 1
            assert set(claims(verdict)) <= set(itertools.chain(*ways))
            assert size > 4 or wins_whatever_else_holds(verdict.winner, size, claims(verdict), Target(target))
    assert 40 < certified < 290


@pytest.mark.parametrize("target", CERTIFIABLE[1:])
@pytest.mark.parametrize("name", ["hudry", "tennis", "mslr16", "random30", "cyclic40"])
def test_plenty_of_data_certifies_a_true_winner_and_keeps_them_all_in_the_running(name, target):
    matrix = load_matrix(name)
    truth = {matrix.options.index(option) for option in winners(matrix, target)}
    verdict = decide(expected_tallies(matrix.chances, 10**9), Thresholds(Target(target), tolerance=0.0))
    assert verdict.certified
    assert verdict.winner in truth
    assert (verdict.remaining, verdict.next_pairs) == (0, ())
    assert truth <= set(verdict.contenders)
    assert target == "banks" or truth == set(verdict.contenders)


def test_the_best_guess_follows_the_target():
    tallies = expected_tallies(load_matrix("hudry").chances, 12)
    guesses = {
        target: decide(tallies, Thresholds(Target(target), 0.0, 0.9999)) for target in ("copeland", "banks")
    }
    assert not any(verdict.certified for verdict in guesses.values())
    assert guesses["banks"].winner in (1, 2, 3)
    assert decide(expected_tallies(load_matrix("hudry").chances, 100), Thresholds()).winner == 0


def test_a_condorcet_winner_is_declared_impossible_with_the_cycle():
    rows = [(0, 1, 80, 0, 20), (1, 2, 80, 0, 20), (2, 0, 80, 0, 20), (0, 3, 80, 0, 20)]
    verdict = decide(tallies_of(4, rows), Thresholds(Target.CONDORCET))
    assert verdict.impossible
    assert not verdict.certified
    assert verdict.remaining is None
    assert verdict.cycles in [((0, 1, 2),), ((1, 2, 0),), ((2, 0, 1),)]


@pytest.mark.parametrize("target", CERTIFIABLE)
def test_a_narrow_loss_counted_as_a_win_is_owned_up_to_and_rules_no_true_winner_out(target):
    rows = [(0, 1, 5130, 0, 4870), (1, 2, 5130, 0, 4870), (2, 0, 5130, 0, 4870)]
    verdict = decide(tallies_of(3, rows), Thresholds(Target(target)))
    assert verdict.certified
    assert target == "condorcet" or set(verdict.contenders) == {0, 1, 2}
    assert "4,870–5,130, but by less than the tolerance" in str(verdict)
    assert "less than the tolerance" not in str(decide(tallies_of(3, rows), Thresholds(Target(target), 0.0)))


@pytest.mark.parametrize("target", CERTIFIABLE)
def test_a_proven_loss_is_never_counted_as_a_win(target):
    rows = [(0, 1, 5300, 0, 4700), (1, 2, 5300, 0, 4700), (2, 0, 5300, 0, 4700)]
    verdict = decide(tallies_of(3, rows), Thresholds(target))
    assert verdict.impossible if target == "condorcet" else verdict.certified
    assert verdict.impossible or all(edge.wins > edge.losses for edge in verdict.witness)


@pytest.mark.parametrize("size", [2, 3, 4, 6, 8, 50])
@pytest.mark.parametrize("target", CERTIFIABLE)
def test_the_bars_keep_the_union_bound_within_the_error_allowed(size, target):
    bars = claim_named(target).bars
    direct, full, outright = np.exp(bars(size, Thresholds())[1:4])
    wrong = size if target == "condorcet" and size > 2 else size - 1
    others = 0 if target == "condorcet" else (size - 1) * (size - 2) / 2
    changed = sum((n - 1) / np.exp(bars(size, Thresholds(ever_listed=n))[1]) for n in range(2, 1000))
    assert direct <= full
    assert wrong / direct + others / full + changed <= 0.05
    if target == "copeland" and size > 2:
        assert wrong / direct + (size - 1) / outright + changed <= 0.05


def test_tolerances_do_not_chain_past_an_option_that_beats_all_others():
    chances = np.full((6, 6), 0.5)
    chances[0, 1:], chances[1:, 0] = 0.52, 0.48
    for a, b in itertools.permutations(range(1, 6), 2):
        chances[a, b] = 0.9 if (b - a) % 5 < 3 else 0.1
    for duels in 10**3, 10**4, 10**5:
        for order in [0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0]:
            verdict = decide(expected_tallies(chances[np.ix_(order, order)], duels), Thresholds())
            assert order[verdict.winner] == 0
    runs = simulate(
        chances, "uniform", goal="identify", target="copeland", horizon=10**6, rounds=[], runs=100
    )
    assert (runs.answers["uniform"] == 0).mean() >= 0.95


def test_a_cycle_that_noise_explains_is_not_significant():
    rows = [(0, 1, 80, 0, 20), (1, 2, 80, 0, 20), (2, 0, 11, 0, 9)]
    verdict = decide(tallies_of(3, rows), Thresholds(Target.CONDORCET))
    assert (verdict.cycles, verdict.impossible, verdict.winner) == ((), False, 0)
    assert verdict.next_pairs == ((0, 2),)


def test_a_model_never_stands_in_for_a_pair_that_was_not_played():
    chain = [(0, 1, 999, 0, 0), (1, 2, 999, 0, 0)]
    verdict = decide(tallies_of(3, chain), Thresholds(Target.CONDORCET))
    assert (verdict.winner, verdict.certified, verdict.next_pairs) == (0, False, ((0, 2),))
    assert verdict.remaining == verdict.next_pair_comparisons[0] > 0


def test_no_data_gives_a_plan_and_no_certainty():
    verdict = decide(tallies_of(4, []), Thresholds())
    assert (verdict.certified, len(verdict.contenders), len(verdict.next_pairs)) == (False, 4, 3)


@pytest.mark.parametrize("target", CERTIFIABLE[1:])
def test_the_ledger_agrees_with_a_verdict_after_every_answer(target):
    rng, chances = np.random.default_rng(1), load_matrix("cyclic5:seed=2").chances
    thresholds = Thresholds(target, tolerance=0.25)
    ledger, rows, seen = Ledger(5, thresholds, rows=1), [], set()
    for step in range(600):
        a, b = map(int, rng.choice(5, 2, replace=False))
        # The judge changes its mind halfway, so that edges fall as well as rise.
        wins = float(rng.random() < (chances[a, b] if step < 300 else float(chances[a, b] < 0.5)))
        rows.append((a, b, wins, 0, 1 - wins))
        ledger.add(np.array([[a, b, wins, 1]]))
        seen.add(certified := ledger.certified() is not None)
        assert certified == (Ledger.of(tallies_of(5, rows), thresholds).certified() is not None)
    assert len(seen) == 2


def test_borda_is_refused_with_the_targets_that_work():
    with pytest.raises(DuelistError, match="copeland, top-cycle"):
        decide(tallies_of(2, []), Thresholds(Target.BORDA))
