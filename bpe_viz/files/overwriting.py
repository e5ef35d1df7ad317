"""Files that a save must not replace: its own inputs, and what someone else has changed."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError


class ChangedOnDisk(BpeVizError):
    """The file is no longer what was last opened or saved here."""


def _identity(path: Path) -> tuple[int, int] | None:
    """Identify a regular file, however its path is spelled and through any link."""
    try:
        status = os.fstat(0) if str(path) == "-" else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_among(path: Path, files: Collection[Path]) -> bool:
    """Tell whether a path is one of the files. `-` means the file behind standard input."""
    identity = _identity(path)
    return identity is not None and identity in map(_identity, files)


def refuse_overwriting(targets: Iterable[Path], inputs: Collection[Path]) -> None:
    for target in targets:
        # Writing resolves the path, so `missing/../a` reaches `a` too.
        with suppress(ValueError):
            target = Path(os.path.realpath(target))
        if is_among(target, inputs):
            raise BpeVizError(
                f"{target} is one of the inputs, and would be lost. Choose another name."
            )


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_on_disk(path: Path) -> str | None:
    """Return the digest of the file's content, or None if there is no file to lose."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None
