"""A GGUF file's tokenizer as our stages, so that it gives the ids that llama.cpp gives."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.charsmap import SentencePieceNormalizer
from bpe_viz.core.text.normalizers import (
    BertNormalizer,
    Lowercase,
    Metaspace,
    Prepend,
    Replace,
    StripAccents,
    UnicodeForm,
)
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import escaped, from_gpt2
from bpe_viz.core.text.splitting import SPACE_MARK, Splitter, finest_harmless_split
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.from_scores import merges_from_scores, text_that_differs
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.core.tokenizer.vocabulary import Template, Vocabulary
from bpe_viz.formats.common.base import Match, Reader, TokenizerFile
from bpe_viz.formats.common.errors import NeedsSplit
from bpe_viz.formats.common.named_splits import NAMED_SPLITS, NamedSplit
from bpe_viz.formats.common.token_names import merges_by_id
from bpe_viz.formats.gguf.header import Header
from bpe_viz.formats.gguf.tokens import KEY, Tokens
from bpe_viz.formats.sentencepiece import PieceType

_CHAT = "tokenizer.chat_template"
# Our name of each role, and GGUF's, whose spelling of "separator" is its own.
_ROLES = {
    "bos": "bos", "eos": "eos", "unk": "unknown", "sep": "seperator", "pad": "padding",
    "cls": "cls", "mask": "mask",
}  # fmt: skip
_NO_LIMIT = 1 << 30
_LONGEST_PIECE = 4096  # characters. Recovering a piece's merge takes the square of its length


class _Stages(NamedTuple):
    """What differs between the kinds of tokenizer."""

    normalizers: Iterable[Normalizer]
    splitter: Splitter
    model: Model
    roles: dict[str, int]  # the ids that llama.cpp assumes where the file names none
    first: str = ""  # the role whose token goes before a text, unless the file says otherwise
    last: str = ""
    has_unknown: bool = True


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


def _made_by_bpe(tokens: Tokens, merges: list[Merge]) -> dict[int, str]:
    """Return the tokens of a BPE model: the ordinary ones, and any other that it can make."""
    apart = {id for id in tokens.set_apart if len(tokens.names[id]) > 1}
    apart.difference_update(chain.from_iterable(merges))
    return {id: name for id, name in enumerate(tokens.names) if id not in apart}


def _split_of_lines(split: NamedSplit, texts: Collection[bytes]) -> Splitter:
    """Where no token joins a line end to other text, a finer split gives the same ids."""
    if split.splitter != NAMED_SPLITS["gemma4"].splitter:
        return split.splitter
    is_needed = any(b"\n" in data and data.strip(b"\n") for data in texts)
    return split.splitter if is_needed else finest_harmless_split(texts)


def _bpe(file: TokenizerFile, tokens: Tokens) -> _Stages:
    header = tokens.header
    kind = header.text(KEY + "model")
    split = _split_of(file, "gemma4" if kind == "gemma4" else header.text(KEY + "pre"))
    merges, is_bytes = _listed_merges(tokens), split.alphabet == "bytes"
    spell = from_gpt2 if is_bytes else str.encode
    spelled = ((id, spell(name)) for id, name in _made_by_bpe(tokens, merges).items())
    model = BpeModel(
        tokens={id: data for id, data in spelled if data is not None},
        alphabet=Alphabet(split.alphabet),
        merges=merges,
        whole_words=split.whole_words,
        fallback=() if is_bytes else tokens.fallback,
    )
    normalizers = list(split.normalizers)
    if kind == "whitespace" and header.get(KEY + "normalizer.lowercase", bool, False):
        normalizers.append(Lowercase())
    if header.text(KEY + "metaspace.prepend_scheme") == "first" and not is_bytes:
        normalizers.append(Metaspace(prepend="first"))
    splitter = _split_of_lines(split, model.tokens.values())
    first = "bos" if split.adds_bos or kind == "gemma4" else ""
    return _Stages(normalizers, splitter, model, {}, first, has_unknown=split.has_unknown)


def _sentencepiece_bpe(file: TokenizerFile, tokens: Tokens) -> _Stages:
    if max(map(len, tokens.names)) > _LONGEST_PIECE:
        raise BpeVizError(f"One of its tokens has more than {_LONGEST_PIECE:,} characters.")
    left_out = {id for id in tokens.set_apart if tokens.names[id][1:]}.union(tokens.fallback)
    scores = {name: tokens.scores[id] for name, id in tokens.ids.items() if id not in left_out}
    merges = merges_from_scores(tokens.ids, scores, file.progress)
    if text := text_that_differs(tokens.ids, scores, merges):
        raise BpeVizError(
            "Some of its tokens share a score, which no list of merges can follow: "
            f"{shortened(text)!r} would get other ids than in llama.cpp."
        )
    model = BpeModel(
        tokens={id: name.encode() for id, name in _made_by_bpe(tokens, merges).items()},
        alphabet=Alphabet("chars"),
        merges=merges,
        fallback=tokens.fallback,
    )
    has_prefix = tokens.header.get(KEY + "add_space_prefix", bool, True)
    normalizers = [*([Prepend(SPACE_MARK)] if has_prefix else []), Replace(" ", SPACE_MARK)]
    splitter = finest_harmless_split(model.tokens.values())
    return _Stages(normalizers, splitter, model, {"unk": 0, "bos": 1, "eos": 2}, "bos")


def _with_hashes(name: str) -> str:
    """GGUF marks the tokens that start a word (▁the, ing), and BERT the others (the, ##ing)."""
    if name.startswith("[") and name.endswith("]"):
        return name
    return name[1:] if name.startswith(SPACE_MARK) and name[1:] else f"##{name}"


def _wordpiece(file: TokenizerFile, tokens: Tokens) -> _Stages:
    lowercase = tokens.header.get(KEY + "normalizer.lowercase", bool, True)
    strips = tokens.header.get(KEY + "normalizer.strip_accents", bool, lowercase)
    normalizers: list[Normalizer] = [
        Replace("[\v\f\x85]", " ", is_regex=True),  # BERT itself drops these three
        BertNormalizer(strip_accents=strips, lowercase=lowercase),
    ]
    if strips:
        # llama.cpp keeps only the first part of a decomposed character, even of a Korean syllable.
        rest = r"(?<=[\u1100-\u1112])[\u1161-\u1175][\u11a8-\u11c2]?"
        normalizers += Replace(rest, "", is_regex=True), StripAccents()
    names = {
        id: name if id in tokens.set_apart else _with_hashes(name)
        for id, name in enumerate(tokens.names)
    }
    model = WordPieceModel(
        tokens={id: name.encode() for id, name in names.items()}, longest_word=_NO_LIMIT
    )
    roles = {"pad": 0, "unk": 100, "bos": 101, "sep": 102, "mask": 103}
    return _Stages(normalizers, Splitter.of("bert"), model, roles, "bos", "sep")


def _unigram(file: TokenizerFile, tokens: Tokens) -> _Stages:
    header, table = tokens.header, tokens.header.array(KEY + "precompiled_charsmap", int)
    collapses = header.get(KEY + "remove_extra_whitespaces", bool, False)
    normalizer = SentencePieceNormalizer(
        rule="SentencePiece's table" if table else "identity",
        charsmap=bytes(value & 0xFF for value in table),
        dummy_prefix=collapses or header.get(KEY + "add_space_prefix", bool, False),
        collapses_spaces=collapses,
    )
    normalizer.normalized(" ")  # loads the library here, and finds a damaged table
    names = {id: name for id, name in enumerate(tokens.names) if id not in tokens.set_apart}
    unscored = {id for id in names if tokens.types[id] == PieceType.BYTE}
    model = UnigramModel(
        tokens={id: name.encode() for id, name in names.items() if id not in unscored},
        scores={id: tokens.scores[id] for id in names if id not in unscored},
        sums_like="transformers",
    )
    composing = [UnicodeForm("NFC")] if header.get(KEY + "normalizer.nfc", bool, False) else []
    splitter = finest_harmless_split(model.tokens.values())
    roles = {"pad": 0, "eos": 1, "unk": 2}
    return _Stages([*composing, normalizer], splitter, model, roles, last="eos")


_KINDS: dict[str, Callable[[TokenizerFile, Tokens], _Stages]] = {
    "gpt2": _bpe,
    "gemma4": _bpe,
    "whitespace": _bpe,
    "llama": _sentencepiece_bpe,
    "bert": _wordpiece,
    "t5": _unigram,
}


def _role_ids(tokens: Tokens, assumed: dict[str, int]) -> dict[str, int]:
    """An id that no token has counts as not given."""
    named = {
        role: tokens.header.get(f"{KEY}{key}_token_id", int, -1) for role, key in _ROLES.items()
    }
    return {
        role: id for role, id in (*assumed.items(), *named.items()) if 0 <= id < len(tokens.names)
    }


def _template(tokens: Tokens, stages: _Stages, ids: dict[str, int]) -> Template:
    header, first, last = tokens.header, stages.first, stages.last
    if last != "sep":  # BERT's two tokens are always added
        is_forced = header.text(KEY + "model") == "gemma4"
        first = "bos" if header.get(KEY + "add_bos_token", bool, bool(first)) or is_forced else ""
        last = "eos" if header.get(KEY + "add_eos_token", bool, bool(last)) else ""
    architecture = escaped(header.get("general.architecture", bytes, b""))
    length = header.values.get(f"{architecture}.context_length")
    named_chats = (key for key in header.values if key.startswith(_CHAT + "."))
    return Template(
        before=(ids[first],) if first in ids else (),
        after=(ids[last],) if last in ids else (),
        roles={role: tokens.names[id] for role, id in ids.items()},
        chat=header.text(_CHAT) or None,
        other_chats={key.removeprefix(_CHAT + "."): header.text(key) for key in named_chats},
        config={"model_max_length": length} if type(length) is int and length > 0 else {},
    )


def _reader_for(header: Header) -> Callable[[TokenizerFile, Tokens], _Stages]:
    kind = header.text(KEY + "model")
    if kind in _KINDS:
        return _KINDS[kind]
    if header.values.get("split.no"):
        raise BpeVizError("It is a later part of a model. The tokenizer is in the first part.")
    if kind in ("", "none", "no_vocab"):
        raise BpeVizError("It is a GGUF file without a tokenizer, as an adapter or a projector is.")
    raise BpeVizError(
        f"Its tokenizer is of the kind {shortened(kind)!r}, which is neither BPE, WordPiece nor "
        f"Unigram as bpe-viz has them. These kinds can be opened: {', '.join(_KINDS)}."
    )


def read(file: TokenizerFile) -> Vocabulary:
    header = Header(file.gguf or {})
    read_stages, tokens = _reader_for(header), Tokens.of(header)
    stages = read_stages(file, tokens)
    ids = _role_ids(tokens, stages.roles)
    # A token that neither a text nor the model can give is kept as a special one, for its id.
    specials = {
        id: tokens.looked_for.get(id) or Special(name, id, matched=False)
        for id, name in enumerate(tokens.names)
        if id in tokens.looked_for or id not in stages.model.tokens
    }
    if stages.has_unknown and (unknown := ids.get("unk")) in specials:
        specials[unknown] = replace(specials[unknown], unknown=True)
    elif not stages.model.merges_apply:
        raise BpeVizError(f"Its {stages.model.title} has no unknown token.")
    return Vocabulary(
        specials=tuple(specials.values()),
        normalizer=Normalizers(tuple(stages.normalizers)),
        splitter=stages.splitter,
        model=stages.model,
        template=_template(tokens, stages, ids),
    )


READER = Reader(
    name="gguf",
    filename="model.gguf",
    owns_suffix=True,
    stores_split=False,
    recognise=lambda file: Match.NO if file.gguf is None else Match.SURE,
    read=read,
)
