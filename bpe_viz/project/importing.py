"""Opening what the user names: a file, a folder, or a tokenizer to download."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bpe_viz.core import limits
from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot, as_snapshot
from bpe_viz.formats.base import Hints, NotReproducible, TokenizerFile
from bpe_viz.formats.opening import (
    file_to_open,
    is_project,
    is_surely_a_tokenizer,
    main_file_of,
    read_tokenizer,
)
from bpe_viz.formats.published import PUBLISHED
from bpe_viz.project import downloads, hub
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.own_files import is_export
from bpe_viz.reading.source import Source

WELL_KNOWN = {hub.GPT2: "GPT-2", "cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
PROJECT_SUFFIX = ".bpeviz"


@dataclass(frozen=True, eq=False)
class Imported:
    name: str
    tokenizer: BaseTokenizer
    remote: str | None = None  # the name that downloads it again
    notices: tuple[str, ...] = ()
    split_assumed: bool = False
    files: tuple[Path, ...] = ()

    def exact(self) -> Snapshot:
        snapshot = as_snapshot(self.tokenizer)
        if snapshot is None:
            raise not_reproducible(self.name, self.tokenizer.limitation)
        return snapshot


def not_reproducible(name: str, reason: str) -> NotReproducible:
    return NotReproducible(
        f"{name} cannot be reproduced exactly: {reason}. It can only be compared, "
        "through the tokenizers library."
    )


def is_remote(spec: str) -> bool:
    return spec.startswith(hub.PREFIX) or spec in PUBLISHED


def seems_cached(remote: str) -> bool:
    """Quick enough for a menu. Only opening it tells whether the file is sound."""
    if remote.startswith(hub.PREFIX):
        return hub.seems_cached(remote.removeprefix(hub.PREFIX))
    return os.path.isfile(downloads.cache_path(remote))


def open_tokenizer(
    spec: str | Path,
    hints: Hints | None = None,
    monitor: Monitor | None = None,
    *,
    online: bool = True,
    allow_encode_only: bool = False,
) -> Imported:
    monitor, remote = monitor or Monitor(), None
    if isinstance(spec, str) and is_remote(spec) and not os.path.isfile(spec):
        remote, name = spec, WELL_KNOWN.get(spec, spec.removeprefix(hub.PREFIX))
        if spec.startswith(hub.PREFIX):
            path = hub.fetch(spec.removeprefix(hub.PREFIX), monitor, online)
        else:
            path = downloads.fetch(spec, monitor, online)
    else:
        path = file_to_open(Path(spec)) if os.path.isdir(spec) else Path(spec)
        name = os.fsencode(Path(os.path.abspath(spec)).name).decode("utf-8", "replace")
    monitor.report(f"Reading {name}")
    file, notices = _read(path)
    file.hints, file.monitor = hints or Hints(), monitor
    try:
        tokenizer = read_tokenizer(file, allow_encode_only)
    except NotReproducible as error:
        raise not_reproducible(remote or str(path), str(error)) from None
    except BpeVizError as error:
        raise BpeVizError(f"{remote or path} cannot be opened. {error}") from None
    notices += tuple(f"{name}: {notice}" for notice in file.notices)
    files = tuple(source.absolute() for source in (path, *file.companions))
    return Imported(name, tokenizer, remote, notices, file.split_assumed, files)


def _read(path: Path) -> tuple[TokenizerFile, tuple[str, ...]]:
    source = Source.of(path, limits.STORED_FILE)
    if TokenizerFile.if_binary(next(source.blocks(), b"")[:256], path) and (
        file := TokenizerFile.if_binary(b"".join(source.blocks()), path)
    ):
        return file, ()
    text, notices = read_text(source)
    return TokenizerFile(text, path), notices


def _has_corpus_files(folder: Path) -> bool:
    """A tokenizer may have been exported into the folder that it was trained on."""
    return any(
        file.suffix.lower() in (".txt", ".jsonl", ".csv", ".tsv") and not is_export(file)
        for file in folder.glob("*")
        if not file.stem.lower().startswith(("readme", "license", "notice", "merges", "vocab"))
    )


def kind_of(path: Path) -> Literal["project", "tokenizer", "corpus"]:
    """What a dropped or named file is."""
    if os.path.isdir(path):
        return "tokenizer" if main_file_of(path) and not _has_corpus_files(path) else "corpus"
    if not os.path.isfile(path):  # a pipe can be read only once
        return "corpus"
    head = next(Source.of(path, limits.CORPUS_BYTES).blocks(), b"")[:65536]
    if TokenizerFile.if_binary(head, path):
        return "tokenizer"
    utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    file = TokenizerFile(head.decode("utf-16" if utf16 else "utf-8-sig", "replace"), path)
    if is_project(file):
        return "project"
    if is_surely_a_tokenizer(file):
        return "tokenizer"
    return "project" if file.name.endswith(PROJECT_SUFFIX) else "corpus"
