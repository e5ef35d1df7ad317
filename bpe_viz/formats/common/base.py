"""What every tokenizer format provides, and what it is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.splitting import PATTERNS, Splitter
from bpe_viz.core.tokenizer.settings import CHOICES, Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.stages import splitter_of
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.decoding import read_text, text_with_lf
from bpe_viz.files.literals import parse_json
from bpe_viz.files.source import Source
from bpe_viz.files.structs import checked, take
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.config import CONFIG_FILES, MODEL, OTHER_CHATS, Config, parse_config
from bpe_viz.formats.common.named_splits import NamedSplit, named_split
from bpe_viz.formats.common.proof import Encode
from bpe_viz.formats.common.stored import Stages, splitter_from

# Protobuf: a piece and its length, then its text and that one's length.
_FIRST_PIECE = regex.compile(rb"\n[\x03-\x7f]\n[\x01-\x7f]")
_AFTER_PIECE_TEXT = (b"\x15", b"\x18")  # the tags of a score and of a type
_JSON_OBJECT = regex.compile(
    r'\s*(?:\{\s*(?:"[^\n]*?"\s*:|"[^\n]{3,}\Z|\}\s*\Z|\Z)|\[\s*[\[{"]{2})'
)


@dataclass(frozen=True)
class Hints:
    """What the user supplies for formats that do not store it."""

    splitter: Splitter | None = None
    specials: tuple[str, ...] = ()
    pattern: str | None = None  # as it was given, if the split is no built-in one
    named_split: NamedSplit | None = None  # if the split was given by one of llama.cpp's names

    @staticmethod
    def of(split: str | None, pattern: str | None, specials: Sequence[str]) -> "Hints":
        if split and split not in CHOICES["split"] and not pattern:
            named = named_split(split, others=PATTERNS)
            return Hints(named.splitter, tuple(Settings(specials=specials).specials), None, named)
        checked = Settings(split=split or "gpt2", pattern=pattern, specials=specials)
        splitter = splitter_of(checked) if split or pattern else None
        return Hints(splitter, tuple(checked.specials), pattern)


@dataclass
class TokenizerFile:
    """A file that is being opened as a tokenizer. Its start is enough to recognise it."""

    text: str
    path: Path | None = None
    hints: Hints = field(default_factory=Hints)
    progress: Progress = field(default_factory=Progress)
    notices: list[str] = field(default_factory=list)
    binary: bytes | None = None  # the content of a file that is not text
    gguf: Mapping[str, Any] | None = None  # the header of a GGUF file, whose rest is never read
    neighbours: list[Path] = field(default_factory=list)  # other files that were read with it
    config: Config = field(default_factory=Config)
    stands_for_folder: bool = False  # so the folder's settings and class decide the ids
    companion: dict[str, Any] | None = None  # once it has been found beside an export of ours

    @staticmethod
    def if_binary(data: bytes, path: Path) -> "TokenizerFile | None":
        """Return the file if it is a SentencePiece model, which is not text."""
        first_piece = _FIRST_PIECE.match(data)
        if first_piece and data[first_piece.end() + data[3] :][:1] in _AFTER_PIECE_TEXT:
            return TokenizerFile("", path, binary=data)
        return None

    @property
    def name(self) -> str:
        """Return the file's name in lower case."""
        return self.path.name.lower() if self.path else ""

    @property
    def is_json(self) -> bool:
        return bool(_JSON_OBJECT.match(self.text))

    @cached_property
    def document(self) -> Any:
        return parse_json(self.text)

    def lines(self) -> list[str]:
        """Unlike `splitlines`, this leaves U+2028 and its like inside tokens."""
        return text_with_lf(self.text).split("\n")

    @property
    def data(self) -> bytes:
        return self.binary or self.text.encode()

    def neighbour(self, path: Path) -> "TokenizerFile":
        self.neighbours.append(path)
        return TokenizerFile(read_text(Source.of(path, limits.STORED_FILE))[0], path)

    def read_config(self, folder: Path) -> None:
        paths = {name: file_among(folder, [name]) for name in (*CONFIG_FILES, MODEL)}
        paths |= {f"{OTHER_CHATS}/{path.name}": path for path in other_chat_files(folder)}
        texts = {name: self.neighbour(path).text for name, path in paths.items() if path}
        self.config = parse_config(texts)

    def read_companion(self, *files: "TokenizerFile") -> None:
        """Read the companion file, and check that it belongs to this export.

        `files` are what the export wrote, if that is more than this one file.
        """
        first = files[0] if files else self
        if first.path is None or not (path := Path(f"{first.path}{companion.ENDING}")).is_file():
            return
        try:
            document = self.neighbour(path).document
            take(document, "sha256", str)
        except BpeVizError as error:
            raise BpeVizError(f"The {path.name} beside it is damaged. {error}") from None
        companion.check(document, path.name, [file.data for file in files or [self]])
        self.companion = document

    def splitter(self) -> Splitter | None:
        """Return the split that the user or the companion gives, for a format that stores none."""
        if self.hints.splitter or not self.companion:
            return self.hints.splitter
        return splitter_from(checked(self.companion, Stages).split)


