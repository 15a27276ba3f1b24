import math

import numpy as np
import pytest
from scipy.stats import chisquare

from duelist.errors import DuelistError
from duelist.policies.beat_the_mean import recommend
from tests.policies.harness import play
from tests.policies.instances import INSTANCES
from tests.policies.stepping import steps
from tests.policies.twins.beat_the_mean import beat_the_mean


def follow_twin(spec, chances, horizon, twin):
    """Whether the run stopped. The state's counts tell who began each duel, which the loop does not."""
    state, duels = steps(spec, chances, horizon, seed=3)
    initiators, opponents = next(twin)
    before = state.against.copy()
    for _ in duels:
        added, before = state.against - before, state.against.copy()
        ((a, b),) = np.argwhere(added[..., 0])
        assert a in initiators and b in opponents
        try:
            initiators, opponents = twin.send((a, b, added[a, b, 1]))
        except StopIteration as stop:
            assert set(duels) in [{(answer, answer)} for answer in stop.value]
            return True
    return False


@pytest.mark.parametrize("instance", INSTANCES)
def test_online_form_makes_the_textbook_choices(instance):
    chances, horizon = INSTANCES[instance], 6000
    surprise = math.log(2 * horizon * len(chances))
    twin = beat_the_mean(len(chances), lambda n: 0.4 * 1.1**2 * math.sqrt(surprise / n))
    stopped = follow_twin("btm:scale=0.4,gamma=1.1", chances, horizon, twin)
    assert stopped or instance not in ("two", "ordered")


@pytest.mark.parametrize("instance", ["two", "ordered", "ties and certainties"])
def test_pac_form_makes_the_textbook_choices_and_stops(instance):
    chances = INSTANCES[instance]

    def surprise(n):
        return math.log(len(chances) ** 3 * n / 0.1)

    enough = next(n for n in range(1, 10**6) if n == math.ceil(36 / 0.4**2 * surprise(n)))
    twin = beat_the_mean(len(chances), lambda n: 3 * math.sqrt(surprise(enough) / n), enough)
    assert follow_twin("btm:pac=true,epsilon=0.4,delta=0.1", chances, 20_000, twin)


def test_opponents_are_uniform_and_a_self_duel_is_a_fair_coin():
    _, state = play("btm", np.full((4, 4), 0.5), 100_000, traced=False)
    wins = state.against[..., 1]
    assert chisquare(np.append(wins, state.against[..., 0] - wins)).pvalue > 0.001


def test_answers_with_the_best_mean_before_any_elimination():
    states = [play("btm", INSTANCES["ordered"], 3000, seed, traced=False)[1] for seed in range(10)]
    assert {(state.now.left, recommend(state)) for state in states} == {(5, 2)}


def test_epsilon_without_pac_is_refused():
    with pytest.raises(DuelistError, match="pac=true"):
        play("btm:epsilon=0.1", INSTANCES["two"], 10)
