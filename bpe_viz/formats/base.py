"""What every tokenizer format provides, and what it is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.settings import Settings, splitter_of
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.formats.config import CONFIG_FILES, Config, parse_config
from bpe_viz.reading.decoding import read_text, text_with_lf
from bpe_viz.reading.literals import parse_json
from bpe_viz.reading.source import Source

ASSUMED_SPLIT = "The file stores no split pattern, so GPT-2's was assumed."
# Protobuf: a piece and its length, then its text and that one's length.
_FIRST_PIECE = regex.compile(rb"\n[\x03-\x7f]\n[\x01-\x7f]")
_AFTER_PIECE_TEXT = (b"\x15", b"\x18")  # the tags of a score and of a type
_JSON_OBJECT = regex.compile(
    r'\s*(?:\{\s*(?:"[^\n]*?"\s*:|"[^\n]{3,}\Z|\}\s*\Z|\Z)|\[\s*[\[{"]{2})'
)


class CannotExport(BpeVizError):
    """This format cannot hold this tokenizer."""


class NotReproducible(BpeVizError):
    """A sound tokenizer.json that our encoder cannot follow exactly."""


@dataclass(frozen=True)
class Hints:
    """What the user supplies for formats that do not store it."""

    splitter: Splitter | None = None
    specials: tuple[str, ...] = ()

    @staticmethod
    def of(split: str | None, pattern: str | None, specials: Sequence[str]) -> "Hints":
        checked = Settings(split=split or "gpt2", pattern=pattern, specials=specials)
        return Hints(splitter_of(checked) if split or pattern else None, tuple(checked.specials))


@dataclass
class TokenizerFile:
    """One file on its way to a vocabulary. To be recognised, its start is enough."""

    text: str
    path: Path | None = None
    hints: Hints = field(default_factory=Hints)
    monitor: Monitor = field(default_factory=Monitor)
    notices: list[str] = field(default_factory=list)
    split_assumed: bool = False
    is_binary: bool = False  # then `text` is its bytes, read as Latin-1
    companions: list[Path] = field(default_factory=list)  # other files that were read with it
    config: Config = field(default_factory=Config)

    @staticmethod
    def if_binary(data: bytes, path: Path) -> "TokenizerFile | None":
        """SentencePiece's model is the one format that is not text."""
        first_piece = _FIRST_PIECE.match(data)
        if first_piece and data[first_piece.end() + data[3] :][:1] in _AFTER_PIECE_TEXT:
            return TokenizerFile(data.decode("latin-1"), path, is_binary=True)
        return None

    @property
    def name(self) -> str:
        """In lower case."""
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

    def companion(self, path: Path) -> "TokenizerFile":
        self.companions.append(path)
        return TokenizerFile(read_text(Source.of(path, limits.STORED_FILE))[0], path)

    def read_config(self, folder: Path) -> None:
        paths = {name: file_among(folder, [name]) for name in CONFIG_FILES}
        texts = {name: self.companion(path).text for name, path in paths.items() if path}
        self.config = parse_config(texts)

    def splitter(self) -> Splitter:
        """For a format that stores none."""
        if self.hints.splitter is None:
            self.notices.append(ASSUMED_SPLIT)
            self.split_assumed = True
        return self.hints.splitter or Splitter.of("gpt2")

    def ignore_hints(self) -> None:
        if self.hints != Hints():
            self.notices.append(
                "It stores its own split and special tokens, so those given were not used."
            )

    def with_hinted_specials(self, vocabulary: Vocabulary) -> Vocabulary:
        """Add the special tokens that the user named, after the highest id."""
        specials = list(vocabulary.specials)
        listed = [*specials, *(token for token in self.config.added if token.id >= 0)]
        id = max([*vocabulary.tokens, *(special.id for special in listed)], default=-1)
        for text in self.hints.specials:
            if all(special.text != text for special in [*listed, *specials]):
                id += 1
                specials.append(Special(text, id))
        return replace(vocabulary, specials=tuple(specials))


class Match(IntEnum):
    NO = 0
    POSSIBLE = 1  # good enough where a tokenizer was asked for, but a corpus could look so too
    SURE = 2


@dataclass(frozen=True)
class Export:
    files: Mapping[str, str | bytes]  # by name inside a folder; a single file has the name ""
    loader: str  # Python that loads it, with PATH in place of the path
    caveats: tuple[str, ...] = ()
    beside: Mapping[str, str] = field(default_factory=dict)  # by what a single file's name gains


@dataclass(frozen=True, kw_only=True)
class Reader:
    """A format that can be opened."""

    name: str
    filename: str
    owns_suffix: bool = False  # no corpus would have it
    recognise: Callable[[TokenizerFile], Match]
    read: Callable[[TokenizerFile], Vocabulary]


@dataclass(frozen=True, kw_only=True)
class Format(Reader):
    """One that can be written too."""

    title: str
    purpose: str
    holds: frozenset[Feature]  # `write` is never given a tokenizer with any other
    refusals: Mapping[Feature, str] = field(default_factory=dict)  # where the usual would mislead
    keeps_template: bool = False
    keeps_chat: bool = False
    write: Callable[[Snapshot], Export]


def left_out(snapshot: Snapshot) -> tuple[str, ...]:
    missing = "the split pattern" + (" and the special tokens" if snapshot.specials else "")
    return (f"This format leaves out {missing}: supply that when you load it.",)


def python_literal(value: object) -> str:
    """For loaders. Keeps the text PATH out of it, since that is replaced later."""
    return regex.sub("PATH", r"P\\x41TH", ascii(value))


def file_among(folder: Path, names: Iterable[str]) -> Path | None:
    """The first of these that the folder has, in any case."""
    present = {file.name.lower(): file for file in folder.glob("*")}
    return next((present[name] for name in names if name in present), None)
