"""The likely policy, judged by the model and by the truth."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.ranking import GENERATED, ROUND_ROBIN, Game, likely_study, likely_winner, question, quirky
from duelist import load_matrix
from duelist.chance import stream
from duelist.compiling import Kernel
from duelist.errors import DuelistError
from duelist.evidence.tallies import Tallies
from duelist.model.chances import chance_of_tiers, chance_of_top, chance_of_winner
from duelist.model.likely_cycles import tiered
from duelist.policies import likely
from duelist.policies.protocol import Setup
from duelist.tournament import generators
from duelist.tournament.solutions import winner_set


def _ask(state, rng, strengths, asked, answering):
    for turn in range(len(asked)):
        a, b, _ = likely.select(state, turn + 1, rng)
        asked[turn, 0], asked[turn, 1] = a, b
        if answering:
            likely.observe(state, turn + 1, a, b, 1 / (1 + np.exp(strengths[b] - strengths[a])))
        else:
            likely.pend(state, a, b, 1)


_asking = Kernel(_ask, "the tests' loop")


def ask(state, strengths, count, answering=True):
    asked = np.zeros((count, 2), np.int64)
    _asking(state, stream(1), strengths, asked, answering)
    assert (asked[:, 0] != asked[:, 1]).all()
    return asked


def resumed(strengths, known, duels, top):
    """A state that has absorbed a round robin of the first `known` options."""
    first, second = np.triu_indices(known, 1)
    wins = duels / (1 + np.exp(strengths[second] - strengths[first]))
    tallies = Tallies.of_counts(range(len(strengths)), first, second, wins, 0 * wins, duels - wins)
    setup = Setup(len(strengths), thresholds=question(top), most_pairs=8)
    return likely.make_room(likely.absorb(likely.start(setup, stream(0)), setup, tallies), setup, 500)


def test_a_likely_winner_is_seldom_wrong_and_costs_a_few_hundred_duels():
    duels, wrong = np.mean([likely_winner(generators.graded(12), seed) for seed in range(40)], axis=0)
    assert wrong <= 0.05 and duels < 350


def test_a_ranking_has_fewer_pairs_wrong_than_a_round_robin():
    def wrong(*policy, **parameters):
        games = [Game(quirky(20, 1.5, 0, seed), seed, *policy, **parameters) for seed in range(60)]
        orders = [game.after(600)[1] for game in games]
        tables = [game.chances[np.ix_(order, order)] for game, order in zip(games, orders, strict=True)]
        return np.triu(np.array(tables) < 0.5).sum()

    assert wrong(top=0) < 0.85 * wrong(ROUND_ROBIN)


@pytest.mark.parametrize("seed", range(4))
def test_every_question_is_settled_in_the_end(seed):
    posterior, order = Game(GENERATED["large quirks"](seed), seed, top=1).after(30_000)
    assert chance_of_winner(posterior, order[0], 0.05) > 0.95
    posterior, order = Game(generators.transitive(40, seed), seed, top=3).after(30_000)
    assert chance_of_top(posterior, order[:3], 0.05) > 0.95
    posterior, order = Game(generators.cyclic(6, seed), seed, top=0).after(60_000)
    _, tiers, links = tiered(posterior, order, 0.05, 0.95)
    assert chance_of_tiers(posterior, tiers, 0.05, links) > 0.95
    posterior, order = Game(generators.cyclic(6, seed), seed, top=1).after(10_000)
    chance = chance_of_winner(posterior, order[0], 0.05, lambda m: order[0] in winner_set(m, "top-cycle"))
    assert chance > 0.95 * 0.7  # A winner among cycles gets only seven tenths of the model's chance.


def test_a_newcomer_is_placed_against_its_neighbours():
    strengths = np.append(np.linspace(3, -3, 60), -1.0)
    asked = ask(resumed(strengths, 60, 100, top=0), strengths, 200)
    rivals = asked[(asked == 60).any(axis=1)].min(axis=1)
    assert len(rivals) > 190 and len(set(rivals)) > 8
    assert np.median(np.abs(strengths[rivals] + 1)) < 0.5


@pytest.mark.parametrize("top", [0, 1, 3])
def test_parallel_duels_are_spread(top):
    strengths = np.linspace(1, -1, 30)
    asked = ask(resumed(strengths, 30, 1, top), strengths, 100, answering=False)
    assert max(Counter(map(frozenset, asked.tolist())).values()) <= 20


def test_a_hundred_thousand_options_each_get_an_early_turn():
    state = likely.start(Setup(100_000, thresholds=question(0), most_pairs=20_000), stream(0))
    assert len(np.unique(ask(state, np.zeros(100_000), 20_000))) > 35_000


def test_two_options_have_only_one_pair_to_play():
    for top in 0, 1:
        assert (
            len(ask(likely.start(Setup(2, thresholds=question(top)), stream(0)), np.array([3.0, 0.0]), 5000))
            == 5000
        )


def test_a_top_of_every_option_is_refused():
    with pytest.raises(DuelistError, match="top must be from 1 to 2"):
        likely.start(Setup(3, thresholds=question(3)), stream(0))


def test_a_leader_that_loses_by_just_the_tolerance_is_not_pursued_for_ever():
    """With this seed the second best of a ladder in steps of 0.05 looks much the strongest."""
    assert likely_study(load_matrix("arithmetic10").chances, 10_103).comparisons < 2500


def test_a_winner_among_cycles_is_found_though_it_is_weak_by_strength():
    chances = load_matrix("hudry").chances
    assert [likely_study(chances, seed).winner for seed in range(3)] == [0, 0, 0]
