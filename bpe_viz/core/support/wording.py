"""Numbers and lists as they stand in a sentence."""

import errno
import sys


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def signed(number: float, digits: int) -> str:
    """Format a number with a typographic minus sign in place of a hyphen."""
    return f"{number:,.{digits}f}".replace("-", "−")


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def file_size(size: int) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= max(factor, 10_000):
            return f"{size / factor:.3g} {unit}" if size < 999 * factor else f"1,000 {unit}"
    return plural(size, "byte")


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def steps_taken(step: int, prunes: bool) -> str:
    return plural(step, "round" if prunes else "merge")


def cause_of(error: Exception) -> str:
    """Say why a file could not be read or written, as the end of a sentence."""
    cause = (getattr(error, "strerror", None) or str(error)).lower().rstrip(".")
    # Windows locks an open file, and reports that as it does a lack of rights.
    if sys.platform == "win32" and getattr(error, "errno", None) == errno.EACCES:
        return f"{cause}. It may be open in another program"
    return cause
