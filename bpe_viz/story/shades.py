"""Which colour a token has. It keeps that one everywhere and at every step."""

from zlib import crc32

from bpe_viz.core.tokenizer.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.tokenizer.snapshot import as_snapshot

SHADES = 8  # each theme has this many colours for learned tokens


def shade_of(tokenizer: BaseTokenizer, id: int) -> int | None:
    """Return the number of a token's colour, or None for a base symbol or a special token."""
    if tokenizer.kind_of(id) in (TokenKind.BASE, TokenKind.SPECIAL):
        return None
    if round := tokenizer.round_of(id):
        return (round - 1) % SHADES
    if (snapshot := as_snapshot(tokenizer)) and snapshot.ordinary_scores:  # pruning changes the ids
        id = crc32(snapshot.token(id)) >> 8
    return id % SHADES
