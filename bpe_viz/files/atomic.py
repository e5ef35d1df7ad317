"""Writing so that a failure or a kill leaves the old file whole."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import cause_of
from bpe_viz.files.compression import compression_named

# Called when all is staged and nothing is replaced yet. If it raises, the old files stay.
LastCheck: TypeAlias = Callable[[], object]


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.tmp")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's errors into a message that says why the path could not be written."""
    try:
        yield
    except BpeVizError:
        raise
    except (OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError):
            # Windows reports a file that stands where a folder should in the same way.
            is_blocked = any(map(os.path.isfile, path.parents))
            cause = "not a directory" if is_blocked else "its folder does not exist"
        else:
            cause = cause_of(error)
        kept = " What was there is unchanged." if os.path.exists(path) else ""
        raise BpeVizError(f"{path} could not be written: {cause}.{kept}") from None


def _stage(staged: Path, data: bytes, like: Path) -> None:
    if like.is_dir():
        raise IsADirectoryError(0, "it is a folder")
    if like.exists() and not os.access(like, os.W_OK):
        raise PermissionError(0, "it is read-only")
    with staged.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    with suppress(OSError):
        shutil.copymode(like, staged)


def _replace(source: Path, target: Path) -> None:
    # On Windows, a virus scanner or an indexer may hold the old file for a moment.
    for pause in (0.05, 0.1, 0.2) if os.name == "nt" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def as_named(path: Path, data: bytes) -> bytes:
    """Compress the data if the file's name asks for that, as `.gz` does."""
    compression = compression_named(path.name)
    return compression.compress(data) if compression else data


@contextmanager
def parents_made(path: Path) -> Iterator[None]:
    """Create a path's missing folders, and remove them again if the writing fails."""
    missing: list[Path] = []
    try:
        with explained(path):
            missing += (folder for folder in path.resolve().parents if not folder.exists())
            for folder in reversed(missing):
                folder.mkdir(exist_ok=True)
        yield
    except BaseException:
        for folder in missing:
            with suppress(OSError, ValueError):
                folder.rmdir()
        raise


def write_file(
    path: Path,
    data: bytes,
    last_check: LastCheck = lambda: None,
    companions: Mapping[Path, bytes] | None = None,
    removed: Sequence[Path] = (),
) -> None:
    """Replace a file and its companions together, and delete the files in `removed`.

    A pipe gets only the data.
    """
    data = as_named(path, data)
    with explained(path):
        if path.is_char_device() or path.is_fifo():  # renaming would destroy it
            last_check()
            path.write_bytes(data)
        else:
            files = {**(companions or {}), path: data}
            resolved = {file.resolve(): content for file, content in files.items()}
            _replace_all(resolved, last_check, removed)


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    last_check: LastCheck = lambda: None,
    removed: Sequence[Path] = (),
) -> None:
    """A new folder appears whole. In an old one, all files are staged before any is replaced."""
    with explained(folder):
        if folder.exists():
            if not folder.is_dir():
                raise NotADirectoryError(0, "it is a file, and this format needs a folder")
            inside = {(folder / name).resolve(): data for name, data in files.items()}
            _replace_all(inside, last_check, removed)
            return
        staged = _beside(folder)
        try:
            staged.mkdir()
            for name, data in files.items():
                _stage(staged / name, data, folder / name)
            last_check()
            _replace(staged, folder)
        finally:
            shutil.rmtree(staged, ignore_errors=True)


def _replace_all(
    files: Mapping[Path, bytes], last_check: LastCheck, removed: Sequence[Path]
) -> None:
    staged = {path: _beside(path) for path in files}
    backups = {path: _beside(path) for path in list(files)[:-1] if path.is_file()}
    done: list[Path] = []
    set_aside: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            _stage(staged[path], data, path)
        for path, backup in backups.items():
            shutil.copy2(path, backup)
        last_check()
        for path in removed:
            _replace(path, aside := _beside(path))
            set_aside[path] = aside
        for path in files:
            _replace(staged[path], path)
            done.append(path)
    except BaseException:
        for path, aside in set_aside.items() if len(done) < len(files) else ():
            os.replace(aside, path)
        for path in done if len(done) < len(files) else ():
            if path in backups:
                os.replace(backups[path], path)
            else:
                path.unlink()
        raise
    finally:
        for leftover in (*staged.values(), *backups.values(), *set_aside.values()):
            with suppress(OSError):
                leftover.unlink()
