"""The codes of subword-nmt and fastBPE: `left right` lines of characters, and no ids."""

from dataclasses import replace

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.building import base_vocabulary
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, check_size
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile, python_literal
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.token_names import checked_ids, ids_by_name, merges_by_id, named_merges
from bpe_viz.formats.merge_files import (
    CODES_MARKER,
    SIGNATURE,
    are_codes,
    match_counted_codes,
    match_merge_lines,
    merge_lines,
    without_counts,
)

_NEEDS = "It needs characters, the whitespace split and an end-of-word marker."
_SPLITTER = Splitter.of("spaces")
_LOADER = """\
import regex
from subword_nmt.apply_bpe import BPE

with open(PATH, encoding="utf-8") as codes:
    tokenizer = BPE(codes)
pieces = tokenizer.segment_tokens(regex.findall({words}, text))
"""


def write(snapshot: Snapshot) -> Export:
    model, splitter = snapshot.model, snapshot.vocabulary.splitter
    if not model.alphabet.marker or splitter not in (_SPLITTER, Splitter.of("whitespace")):
        raise CannotExport(_NEEDS)
    if not snapshot.step:
        raise CannotExport("subword-nmt cannot load a file without merges.")
    bare = {id: model.bare(id).decode() for id in snapshot.ordinary()}
    if any(CODES_MARKER in text for text in bare.values()):
        raise CannotExport(
            f"A token holds the text {CODES_MARKER}, which it would take for the marker."
        )
    names = {
        id: text + CODES_MARKER if id in model.word_ends else text for id, text in bare.items()
    }
    ids = ids_by_name(names)
    pairs = named_merges(snapshot, names)
    if any(regex.search(r"[ \r\n]", left + right) for left, right in pairs):
        raise CannotExport("A token holds a space or a line end, which its lines cannot.")
    lines = [f"#version: {'0.2' if model.alphabet.attached else '0.1'}", *map(" ".join, pairs)]
    return Export(
        "".join(f"{line}\n" for line in lines).encode(),
        _LOADER.format(words=python_literal(splitter.rules[0].pattern)),
        ("subword-nmt gives pieces, not ids, and knows no special tokens.",),
        lacking=companion.stages_of(snapshot) | {"ids": ids},
    )


def recognise(file: TokenizerFile) -> Match:
    match = match_merge_lines(file)
    return match if match and are_codes(file) else match_counted_codes(file)


def _with_exported_ids(
    pairs: list[tuple[str, str]], ids: dict[str, int], attached: bool
) -> Vocabulary:
    model = BpeModel(
        tokens={id: strict_utf8(name) for name, id in ids.items()},
        merges=merges_by_id(pairs, ids),
        alphabet=Alphabet("chars", CODES_MARKER, attached),
        word_ends=frozenset(id for name, id in ids.items() if name.endswith(CODES_MARKER)),
    )
    return Vocabulary(splitter=_SPLITTER, model=model)


def read(file: TokenizerFile) -> Vocabulary:
    file.read_companion()
    counted = bool(match_counted_codes(file))
    attached = counted or bool(regex.match(r"#version:\s*0\.2", file.text))
    lines = without_counts(file.lines()) if counted else file.lines()
    pairs = list(dict.fromkeys(merge_lines(lines)))  # a repeated pair keeps its first place
    if file.companion:
        return _with_exported_ids(pairs, checked_ids(file.companion.get("ids")), attached)
    characters = {
        ord(c) for pair in pairs for part in pair for c in part.removesuffix(CODES_MARKER)
    }
    settings = Settings.preset("sennrich", attach_marker=attached)
    start = base_vocabulary(settings, characters)
    tokens, ends, merges = dict(start.tokens), set(start.model.word_ends), []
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
    file.notices.append(
        "Codes store no ids or alphabet. Ids were numbered from the characters in the merges; "
        "any other character is <unk>."
    )
    return replace(
        start,
        splitter=file.hints.splitter or _SPLITTER,
        model=replace(start.model, tokens=tokens, merges=merges, word_ends=frozenset(ends)),
        specials=(Special("<unk>", len(tokens), unknown=True, matched=False),),
        specials_follow=False,
        settings=None,
    )


FORMAT = Format(
    name="subword-nmt",
    title="subword-nmt codes",
    purpose=(
        "For subword-nmt and machine translation toolkits that work on words with an end marker."
    ),
    filename="vocabulary.codes",
    owns_suffix=True,
    holds=frozenset({Feature.CHARACTERS, Feature.END_OF_WORD_MARKER, Feature.STRIPPING_SPECIALS}),
    refusals={Feature.BYTES: _NEEDS, Feature.CHAINED_SPLIT: _NEEDS},
    stores_split=False,
    signature=SIGNATURE,
    write=write,
    recognise=recognise,
    read=read,
)
