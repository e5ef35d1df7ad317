"""SentencePiece's table of replacements, as its own library and as tokenizers apply it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import regex

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.normalizers import CLUSTERS, Prepend, Replace, ascii_table
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.offsets import Edit, Offsets, rewritten
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.splitting import SPACE_MARK

_SURROGATE = regex.compile(r"\p{Cs}")
_AFTER_PREPENDED = regex.compile(r"\p{GCB=Prepend} ")
_BLOCK = 2048  # characters
_MOST_REMEMBERED = 200_000
# A unit of the table's trie is a value, or else a byte, two flags and the offset of its children.
LABEL = 0x800000FF  # the byte that leads here; with the top bit, so that no value passes for one
HAS_VALUE = 0x100  # an entry ends here
VALUE = 0x7FFFFFFF  # where a replacement starts among the texts
_OFFSET_IS_SCALED, _OFFSET_SHIFT = 0x200, 10


@cache
def nmt_nfkc_table() -> bytes:
    import sentencepiece
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec

    spec = sentencepiece.SentencePieceNormalizer(rule_name="nmt_nfkc").serialized_normalizer_spec()
    return bytes(NormalizerSpec.FromString(spec).precompiled_charsmap)


@dataclass(frozen=True)
class SentencePieceNormalizer(Normalizer):
    rule: str = "identity"  # the table's name
    charsmap: bytes = field(default=b"", repr=False)
    dummy_prefix: bool = True
    collapses_spaces: bool = True
    kept: tuple[str, ...] = ()  # user-defined pieces, which the table leaves alone

    decoded_unknown = " ⁇ ".encode()

    @property
    def title(self) -> str:
        if self.charsmap:
            return f"{self.rule}, spaces as {SPACE_MARK}"
        return f"Spaces as {SPACE_MARK}"

    @cached_property
    def plain_steps(self) -> Normalizers | None:
        """Return normalizers that do the same without the library, or None if there are none."""
        if self.charsmap or self.collapses_spaces:
            return None
        prefix = [Prepend(SPACE_MARK)] if self.dummy_prefix else []
        return Normalizers((*prefix, Replace(" ", SPACE_MARK)))

    @cached_property
    def _library(self) -> Any:
        """Load the table into sentencepiece.

        Only a whole model keeps user-defined pieces unchanged, so this builds the smallest one.
        """
        from sentencepiece import SentencePieceProcessor
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto()
        model.pieces.add(piece="\x01unknown", type=ModelProto.SentencePiece.UNKNOWN)
        model.pieces.add(piece="\x01normal")
        for text in self.kept:
            model.pieces.add(piece=text, type=ModelProto.SentencePiece.USER_DEFINED)
        model.normalizer_spec.precompiled_charsmap = self.charsmap
        model.normalizer_spec.add_dummy_prefix = self.dummy_prefix
        model.normalizer_spec.remove_extra_whitespaces = self.collapses_spaces
        try:
            return SentencePieceProcessor(model_proto=model.SerializeToString())
        except (RuntimeError, OSError, ValueError):
            raise BpeVizError("Its normalization table is damaged.") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_library"}

    def apply(self, text: str) -> tuple[str, Offsets]:
        if self.plain_steps:
            return self.plain_steps.apply(text)
        text, sources = self._library.normalize(_SURROGATE.sub("\ufffd", text), with_offsets=True)
        if not text:
            return text, Offsets()
        # Characters that come from one replacement share their source.
        skip = int(self.dummy_prefix)
        starts = skip + np.flatnonzero(np.diff(sources[skip:-1], prepend=-1))
        bounds = np.append(starts, [len(text)])
        origins = np.array(sources)[bounds]
        moved = np.flatnonzero((np.diff(bounds) != 1) | (np.diff(origins) != 1))
        columns = bounds[moved], bounds[moved + 1], origins[moved], origins[moved + 1]
        edits = map(Edit, *(column.tolist() for column in columns))
        return text, Offsets.of([Edit(skip - 1, skip, sources[0], sources[0]), *edits])

    def normalized(self, text: str) -> str:
        if self.plain_steps:
            return self.plain_steps.normalized(text)
        try:
            data = text.encode()
        except UnicodeEncodeError:
            data = _SURROGATE.sub("\ufffd", text).encode()
        normalized: bytes = self._library.normalize(data)
        return normalized.decode(errors="replace")

    @cached_property
    def _ascii_table(self) -> tuple[bytes, bytes] | None:
        """What becomes of each ASCII character, unless a kept piece could shield one."""
        if any(" " in text or not text.isprintable() for text in self.kept):
            return None
        alone = replace(self, dummy_prefix=False, collapses_spaces=False)
        return ascii_table(lambda character: alone.normalized(character).replace(SPACE_MARK, " "))

    def normalized_lines(self, lines: bytes) -> bytes:
        """Normalize each line of a corpus on its own, and leave out those that are empty then.

        Separators part the lines, and one follows each line of the result. This is only for the
        two normalizers that we train with. Both put a mark before a line, and the one with a table
        collapses spaces and changes each ASCII character by itself.
        """
        if not self.charsmap:
            return compiled.mark_lines(lines, False, None)
        if self._ascii_table and lines.translate(None, SEPARATOR).isascii():
            return compiled.mark_lines(lines.translate(*self._ascii_table), True, None)
        normalized = self._library.normalize(list(filter(None, lines.split(SEPARATOR))))
        return SEPARATOR.join([*filter(None, normalized), b""])

    def added_token(self, text: str) -> str:
        return text

    def decoded(self, data: bytes) -> bytes:
        if self.dummy_prefix:
            data = data.removeprefix(SPACE_MARK.encode())
        return data.replace(SPACE_MARK.encode(), b" ")


def children_of(at: int, unit: int) -> int:
    """Return the index from which the children of the trie's node at `at` are counted."""
    offset = unit >> _OFFSET_SHIFT
    return at ^ (offset << 8 if unit & _OFFSET_IS_SCALED else offset)


