"""The ordinary bandit learners, and the sum tree under them, against their definitions."""

import numpy as np
import pytest
from scipy import special, stats

from duelist.chance import stream
from duelist.compiling import Kernel
from duelist.policies.parts.best_draw import best_draw, new_betas, set_bar
from duelist.policies.parts.exp3 import add_score, chance_of, new_weights
from duelist.policies.parts.tsallis_inf import add_loss, new_tsallis, normalise, sample
from duelist.policies.parts.ucb_learner import choose, new_learners, reward, rounds_fixed
from duelist.policies.parts.variates import heads
from tests.policies.twins.reductions import Ucb, tsallis_chances


def follow_ucb(learners, rewards, choices, fixed):
    for turn in range(len(rewards)):
        choices[turn], fixed[turn] = choose(learners, 0), rounds_fixed(learners, 0)
        reward(learners, 0, rewards[turn, choices[turn]], 1)


def follow_tsallis(learner, rate, losses, rng, chances, seen):
    for turn in range(len(losses)):
        normalise(learner, 2 * np.sqrt(turn + 1) / rate)
        for option, loss in enumerate(learner.losses):
            seen[turn, option], chances[turn, option] = (
                loss,
                (learner.now.scale / (loss - learner.now.x)) ** 2,
            )
        option = sample(learner, rng)
        add_loss(learner, option, losses[turn, option])


def follow_weights(weights, changes, chances):
    for turn in range(len(changes)):
        for option in range(changes.shape[1]):
            add_score(weights, option, changes[turn, option])
        for option in range(changes.shape[1]):
            chances[turn, option] = chance_of(weights, option, 0.0)


def tally_best(betas, bar, draws, rng, counts):
    set_bar(betas, bar)
    for _ in range(draws):
        counts[best_draw(betas, rng)] += 1


def toss(rng, tosses, counts):
    for _ in range(20_000):
        counts[heads(rng, tosses)] += 1


FOLLOW_UCB, FOLLOW_TSALLIS = Kernel(follow_ucb, "ucb"), Kernel(follow_tsallis, "tsallis")
TALLY_BEST, TOSS = Kernel(tally_best, "best"), Kernel(toss, "coins")


def reversing_coins(size, rounds):
    """The options swap places halfway, so that a leader is held through a long losing streak."""
    chances = np.linspace(0, 1, size)
    chances = np.where(np.arange(rounds)[:, None] < rounds // 2, chances, 1 - chances)
    return (np.random.default_rng(0).random((rounds, size)) < chances).astype(float)


@pytest.mark.parametrize("size", [2, 7, 40])
def test_ucb_makes_the_twins_choices(size):
    rewards, learners = reversing_coins(size, 12_000), new_learners(1, size, 3.0, stream(0))
    choices, fixed = np.zeros((2, len(rewards)), np.int64)
    FOLLOW_UCB(learners, rewards, choices, fixed)
    twin = Ucb(learners.order.argsort(), 3.0)
    for choice, row in zip(choices, rewards, strict=True):
        assert choice == twin.choose(0)
        twin.learn(0, choice, row[choice])
    assert fixed.max() > 1


@pytest.mark.parametrize(("size", "rate"), [(2, 2.0), (40, 2.0), (7, 50.0), (7, 0.01)])
def test_tsallis_series_loses_no_precision(size, rate):
    losses = reversing_coins(size, 10_000)
    chances, seen = np.zeros((2, *losses.shape))
    FOLLOW_TSALLIS(new_tsallis(size), rate, losses, stream(0), chances, seen)
    etas = rate / np.sqrt(np.arange(1, len(losses) + 1))[:, None]
    np.testing.assert_allclose(chances, tsallis_chances(seen, etas), rtol=1e-10)


def test_a_weight_comes_back_from_underflow():
    changes = np.repeat([[1, -1, 0], [-1, 1, 0], [-1, -1, -1]], 2000, axis=0) * 0.75
    chances = np.zeros(changes.shape)
    Kernel(follow_weights, "weights")(new_weights(3), changes, chances)
    np.testing.assert_allclose(chances, special.softmax(changes.cumsum(0), 1), rtol=1e-8, atol=1e-100)


@pytest.mark.parametrize("bar", [0.0, 0.45, 0.55, 0.62, 0.9])
def test_best_draw_has_one_law_wherever_the_bar_is(bar):
    shapes = np.array([[300, 280], [40, 45], [1, 4], [1.5, 3], [20, 35], [9, 10], [1, 1.2]])
    betas, counts = new_betas(len(shapes), 1.0), np.zeros(len(shapes))
    betas.shapes[:] = shapes
    TALLY_BEST(betas, bar, 400_000, stream(0), counts)
    laws, grid = stats.beta(*shapes.T), np.linspace(0.2, 1, 20_001)[:, None]
    below = laws.cdf(grid)
    steps = np.diff(np.log(below), axis=0)
    exact = np.diff(below.prod(1)) @ (steps / steps.sum(1, keepdims=True))
    assert stats.chisquare(counts, exact / exact.sum() * counts.sum()).pvalue > 1e-3


@pytest.mark.parametrize("tosses", [1, 60, 61, 200])
def test_heads_are_binomial(tosses):
    counts = np.zeros(tosses + 1)
    TOSS(stream(0), tosses, counts)
    assert (
        np.abs(counts.cumsum() / counts.sum() - stats.binom.cdf(range(tosses + 1), tosses, 0.5)).max() < 0.012
    )
