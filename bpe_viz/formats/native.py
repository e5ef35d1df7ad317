"""Our own JSON: readable, versioned, and the only format that holds everything."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Annotated, Any, Literal

import regex
from msgspec import Meta, MsgspecError, Struct, field, json

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.text.spelling import escaped, is_partial
from bpe_viz.core.tokenizer.building import with_specials_as_pieces
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.models.unigram import Summing, UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import NO_LIMIT, ByteMatchModel, WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import check_version, checked, json_line
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.stored import (
    Stages,
    StoredSplit,
    splitter_from,
    stages_of,
    stored_split,
    vocabulary_fields,
)
from bpe_viz.formats.common.stored_settings import (
    settings_from_json,
    settings_to_json,
    upgraded_settings,
)
from bpe_viz.formats.common.token_names import too_early

KIND = "bpe-viz-tokenizer"
VERSION = 3
_OURS = regex.compile(rf'"format"\s*:\s*"{KIND}"')
_LOADER = """\
import bpe_viz

tokenizer = bpe_viz.load(PATH)
ids = tokenizer.encode(text)
"""


class _Token(Struct, omit_defaults=True, gc=False):
    id: int
    text: str | None = None
    hex: str | None = None  # where a text would not be exact
    ends_word: bool = False
    score: Annotated[float, Meta(gt=-1e30, lt=1e30)] | None = None


class _Merge(Struct, omit_defaults=True, gc=False):
    left: int
    right: int
    id: int
    count: Annotated[int, Meta(ge=0, le=limits.TOTAL_COUNT)] | None = None


class _ReadableMerge(_Merge):
    reads: tuple[str, str] | None = None  # its two halves as text, which only people read


class _Model(Struct, omit_defaults=True):
    type: Literal["bpe", "wordpiece", "unigram"]
    fuses_unknowns: bool | None = None
    byte_split: StoredSplit | None = None
    prefix: str | None = None
    longest_word: int | None = None
    word_mark: str | None = None
    sums_like: Summing | None = None
    fallback: tuple[int, ...] | None = None


class _File(Stages, kw_only=True):
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    settings: dict[str, Any] | None = None
    alphabet: str
    end_of_word: str | None = None
    attach_marker: bool = False
    prefix_space: bool = False  # only in version 1, which has no normalizers
    whole_words: bool = False
    specials_follow: bool = False
    first_new_id: int | None = None
    old_ids: tuple[Annotated[int, Meta(ge=0, le=limits.HIGHEST_ID)], ...] = ()
    model: _Model = field(default_factory=lambda: _Model("bpe"))
    merges: list[_Merge]
    vocabulary: list[_Token]


def _stored_model(model: Model) -> _Model:
    stored = _Model(
        model.kind, model.fuses_unknowns, fallback=tuple(model.fallback), **model.options
    )
    if splitter := model.options.get("byte_split"):
        stored.byte_split = stored_split(splitter)
    return stored


def _stored_tokens(model: Model, tokens: Mapping[int, bytes], texts: Sequence[str]) -> list[_Token]:
    """In `texts`, a byte that is no whole character is escaped with a backslash."""
    word_ends, scores = model.word_ends, model.scores or model.shared_scores
    stored = list(map(_Token, tokens, texts))
    for token, text, data in zip(stored, texts, tokens.values(), strict=True):
        if "\\" in text and is_partial(data):
            token.text, token.hex = None, data.hex()
    for token in stored if word_ends or scores else ():
        token.ends_word, token.score = token.id in word_ends, scores.get(token.id)
    return stored


def _stored_merges(snapshot: Snapshot, texts: Mapping[int, str]) -> list[_ReadableMerge]:
    merges = snapshot.merges
    lefts, rights, ids = (list(map(itemgetter(at), merges)) for at in range(3))
    if not texts.keys() >= (halves := {*lefts, *rights}):
        raise too_early(next(at for at, (a, b, _) in enumerate(merges) if {a, b} - texts.keys()))
    shown = {id: shortened(texts[id]) for id in halves}.__getitem__
    reads = zip(map(shown, lefts), map(shown, rights), strict=True)
    counts = snapshot.model.counts or repeat(None)
    return list(map(_ReadableMerge, lefts, rights, ids, counts, reads))


def _one_a_line(rows: Sequence[Struct]) -> Sequence[bytes | memoryview]:
    """Write a list in parts, since each copy of its megabytes would take a while."""
    if not rows:
        return [b"[]"]
    # No text can be mistaken for this, since its quotation marks would be escaped.
    start = b'{"%s": ' % rows[0].__struct_fields__[0].encode()
    lines = json_line(rows).replace(b", " + start, b",\n  " + start)
    return b"[\n  ", memoryview(lines)[1:-1], b"\n ]"


def to_bytes(snapshot: Snapshot) -> bytes:
    """Each field takes one line, and so does each token and each merge."""
    vocabulary, alphabet = snapshot.vocabulary, snapshot.model.alphabet
    stages = stages_of(snapshot)
    tokens = snapshot.model.tokens_at(snapshot.step)
    texts = list(map(escaped, tokens.values()))
    lists: dict[str, Sequence[Struct]] = {
        "specials": stages.pop("specials"),
        "merges": _stored_merges(snapshot, dict(zip(tokens, texts, strict=True))),
        "vocabulary": _stored_tokens(snapshot.model, tokens, texts),
    }
    head = {
        "format": KIND,
        "version": VERSION,
        "settings": vocabulary.settings and settings_to_json(vocabulary.settings),
        "alphabet": alphabet.unit,
        "end_of_word": alphabet.marker,
        "attach_marker": alphabet.attached,
        "whole_words": Feature.WHOLE_WORDS in snapshot.features,
        "specials_follow": vocabulary.specials_follow,
        "first_new_id": vocabulary.first_new,
        **({"old_ids": vocabulary.old_ids} if vocabulary.old_ids else {}),
        "model": _stored_model(snapshot.model),
        **stages,
    }
    parts: list[bytes | memoryview] = []
    for name, value in (head | lists).items():
        parts += b",\n" if parts else b"{\n", b' "%s": ' % name.encode()
        parts += _one_a_line(lists[name]) if name in lists else [json_line(value)]
    return b"".join([*parts, b"\n}\n"])


def write(snapshot: Snapshot) -> Export:
    data = to_bytes(snapshot)
    if len(data) > limits.STORED_FILE:
        raise CannotExport(
            "The file would be larger than the limit of 256 MB. Export an earlier step."
        )
    return Export(data, _LOADER)


def recognise(file: TokenizerFile) -> Match:
    return Match.SURE if file.is_json and _OURS.search(file.text) else Match.NO


def _bytes_of(token: _Token) -> bytes:
    if token.hex is None:
        if token.text is None:
            raise BpeVizError(f"Token {token.id} has neither a text nor a hex.")
        return strict_utf8(token.text)
    try:
        return bytes.fromhex(token.hex)
    except ValueError:
        raise BpeVizError(f"Token {token.id} has no valid hex.") from None


def _model_from(file: _File) -> Model:
    tokens, stored = {token.id: _bytes_of(token) for token in file.vocabulary}, file.model
    if len(tokens) < len(file.vocabulary):
        raise BpeVizError("An id is given twice.")
    counts = [merge.count for merge in file.merges]
    common: dict[str, Any] = {
        "tokens": tokens,
        "merges": list(map(attrgetter("left", "right", "id"), file.merges)),
        "alphabet": Alphabet(file.alphabet, file.end_of_word, file.attach_marker),
        "word_ends": frozenset(token.id for token in file.vocabulary if token.ends_word),
        "counts": None if None in counts else counts,
        "fallback": stored.fallback or (),
        "fuses_unknowns": bool(stored.fuses_unknowns),
    }
    scores = {token.id: token.score for token in file.vocabulary if token.score is not None}
    if stored.type == "bpe":
        again = splitter_from(stored.byte_split) if stored.byte_split else None
        return BpeModel(
            whole_words=file.whole_words, byte_splitter=again, shared_scores=scores, **common
        )
    if stored.type == "wordpiece" and common["alphabet"] == Alphabet("bytes"):
        return ByteMatchModel(tokens=tokens)
    if common["alphabet"] != Alphabet("chars"):
        raise BpeVizError("Only BPE can have an end-of-word marker, and Unigram needs characters.")
    if stored.type == "wordpiece":
        longest = min(checked(stored.longest_word, int, "longest_word"), NO_LIMIT)
        prefix = checked(stored.prefix, str, "prefix")
        mark = stored.word_mark or ""
        return WordPieceModel(prefix=prefix, longest_word=longest, word_mark=mark, **common)
    return UnigramModel(scores=scores, sums_like=stored.sums_like or "sentencepiece", **common)


def _vocabulary_from(file: _File) -> Vocabulary:
    is_older = file.version < VERSION
    settings = file.settings and (upgraded_settings(file.settings) if is_older else file.settings)
    vocabulary = Vocabulary(
        model=_model_from(file),
        specials_follow=file.specials_follow,
        first_new=file.first_new_id,
        old_ids=file.old_ids,
        settings=None if settings is None else settings_from_json(settings),
        **vocabulary_fields(file),
    )
    if file.prefix_space:
        vocabulary = replace(vocabulary, normalizer=Normalizers((PrefixSpace(),)))
    return with_specials_as_pieces(vocabulary) if is_older else vocabulary


def from_document(document: dict[str, Any]) -> Vocabulary:
    check_version(document, VERSION)
    return _vocabulary_from(checked(document, _File))


def read(file: TokenizerFile) -> Vocabulary:
    try:
        stored = json.decode(file.text, type=_File)
    except (ValueError, RecursionError, MsgspecError):  # this way says what is wrong, and where
        return from_document(file.document)
    return _vocabulary_from(stored)


FORMAT = Format(
    name="json",
    title="bpe-viz JSON",
    purpose=(
        "Readable and complete: settings, vocabulary and ordered merges. For bpe-viz and your code."
    ),
    filename="vocabulary.json",
    holds=frozenset(Feature),
    write=write,
    recognise=recognise,
    read=read,
    signature=rb'\s*\{\s*"format":\s*"bpe-viz-(?:tokenizer|new-tokens|id-map|companion)"',
)
