"""Sets and tables of characters for the page, so that no browser's Unicode version decides."""

import struct
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import Any

import numpy as np
import regex

from bpe_viz.core.text.charsmap import HAS_VALUE, LABEL, VALUE, children_of
from bpe_viz.core.text.normalizers import Lowercase


def packed(codes: Iterable[int]) -> str:
    """Write a set as the lengths of its gaps and runs. `2n` is 2 × 26 + 13, so A to Z is `2n1a`."""
    edges: list[int] = []
    for code in sorted(codes):
        if edges and edges[-1] == code:
            edges[-1] += 1
        else:
            edges += code, code + 1
    lengths = (divmod(edge - last, 26) for last, edge in zip([0, *edges], edges, strict=False))
    return "".join(f"{high or ''}{ascii_lowercase[low]}" for high, low in lengths)


def _all_characters() -> str:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def matching(pattern: str) -> list[int]:
    runs = regex.finditer(f"{pattern}+", _all_characters())
    return [code for run in runs for code in range(*run.span())]


@cache
def character_class(pattern: str) -> str:
    return packed(matching(pattern))


@cache
def unknown_to_unicodedata() -> str:
    """Pack the characters too new for Python, which a browser may normalize. Emoji never change."""
    others = matching(r"[^\p{Extended_Pictographic}]")
    return packed(code for code in others if unicodedata.category(chr(code)) == "Cn")


@cache
def lowercase_shifts() -> dict[int, str]:
    """Group capitals by the distance to their small letters. İ, which becomes two, is left out."""
    shifts = defaultdict(list)
    for capital in filter(str.istitle, _all_characters()):
        if len(small := Lowercase().normalized(capital)) == 1 and small != capital:
            shifts[ord(small) - ord(capital)].append(ord(capital))
    return {shift: packed(codes) for shift, codes in shifts.items()}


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
        """Yield each character that can follow, its node, and any replacement that ends there."""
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
    """Describe a SentencePiece table for the page, or return None if it is damaged.

    Only its entries for single characters are stored, and most of those just say what NFKC does.
    The entries for sequences are too many, so the page refuses a character of each.
    """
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
    """Pick from each sequence the first character that joins the one before, or else the last."""
    found, waiting = set(), list(nodes)
    while waiting:
        for character, node, replacement in trie.characters(waiting.pop()):
            if replacement is not None or _JOINS.match(unicodedata.normalize("NFKD", character)):
                found.add(character)
            elif node not in nodes:
                nodes.add(node)
                waiting.append(node)
    return found
