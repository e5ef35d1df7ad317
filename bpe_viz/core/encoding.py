"""The path from text to ids: special tokens, words, base symbols, merges. And the way back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import regex

from bpe_viz.core.bpe.merging import merge_word
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import utf8
from bpe_viz.core.text.splitting import longest_first
from bpe_viz.core.vocabulary import Special

Span: TypeAlias = tuple[int, int]
Stretch: TypeAlias = tuple[int, int, Special | None]

_MEMO_WORDS = 100_000
_SPACE_BEFORE = regex.compile(r"(?r)\s*")
_SPACE_AFTER = regex.compile(r"\s*")


@dataclass(frozen=True)
class Encoding:
    """A span is in code points and covers every character that its token touches."""

    ids: list[int]
    spans: list[Span]


def stretches(snapshot: Snapshot, text: str, special: bool = True) -> list[Stretch]:
    """The text as special tokens and the ordinary stretches between them."""
    found: list[Stretch] = [(0, len(text), None)]
    active = [s for s in snapshot.specials if s.matched and (special or s.ordinary)]
    for late in (False, True):
        if group := {s.text: s for s in active if s.late == late}:
            found = [part for stretch in found for part in _cut(text, stretch, group)]
    return [stretch for stretch in found if stretch[0] < stretch[1]]


def _cut(text: str, stretch: Stretch, specials: dict[str, Special]) -> Iterator[Stretch]:
    done, stop, taken = stretch
    if not taken:
        for match in longest_first(tuple(specials)).finditer(text, done, stop):
            special, start, end = specials[match[0]], max(done, match.start()), match.end()
            if special.lstrip and (space := _SPACE_BEFORE.match(text, done, start)):
                start = space.start()
            if special.rstrip and (space := _SPACE_AFTER.match(text, end, stop)):
                end = space.end()
            yield done, start, None
            yield start, end, special
            done = end
    yield done, stop, taken


def pieces(snapshot: Snapshot, text: str, special: bool) -> Iterator[tuple[int, str | Span]]:
    """Each word with its start; a special token comes as (its id, its span)."""
    vocabulary = snapshot.vocabulary
    for start, end, token in stretches(snapshot, text, special):
        if token:
            yield token.id, (start, end)
            continue
        stretch = text[start:end]
        if vocabulary.prefix_space and not stretch.startswith(" "):
            stretch, start = " " + stretch, start - 1
        for left, right in vocabulary.splitter.spans(stretch):
            yield start + left, stretch[left:right]


def base_symbols(snapshot: Snapshot, word: str) -> tuple[list[int], list[int]]:
    """A word's base symbols, and the character that each belongs to."""
    vocabulary, unknown = snapshot.vocabulary, snapshot.unknown
    base = vocabulary.base
    if vocabulary.alphabet == "chars" or word.isascii():
        codes, owners = list(map(ord, word)), list(range(len(word)))
    else:
        codes = list(utf8(word))
        owners = list(accumulate((code & 0xC0 != 0x80 for code in codes), initial=-1))[1:]
    ids = [base.inner.get(code, unknown) for code in codes]
    ids[-1] = base.final.get(codes[-1], unknown)
    if base.marker is not None:
        ids.append(base.marker)
        owners.append(len(word))
    if -1 in ids:
        owners = [owner for id, owner in zip(ids, owners, strict=True) if id >= 0]
        ids = [id for id in ids if id >= 0]
    return ids, owners


def whole_word(snapshot: Snapshot, word: str) -> int | None:
    """The token that some imported vocabularies give a word without merging at all."""
    vocabulary = snapshot.vocabulary
    if vocabulary.whole_words and snapshot.is_final:
        return vocabulary.ids.get((utf8(word), False))
    return None


