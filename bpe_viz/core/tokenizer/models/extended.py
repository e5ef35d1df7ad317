"""BPE that goes on where another tokenizer ends.

The old tokens serve as its base symbols and only the new merges are its steps, so step 0 is the
text as the old tokenizer encodes it. No old merge can apply to a new token, which makes this equal
to one list with the new merges at its end.
"""

from dataclasses import dataclass, replace

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.models.symbols import Symbols


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtendedModel(BpeModel):
    old: BpeModel  # with any characters that were added to it

    @staticmethod
    def of(old: BpeModel) -> "ExtendedModel":
        return ExtendedModel(
            old=old,
            tokens=old.tokens,
            alphabet=old.alphabet,
            word_ends=old.word_ends,
            fallback=old.fallback,
            fuses_unknowns=old.fuses_unknowns,
            byte_splitter=old.byte_splitter,
        )

    @property
    def _old_step(self) -> int:
        return len(self.old.merges)

    def features(self, step: int) -> frozenset[Feature]:
        return self.old.features(self._old_step)

    def whole_word(self, word: str, step: int) -> int | None:
        return self.old.whole_word(word, self._old_step)

    def merging_parts(self, word: str, unknown: int) -> list[list[int]]:
        if (whole := self.whole_word(word, 0)) is not None:
            return [[whole]]
        old, parts = self.old, self.old.merging_parts(word, unknown)
        return [old.merge_table.merge_word(part, self._old_step)[0] for part in parts]

    def starting_symbols(self, words: Words, unknown: int, progress: Progress) -> Symbols:
        """Encode words with the old model. If it has a byte splitter, they must be cut already."""
        old = self.old
        if old.byte_splitter:
            old = replace(old, byte_splitter=None, whole_words=False)
        ids, offsets = old.segment_in_pieces(words, unknown, progress)
        return Symbols(ids, offsets, words.counts)

    def segment(self, word: str, step: int, unknown: int) -> Encoding:
        before = self.old.segment(word, self._old_step, unknown)
        parts = self.merging_parts(word, unknown) if self.byte_splitter else [before.ids]
        ids, starts = self.merge_parts(parts, step)
        bounds = zip(starts, [*starts[1:], sum(map(len, parts))], strict=False)
        return Encoding(ids, [(before.spans[a][0], before.spans[b - 1][1]) for a, b in bounds])

    def until(self, step: int) -> Model:
        """Return an ordinary BPE model, with the old merges and then the new ones."""
        old, own = self.old, super().until(step)
        counted = old.counts is not None and own.counts is not None
        return replace(
            old,
            tokens=own.tokens,
            merges=[*old.merges, *own.merges],
            word_ends=own.word_ends,
            counts=[*(old.counts or ()), *(own.counts or ())] if counted else None,
        )

    def prepare(self) -> None:
        super().prepare()
        self.old.prepare()
