"""Our own JSON: readable, versioned, and the only format that holds everything."""

import json
from collections.abc import Iterable
from json.encoder import encode_basestring
from typing import Any

import regex

from bpe_viz.core import limits
from bpe_viz.core.bpe.model import with_specials_as_pieces
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.model import Alphabet
from bpe_viz.core.piecewise import in_batches
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import escaped
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.unigram.model import UnigramModel
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.formats.base import Export, Format, Match, TokenizerFile
from bpe_viz.formats.errors import CannotExport
from bpe_viz.formats.fields import (
    check_version,
    optional,
    settings_from_json,
    settings_to_json,
    take,
    upgraded_settings,
)
from bpe_viz.formats.long_text import text_file, utf8_file
from bpe_viz.formats.native_stages import (
    decoder_from_json,
    model_from_json,
    normalizers_from_json,
    special_from_json,
    special_to_json,
    split_from_json,
    split_to_json,
    stages_to_json,
    template_from_json,
)

KIND = "bpe-viz-tokenizer"
VERSION = 3
_OURS = regex.compile(rf'"format"\s*:\s*"{KIND}"')

_LOADER = """\
import bpe_viz

tokenizer = bpe_viz.load(PATH)
ids = tokenizer.encode(text)
"""


def to_bytes(snapshot: Snapshot) -> bytes:
    return utf8_file(_pieces(snapshot))


def _pieces(snapshot: Snapshot) -> list[str]:
    vocabulary, model, features = snapshot.vocabulary, snapshot.model, snapshot.features
    head = {
        "format": KIND,
        "version": VERSION,
        "settings": vocabulary.settings and settings_to_json(vocabulary.settings),
        "alphabet": model.alphabet.unit,
        "split": split_to_json(vocabulary.splitter),
        "end_of_word": model.alphabet.marker,
        "attach_marker": model.alphabet.attached,
        "whole_words": Feature.WHOLE_WORDS in features,
        "specials_follow": vocabulary.specials_follow,
        **stages_to_json(vocabulary),
    }
    if vocabulary.first_new is not None:
        head["first_new_id"] = vocabulary.first_new
    tokens, shown = _token_rows(snapshot)
    merges = _merge_rows(snapshot, shown)
    lines = [f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in head.items()]
    specials = (
        json.dumps(special_to_json(special), ensure_ascii=False) for special in snapshot.specials
    )
    return [
        "{\n " + ",\n ".join(lines),
        *_rows("specials", specials),
        *_rows("merges", merges),
        *_rows("vocabulary", tokens),
        "\n}\n",
    ]


def _token_rows(snapshot: Snapshot) -> tuple[list[str], dict[int, str]]:
    """Also how each token reads in a merge."""
    model = snapshot.model
    extras = dict.fromkeys(model.word_ends, ', "ends_word": true')
    if isinstance(model, UnigramModel):
        for id, score in model.scores.items():
            extras[id] = f'{extras.get(id, "")}, "score": {score!r}'
    rows, shown = [], {}
    for id, data in model.tokens_at(snapshot.step).items():
        try:
            text, is_text = data.decode(), True
        except UnicodeDecodeError:
            text, is_text = escaped(data), False
        quoted = encode_basestring(text)
        extra = extras.get(id, "")
        if is_text and len(quoted) <= 2 * len(data) + 8:  # unless escapes make it longer than hex
            rows.append(f'{{"id": {id}, "text": {quoted}{extra}}}')
        else:
            rows.append(f'{{"id": {id}, "hex": "{data.hex()}"{extra}}}')
        shown[id] = quoted if len(quoted) < 48 else encode_basestring(text[:12] + "…")
    return rows, shown


def _merge_rows(snapshot: Snapshot, shown: dict[int, str]) -> list[str]:
    counts = snapshot.model.counts
    rows: list[str] = []
    try:
        for rank, (left, right, id) in enumerate(snapshot.merges):
            count = "" if counts is None else f', "count": {counts[rank]}'
            rows.append(
                f'{{"left": {left}, "right": {right}, "id": {id}{count}, '
                f'"reads": [{shown[left]}, {shown[right]}]}}'
            )
    except KeyError:
        raise too_early(len(rows)) from None
    return rows


def too_early(rank: int) -> CannotExport:
    return CannotExport(
        f"At this step, merge {rank + 1:,} uses a token that only a later merge makes."
    )


def _rows(name: str, rows: Iterable[str]) -> list[str]:
    body = list(in_batches(rows, between=",\n  "))
    return [f',\n "{name}": [\n  ', *body, "\n ]"] if body else [f',\n "{name}": []']


def write(snapshot: Snapshot) -> Export:
    text = text_file(_pieces(snapshot), snapshot)
    if len(text) > limits.STORED_FILE:
        raise CannotExport(
            "The file would be larger than the limit of 256 MB. Export an earlier step."
        )
    return Export({"": text}, _LOADER)


def recognise(file: TokenizerFile) -> Match:
    return Match.SURE if file.is_json and _OURS.search(file.text) else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    return from_document(file.document)


def from_document(document: dict[str, Any]) -> Vocabulary:
    check_version(document, VERSION)
    tokens, ends = {}, set()
    for entry in take(document, "vocabulary", list):
        id = take(entry, "id", int)
        if id in tokens:
            raise BpeVizError(f"The id {id} is given twice.")
        tokens[id] = _bytes_of(entry)
        if entry.get("ends_word"):
            ends.add(id)
    merges = take(document, "merges", list)

    settings = optional(document, "settings", dict)
    counted = all(optional(merge, "count", int) is not None for merge in merges)
    if counted and any(not 0 <= merge["count"] <= limits.TOTAL_COUNT for merge in merges):
        raise BpeVizError("A merge's count is out of range.")
    alphabet = Alphabet(
        unit=take(document, "alphabet", str),
        marker=optional(document, "end_of_word", str),
        attached=take(document, "attach_marker", bool, False),
    )
    model = model_from_json(
        document,
        tokens=tokens,
        merges=[(take(m, "left", int), take(m, "right", int), take(m, "id", int)) for m in merges],
        alphabet=alphabet,
        word_ends=frozenset(ends),
        counts=[merge["count"] for merge in merges] if counted else None,
    )
    if settings is not None and document["version"] < 3:
        settings = upgraded_settings(settings)
    if document["version"] == 1:
        prefix_space = take(document, "prefix_space", bool, False)
        normalizer = Normalizers((PrefixSpace(),) if prefix_space else ())
    else:
        normalizer = normalizers_from_json(document)
    vocabulary = Vocabulary(
        specials=tuple(map(special_from_json, take(document, "specials", list))),
        normalizer=normalizer,
        splitter=split_from_json(document, "split"),
        template=template_from_json(document),
        model=model,
        decoder=decoder_from_json(document),
        specials_follow=take(document, "specials_follow", bool, False),
        first_new=optional(document, "first_new_id", int),
        settings=None if settings is None else settings_from_json(settings),
    )
    return vocabulary if document["version"] >= 3 else with_specials_as_pieces(vocabulary)


def _bytes_of(entry: dict[str, Any]) -> bytes:
    if "hex" not in entry:
        return strict_utf8(take(entry, "text", str))
    try:
        return bytes.fromhex(entry["hex"])
    except (ValueError, TypeError):
        raise BpeVizError(f"Token {entry['id']} has no valid hex.") from None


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
)
