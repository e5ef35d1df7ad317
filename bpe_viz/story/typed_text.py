"""A typed text with its tokens, as Try it and saved pictures show it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding
from bpe_viz.core.tokenizer.vocabulary import Template


@dataclass(frozen=True, eq=False)
class TryItResult:
    text: str
    tokenizer: BaseTokenizer
    ids: list[int]
    spans: Sequence[Span]  # none from an encode-only tokenizer
    lost: list[Span]  # what does not come back when the ids are decoded
    problem: str = ""
    # Its tokens are in `ids`, with empty spans.
    template: Template = field(default_factory=Template)
    decoded: str | None = None  # an excerpt, if a normalizer keeps the text from coming back

    @property
    def added(self) -> int:
        return len(self.template.before) + len(self.template.after)

    @property
    def without_template(self) -> Encoding:
        own = slice(len(self.template.before), len(self.ids) - len(self.template.after))
        return Encoding(self.ids[own], list(self.spans)[own])

    @property
    def bytes_per_token(self) -> float:
        tokens = len(self.ids) - self.added
        return len(utf8(self.text)) / tokens if tokens else 0.0