class Match(IntEnum):
    NO = 0
    POSSIBLE = 1  # good enough where a tokenizer was asked for, but a corpus could look so too
    SURE = 2


@dataclass(frozen=True)
class Export:
    content: bytes | Mapping[str, bytes]  # one file, or a folder's files by their names
    loader: str  # Python that loads it, with PATH in place of the path
    caveats: tuple[str, ...] = ()
    beside: Mapping[str, bytes] = field(default_factory=dict)  # by what a single file's name gains
    lacking: Mapping[str, Any] | None = None  # what goes into a companion file, if it has one
    excused: tuple[str, ...] = ()  # tokens that its library must treat otherwise in a text

    def on_disk(self, path: Path) -> dict[Path, bytes]:
        """Return each file's path and content, when the export goes to this file or folder."""
        if not isinstance(self.content, bytes):
            return {path / name: data for name, data in self.content.items()}
        return {path: self.content} | {Path(f"{path}{end}"): d for end, d in self.beside.items()}

    def with_file(self, name: str, ending: str, data: bytes) -> "Export":
        """Add a file: into a folder by its `name`, or beside a single file with this `ending`."""
        if isinstance(self.content, bytes):
            return replace(self, beside={**self.beside, ending: data})
        return replace(self, content={**self.content, name: data})

    def loader_for(self, path: Path | str) -> str:
        return self.loader.replace("PATH", repr(str(path)))


class Library(NamedTuple):
    name: str
    opened: Callable[[Export, Path], Encode]


def run_loader(exported: Export, path: Path) -> Any:
    """Run the very lines that users are given, and return the tokenizer that they make."""
    scope: dict[str, Any] = {"text": ""}
    exec(exported.loader_for(path), scope)
    return scope["tokenizer"]


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A format that can be opened."""

    name: str  # as `--format` takes it
    filename: str  # the usual one; its suffix picks the format of an export
    owns_suffix: bool = False  # no corpus would have that suffix
    recognise: Callable[[TokenizerFile], Match]  # may get only the file's start
    read: Callable[[TokenizerFile], Vocabulary]
    stores_split: bool = True  # if not, the user or the companion file gives the split
    main_files: tuple[str, ...] = ()  # the names under which a model's folder holds it


@dataclass(frozen=True, kw_only=True)
class Format(Reader):
    """A format that can be written too."""

    title: str
    purpose: str  # a sentence under the title in the export dialog
    holds: frozenset[Feature]  # `write` is never given a tokenizer with any other
    refusals: Mapping[Feature, str] = field(default_factory=dict)  # where the usual would mislead
    write: Callable[[Snapshot], Export]
    signature: bytes  # a pattern for the start of what it writes, which is no part of a corpus
    is_folder: bool = False  # it writes several files
    needs_its_name: bool = False  # since the suffix alone would be taken for another format
    opens_again: bool = True  # if not, an export cannot be tried
    library: "Library | None" = None  # in which an export is tried before it is handed out


def python_literal(value: object) -> str:
    """Write a value for a loader's code. The text PATH is escaped, since it is replaced later."""
    return regex.sub("PATH", r"P\\x41TH", ascii(value))


def file_among(folder: Path, names: Iterable[str]) -> Path | None:
    """Return the first of these files that the folder has, in upper or lower case."""
    present = {file.name.lower(): file for file in folder.glob("*")}
    return next((present[name] for name in names if name in present), None)


def other_chat_files(folder: Path) -> list[Path]:
    return sorted((folder / OTHER_CHATS).glob("*.jinja"))
