"""Rank seven ways to play the dice game Pig, from games that they really play.

On each turn a player rolls a die as often as they dare. A 1 loses the turn's points, and holding banks them.
The first to 100 wins. Each of these players holds once a turn is worth a fixed number of points.
"""

import random

import duelist

HOLDS_AT = {f"hold at {points}": points for points in (4, 8, 12, 20, 45, 60, 100)}
GOAL = 100


def turn(enough: int, dice: random.Random) -> int:
    points = 0
    while points < enough:
        if (roll := dice.randint(1, 6)) == 1:
            return 0
        points += roll
    return points


def play(duel: duelist.Duel) -> object:
    """The judge: one game. Starting is an advantage, but the study draws who starts."""
    dice, banked = random.Random(duel.id), {duel.first: 0, duel.second: 0}
    while True:
        for player in banked:
            banked[player] += turn(min(HOLDS_AT[player], GOAL - banked[player]), dice)
            if banked[player] >= GOAL:
                return player


if __name__ == "__main__":
    verdict = duelist.rank(HOLDS_AT, play, budget=5000, seed=1)
    print(verdict, end="\n\n")
    for row in verdict.ranking[0]:
        print(
            f"{row.option:12} rank {row.rank_low} to {row.rank_high}, {row.chance_best:4.0%} to be the best"
        )
