"""Two neighbouring tokens, by id."""

from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
Merge: TypeAlias = tuple[int, int, int]  # left id, right id, the id they make


def packed(pair: Pair) -> int:
    """Pack a pair into one number, which sorts as the pair does."""
    return pair[0] << 32 | pair[1]


def unpacked(key: int) -> Pair:
    return int(key) >> 32, int(key) & 0xFFFFFFFF