def _cut_between_clusters(text: str) -> list[str]:
    """Cut a text into words, which repeat and so are looked up once.

    A space begins a cluster of characters, except after a prepended mark.
    """
    if "\0" in text or _AFTER_PREPENDED.search(text):
        return [text]
    return text.replace(" ", "\0 ").split("\0")


class _Replacements(dict[str, str]):
    """Each cluster's replacement, looked up in the table's double-array trie when first met."""

    def __init__(self, charsmap: bytes) -> None:
        size = int.from_bytes(charsmap[:4], "little")
        if not 0 < size <= len(charsmap) - 4 or size % 4:
            raise BpeVizError("Its normalization table is damaged.")
        self._units = struct.unpack_from(f"<{size // 4}I", charsmap, 4)
        self._texts = charsmap[4 + size :]

    def _shortest(self, key: bytes) -> str | None:
        def children(at: int) -> int:
            return children_of(at, self._units[at])

        try:
            at = children(0)
            for byte in key:
                unit = self._units[at ^ byte]
                if not byte or unit & LABEL != byte:
                    break
                at = children(at ^ byte)
                if unit & HAS_VALUE:
                    start = self._units[at] & VALUE
                    return self._texts[start : self._texts.index(0, start)].decode()
        except (IndexError, ValueError):
            raise BpeVizError("Its normalization table is damaged.") from None
        return None

    def __missing__(self, cluster: str) -> str:
        # tokenizers replaces a short cluster whole as soon as its start has an entry.
        found = self._shortest(utf8(cluster)) if len(utf8(cluster)) < 6 else None
        if found is None:
            found = "".join(self[one] for one in cluster) if cluster[1:] else cluster
        if len(self) < _MOST_REMEMBERED:
            self[cluster] = found
        return found


@dataclass(frozen=True)
class Precompiled(Normalizer):
    charsmap: bytes = field(repr=False)

    title = "SentencePiece's table"

    def __post_init__(self) -> None:
        _ = self._suspects

    def __getstate__(self) -> dict[str, Any]:
        return {"charsmap": self.charsmap}

    @cached_property
    def _replacements(self) -> _Replacements:
        return _Replacements(self.charsmap)

    @cached_property
    def _suspects(self) -> regex.Pattern[str]:
        """Match the text that the table may change.

        That is all but the ASCII that it keeps, with one neighbour.
        """
        kept = "".join(c for c in map(chr, range(32, 127)) if self._replacements[c] == c)
        plain = regex.escape(kept or " ", special_only=False)
        return regex.compile(rf"(?s)[{plain}]?(?:[^{plain}]++|(?<=\p{{GCB=Prepend}}).)+")

    def _changes(self, text: str) -> Iterator[tuple[int, int, str]]:
        for run in self._suspects.finditer(text):
            at = run.start()
            for cluster in CLUSTERS.findall(run[0]):
                if (new := self._replacements[cluster]) != cluster:
                    yield at, at + len(cluster), new
                at += len(cluster)

    def apply(self, text: str) -> tuple[str, Offsets]:
        return rewritten(text, self._changes(text))

    def normalized(self, text: str) -> str:
        look_up = self._replacements.__getitem__

        @cache
        def replaced(word: str) -> str:
            return "".join(map(look_up, CLUSTERS.findall(word)))

        parts, done = [], 0
        while done < len(text):  # a cluster always ends at a line end
            end = text.find("\n", done + _BLOCK) + 1 or len(text)
            block, done = text[done:end], end
            if block.isascii() and "\r" not in block and self._ascii_table:
                parts.append(block.encode().translate(*self._ascii_table).decode())
            else:
                parts += map(replaced, _cut_between_clusters(block))
        return "".join(parts)

    @cached_property
    def _ascii_table(self) -> tuple[bytes, bytes] | None:
        return ascii_table(self._replacements.__getitem__)
