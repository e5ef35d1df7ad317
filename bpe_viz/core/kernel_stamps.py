"""Whether numba's cache holds a group of kernels, told without importing numba.

A small file beside the cache says for which sources the group was last loaded. It is only a hint:
numba still checks every entry, and a stamp that turns out wrong is removed.
"""

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_CORE = Path(__file__).parent


def _folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or _CORE / "__pycache__")


def _path(group: str) -> Path:
    installation = zlib.crc32(os.fsencode(_CORE))  # several may share NUMBA_CACHE_DIR
    return _folder() / f"{group}.{sys.implementation.cache_tag}.{installation:08x}.stamp"


@cache
def _sources(group: str) -> bytes:
    """What numba's cache depends on: its own version, and each file's time and size."""
    module, numba = (Path(getattr(find_spec(name), "origin", "")) for name in (group, "numba"))
    files = sorted(module.parent.glob("*.py")) if module.parent.name == "compiled" else [module]
    found = [(file.stat().st_mtime_ns, file.stat().st_size) for file in (numba, *files)]
    return repr(found).encode()


def exists(group: str) -> bool:
    try:
        return _path(group).read_bytes() == _sources(group)
    except OSError:
        return False


def can_be_written() -> bool:
    """Not in a read-only installation, where numba has its cache elsewhere or not at all."""
    nearest = next((at for at in (_folder(), *_folder().parents) if os.path.exists(at)), "")
    return os.access(nearest, os.W_OK)


def write(group: str) -> None:
    if not exists(group):
        with suppress(OSError):
            _folder().mkdir(parents=True, exist_ok=True)
            _path(group).write_bytes(_sources(group))


def remove(group: str) -> None:
    with suppress(OSError):
        _path(group).unlink()
