"""How kernels are compiled and cached.

numba notices a change only in a kernel's own file, so kernels never call across files.
"""

import pickle
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event, serialize

F = TypeVar("F", bound=Callable[..., Any])

_uncached: list[str] = []


class _CheckedCache:
    """Stands in for one kernel's cache files, and takes a damaged one for a missing one.

    numba runs the machine code that it finds unchecked, so each entry gets a checksum. Its key
    says so, which keeps it apart from an entry without one.
    """

    def __init__(self, name: str, files: Any) -> None:
        self._name, self._files = name, files

    def load(self, key: object) -> object:
        with suppress(Exception):  # unpickling garbage can raise anything
            entry = self._files.load((key, "crc32"))
            if entry is None:
                return None
            checksum, pickled = entry
            if zlib.crc32(pickled) == checksum:
                return pickle.loads(pickled)
        self.flush()
        return None

    def save(self, key: object, compiled: object) -> None:
        pickled = serialize.dumps(compiled)
        try:
            self._files.save((key, "crc32"), (zlib.crc32(pickled), pickled))
        except Exception:  # a full disk, or a damaged index that could not be discarded
            _uncached.append(self._name)

    def flush(self) -> None:
        """Discard every entry."""
        try:
            self._files.flush()
        except OSError:
            _uncached.append(self._name)


def kernel(function: F) -> F:
    """An entry point. It runs without the GIL, and allocates nothing."""
    options = {"nogil": True, "_nrt": False, "error_model": "numpy"}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        _uncached.append(function.__name__)
        return cast(F, numba.njit(**options)(function))
    with suppress(AttributeError):  # numba has no public hook, and no cache if its JIT is off
        cache = compiled._cache
        cache._cache_file = _CheckedCache(function.__name__, cache._cache_file)
        # Skips loading all that numba can compile: 50 MB that finished machine code never uses.
        cache.load_overload = cache._load_overload
    return cast(F, compiled)


def helper(function: F) -> F:
    """Called only by kernels. Without numba's runtime, passing arrays costs no reference counts."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def outlined(function: F) -> F:
    """A helper off the usual path. Not inlining it saves compile time."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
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
