"""Our own JSON: readable, versioned, and the only format that holds everything."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from json.encoder import encode_basestring
from typing import Any

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import escaped
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.splitting import SplitRule, Splitter, compile_pattern
from bpe_viz.core.vocabulary import Special, Vocabulary
from bpe_viz.formats.base import CannotExport, Export, Format
from bpe_viz.formats.fields import (
    check_version,
    optional,
    settings_from_json,
    settings_to_json,
    take,
)

KIND = "bpe-viz-tokenizer"
VERSION = 1

_LOADER = """\
import bpe_viz

tokenizer = bpe_viz.load(PATH)
ids = tokenizer.encode(text)
"""


def to_text(snapshot: Snapshot) -> str:
    vocabulary = snapshot.vocabulary
    head = {
        "format": KIND,
        "version": VERSION,
        "settings": vocabulary.settings and settings_to_json(vocabulary.settings),
        "alphabet": vocabulary.alphabet,
        "split": [asdict(rule) for rule in vocabulary.splitter.rules],
        "end_of_word": vocabulary.marker,
        "attach_marker": vocabulary.attached,
        "prefix_space": vocabulary.prefix_space,
        "whole_words": vocabulary.whole_words and snapshot.is_final,
        "specials_follow": vocabulary.specials_follow,
    }
    tokens, shown = [], {}
    for id, data in snapshot.ordinary().items():
        text = escaped(data)
        quoted = encode_basestring(text)
        exact = len(text.encode()) == len(data) and len(quoted) <= 2 * len(data) + 8
        content = f'"text": {quoted}' if exact else f'"hex": "{data.hex()}"'
        ending = ', "ends_word": true' if id in vocabulary.word_ends else ""
        tokens.append(f'{{"id": {id}, {content}{ending}}}')
        shown[id] = quoted if len(quoted) < 48 else encode_basestring(text[:12] + "…")
    merges = []
    for rank, (left, right, id) in enumerate(snapshot.merges):
        if left not in shown or right not in shown:
            raise too_early(rank)
        count = "" if vocabulary.counts is None else f', "count": {vocabulary.counts[rank]}'
        merges.append(
            f'{{"left": {left}, "right": {right}, "id": {id}{count}, '
            f'"reads": [{shown[left]}, {shown[right]}]}}'
        )
    lines = [f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in head.items()]
    specials = (json.dumps(asdict(special), ensure_ascii=False) for special in snapshot.specials)
    lines += [_rows("specials", specials), _rows("merges", merges), _rows("vocabulary", tokens)]
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def too_early(rank: int) -> CannotExport:
    return CannotExport(
        f"At this step, merge {rank + 1:,} uses a token that only a later merge makes."
    )


def _rows(name: str, rows: Iterable[str]) -> str:
    body = ",\n  ".join(rows)
    return f'"{name}": [\n  {body}\n ]' if body else f'"{name}": []'


def write(snapshot: Snapshot) -> Export:
    text = to_text(snapshot)
    if len(text) > limits.STORED_FILE:
        raise CannotExport(
            "The file would be larger than the limit of 256 MB. Export an earlier step."
        )
    return Export({"": text}, _LOADER)


def read(document: dict[str, Any]) -> Vocabulary:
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
    rules = tuple(
        SplitRule(take(rule, "pattern", str), take(rule, "keeps_gaps", bool))
        for rule in take(document, "split", list)
    )
    if not 0 < len(rules) <= 16:
        raise BpeVizError("The field 'split' must list from 1 to 16 patterns.")
    for rule in rules:
        compile_pattern(rule.pattern)
    settings = optional(document, "settings", dict)
    counted = all(optional(merge, "count", int) is not None for merge in merges)
    if counted and any(not 0 <= merge["count"] <= limits.TOTAL_COUNT for merge in merges):
        raise BpeVizError("A merge's count is out of range.")
    return Vocabulary(
        splitter=Splitter(rules),
        tokens=tokens,
        merges=[(take(m, "left", int), take(m, "right", int), take(m, "id", int)) for m in merges],
        specials=tuple(map(_special, take(document, "specials", list))),
        alphabet=take(document, "alphabet", str),
        marker=optional(document, "end_of_word", str),
        attached=take(document, "attach_marker", bool, False),
        word_ends=frozenset(ends),
        specials_follow=take(document, "specials_follow", bool, False),
        prefix_space=take(document, "prefix_space", bool, False),
        whole_words=take(document, "whole_words", bool, False),
        settings=None if settings is None else settings_from_json(settings),
        counts=[merge["count"] for merge in merges] if counted else None,
    )


def _bytes_of(entry: dict[str, Any]) -> bytes:
    if "hex" not in entry:
        return strict_utf8(take(entry, "text", str))
    try:
        return bytes.fromhex(entry["hex"])
    except (ValueError, TypeError):
        raise BpeVizError(f"Token {entry['id']} has no valid hex.") from None


def _special(entry: object) -> Special:
    flags = {f.name: take(entry, f.name, bool, bool(f.default)) for f in fields(Special)[2:]}
    return Special(take(entry, "text", str), take(entry, "id", int), **flags)


FORMAT = Format(
    "json",
    "bpe-viz JSON",
    "Readable and complete: settings, vocabulary and ordered merges. For bpe-viz and your code.",
    "vocabulary.json",
    write,
)
