"""A vocabulary as it stands at one step. Making one copies nothing, so scrubbing is free."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.counting.word_encoder import WordEncoder
from bpe_viz.core.text.decoders import NamedToken
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.specials import Special, SpecialTokens
from bpe_viz.core.text.spelling import to_gpt2
from bpe_viz.core.text.splitting import is_harmless
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding, TokenKind
from bpe_viz.core.tokenizer.models.extended import ExtendedModel
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.core.tokenizer.pipeline import Pipeline
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary


def check_step(step: int, last: int) -> None:
    if not 0 <= step <= last:
        raise BpeVizError(f"There is no step {step}: the steps run from 0 to {last}.")


class SegmentedWords(NamedTuple):
    """The distinct words of long texts. Word `w` is `ids[offsets[w] : offsets[w + 1]]`."""

    words: Words
    ids: Array
    offsets: Array
    specials: list[int]  # the special tokens' ids, in the order of the text


@dataclass(frozen=True, eq=False)
class Snapshot(BaseTokenizer):
    vocabulary: Vocabulary
    step: int

    @staticmethod
    def final(vocabulary: Vocabulary) -> "Snapshot":
        return Snapshot(vocabulary, vocabulary.steps)

    def earlier(self, step: int) -> "Snapshot":
        check_step(step, self.step)
        return self if step == self.step else Snapshot(self.vocabulary, step)

    def alone(self) -> "Snapshot":
        """Return the same tokenizer, in a vocabulary that ends at this step."""
        if self.vocabulary.earlier_models:
            return Snapshot.final(replace(self.vocabulary, model=self.model, earlier_models=()))
        if self.is_final and not self.inherited:
            return self
        model = self.model.until(self.step)
        changes: dict[str, Any] = {"specials": self.specials, "template": self.template}
        return Snapshot.final(replace(self.vocabulary, model=model, **changes))

    def flattened(self) -> "Snapshot":
        """Return the same tokenizer, with the merges that it inherited listed before its own."""
        return self.alone() if self.inherited else self

    def finished(self) -> "Snapshot":
        """Return the tokenizer as users get it: flattened, and padded with reserved tokens."""
        if not (reserved := self.reserved):
            return self.flattened() if self.template == self.vocabulary.template else self.alone()
        vocabulary = self.alone().vocabulary
        return Snapshot.final(replace(vocabulary, specials=(*vocabulary.specials, *reserved)))

    @cached_property
    def reserved(self) -> tuple[Special, ...]:
        """The tokens that `pad_to` adds. They follow the highest id, which sizes an embedding."""
        settings = self.vocabulary.settings
        if not (settings and settings.pad_to):
            return ()
        first = max([*self.ordinary(), *self.special_by_id], default=-1) + 1
        taken = {special.text for special in self.specials}
        names = (f"<|reserved_{number}|>" for number in count())
        free = (name for name in names if name not in taken)
        ids = range(first, first + -first % settings.pad_to)
        # sentencepiece cannot look for a token in text unless that was part of the training.
        steps = self.vocabulary.normalizer.steps
        matched = not any(isinstance(step, SentencePieceNormalizer) for step in steps)
        return tuple(
            Special(name, id, matched=matched) for id, name in zip(ids, free, strict=False)
        )

    @property
    def model(self) -> Model:
        earlier = self.vocabulary.earlier_models
        return earlier[self.step] if self.step < len(earlier) else self.vocabulary.model

    @property
    def inherited(self) -> Model | None:
        """The model that encodes a word before the merges apply, if a run continued one."""
        model = self.model
        return model.old if isinstance(model, ExtendedModel) else None

    @property
    def merges(self) -> Sequence[Merge]:
        return self.model.merges[: self.step]

    @property
    def is_final(self) -> bool:
        return self.step == self.vocabulary.steps

    @property
    def features(self) -> frozenset[Feature]:
        """What a format must hold to store this tokenizer."""
        pipeline = self.pipeline
        stages = pipeline.specials, pipeline.normalizer, pipeline.splitter
        return self.model.features(self.step).union(*(stage.features for stage in stages))

    # Tokens

    @cached_property
    def special_by_id(self) -> dict[int, Special]:
        vocabulary = self.vocabulary
        shift = len(vocabulary.merges) - self.step if vocabulary.specials_follow else 0
        return {s.id - shift: replace(s, id=s.id - shift) for s in vocabulary.specials}

    @property
    def specials(self) -> tuple[Special, ...]:
        return tuple(self.special_by_id.values())

    @cached_property
    def template(self) -> Template:
        """The template, with the ids that its special tokens have at this step."""
        template = self.vocabulary.template
        now = {self.lasting_id(id): id for id in self.special_by_id}
        sides = template.before, template.after
        before, after = (tuple(now.get(id, id) for id in side) for side in sides)
        if (before, after) == sides:
            return template
        return replace(template, before=before, after=after, post_processor=None)

    @cached_property
    def _special_stage(self) -> SpecialTokens:
        return SpecialTokens(self.specials, self.vocabulary.special_search)

    @property
    def unknown(self) -> int:
        return self._special_stage.unknown

    @cached_property
    def merged_count(self) -> int:
        """How many tokens the merges have made. An imported list may make one in two ways."""
        if len(self.model.rounds) == len(self.model.merges):
            return min(self.step, len(self.model.merges))
        return len(set(map(itemgetter(2), self.merges)))

    @property
    def size(self) -> int:
        return len(self.model.unmerged) + self.merged_count + self._specials_outside_the_model

    @cached_property
    def _specials_outside_the_model(self) -> int:
        return sum(not self.has(id) for id in self.special_by_id)

    def has(self, id: int) -> bool:
        """Whether this is a token of the model that exists by now."""
        return self.model.has(id, self.step)

    def ordinary(self) -> dict[int, bytes]:
        tokens = self.model.tokens_at(self.step)
        for id in self.special_by_id:
            tokens.pop(id, None)
        return tokens

    @cached_property
    def ordinary_scores(self) -> Mapping[int, float]:
        """Unigram's scores, without the placeholders that special tokens have."""
        scores = self.model.scores
        return {id: score for id, score in scores.items() if id not in self.special_by_id}

    def token(self, id: int) -> bytes:
        if id in self.special_by_id:
            return self.special_by_id[id].text.encode()
        if not self.has(id):
            raise BpeVizError(f"No token has the id {id} in this vocabulary of {self.size:,}.")
        return self.model.tokens[id]

    def kind_of(self, id: int) -> TokenKind:
        if id in self.special_by_id:
            return TokenKind.SPECIAL
        return TokenKind.LEARNED if self.model.is_learned(id) else TokenKind.BASE

    def round_of(self, id: int) -> int:
        return 0 if id in self.special_by_id else self.model.rounds.get(id, 0)

    def lasting_id(self, id: int) -> int:
        """Return the id that a token will have at the final step."""
        if id in self.special_by_id and self.vocabulary.specials_follow:
            return id + len(self.model.merges) - self.step
        return id

    # Encoding and decoding

    def _pipeline_with(self, segment: Callable[..., Encoding]) -> Pipeline:
        vocabulary = self.vocabulary
        at_step = partial(segment, step=self.step, unknown=self.unknown)
        return Pipeline(self._special_stage, vocabulary.normalizer, vocabulary.splitter, at_step)

    @cached_property
    def pipeline(self) -> Pipeline:
        in_turn = self.model.segment_in_turn(self.unknown)
        return replace(self._pipeline_with(self.model.segment), segment_in_turn=in_turn)

    @cached_property
    def longest_match(self) -> Pipeline:
        """The same stages, with longest match in place of the model's own rule."""
        return self._pipeline_with(self.model.longest_match)

    @property
    def takes_linear_time(self) -> bool:
        vocabulary = self.vocabulary
        return (
            vocabulary.splitter.takes_linear_time
            and vocabulary.normalizer.takes_linear_time
            and Feature.BYTE_SPLIT not in self.model.features(self.step)
        )

    @property
    def encodes_edits_alone(self) -> bool:
        # A marker's empty span could belong to either side of a cut.
        return self.pipeline.encodes_edits_alone and not self.model.alphabet.marker

    def encode(self, text: str, special: bool = True) -> Encoding:
        return self.pipeline.encode(text, special)

    @cached_property
    def _split_is_harmless(self) -> bool:
        return is_harmless(self.vocabulary.splitter, self.model.tokens.values())

    @cached_property
    def _word_encoder(self) -> WordEncoder:
        segment_all = partial(self.model.segment_all, step=self.step, unknown=self.unknown)
        return WordEncoder(self.vocabulary.splitter, segment_all)

    def encode_ids(
        self, text: str, special: bool = True, progress: Progress | None = None
    ) -> list[int]:
        """Encode a text without spans, which is faster: each distinct word is segmented once."""
        ids = self._encode_in_bulk([text], special, False, progress or Progress())
        return self.pipeline.encode_ids(text, special) if ids is None else ids

    def encode_batch(self, texts: Sequence[str], progress: Progress) -> list[int]:
        ids = self._encode_in_bulk(texts, True, True, progress)
        return super().encode_batch(texts, progress) if ids is None else ids

    def _encode_in_bulk(
        self, texts: Sequence[str], special: bool, marks_ends: bool, progress: Progress
    ) -> list[int] | None:
        """Encode in the kernels, or return None if the texts must go word by word."""
        pipeline = self.pipeline
        if pipeline.segment_in_turn and not self._split_is_harmless:
            return None
        if (separated := pipeline.separated(texts, special, marks_ends)) is None:
            return None
        if pipeline.segment_in_turn:
            return self.model.encode_unsplit(*separated, self.unknown, progress)
        return self._word_encoder.encode(*separated, progress)

    def are_tied(self, ours: Sequence[int], theirs: Sequence[int]) -> bool:
        """Whether two encodings are Unigram paths through one text that have the same score.

        Libraries round their sums differently, and so may pick either.
        """
        model = self.model
        if not model.scores:
            return False
        unscored = [Counter(id for id in ids if id not in model.scores) for ids in (ours, theirs)]
        spelled = [b"".join(model.tokens.get(id, b"") for id in ids) for ids in (ours, theirs)]
        first, second = (sum(model.scores.get(id, 0) for id in ids) for ids in (ours, theirs))
        is_close = abs(first - second) <= 1e-6 * (100 + abs(first))
        return unscored[0] == unscored[1] and spelled[0] == spelled[1] and is_close

    def segment_words(
        self, documents: Sequence[str], special: bool, progress: Progress
    ) -> SegmentedWords | None:
        """Segment each distinct word once, or return None if the text must go word by word."""
        if self.pipeline.segment_in_turn:
            return None
        if (found := self.pipeline.bulk_words(documents, special, progress)) is None:
            return None
        words, specials = found
        ids, offsets = self.model.segment_all(words, self.step, self.unknown, progress)
        return SegmentedWords(words, ids, offsets, specials)

    def encode_edit(self, old_text: str, old: Encoding, text: str, special: bool) -> Encoding:
        if not self.encodes_edits_alone:
            return self.encode(text, special)
        return self.pipeline.encode_edit(old_text, old, text, special)

    def _space_between(self, left: int, right: int) -> bool:
        # At an earlier step, a special token has the id of a token that is yet to be made.
        left, right = (-1 if id in self.special_by_id else id for id in (left, right))
        return left in self.model.word_ends or self.model.space_before(right)

    def _named(self, id: int) -> NamedToken:
        data, special = self.token(id), self.special_by_id.get(id)
        if special and special.late:  # tokenizers keeps such a token as it is looked for
            data = self.vocabulary.normalizer.only(late=False).added_token(special.text).encode()
        name = to_gpt2(data) if self.model.alphabet.is_bytes else data.decode()
        if special and special.unknown:
            return NamedToken(name, "unknown")
        if special and not special.matched:
            return NamedToken(name, "control")
        return NamedToken(name, "byte" if id in self.model.fallback_bytes else "text")

    def decode(self, ids: Iterable[int], as_text: bool = False) -> bytes:
        if decoder := self.vocabulary.decoder:
            return decoder.decode(list(map(cache(self._named), ids)), as_text)
        normalizer, listed = self.vocabulary.normalizer, list(ids)
        texts = {id: self._decoded_token(id) for id in dict.fromkeys(listed)}
        before = {id: b" " * self._space_between(-1, id) for id in texts}
        after = {
            id: b" " * (id in self.model.word_ends and id not in self.special_by_id) for id in texts
        }
        spaced = {id: before[id] + text + after[id] for id, text in texts.items()}
        data = b"".join([spaced[id] for id in listed])
        if listed:  # those spaces belong between tokens, and not at the ends of the text
            data = data.removeprefix(before[listed[0]]).removesuffix(after[listed[-1]])
        return normalizer.decoded(data)

    def _decoded_token(self, id: int) -> bytes:
        data = self.token(id)  # which refuses an id that no token has
        if id not in self.special_by_id:
            return self.model.text_of(id)
        return (id == self.unknown and self.vocabulary.normalizer.decoded_unknown) or data

    def gives_back(self, text: str) -> bool:
        """Whether decoding is sure to give this text back, which spares trying it."""
        vocabulary, model = self.vocabulary, self.model
        return (
            model.alphabet == Alphabet("bytes")
            and model.spells_everything
            and vocabulary.splitter.keeps_all_text
            and not self._special_stage.lose_text
            and vocabulary.normalizer.normalized(text) == text
        )

    def lost(self, text: str, encoded: Encoding) -> list[Span]:
        vocabulary = self.vocabulary
        whole = self.model.spells_everything and vocabulary.splitter.keeps_all_text
        is_unchanged = Feature.NORMALIZER not in vocabulary.normalizer.features
        if whole and is_unchanged and not self._special_stage.reads_dna:
            return []
        # This runs for each key in Try it, so each distinct id is asked about only once.
        model, specials, ids = self.model, self.special_by_id, set(encoded.ids)
        space_after = ids.intersection(model.word_ends).difference(specials)
        space_before = {id for id in ids if model.space_before(-1 if id in specials else id)}
        spans, done, last = [], 0, None
        for id, (start, end) in zip(encoded.ids, encoded.spans, strict=True):
            if start > done:
                is_implied = last is not None and (last in space_after or id in space_before)
                if not (is_implied and text[done:start] == " "):
                    spans.append((done, start))
            if id in specials and text[start:end] != specials[id].text:
                spans.append((start, end))
            last = id
            if end > done:
                done = end
        if done < len(text):
            spans.append((done, len(text)))
        return spans


def as_snapshot(tokenizer: BaseTokenizer | None) -> Snapshot | None:
    """Return None for an encode-only tokenizer, which has no stages or steps to ask about."""
    return tokenizer if isinstance(tokenizer, Snapshot) else None
