"""What every tokenizer format provides, and the checks that several of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.settings import Settings, splitter_of
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.splitting import SplitRule, Splitter
from bpe_viz.core.vocabulary import Special, Vocabulary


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


@dataclass(frozen=True)
class TokenizerFile:
    """One file on its way to a vocabulary."""

    text: str
    path: Path | None
    hints: Hints
    monitor: Monitor
    notices: list[str]

    def lines(self) -> list[str]:
        """Unlike `splitlines`, this leaves U+2028 and its like inside tokens."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def splitter(self) -> Splitter:
        if self.hints.splitter is None:
            self.notices.append(ASSUMED_SPLIT)
        return self.hints.splitter or Splitter.of("gpt2")


ASSUMED_SPLIT = "The file stores no split pattern, so GPT-2's was assumed."


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # by name inside a folder; a single file has the name ""
    loader: str  # Python that loads it, with PATH in place of the path
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    purpose: str
    filename: str
    write: Callable[[Snapshot], Export]


def with_hinted_specials(vocabulary: Vocabulary, reading: TokenizerFile) -> Vocabulary:
    """Add the special tokens that the user named, after the highest id."""
    specials = list(vocabulary.specials)
    id = max([*vocabulary.tokens, *(special.id for special in specials)], default=-1)
    for text in reading.hints.specials:
        if all(special.text != text for special in specials):
            id += 1
            specials.append(Special(text, id))
    return replace(vocabulary, specials=tuple(specials))


def need_bytes(snapshot: Snapshot, *, all_256: bool) -> None:
    vocabulary = snapshot.vocabulary
    if vocabulary.alphabet != "bytes":
        raise CannotExport(
            "It holds byte-level tokenizers only, and this one starts from characters."
        )
    if all_256 and len(vocabulary.base.inner) < 256:
        raise CannotExport(
            f"It needs all 256 bytes; this vocabulary has {len(vocabulary.base.inner)}."
        )


def single_rule(snapshot: Snapshot) -> SplitRule:
    """The one pattern that, with plain special tokens, is all that simpler formats can express."""
    vocabulary = snapshot.vocabulary
    if len(vocabulary.splitter.rules) > 1:
        raise CannotExport("It has room for one split pattern, and this tokenizer chains several.")
    if vocabulary.prefix_space:
        raise CannotExport("It cannot add the space that this tokenizer puts before every text.")
    for special in snapshot.specials:
        if special.lstrip or special.rstrip:
            raise CannotExport(f"It cannot make {special.text!r} swallow the whitespace beside it.")
    return vocabulary.splitter.rules[0]


def need_plain_merging(snapshot: Snapshot) -> None:
    if snapshot.vocabulary.whole_words and snapshot.is_final:
        raise CannotExport("It cannot say that a word which is a token skips the merges.")


def left_out(snapshot: Snapshot) -> tuple[str, ...]:
    missing = "the split pattern" + (" and the special tokens" if snapshot.specials else "")
    return (f"This format leaves out {missing}: supply that when you load it.",)


def python_literal(value: object) -> str:
    """For loaders. Keeps the text PATH out of it, since that is replaced later."""
    return regex.sub("PATH", r"P\\x41TH", ascii(value))
