"""What a page needs of a SentencePiece table: its entries for single characters.

The entries for sequences are too many. Each of them has a character that the page refuses.
"""

import struct
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import regex

from bpe_viz.core.text.charsmap import HAS_VALUE, LABEL, VALUE, children_of
from bpe_viz.web.characters import packed

_JOINS = regex.compile(r"[\p{M}\p{GCB=V}\p{GCB=T}]")
_PREPENDED = regex.compile(r"\p{GCB=Prepend}")


class _Trie:
    """The table's double array. A node is named by the index from which its children count."""

    def __init__(self, charsmap: bytes) -> None:
        size = int.from_bytes(charsmap[:4], "little")
        self._units = struct.unpack_from(f"<{size // 4}I", charsmap, 4)
        self._texts = charsmap[4 + size :]
        self._labels = defaultdict(list)
        for at, unit in enumerate(self._units):
            if 0 < (label := unit & LABEL) < 256:
                self._labels[at ^ label].append(label)
        self.root = self._node(0)

    def _node(self, at: int) -> int:
        return children_of(at, self._units[at])

    def characters(self, node: int, begun: bytes = b"") -> Iterator[tuple[str, int, str | None]]:
        """Each character that can follow, its node, and the replacement if an entry ends there."""
        for label in self._labels.get(node, ()):
            data, child = begun + bytes([label]), self._node(node ^ label)
            replacement = None
            if self._units[node ^ label] & HAS_VALUE:
                start = self._units[child] & VALUE
                replacement = self._texts[start : self._texts.index(0, start)].decode()
            if replacement is None and len(data) < 4 and not data.decode(errors="ignore"):
                yield from self.characters(child, data)
            else:
                yield data.decode(), child, replacement


@lru_cache(maxsize=4)
def table_data(charsmap: bytes) -> dict[str, Any] | None:
    """None if the table is damaged. Most entries are NFKC's, which never changes them."""
    try:
        trie = _Trie(charsmap)
        firsts = list(trie.characters(trie.root))
        refused = _in_sequences(trie, {node for _, node, _ in firsts})
    except (IndexError, ValueError, struct.error):
        return None
    entries = {old: new for old, _, new in firsts if new is not None}
    refused.update(filter(_PREPENDED.match, entries))
    as_nfkc = {
        old for old, new in entries.items() if old != new == unicodedata.normalize("NFKC", old)
    }
    return {
        "asNfkc": packed(map(ord, as_nfkc)),
        "others": {old: new for old, new in entries.items() if old not in as_nfkc},
        "refused": packed(map(ord, refused)),
    }


def _in_sequences(trie: _Trie, nodes: set[int]) -> set[str]:
    """Of each sequence, the first character that joins the one before it, or else the last."""
    found, waiting = set(), list(nodes)
    while waiting:
        for character, node, replacement in trie.characters(waiting.pop()):
            if replacement is not None or _JOINS.match(unicodedata.normalize("NFKD", character)):
                found.add(character)
            elif node not in nodes:
                nodes.add(node)
                waiting.append(node)
    return found
