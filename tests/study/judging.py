"""Judges and bookkeeping for the study tests."""

import random
from collections import Counter

from duelist import Study
from duelist.evidence.pairs import played

NAMES = ["ash", "birch", "cedar", "elm"]


def ladder(order, chance=0.8, seed=0):
    """A judge by which the option earlier in `order` wins with that chance."""
    draw = random.Random(seed).random

    def judge(duel):
        better, worse = sorted((duel.first, duel.second), key=order.index)
        return better if draw() < chance else worse

    return judge


def play(study, judge, count):
    duels = []
    for _ in range(count):
        duels.append(duel := study.ask())
        study.tell(duel, judge(duel))
    return duels


def play_out(study, judge, limit=20_000):
    for _ in range(limit):
        if study.finished:
            return study.verdict()
        play(study, judge, 1)
    raise AssertionError("the study did not finish")


def points(study):
    """What each option took from each other, by the verdict."""
    verdict, taken = study.verdict(), Counter()
    for a, b, wins, ties, losses in zip(*played(verdict.records), strict=True):
        taken[verdict.options[a], verdict.options[b]] += wins + ties / 2
        taken[verdict.options[b], verdict.options[a]] += losses + ties / 2
    return {pair: round(value, 6) for pair, value in taken.items() if round(value, 6)}


def reopened(study, storage):
    return study if storage is None else Study.open(storage)
