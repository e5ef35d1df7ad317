"""Holding a pattern to an allowance of its own thread's time.

The clock of `regex`'s timeout counts every thread's work and, on Windows, idle time as well. So on
a busy machine it can stop a harmless pattern. Such a search is made again, with a longer timeout.
"""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import regex

from bpe_viz.core.support import limits

T = TypeVar("T")


class _Allowance:
    def __init__(self, seconds: float) -> None:
        self._seconds = self.timeout = seconds
        self.renew()

    def renew(self) -> None:
        self._started = time.thread_time()
        self._earliest_end = time.monotonic() + self._seconds

    def _used(self) -> float:
        return time.thread_time() - self._started

    def check(self) -> None:
        """Raise TimeoutError if the time is up.

        The thread's clock is slow, so it is seldom read.
        """
        if time.monotonic() > self._earliest_end:
            left = self._seconds - self._used()
            if left < 0:
                raise TimeoutError
            self._earliest_end = time.monotonic() + left

    def extend(self) -> None:
        """Allow more time after a timeout, unless this thread really had most of the time."""
        if self._used() > self._seconds / 2:
            raise TimeoutError from None
        self.timeout *= 2


def in_time(search: Callable[..., T], *arguments: object, megabytes: float = 1) -> T:
    """Call a method of a pattern, and raise TimeoutError if it takes too long."""
    allowance = _Allowance(limits.PATTERN_SECONDS * megabytes)
    while True:
        try:
            return search(*arguments, concurrent=True, timeout=allowance.timeout)
        except TimeoutError:
            allowance.extend()


def matches_in_time(compiled: regex.Pattern[str], text: str) -> Iterator[regex.Match[str]]:
    """Yield the matches, and raise TimeoutError if any megabyte takes too long."""
    allowance, horizon = _Allowance(limits.PATTERN_SECONDS), limits.MB
    last = None
    while True:
        position = last[1] if last else 0
        try:
            for match in compiled.finditer(
                text, position, concurrent=True, timeout=allowance.timeout
            ):
                if match.span() == last:  # an empty match, found again after resuming at it
                    continue
                last = match.span()
                yield match
                allowance.check()
                if last[1] > horizon:
                    horizon = last[1] + limits.MB
                    allowance.renew()
                    break
            else:
                return
        except TimeoutError:
            allowance.extend()
