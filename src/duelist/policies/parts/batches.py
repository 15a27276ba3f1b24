"""The batches of MergeRUCB and MergeDTS: options are eliminated within a batch, and batches merge."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Ints, Variables
from duelist.compiling import compiled, inlined


class Now(Variables):
    batches: int
    alive: int
    merge_at: int
    largest: int


class Batches(NamedTuple):
    members: Ints
    """Each row begins with the `sizes[row]` options of a batch."""
    sizes: Ints
    rows: Ints
    """Begins with the rows of the `now.batches` batches, in the order of their turns."""
    now: Now


def new_batches(order: Ints, batch_size: int) -> Batches:
    size = len(order)
    batch_size = min(batch_size, size)
    row, column = np.divmod(np.arange(size), batch_size)
    members = np.zeros((row[-1] + 1, size), np.int32)
    members[row, column] = order
    now = Now(batches=len(members), alive=size, merge_at=size // 2, largest=3 * batch_size // 2)
    return Batches(members, np.bincount(row), np.arange(len(members)), now)


@inlined
def row_for(batches: Batches, t: int, sure: Flags, sure_losses: Ints) -> int:
    """This round's batch, rid of options that a batch-mate surely beats. Only the winner is ever alone."""
    now = batches.now
    if now.alive <= now.merge_at:
        _next_stage(batches)
    while True:
        turn = t % now.batches if now.batches > 1 else 0
        row = batches.rows[turn]
        for place in range(batches.sizes[row] - 1, -1, -1):
            if sure_losses[batches.members[row, place]] > 0:
                _drop_if_beaten(batches, row, place, sure)
        if batches.sizes[row] > 1 or now.batches == 1:
            return int(row)
        _join(batches, turn, (turn + 1) % now.batches)


@inlined
def _drop_if_beaten(batches: Batches, row: int, place: int, sure: Flags) -> None:
    batch = batches.members[row, : batches.sizes[row]]
    for mate in batch:
        if sure[mate, batch[place]]:
            batch[place] = batch[-1]
            batches.sizes[row] -= 1
            batches.now.alive -= 1
            return


@compiled
def _next_stage(batches: Batches) -> None:
    """Sort the batches by size, and join each smallest to the largest that has room for it."""
    rows, sizes, now = batches.rows, batches.sizes, batches.now
    now.merge_at //= 2
    for last in range(1, now.batches):
        place = last
        while place > 0 and sizes[rows[place - 1]] < sizes[rows[place]]:
            rows[place - 1], rows[place] = rows[place], rows[place - 1]
            place -= 1
    large = 0
    while large < now.batches - 1:
        if sizes[rows[large]] + sizes[rows[now.batches - 1]] <= now.largest:
            _join(batches, now.batches - 1, large)
        large += 1


@compiled
def _join(batches: Batches, turn: int, into: int) -> None:
    source, row = batches.rows[turn], batches.rows[into]
    for option in batches.members[source, : batches.sizes[source]]:
        batches.members[row, batches.sizes[row]] = option
        batches.sizes[row] += 1
    batches.sizes[source] = 0
    batches.now.batches -= 1
    for later in range(turn, batches.now.batches):
        batches.rows[later] = batches.rows[later + 1]
