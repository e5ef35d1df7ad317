"""How kernels are compiled and cached.

numba notices a change only in a kernel's own file, so kernels never call across files.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_uncached: list[str] = []


def kernel(function: F) -> F:
    """An entry point. It runs without the GIL, and allocates nothing."""
    options = {"nogil": True, "_nrt": False, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        _uncached.append(function.__name__)
        return cast(F, numba.njit(**options)(function))


def helper(function: F) -> F:
    """Called only by kernels. Without numba's runtime, passing arrays costs no reference counts."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def can_cache() -> bool:
    return not _uncached


class _NotCached(Exception):
    pass


class _Refusal(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def on_start(self, _: object) -> None:
        if threading.get_ident() == self._thread:
            raise _NotCached

    def on_end(self, _: object) -> None:
        pass


def runs_from_cache(call: Callable[[], None]) -> bool:
    """Make the call, unless that would compile something."""
    try:
        with event.install_listener("numba:compile", _Refusal()):
            call()
    except _NotCached:
        return False
    return True
