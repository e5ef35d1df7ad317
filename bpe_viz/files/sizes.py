"""Sizes as people write them: 500MB, 1.5 GB, 64k."""

from decimal import Decimal

import regex

from bpe_viz.core.support.errors import BpeVizError

_SIZE = regex.compile(r"(?i)\s*([0-9]{1,18}(?:\.[0-9]{1,18})?)\s*(?:([kmgt])(i)?)?b?\s*")


def parse_size(given: object) -> int:
    """A kB is 1,000 bytes, as in every size that is shown, and a KiB 1,024."""
    size = given if type(given) is int else 0
    if isinstance(given, str) and (match := _SIZE.fullmatch(given)):
        power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
        size = int(Decimal(match[1]) * (1024 if match[3] else 1000) ** power)
    if size < 1:
        raise BpeVizError(f"The sample {given!r} is not a size, such as 200MB, 1.5GB or 50000.")
    return size


def exact_size(size: int) -> str:
    """Write a size so that `parse_size` reads back the same number."""
    for unit, factor in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size % factor == 0:
            return f"{size // factor} {unit}"
    return str(size)
