import numpy as np
import pytest
from scipy.optimize import linprog

from duelist.compiling import Kernel
from duelist.policies.ecw_rmed.empirical import find_winners, new_empirical, update
from duelist.policies.ecw_rmed.plan import new_plans, plan_cost
from duelist.tournament.built_in import built_in
from tests.policies.instances import INSTANCES, scattered
from tests.policies.stepping import follow, steps
from tests.policies.twins.ecw_rmed import Estimate, ecw_rmed


@pytest.mark.parametrize("instance", INSTANCES)
def test_makes_the_textbook_choices(instance):
    chances = INSTANCES[instance]
    follow(ecw_rmed(len(chances)), steps("ecw-rmed", chances, 3000, seed=1)[1])


@pytest.mark.parametrize("seed", range(4))
def test_follows_the_textbook_while_pairs_keep_changing_hands(seed):
    chances = 0.5 + (scattered(10, seed, 0) - 0.5) / 2
    follow(ecw_rmed(10, alpha=1, beta=0.03), steps("ecw-rmed:alpha=1,beta=0.03", chances, 1200, seed)[1])


def cost_under(plans, table, chances, w):
    for a in range(len(chances)):
        for b in range(a):
            update(table, a, b, chances[a, b], chances[b, a])
    find_winners(table)
    return plan_cost(plans, table, w)


compiled_cost_under = Kernel(cost_under, "a plan's cost")


def planned(chances, w):
    return compiled_cost_under(new_plans(len(chances)), new_empirical(len(chances)), np.array(chances), w)


def lower_bound(chances, w):
    """The linear program of Komiyama, Honda and Nakagawa, over all of the constraints."""
    truth = Estimate(chances)
    pairs = [tuple(each) for each in np.argwhere(truth.beats)]
    rows = [[-float(each in constraint) for each in pairs] for constraint in truth.constraints(w)]
    return linprog([truth.cost[each] for each in pairs], rows, [-1] * len(rows), bounds=(0, 1)).fun


def test_plan_and_bound_for_a_winner_above_a_cycle():
    chances = built_in("cyclic4").chances
    assert planned(chances, 0) == pytest.approx(49.663, abs=1e-3)
    assert lower_bound(chances, 0) == pytest.approx(27.549, abs=1e-3)


def test_plan_is_optimal_when_there_are_several_winners():
    instances = [each for seed in range(40) if len(Estimate(each := scattered(6, seed)).winners) > 1]
    assert len(instances) > 10
    for chances in instances:
        winners = Estimate(chances).winners
        best = min(lower_bound(chances, w) for w in winners)
        assert min(planned(chances, w) for w in winners) == pytest.approx(best)
