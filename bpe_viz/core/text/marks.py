"""Cutting text whose spaces are marks, for models that see a whole text at once."""

from collections.abc import Collection

import regex

from bpe_viz.core.text.splitting import SPACE_MARK, Splitter

_MARK = SPACE_MARK.encode()
BYTE_NAMES = tuple(f"<0x{value:02X}>" for value in range(256))  # of the fallback tokens


def finest_harmless_split(tokens: Collection[bytes]) -> Splitter:
    """Choose a split that no token reaches across.

    It changes no id, but it makes words that repeat and so are encoded once.
    """
    inner = [token for token in tokens if token.find(_MARK, 1) > 0]
    if _MARK not in tokens or any(regex.search("[^▁]▁", token.decode()) for token in inner):
        return Splitter.of("none")
    return Splitter.of("mark-runs" if inner else "marks")


def is_harmless(splitter: Splitter, tokens: Collection[bytes]) -> bool:
    coarser = ("marks", "mark-runs", "none")
    return splitter.name in coarser[coarser.index(str(finest_harmless_split(tokens).name)) :]
