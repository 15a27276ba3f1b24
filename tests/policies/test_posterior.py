import numpy as np
import pytest
from scipy import stats

from duelist.chance import stream
from duelist.compiling import Kernel
from duelist.policies.parts.posterior import add_result, new_posterior
from duelist.policies.parts.variates import beta, beta_above_half, exponential, normal


def fill(rng, a, b, out):
    for k in range(out.shape[1]):
        out[0, k], out[1, k] = beta(rng, a, b), beta_above_half(rng, a, b)
        out[2, k], out[3, k] = exponential(rng), normal(rng)


def follow(posterior, winners, chances):
    for k in range(len(winners)):
        add_result(posterior, 1, 0, float(winners[k]))
        chances[k, 0], chances[k, 1] = posterior.above[0, 1], posterior.above[1, 0]


FILL, FOLLOW = Kernel(fill, "draws"), Kernel(follow, "tails")


def draws(a, b, count):
    out = np.empty((4, count))
    FILL(stream(0), float(a), float(b), out)
    return out


@pytest.mark.parametrize(
    ("a", "b"), [(1, 1), (1, 2), (2, 1), (1.5, 7), (30, 31), (30, 34), (5, 90), (1e9, 1e9 + 2e5)]
)
def test_beta_draws_follow_their_laws(a, b):
    plain, above, _, _ = draws(a, b, 50_000)
    law = stats.beta(a, b)
    if a > 1e6:  # SciPy is slow here.
        plain, above = plain[:3000], above[:3000]
    assert stats.kstest(plain, law.cdf).pvalue > 1e-3
    assert stats.kstest(law.sf(above) / law.sf(0.5), "uniform").pvalue > 1e-3


@pytest.mark.parametrize(("row", "law"), [(2, stats.expon), (3, stats.norm)])
def test_ziggurats_are_right_into_the_tails(row, law):
    tail = np.geomspace(1e-5, 0.005, 8)
    cuts = np.concatenate([[0], tail, np.linspace(0.01, 0.99, 99), 1 - tail[::-1], [1]])
    counts, _ = np.histogram(law.cdf(draws(1, 1, 2_000_000)[row]), cuts)
    assert stats.chisquare(counts, np.diff(cuts) * counts.sum()).pvalue > 1e-3


@pytest.mark.parametrize(
    "phases",
    [[(0.5, 3_000_000)], [(0.6, 20_000)], [(0.0, 1500), (1.0, 4000), (0.3, 9000)]],
    ids=["level", "far tail", "back from underflow"],
)
def test_chance_of_each_side_keeps_its_relative_accuracy(phases):
    rng = np.random.default_rng(0)
    winners = np.concatenate([rng.random(count) < chance for chance, count in phases]).astype(np.int64)
    chances = np.empty((len(winners), 2))
    FOLLOW(new_posterior(2), winners, chances)
    looks = np.unique(np.geomspace(1, len(winners), 2000).astype(int)) - 1
    a, b = np.cumsum(1 - winners)[looks] + 1, np.cumsum(winners)[looks] + 1
    expected = np.column_stack([stats.beta.cdf(0.5, b, a), stats.beta.cdf(0.5, a, b)])
    np.testing.assert_allclose(chances[looks], expected, rtol=1e-8, atol=1e-250)
