"""Each kind of tokenizer that GGUF has, as our stages, so that it gives llama.cpp's ids."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text import dna
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.normalizers import (
    BertNormalizer,
    Metaspace,
    Prepend,
    Replace,
    StripAccents,
    UnicodeForm,
)
from bpe_viz.core.text.normalizing import Normalizer
from bpe_viz.core.text.specials import Search
from bpe_viz.core.text.spelling import escaped, from_gpt2
from bpe_viz.core.text.splitting import (
    SPACE_MARK,
    SplitRule,
    Splitter,
    finest_harmless_split,
    harmless_split_at_spaces,
)
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.from_scores import merges_from_scores, shared_scores
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.models.unigram import PLAMO_DECIMALS, UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import NO_LIMIT, ByteMatchModel, WordPieceModel
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.formats.common.base import TokenizerFile
from bpe_viz.formats.common.errors import NeedsSplit
from bpe_viz.formats.common.named_splits import LOWERCASE, NAMED_SPLITS, NamedSplit
from bpe_viz.formats.common.patterns import BEFORE_KOREAN_LETTER
from bpe_viz.formats.common.token_names import merges_by_id
from bpe_viz.formats.gguf.gaps import with_gaps_kept
from bpe_viz.formats.gguf.header import Header
from bpe_viz.formats.gguf.tokens import KEY, Tokens
from bpe_viz.formats.sentencepiece import PieceType

_LONGEST_PIECE = 4096  # characters. Recovering a piece's merge takes the square of its length
_DNA_MARK = "\ue000"  # ends the name of a group of bases, which may be a BPE token's name too
_ESCAPE = regex.compile(rb"(?s)\\(x[0-9a-f]{2}|.)")
_ESCAPED = {b"t": b"\t", b"n": b"\n", b"r": b"\r"}
# llama.cpp keeps only the first letter of a Korean syllable that it takes apart. An accent before
# each later letter that was typed on its own tells that letter from a syllable's.
_MARKING_TYPED_LETTERS = Replace(BEFORE_KOREAN_LETTER, "\u0903", is_regex=True)
_REST_OF_A_SYLLABLE = Replace(r"(?<=[\u1100-\u1112])[\u1161-\u1175][\u11a8-\u11c2]?", "", True)
_PLAMO3_RULES = (
    SplitRule(r"<\|plamo:[^|\s\x1c-\x1f]{0,64}\|>"),
    SplitRule(r"([^\n])\1{3,}| {2,}"),
    SplitRule(r"[^\uee00]+", keeps_gaps=False),
)


class Stages(NamedTuple):
    """What differs between the kinds of tokenizer."""

    normalizers: Iterable[Normalizer]
    splitter: Splitter
    model: Model
    roles: Mapping[str, int]  # the ids that llama.cpp assumes where the file names none
    first: str = ""  # the role whose token goes before a text, unless the file says otherwise
    last: str = ""
    has_unknown: bool = True
    has_fixed_ends: bool = False  # the file has no say in `first` and `last`
    search: Search = "longest"
    renamed: Mapping[int, str] = {}  # special tokens that stand for other text than their names


# BPE with a list of merges


def _split_of(file: TokenizerFile, name: str) -> NamedSplit:
    hints = file.hints
    if name in NAMED_SPLITS:
        if hints.splitter:
            file.notices.append("It names its own split, so the one that was given is not needed.")
        return NAMED_SPLITS[name]
    if hints.splitter:
        return hints.named_split or NamedSplit(hints.splitter)
    found = (
        f"Its header names the split {shortened(name)!r}, which bpe-viz does not know."
        if name
        else "Its header does not name its split, as old GGUF files do not."
    )
    raise NeedsSplit(found, by_name=True)


def _listed_merges(tokens: Tokens) -> list[Merge]:
    lines = tokens.header.array(KEY + "merges", bytes)
    if KEY + "merges" not in tokens.header.values:
        raise BpeVizError("Its header lists no merges.")
    pairs = []
    for line in map(escaped, dict.fromkeys(lines)):  # a repeated pair keeps its first place
        left, _, right = line[1:].partition(" ")  # the first token may itself be a space
        pairs.append((line[:1] + left, right))
    return merges_by_id(pairs, tokens.ids)


def _made_by_bpe(tokens: Tokens, merges: list[Merge], apart: Iterable[int]) -> dict[int, str]:
    """Return the tokens of a BPE model: the ordinary ones, and any other that it can make."""
    left_out = {id for id in apart if len(tokens.names[id]) > 1}
    left_out.difference_update(chain.from_iterable(merges))
    return {id: name for id, name in enumerate(tokens.names) if id not in left_out}


def _split_of_lines(split: NamedSplit, model: Model) -> Splitter:
    """Where no token joins a line end to other text, a finer split gives the same ids."""
    if split.splitter != NAMED_SPLITS["gemma4"].splitter:
        return split.splitter
    texts = model.tokens.values()
    is_needed = any(b"\n" in data and data.strip(b"\n") for data in texts)
    return split.splitter if is_needed else finest_harmless_split(texts)


def _bpe(file: TokenizerFile, tokens: Tokens, also_apart: Iterable[int] = ()) -> Stages:
    header = tokens.header
    kind = header.text(KEY + "model")
    name = "gemma4" if kind == "gemma4" else header.text(KEY + "pre")
    split = _split_of(file, name)
    merges, is_bytes = _listed_merges(tokens), split.alphabet == "bytes"
    names = _made_by_bpe(tokens, merges, [*tokens.set_apart, *also_apart])
    spelled = zip(names, map(from_gpt2 if is_bytes else str.encode, names.values()), strict=True)
    model = BpeModel(
        tokens={id: data for id, data in spelled if data is not None},
        alphabet=Alphabet(split.alphabet),
        merges=merges,
        whole_words=split.whole_words,
        fallback=() if is_bytes or split.has_unknown else tokens.fallback,
    )
    normalizers, splitter = list(split.normalizers), _split_of_lines(split, model)
    if kind == "whitespace":
        if header.get(KEY + "normalizer.lowercase", bool, name != "whitespace"):
            normalizers[:0] = LOWERCASE
        if name != "whitespace":
            splitter = Splitter((*Splitter.of("whitespace").rules, *splitter.rules))
    if header.text(KEY + "metaspace.prepend_scheme") == "first" and not is_bytes:
        normalizers.append(Metaspace(prepend="first"))
    if not split.has_unknown:
        splitter, model = with_gaps_kept(splitter, model)
    first = "bos" if split.adds_bos or name == "gemma4" else ""
    return Stages(normalizers, splitter, model, {}, first, has_unknown=split.has_unknown)


def _bpe_with_dna(file: TokenizerFile, tokens: Tokens) -> Stages:
    tags = [tokens.ids.get(name, -1) for name in (dna.OPEN, dna.CLOSE, dna.UNKNOWN)]
    if -1 in tags:
        return _bpe(file, tokens)
    groups = {
        id: name.removesuffix(_DNA_MARK).rstrip("N")  # N only fills a short group up
        for id, name in enumerate(tokens.names)
        if name.endswith(_DNA_MARK)
    }
    finds_untagged = tokens.header.get(KEY + "dna_auto_tags", bool, False)
    search: Search = "dna-anywhere" if finds_untagged else "dna-in-tags"
    return _bpe(file, tokens, tags)._replace(search=search, renamed=groups)


# BPE with scores


def _sentencepiece_bpe(file: TokenizerFile, tokens: Tokens) -> Stages:
    if max(map(len, tokens.names)) > _LONGEST_PIECE:
        raise BpeVizError(f"One of its tokens has more than {_LONGEST_PIECE:,} characters.")
    # Merges can make even a control token. Only user-defined ones are always cut out before.
    found = {id for id, s in tokens.looked_for.items() if s.ordinary and len(s.text) > 1}
    scores = {name: tokens.scores[id] for name, id in tokens.ids.items() if id not in found}
    merges = merges_from_scores(tokens.ids, scores, file.progress)
    names = _made_by_bpe(tokens, merges, tokens.set_apart)
    made = {names[id]: scores[names[id]] for _, _, id in merges}
    model = BpeModel(
        tokens={id: name.encode() for id, name in names.items()},
        alphabet=Alphabet("chars"),
        merges=merges,
        shared_scores=shared_scores(tokens.ids, made),
        fallback=tokens.fallback,
    )
    has_prefix = tokens.header.get(KEY + "add_space_prefix", bool, True)
    normalizers = [*([Prepend(SPACE_MARK)] if has_prefix else []), Replace(" ", SPACE_MARK)]
    splitter = finest_harmless_split(model.tokens.values())
    return Stages(normalizers, splitter, model, {"unk": 0, "bos": 1, "eos": 2}, "bos")


# Longest match


def _with_hashes(name: str) -> str:
    """GGUF marks the tokens that start a word (▁the, ing), and BERT the others (the, ##ing)."""
    if name.startswith("[") and name.endswith("]"):
        return name
    return name[1:] if name.startswith(SPACE_MARK) and name[1:] else f"##{name}"


def _wordpiece(file: TokenizerFile, tokens: Tokens) -> Stages:
    lowercase = tokens.header.get(KEY + "normalizer.lowercase", bool, True)
    strips = tokens.header.get(KEY + "normalizer.strip_accents", bool, lowercase)
    normalizers: list[Normalizer] = [Replace("[\v\f\x85]", " ", is_regex=True)]  # BERT drops these
    if lowercase and not strips:
        normalizers.append(LOWERCASE[0])
    bert = BertNormalizer(strip_accents=strips, lowercase=lowercase)
    stripping = _MARKING_TYPED_LETTERS, bert, _REST_OF_A_SYLLABLE, StripAccents()
    normalizers += stripping if strips else [bert]
    names = {
        id: name if id in tokens.set_apart else _with_hashes(name)
        for id, name in enumerate(tokens.names)
    }
    model = WordPieceModel(
        tokens={id: name.encode() for id, name in names.items()},
        longest_word=NO_LIMIT,
        word_mark=SPACE_MARK,
    )
    roles = {"pad": 0, "unk": 100, "bos": 101, "sep": 102, "mask": 103}
    return Stages(normalizers, Splitter.of("bert"), model, roles, "bos", "sep", has_fixed_ends=True)


def _unescaped(name: str) -> bytes:
    r"""RWKV's tokens are written as Python writes bytes, as in `\n` and `\xe4`."""

    def byte(escape: regex.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes.fromhex(code[1:].decode()) if code[1:] else _ESCAPED.get(code, code)

    return _ESCAPE.sub(byte, name.encode())


def _rwkv(file: TokenizerFile, tokens: Tokens) -> Stages:
    model = ByteMatchModel(tokens=dict(enumerate(map(_unescaped, tokens.names))))
    splitter = harmless_split_at_spaces(model.tokens.values())
    return Stages([], splitter, model, {}, has_unknown=False, has_fixed_ends=True)


# Unigram


def _unigram_normalizers(header: Header) -> Iterator[Normalizer]:
    """These are sentencepiece's, but a text of spaces gets no prefix and a typed ▁ is no space."""
    if header.get(KEY + "normalizer.nfc", bool, False):
        yield UnicodeForm("NFC")
    collapses = header.get(KEY + "remove_extra_whitespaces", bool, False)
    has_prefix = collapses or header.get(KEY + "add_space_prefix", bool, False)
    table = bytes(value & 0xFF for value in header.array(KEY + "precompiled_charsmap", int))
    if table:
        by_table = SentencePieceNormalizer("SentencePiece's table", table, has_prefix, collapses)
        by_table.normalized(" ")  # loads the library here, and finds a damaged table
        yield by_table
    elif collapses:
        yield from (Replace(r"\A +|(?<! ) +\Z", "", True), Replace(" {2,}", " ", True))
    if has_prefix and not table:
        yield Prepend(" ")
    if has_prefix and not collapses:
        space = SPACE_MARK if table else " "
        yield Replace(rf"\A{space}(?={space}*\Z)", "", is_regex=True)
    if not table:
        yield Replace(" ", SPACE_MARK)


def _unigram(file: TokenizerFile, tokens: Tokens) -> Stages:
    names = {id: name for id, name in enumerate(tokens.names) if id not in tokens.set_apart}
    unscored = {id for id in names if tokens.types[id] == PieceType.BYTE}
    model = UnigramModel(
        tokens={id: name.encode() for id, name in names.items() if id not in unscored},
        scores={id: tokens.scores[id] for id in names if id not in unscored},
        sums_like="transformers",
    )
    splitter = finest_harmless_split(model.tokens.values())
    roles = {"pad": 0, "eos": 1, "unk": 2}
    return Stages(_unigram_normalizers(tokens.header), splitter, model, roles, last="eos")


def _rounded(score: float) -> float:
    """Round to PLaMo's decimals, and a half away from zero."""
    unit: int = 10**PLAMO_DECIMALS
    return math.copysign(math.floor(abs(score) * unit + 0.5), score) / unit


def _plamo(file: TokenizerFile, tokens: Tokens) -> Stages:
    if not (fallback := tokens.fallback):
        raise BpeVizError("It falls back to bytes, but has no tokens for them.")
    scored = sorted(set(range(len(tokens.names))).difference(fallback))
    model = UnigramModel(
        tokens={id: name.encode() for id, name in enumerate(tokens.names)},
        scores={id: _rounded(tokens.scores[id]) for id in scored},
        fallback=fallback,
        sums_like="plamo",
    )
    splitter = harmless_split_at_spaces(model.tokens.values())
    normalizers = [Replace(r"\A\ufeff", "", is_regex=True)]
    if tokens.header.text(KEY + "model") == "plamo3":
        normalizers, splitter = [], Splitter((*_PLAMO3_RULES, *splitter.rules))
    roles = {"unk": 0, "bos": 1, "eos": 2, "pad": 3}
    return Stages(normalizers, splitter, model, roles, has_unknown=False)


KINDS: dict[str, Callable[[TokenizerFile, Tokens], Stages]] = {
    "gpt2": _bpe,
    "gemma4": _bpe,
    "whitespace": _bpe,
    "hybriddna": _bpe_with_dna,
    "llama": _sentencepiece_bpe,
    "bert": _wordpiece,
    "rwkv": _rwkv,
    "t5": _unigram,
    "plamo2": _plamo,
    "plamo3": _plamo,
}
