"""The same loop, run by Python, for policies that are not compiled."""

import random
from collections.abc import Callable
from functools import cache
from operator import index
from typing import Any

from duelist.chance import FOREVER, Rng
from duelist.compiling import Kernel, bind, is_compiled
from duelist.errors import DuelistError
from duelist.policies.protocol import Policy
from duelist.simulation.loop import Arena, Run, advance


def python_loop(policy: Policy, size: int, judge_rng: Rng) -> Callable[[Any, Arena, Run, int], bool]:
    """`advance` for one run, with each of the policy's choices checked."""
    select, observe = (
        _kernel(part, policy.name) if is_compiled(part) else part for part in (policy.select, policy.observe)
    )
    judge = random.Random(judge_rng.tobytes())

    def checked_select(state: Any, t: int, rng: Rng) -> tuple[int, int, int]:
        choice: Any = select(state, int(t), rng)
        try:
            a, b, rounds = map(index, choice if len(choice) == 3 else (*choice, 1))
            if 0 <= a < size and 0 <= b < size and (rounds == 1 or (a == b and rounds > 1)):
                return a, b, min(rounds, FOREVER)
        except (TypeError, ValueError):
            pass
        raise DuelistError(
            f"policy {policy.name} chose {choice!r} in round {t}: select must return two options "
            f"from 0 to {size - 1}, or one option twice and a number of rounds"
        )

    return bind(advance, select=checked_select, observe=observe, uniform=lambda _: judge.random())


@cache
def _kernel(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    return Kernel(function, name, eager=True)