def _encode_word(snapshot: Snapshot, word: str, longest: bool) -> Encoding:
    if not longest and (known := snapshot.memo.get(word)):
        return known  # type: ignore[no-any-return]
    if (whole := whole_word(snapshot, word)) is not None:
        return Encoding([whole], [(0, len(word))])
    vocabulary = snapshot.vocabulary
    symbols, owners = base_symbols(snapshot, word)
    if longest:
        ids, starts = _longest_match(snapshot, symbols)
    else:
        ids, starts = merge_word(symbols, vocabulary.ranks, vocabulary.merges, snapshot.step)
    size = len(word)
    bounds = zip(starts, [*starts[1:], len(symbols)], strict=False)
    encoded = Encoding(ids, [(owners[a], min(owners[b - 1] + 1, size)) for a, b in bounds])
    if not longest and size < 256:
        if len(snapshot.memo) > _MEMO_WORDS:
            snapshot.memo.clear()
        snapshot.memo[word] = encoded
    return encoded


def _longest_match(snapshot: Snapshot, symbols: list[int]) -> tuple[list[int], list[int]]:
    """The contrast to BPE: from the left, always take the longest token that fits."""
    vocabulary = snapshot.vocabulary
    ids, starts, at = [], [], 0
    while at < len(symbols):
        best, end, text = symbols[at], at + 1, b""
        for stop in range(at, len(symbols)):
            if symbols[stop] == snapshot.unknown:
                break
            text += vocabulary.tokens[symbols[stop]]
            if not vocabulary.starts_a_token(text):
                break
            id = vocabulary.ids.get((text, symbols[stop] in vocabulary.word_ends))
            if id is not None and snapshot.has(id):
                best, end = id, stop + 1
        ids.append(best)
        starts.append(at)
        at = end
    return ids, starts


def encode(snapshot: Snapshot, text: str, special: bool = True, longest: bool = False) -> Encoding:
    ids: list[int] = []
    spans: list[Span] = []
    for start, piece in pieces(snapshot, text, special):
        if isinstance(piece, str):
            word = _encode_word(snapshot, piece, longest)
            ids += word.ids
            spans += [(start + left, start + right) for left, right in word.spans]
        else:
            ids.append(start)
            spans.append(piece)
    if snapshot.vocabulary.prefix_space:  # the added space is not in the text
        for at, (left, right) in enumerate(spans):
            if left < 0 or (at and ids[at - 1] in snapshot.special_by_id):
                spans[at] = (max(left, spans[at - 1][1] if at else 0), right)
    return Encoding(ids, spans)


def encode_ids(
    snapshot: Snapshot, text: str, special: bool = True, longest: bool = False
) -> list[int]:
    ids: list[int] = []
    for start, piece in pieces(snapshot, text, special):
        ids += _encode_word(snapshot, piece, longest).ids if isinstance(piece, str) else (start,)
    return ids


def decode(snapshot: Snapshot, ids: Iterable[int]) -> bytes:
    vocabulary = snapshot.vocabulary
    parts, between_words = [], False
    for id in ids:
        data = snapshot.token(id)
        if between_words:
            parts.append(b" ")
        between_words = id in vocabulary.word_ends and id not in snapshot.special_by_id
        parts.append(vocabulary.bare(id) if between_words else data)
    return b"".join(parts)


def lost(snapshot: Snapshot, text: str, encoded: Encoding) -> list[Span]:
    """The parts of a text that decoding does not bring back: dropped, or unknown."""
    vocabulary = snapshot.vocabulary
    if (
        vocabulary.alphabet == "bytes"
        and len(vocabulary.base.inner) == 256
        and all(rule.keeps_gaps for rule in vocabulary.splitter.rules)
    ):
        return []
    spans, done, after_marker = [], 0, False
    for id, (start, end) in zip(encoded.ids, encoded.spans, strict=True):
        if start > done and not (after_marker and text[done:start] == " "):
            spans.append((done, start))
        special = snapshot.special_by_id.get(id)
        if special and text[start:end] != special.text:
            spans.append((start, end))
        done, after_marker = end, not special and id in vocabulary.word_ends
    return spans + [(done, len(text))] * (done < len(text))


def as_text(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")
