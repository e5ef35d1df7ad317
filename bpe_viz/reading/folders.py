"""A folder's files, and what is said about those that are left out."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.wording import file_size, plural
from bpe_viz.reading.hidden import is_hidden
from bpe_viz.reading.source import explain, shown_name

_MOST_NAMED = 3
_PAPERWORK = regex.compile(
    r"(?i)(?:read_?me|licen[cs]e|copying|notice|changelog|citation|authors|dataset_\w+"
    r"|state(?=\.json)|(?:md5|sha\d+)sums)(?:[-_.].*)?"
)


class Skipped(NamedTuple):
    path: Path
    reason: str


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except (OSError, ValueError):
        return 0


def files_in(
    folder: Path, monitor: Monitor, hides: Callable[[Path, str], bool] = is_hidden
) -> list[Path]:
    """Return the files at any depth in order of name, less the hidden ones."""

    def entries_of(parent: Path) -> list[tuple[Path, os.DirEntry[str]]]:
        monitor.check()
        try:
            with os.scandir(parent) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            raise explain(error, error.filename) from None
        names = sorted((name for name in entries if not hides(parent, name)), reverse=True)
        return [(parent / name, entries[name]) for name in names]

    found, ahead = [], entries_of(folder)
    while ahead:
        path, entry = ahead.pop()
        try:  # the listing knows these without asking for each file
            if entry.is_file():
                found.append(path)
            elif entry.is_dir() and not entry.is_symlink():
                ahead += entries_of(path)
        except OSError:  # such as a link to itself
            continue
    return found


def included(folder: Path, files: Sequence[Path], globs: Sequence[str]) -> list[Path]:
    """A glob matches a file's name or, if it has a slash, its path inside the folder."""

    def matches(file: Path, glob: str) -> bool:
        name = file.relative_to(folder).as_posix() if "/" in glob else file.name
        glob = glob.removeprefix("./")
        return fnmatchcase(name, glob) or fnmatchcase(name, glob.replace("**/", ""))

    found = [file for file in files if not globs or any(matches(file, glob) for glob in globs)]
    if files and not found:
        names = _first_few([file.relative_to(folder).as_posix() for file in files])
        raise BpeVizError(
            f"No file in {shown_name(folder)} matches {' or '.join(globs)}. It holds {names}."
        )
    return found


def _first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return shown_name(", ".join(names[:_MOST_NAMED])) + more


def is_paperwork(file: Path) -> bool:
    return bool(_PAPERWORK.fullmatch(file.name))


def paperwork_beside_parquet(files: Sequence[Path]) -> list[Path]:
    """A data set from a hub comes with a README and the like, which are not its text."""
    shards = {file for file in files if file.suffix.lower() == ".parquet"}
    return [f for f in files if f not in shards and is_paperwork(f)] if shards else []


def paperwork_notice(files: Sequence[Path]) -> str:
    return f"Left out beside the Parquet files: {_first_few([file.name for file in files])}."


def own_files_notice(files: Sequence[Path]) -> str:
    names = _first_few([file.name for file in files])
    return f"Left out as a project or an export, not corpus: {names}."


def _largest(skipped: Sequence[Skipped]) -> Skipped:
    return max(skipped, key=lambda entry: size_of(entry.path))


def is_mostly_skipped(read: Sequence[Path], skipped: Sequence[Skipped]) -> bool:
    lost = sum(size_of(entry.path) for entry in skipped)
    return lost > 0 and lost > sum(map(size_of, read))


def refuse_paperwork(folder: Path, read: Sequence[Path], skipped: Sequence[Skipped]) -> None:
    """A data set in a format that we cannot read still has a README that we can."""
    if is_mostly_skipped(read, skipped) and all(map(is_paperwork, read)):
        but = f" but {_first_few([file.name for file in read])}" if read else ""
        raise BpeVizError(
            f"{shown_name(folder)} holds no text file{but}. "
            f"{plural(len(skipped), 'file')} could not be read: {_largest(skipped).reason}"
        )


def skip_notices(folder: Path, read: Sequence[Path], skipped: Sequence[Skipped]) -> list[str]:
    if len(skipped) <= _MOST_NAMED:
        notices = [f"Skipped: {entry.reason}" for entry in skipped]
    else:
        kinds = Counter(entry.path.suffix.lower() or "without a suffix" for entry in skipped)
        counts = _first_few([f"{count:,} {kind}" for kind, count in kinds.most_common()])
        notices = [
            f"Skipped {len(skipped):,} files with no text to read ({counts}). "
            f"The largest: {_largest(skipped).reason}"
        ]
    if is_mostly_skipped(read, skipped):
        kept, lost = sum(map(size_of, read)), sum(size_of(entry.path) for entry in skipped)
        notices[0] = (
            f"Most of {shown_name(folder)} is not in the corpus: only {file_size(kept)} of "
            f"{file_size(kept + lost)}, in {plural(len(read), 'file')}, could be read. {notices[0]}"
        )
    return notices
