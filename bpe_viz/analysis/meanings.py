"""What a token stands for, whichever way its family spells it."""

from enum import Enum, auto

import regex

from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot

_MARK = SPACE_MARK.encode()
# Punctuation and Han characters begin a WordPiece word with or without a space before them.
_FOLLOWS_A_SPACE = regex.compile(r"(?!\p{Han})[\p{L}\p{N}]")


class Role(Enum):
    TEXT = auto()
    WORD_END = auto()
    SPECIAL = auto()
    SECOND_SPELLING = auto()  # `<0x41>` beside `A`


def stands_for(tokenizer: BaseTokenizer, id: int) -> bytes:
    """Return what a token means: ` the` for `▁the`, `ing` for `##ing`, `A` for `<0x41>`."""
    snapshot, spelled = as_snapshot(tokenizer), tokenizer.token(id)
    if snapshot is None or id in snapshot.special_by_id or id in snapshot.model.word_ends:
        return spelled
    data = snapshot.model.text_of(id)
    if _MARK not in data:
        return data
    # Behind a letter, since decoding drops the space that begins a text.
    return snapshot.vocabulary.normalizer.decoded(b"a" + data)[1:]


def meanings_of(snapshot: Snapshot) -> dict[int, bytes]:
    """Apply `stands_for` to every ordinary token, and leave end-of-word markers out."""
    model, meant = snapshot.model, snapshot.ordinary()
    respelled = meant if model.prefix else model.fallback
    marked = (id for id, data in meant.items() if _MARK in data)
    meant |= {id: stands_for(snapshot, id) for id in (*respelled, *marked)}
    return meant | {id: model.bare(id) for id in model.word_ends if id in meant}


def in_running_text(snapshot: Snapshot, id: int) -> bytes:
    """Return what a token means, with the space that a WordPiece token without `##` implies."""
    data = stands_for(snapshot, id)
    begins_word = id not in snapshot.special_by_id and snapshot.model.space_before(id)
    return b" " + data if begins_word and _FOLLOWS_A_SPACE.match(data.decode()) else data


def ids_by_meaning(snapshot: Snapshot) -> dict[tuple[bytes, Role], int]:
    """Key each token by its meaning. Of two that mean the same, the longer keeps its spelling."""
    model, tokens = snapshot.model, snapshot.ordinary()
    ids: dict[tuple[bytes, Role], int] = {}
    for id in tokens:
        if id in model.word_ends:
            key = model.bare(id), Role.WORD_END
        else:
            key = in_running_text(snapshot, id), Role.TEXT
        if (twin := ids.setdefault(key, id)) != id:
            ids[key], longer = sorted((twin, id), key=lambda each: len(tokens[each]))
            ids[tokens[longer], Role.SECOND_SPELLING] = longer
    return ids | {(s.text.encode(), Role.SPECIAL): s.id for s in snapshot.specials}
