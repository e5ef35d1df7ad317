"""A folder's files, and those that are left out, such as the ones that bpe-viz wrote."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size, plural
from bpe_viz.files.paths import is_hidden
from bpe_viz.files.source import explain, shown_name
from bpe_viz.formats import merge_files, table

_MOST_NAMED = 3
_PAPERWORK = regex.compile(
    r"(?i)(?:read_?me|licen[cs]e|copying|notice|changelog|citation|authors|dataset_\w+"
    r"|state(?=\.json)|(?:md5|sha\d+)sums)(?:[-_.].*)?"
)
_HEAD_BYTES = 4096
_PROJECT = re.compile(rb'\s*\{\s*"format":\s*"bpe-viz-project"')
_LOCK_NAME = re.compile(r"[0-9a-f]{16}\.lock(?:\.rmlock)?")
_MERGES = re.compile(merge_files.SIGNATURE)
_VOCABULARY = re.compile(rb'\s*\{\s*"(?:[^"\\]|\\.)+":\s*\d+\s*,')
_PICTURE = rb"<\?xml[^>]*>\s*<svg.*<desc>Made with bpe-viz</desc>"
_EXPORTS = [*(format.signature for format in table.FORMATS.values()), _PICTURE]
_ANY_EXPORT = re.compile(b"|".join(_EXPORTS), re.DOTALL)


class Skipped(NamedTuple):
    path: Path
    reason: str


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except (OSError, ValueError):
        return 0


def files_in(
    folder: Path, progress: Progress, hides: Callable[[Path, str], bool] = is_hidden
) -> list[Path]:
    """Return the files at any depth in order of name, less the hidden ones."""

    def refuse(error: OSError) -> None:
        raise explain(error, error.filename) from None

    found: list[Path] = []
    for top, folders, names in os.walk(folder, onerror=refuse):
        progress.check()
        parent = Path(top)
        folders[:] = [name for name in folders if not hides(parent, name)]
        found += (parent / name for name in names if not hides(parent, name))
    return sorted(filter(os.path.isfile, found), key=lambda file: file.parts)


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
    """Return the README and similar files of a Parquet data set, which are not its text."""
    shards = {file for file in files if file.suffix.lower() == ".parquet"}
    return [f for f in files if f not in shards and is_paperwork(f)] if shards else []


def paperwork_notice(files: Sequence[Path]) -> str:
    return f"Left out beside the Parquet files: {_first_few([file.name for file in files])}."


def _head(path: Path, data: bytes = b"") -> bytes:
    if data:
        return data[:_HEAD_BYTES].removeprefix(codecs.BOM_UTF8)
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    except OSError:  # reading it as corpus will say why
        return b""


def is_own_file(path: Path, with_exports: bool, data: bytes = b"") -> bool:
    """Recognise a project, an autosave or its lock, and with `with_exports` an export too.

    `data` is the file's content, if the caller has it.
    """
    if path.suffix.lower() == ".bpeviz" or _LOCK_NAME.fullmatch(path.name):
        return True
    head = _head(path, data)
    return bool(_PROJECT.match(head)) or (with_exports and is_export(path, head))


def is_export(path: Path, head: bytes | None = None) -> bool:
    """Recognise an export by its content, since it can have any name."""
    if path.name == "chat_template.jinja":  # which can hold any text
        return is_export(path.with_name("tokenizer_config.json"))
    head = _head(path) if head is None else head
    if path.name.endswith("vocab.json") and _VOCABULARY.match(head):
        # By itself it could be a table of word counts.
        merges = path.with_name(path.name.removesuffix("vocab.json") + "merges.txt")
        return merges.is_file() and bool(_MERGES.match(_head(merges)))
    return bool(_ANY_EXPORT.match(head))


def own_files_notice(files: Sequence[Path]) -> str:
    names = _first_few([file.name for file in files])
    return f"Left out as a project or an export, not corpus: {names}."


def _largest(skipped: Sequence[Skipped]) -> Skipped:
    return max(skipped, key=lambda entry: size_of(entry.path))


def is_mostly_skipped(read: Sequence[Path], skipped: Sequence[Skipped]) -> bool:
    lost = sum(size_of(entry.path) for entry in skipped)
    return lost > 0 and lost > sum(map(size_of, read))


def refuse_paperwork(folder: Path, read: Sequence[Path], skipped: Sequence[Skipped]) -> None:
    """Refuse a folder of which only the README could be read, since its data could not."""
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
