"""subword-nmt's codes: `left right` lines of characters, and no ids."""

from dataclasses import replace

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.vocabulary import Special, Vocabulary, base_vocabulary, check_size
from bpe_viz.core.wording import shortened
from bpe_viz.formats import base
from bpe_viz.formats.base import CannotExport, Export, Format, TokenizerFile
from bpe_viz.formats.naming import ids_by_name, named_merges

MARKER = "</w>"
_SPLITTER = Splitter.custom(r"[^ \r\n]+", keeps_gaps=False)
_LOADER = """\
from subword_nmt.apply_bpe import BPE

with open(PATH, encoding="utf-8") as codes:
    tokenizer = BPE(codes)
pieces = tokenizer.segment(text).split(" ")
"""


def write(snapshot: Snapshot) -> Export:
    vocabulary = snapshot.vocabulary
    if not vocabulary.marker or vocabulary.splitter not in (_SPLITTER, Splitter.of("whitespace")):
        raise CannotExport("It needs characters, the whitespace split and an end-of-word marker.")
    if not snapshot.step:
        raise CannotExport("subword-nmt cannot load a file without merges.")
    bare = {id: vocabulary.bare(id).decode() for id in snapshot.ordinary()}
    if any(MARKER in text for text in bare.values()):
        raise CannotExport(f"A token holds the text {MARKER}, which it would take for the marker.")
    names = {id: text + MARKER * (id in vocabulary.word_ends) for id, text in bare.items()}
    ids_by_name(names)
    pairs = named_merges(snapshot, names)
    if any(regex.search(r"[ \r\n]", left + right) for left, right in pairs):
        raise CannotExport("A token holds a space or a line end, which its lines cannot.")
    lines = [f"#version: {'0.2' if vocabulary.attached else '0.1'}", *map(" ".join, pairs)]
    caveats = (
        "This format stores merges only: no ids, alphabet or special tokens. It gives pieces.",
        "subword-nmt does not split at tabs or no-break spaces.",
    )
    return Export({"": "\n".join(lines) + "\n"}, _LOADER, caveats)


def read(pairs: list[tuple[str, str]], reading: TokenizerFile) -> Vocabulary:
    attached = bool(regex.match(r"#version:\s*0\.2", reading.text))
    pairs = list(dict.fromkeys(pairs))  # a repeated pair keeps its first place
    characters = {ord(c) for pair in pairs for part in pair for c in part.removesuffix(MARKER)}
    settings = Settings.preset("sennrich", attach_marker=attached)
    start = base_vocabulary(settings, characters)
    tokens, ends, merges = dict(start.tokens), set(start.word_ends), []
    ids = {data.decode(): id for id, data in tokens.items()}
    check_size(len(tokens) + len(pairs), sum(len(left + right) for left, right in pairs))
    for number, (left, right) in enumerate(pairs, 1):
        if missing := next((part for part in (left, right) if part not in ids), None):
            raise BpeVizError(
                f"Merge {number:,} uses {shortened(missing)!r}, which no earlier merge makes."
            )
        id = ids.setdefault(left + right, len(tokens))
        tokens[id] = (left + right).encode()
        merges.append((ids[left], ids[right], id))
        if ids[right] in ends:
            ends.add(id)
    reading.notices.append(
        "Codes store no ids or alphabet. Ids were numbered from the characters in the merges; "
        "any other character is <unk>."
    )
    vocabulary = replace(
        start,
        splitter=reading.hints.splitter or _SPLITTER,
        tokens=tokens,
        merges=merges,
        word_ends=frozenset(ends),
        specials=(Special("<unk>", len(tokens), unknown=True, matched=False),),
        specials_follow=False,
        settings=None,
    )
    return base.with_hinted_specials(vocabulary, reading)


FORMAT = Format(
    "subword-nmt",
    "subword-nmt codes",
    "For subword-nmt and machine translation toolkits that work on words with an end marker.",
    "vocabulary.codes",
    write,
)
