"""Opening what the user names: a file, a folder, or a tokenizer to download."""

import os
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError, SettingsError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, encode_only
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.corpus.folders import is_export
from bpe_viz.files.decoding import read_text
from bpe_viz.files.paths import is_hidden
from bpe_viz.files.source import Source, shown_name
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.base import Hints, Match, TokenizerFile, file_among
from bpe_viz.formats.common.config import ADDED, CONFIG_FILES, MODEL, SETTINGS
from bpe_viz.formats.common.errors import NeedsSplit, NotReproducible
from bpe_viz.formats.gguf.header import is_gguf, read_header, starts_as_gguf
from bpe_viz.formats.merge_files import MERGES_NAMES, VOCAB_NAMES, partner_of
from bpe_viz.formats.opening import (
    PARTIAL_FILES,
    WORD_LIST,
    file_to_open,
    is_project,
    is_surely_a_tokenizer,
    main_file_of,
    read_tokenizer,
)
from bpe_viz.formats.published import PUBLISHED
from bpe_viz.formats.table import MAIN_FILES, READERS
from bpe_viz.project.importing import downloads, hub, hub_address

WELL_KNOWN = {hub.GPT2: "GPT-2", "cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
PROJECT_SUFFIX = ".bpeviz"
LESSON_SUFFIX = ".toml"
_KEPT_LESSON = regex.compile(r'"version":\s*\d+,\s*"lesson":\s*\{')
_LESSON_PAGES = regex.compile(r"^[ \t]*(?:\[\[\s*pages\b|pages\s*=\s*\[)", regex.MULTILINE)


@dataclass(frozen=True, eq=False)
class Imported:
    name: str
    tokenizer: BaseTokenizer
    remote: str | None = None  # the name that downloads it again
    notices: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    def exact(self) -> Snapshot:
        snapshot = as_snapshot(self.tokenizer)
        if snapshot is None:
            raise not_reproducible(self.name, self.tokenizer.limitation)
        return snapshot

    @property
    def limitations(self) -> tuple[str, ...]:
        """Return a notice if the tokenizer can only encode."""
        reason = self.tokenizer.limitation
        consequence = "the tokenizers library encodes for it, without spans or steps"
        return (encode_only(self.name, reason, consequence),) if reason else ()


class SplitNotKnown(BpeVizError):
    """A file does not store its split. The window asks, and the command line names the flags."""

    def __init__(self, name: str, cause: str, by_name: bool) -> None:
        names = " llama.cpp's names work too, such as --split llama-bpe, qwen2 or gpt-2."
        super().__init__(
            f"{name} cannot be opened as it is. {cause} Give the split that it was trained with "
            "as --split or --pattern, or in Python as split= or pattern= to load()."
            + (names if by_name else "")
        )
        self.name, self.cause, self.by_name = name, cause, by_name


def not_reproducible(name: str, reason: str) -> NotReproducible:
    consequence = "it can encode, decode and be compared, but not be converted or stepped through"
    return NotReproducible(encode_only(name, reason, consequence))


def is_remote(spec: str) -> bool:
    return (
        spec.startswith(hub_address.PREFIX) or hub_address.is_web_address(spec) or spec in PUBLISHED
    )


def seems_cached(remote: str) -> bool:
    """Guess quickly, for a menu's label. Only opening the file tells whether it is sound."""
    if remote in PUBLISHED:
        return os.path.isfile(downloads.cache_path(remote))
    return hub.seems_cached(hub_address.parse(remote))


def _name_of(spec: str | Path) -> str:
    """Every model has a tokenizer.json, so such a file goes by its folder or repository."""
    path = Path(os.path.abspath(spec))
    if path.name.lower() in (*MAIN_FILES, *PARTIAL_FILES) and path.parent.name:
        path = path.parent
    if cached := regex.search(r"/models--([^/]+)/snapshots/[^/]+(.*)", path.as_posix()):
        return cached[1].replace("--", "/") + cached[2]
    return shown_name(path.name)


def _check_is_no_repository(spec: str | Path) -> None:
    """People bring OWNER/NAME from `from_pretrained`, but a mistyped path must not go online."""
    parts = spec.split("/") if isinstance(spec, str) else []
    if len(parts) == 2 and all(parts) and not os.path.exists(parts[0]):
        raise BpeVizError(
            f"{spec} does not exist. For a repository of Hugging Face, write "
            f"{hub_address.PREFIX}{spec}."
        )


def open_tokenizer(
    spec: str | Path,
    hints: Hints | None = None,
    progress: Progress | None = None,
    *,
    online: bool = True,
    allow_encode_only: bool = False,
    keeps_stages: bool = True,
) -> Imported:
    """Without `keeps_stages`, a folder gets just the ids that transformers gives it."""
    unsure: tuple[str, ...] = ()
    progress, remote = progress or Progress(), None
    if not isinstance(spec, str) or not is_remote(spec) or os.path.isfile(spec):
        _check_is_no_repository(spec)
        with_config = os.path.isdir(spec)
        path, name = file_to_open(Path(spec)) if with_config else Path(spec), _name_of(spec)
    elif spec in PUBLISHED:
        remote, name, with_config = spec, WELL_KNOWN.get(spec, spec), False
        path = downloads.fetch(spec, progress, online)
    else:
        address = hub_address.parse(spec)
        remote, with_config = f"{hub_address.PREFIX}{address}", not address.file
        name = WELL_KNOWN.get(remote, str(address))
        path, unsure = hub.fetch(address, progress, online)
    progress.report(f"Reading {name}")
    file, notices = _read(path, progress)
    with_config = with_config and file.gguf is None  # llama.cpp reads nothing beside the model
    file.hints, file.progress = hints or Hints(), progress
    is_our_list = file.name == WORD_LIST and os.path.isfile(f"{path}{companion.ENDING}")
    file.stands_for_folder = with_config or (file.name in PARTIAL_FILES and not is_our_list)
    try:
        if file.stands_for_folder or file.name in (*MAIN_FILES, *PARTIAL_FILES):
            file.read_config(path.parent)
        if file.config.added and not (file.stands_for_folder or file.name == MAIN_FILES[0]):
            file.notices.append(f"For the tokens in the {ADDED} beside it, open the folder.")
        tokenizer = read_tokenizer(file, allow_encode_only, keeps_stages)
    except NeedsSplit as error:
        raise SplitNotKnown(name, str(error), error.by_name) from None
    except NotReproducible as error:
        raise not_reproducible(remote or str(path), str(error)) from None
    except BpeVizError as error:
        raise BpeVizError(f"{remote or path} cannot be opened. {error}") from None
    notices += tuple(f"{name}: {notice}" for notice in (*unsure, *file.notices))
    files = tuple(source.absolute() for source in (path, *file.neighbours))
    return Imported(name, tokenizer, remote, notices, files)


def _read(path: Path, progress: Progress) -> tuple[TokenizerFile, tuple[str, ...]]:
    source = Source.of(path, sys.maxsize if is_gguf(path) else limits.STORED_FILE)
    if starts_as_gguf(source.signature()):
        try:
            return TokenizerFile("", path, gguf=read_header(source, progress)), ()
        except BpeVizError as error:
            raise BpeVizError(f"{path} cannot be opened. {error}") from None
    if TokenizerFile.if_binary(next(source.blocks(), b"")[:256], path) and (
        file := TokenizerFile.if_binary(b"".join(source.blocks()), path)
    ):
        return file, ()
    text, notices = read_text(source)
    return TokenizerFile(text, path), notices


def _has_corpus_files(folder: Path) -> bool:
    """Tell whether a folder is a corpus, into which a tokenizer may have been exported."""
    return any(
        file.suffix.lower() in (".txt", ".jsonl", ".csv", ".tsv") and not is_export(file)
        for file in folder.glob("*")
        if not file.stem.lower().startswith(("readme", "license", "notice", "merges", "vocab"))
    )


def _is_a_models_folder(folder: Path) -> bool:
    main = main_file_of(folder)
    if not (main or any(folder.glob("*.gguf"))) or _has_corpus_files(folder):
        return False
    if main is None or main.name.lower() != WORD_LIST:
        return True
    # Corpora come with word lists of that name too.
    if file_among(folder, (SETTINGS, WORD_LIST + companion.ENDING)):
        return True
    is_alone = all(file == main or is_hidden(folder, file.name) for file in folder.glob("*"))
    has_config = file_among(folder, (*CONFIG_FILES, MODEL, "bert_config.json"))
    return bool(is_alone or has_config) and kind_of(main) == "tokenizer"


def _roughly_decoded(data: bytes) -> str:
    """Decode a file just well enough to tell what kind of file it is."""
    is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")


def _is_a_lesson(path: Path) -> bool:
    """Any other TOML file is a corpus. A lesson's pages may come after a long corpus."""
    if path.suffix.lower() != LESSON_SUFFIX or path.stat().st_size > limits.STORED_FILE:
        return False
    data = b"".join(Source.of(path, limits.STORED_FILE).blocks())
    return bool(_LESSON_PAGES.search(_roughly_decoded(data)))


def kind_of(
    path: Path,
) -> Literal["project", "project in a lesson", "lesson", "tokenizer", "corpus"]:
    """Decide what a dropped or named file is."""
    if os.path.isdir(path):
        return "tokenizer" if _is_a_models_folder(path) else "corpus"
    if not os.path.isfile(path):  # a pipe can be read only once
        return "corpus"
    if is_gguf(path):
        return "tokenizer"
    head = next(Source.of(path, limits.CORPUS_BYTES).blocks(), b"")[:65536]
    if TokenizerFile.if_binary(head, path):
        return "tokenizer"
    file = TokenizerFile(_roughly_decoded(head), path)
    if _is_a_lesson(path):
        return "lesson"
    if is_project(file):
        return "project in a lesson" if _KEPT_LESSON.search(file.text[:200]) else "project"
    if is_surely_a_tokenizer(file):
        return "tokenizer"
    return "project" if file.name.endswith(PROJECT_SUFFIX) else "corpus"


def is_a_tokenizer(path: Path) -> bool:
    """Tell by a file's content, whatever its name suggests.

    A GGUF file does not count, since an export that replaced it would destroy a model's weights.
    """
    try:
        head = next(Source.of(path, limits.CORPUS_BYTES).blocks(), b"")[:65536]
    except BpeVizError:
        return False
    is_named = path.name.lower().endswith((*MERGES_NAMES, *VOCAB_NAMES, WORD_LIST))
    file = TokenizerFile(_roughly_decoded(head), path if is_named else None)
    if path.name.lower().endswith(VOCAB_NAMES) and not partner_of(file, VOCAB_NAMES, MERGES_NAMES):
        file.path = None  # by itself, it could be a table of word counts
    if path.name.lower() == WORD_LIST and os.path.isfile(path.with_name(SETTINGS)):
        return True
    is_sure = any(format.recognise(file) is Match.SURE for format in READERS)
    return bool(TokenizerFile.if_binary(head, path)) or (is_sure and not is_project(file))


def with_base_opened(
    settings: Settings, progress: Progress, hints: Hints | None = None
) -> tuple[Settings, tuple[str, ...]]:
    """Open the tokenizer that the settings continue. Return the settings, and notices about it."""
    given = settings.base
    if given is None or isinstance(given, Base):
        return settings, ()
    if not isinstance(given, str | os.PathLike):
        raise SettingsError("base", "The base must be a Tokenizer, or its name or path.")
    spec = given if isinstance(given, str) else Path(given)
    found = open_tokenizer(spec, hints, progress, allow_encode_only=True)
    base = Base.of(found.name, found.tokenizer, found.remote, found.files)
    return replace(settings, base=base), found.notices
