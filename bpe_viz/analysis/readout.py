"""What one text costs under one tokenizer."""

from dataclasses import dataclass

from bpe_viz.analysis.held_out import HeldOut, count_tokens
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.encoding import BaseTokenizer

_PART = 1 << 17  # characters


@dataclass(frozen=True, kw_only=True)
class Readout:
    """One text under one tokenizer.

    Attributes:
        name: The file's name, or `text 1` and so on.
        tokens: How many tokens it takes.
        characters: Its length in code points.
        words: Its stretches between whitespace, whatever the tokenizer's split.
        unknown: How many of the tokens are the unknown token.
    """

    name: str
    tokens: int
    characters: int
    words: int
    unknown: int

    @property
    def characters_per_token(self) -> float:
        """0 if there are no tokens."""
        return self.characters / self.tokens if self.tokens else 0.0

    @property
    def tokens_per_word(self) -> float:
        """0 if there are no words."""
        return self.tokens / self.words if self.words else 0.0


def _words_in(text: str) -> int:
    """In parts, so that other threads get their turn. A word across a cut counts once."""
    cuts = range(0, len(text), _PART)
    twice = sum(not (text[at - 1].isspace() or text[at].isspace()) for at in cuts[1:])
    return sum(len(text[at : at + _PART].split()) for at in cuts) - twice


def readout_of(tokenizer: BaseTokenizer, text: HeldOut, progress: Progress) -> Readout:
    tokens, unknown = count_tokens(tokenizer, text, progress)
    words = sum(map(_words_in, text.documents))
    return Readout(
        name=text.name, tokens=tokens, characters=text.characters, words=words, unknown=unknown
    )
