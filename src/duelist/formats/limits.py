"""How large and how deep a file may be. Each limit bounds the memory or the time that reading it takes."""

from duelist.errors import DuelistError

MIB = 2**20
MAX_ROW_BYTES = 8 * MIB
MAX_COLUMNS = 16_384
MAX_DEPTH = 128
"""How deep JSON may be nested. Python copies and stores such values well within its own limit."""
MAX_SIDE = 5_000
"""The most options in a matrix file or on a ballot, where memory grows as their square."""
MAX_EXPANSION = 100
"""How many times its own size a compressed file may unpack to."""

TOO_LONG = f"it is longer than {MAX_ROW_BYTES // MIB} MiB, the limit for one row; shorten or remove it"
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep, the limit; flatten it"


def check_unpacked(size: int, packed: int, always_allowed: int, name: str) -> None:
    if size > max(always_allowed, MAX_EXPANSION * packed):
        raise DuelistError(
            f"{name}: it unpacks to more than {always_allowed // MIB} MiB and {MAX_EXPANSION} times its "
            "own size, the limit; give the data uncompressed, as CSV for example"
        )


def check_side(side: int, name: str) -> None:
    if side > MAX_SIDE:
        raise DuelistError(
            f"{name}: it has more than {MAX_SIDE:,} options, the limit in this form; use fewer"
        )
