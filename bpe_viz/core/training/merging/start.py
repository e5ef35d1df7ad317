"""Step 0 of a merging run, and how its ids become the finished vocabulary's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.building import base_vocabulary
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.stages import normalizer_of, splitter_of
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.core.training.constraints import (
    NO_LIMIT,
    UNCOVERED,
    MergeConstraints,
    Traits,
    traits_of,
)
from bpe_viz.core.training.corpus_words import (
    character_counts,
    covered_characters,
    leading_specials,
    template_for,
)


@dataclass(frozen=True, eq=False)
class Start:
    """Step 0. The trainer's *dense* ids are its first `symbol_count` ids, and then the merges."""

    vocabulary: Vocabulary
    settings: Settings
    symbol_count: int
    first_merge: int  # the first merge's id in the finished vocabulary; later ids move up
    # A run that continues a tokenizer brings its own; any other's follow from the settings.
    own_constraints: MergeConstraints | None = None

    def real_ids(self, merges: int) -> Array:
        """Return the id that each dense id has in the finished vocabulary."""
        ids = np.arange(self.symbol_count)
        moved = np.where(ids < self.first_merge, ids, ids + merges)
        return np.append(moved, self.first_merge + np.arange(merges))

    @cached_property
    def texts(self) -> list[bytes]:
        """What each base symbol adds to a merged token."""
        model = self.vocabulary.model
        return [
            model.without_prefix(id) if id in model.tokens else b""
            for id in range(self.symbol_count)
        ]

    @cached_property
    def constraints(self) -> MergeConstraints | None:
        if self.own_constraints:
            return self.own_constraints
        model, longest = self.vocabulary.model, self.settings.max_token_length or NO_LIMIT
        traits = [
            traits_of(text.decode(errors="ignore"), id, self.settings)
            if text and id not in model.fallback_bytes
            else Traits(1, UNCOVERED, 0, id)
            for id, text in enumerate(self.texts)
        ]
        barred = -1, -1
        if model.prefix:
            barred = model.ids.get((b"#", False), -1), model.ids.get((b"###", False), -1)
        constraints = MergeConstraints(traits, min(longest, NO_LIMIT), barred)
        return None if constraints.allows_all else constraints


def _wordpiece(words: Words, characters: list[str], first: int, progress: Progress) -> Model:
    covered = set(map(ord, characters))
    forms = zip(("", "##"), character_counts(words, progress), strict=True)
    names = sorted(
        prefix + chr(code)
        for prefix, found in forms
        for code in covered.intersection(np.flatnonzero(found).tolist())
    )
    return WordPieceModel(tokens={id: name.encode() for id, name in enumerate(names, first)})


def start_of(words: Words, settings: Settings, progress: Progress | None = None) -> Start:
    progress = progress or Progress()
    characters = (
        [] if settings.alphabet == "bytes" else covered_characters(words, settings, progress)
    )
    if settings.algorithm == "bpe" and settings.split != "sentencepiece":
        vocabulary = base_vocabulary(settings, map(ord, characters))
        first = len(vocabulary.tokens)
        # The unknown token follows the tokens, and may stand in the corpus.
        count = first + 1 if settings.coverage < 1 else first
        return Start(vocabulary, settings, count, first)
    specials = leading_specials(settings)
    if settings.algorithm == "wordpiece":
        model = _wordpiece(words, characters, len(specials), progress)
        first = len(specials) + len(model.tokens)
    else:
        bytes_first = BYTE_NAMES if settings.byte_fallback else ()
        first = len(specials) + len(bytes_first)
        model = BpeModel(
            tokens=dict(enumerate(map(str.encode, (*bytes_first, *characters)), len(specials))),
            alphabet=Alphabet("chars"),
            fallback=tuple(range(len(specials), first)),
            fuses_unknowns=not settings.byte_fallback,
        )
    vocabulary = Vocabulary(
        specials=specials,
        normalizer=normalizer_of(settings),
        splitter=splitter_of(settings),
        model=model,
        template=template_for(settings, specials),
        settings=settings,
    )
    return Start(vocabulary, settings, len(specials) + len(model.tokens), first)
