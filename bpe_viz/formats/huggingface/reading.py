"""Reading tokenizer.json, in the layouts of versions 1.0 and 2.0."""

from collections.abc import Container
from itertools import chain
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.decoders import Decoder
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import BYTE_NAMES, all_from_gpt2, from_gpt2
from bpe_viz.core.text.splitting import Splitter, finest_harmless_split
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, Model, check_size
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.errors import NotReproducible
from bpe_viz.formats.common.huggingface_decoders import decoder_of
from bpe_viz.formats.common.huggingface_stages import (
    PreTokenizer,
    normalizers_of,
    pre_tokenizer_of,
    separate_marker,
)
from bpe_viz.formats.common.token_names import checked_ids, merges_by_id
from bpe_viz.formats.huggingface.template import template_of


def kind_of_model(model: dict[str, Any]) -> str:
    if kind := optional(model, "type", str):
        return kind
    if "merges" in model:
        return "BPE"
    if isinstance(model.get("vocab"), list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "BPE"


def ids_of_model(model: dict[str, Any]) -> dict[str, int]:
    if kind_of_model(model) != "Unigram":
        return take(model, "vocab", dict)
    entries = take(model, "vocab", list)
    if not all(isinstance(entry, list) and entry and type(entry[0]) is str for entry in entries):
        raise BpeVizError("Each entry of the vocabulary must be a token and its score.")
    return {entry[0]: id for id, entry in enumerate(entries)}


def _specials(document: dict[str, Any], ids: dict[str, int], unknown: str | None) -> list[Special]:
    specials = []
    next_id = len(ids)
    if unknown is not None and unknown not in ids:
        raise NotReproducible(f"its unknown token {shortened(unknown)!r} is not in the vocabulary")
    for entry in take(document, "added_tokens", list, []):
        text, id = take(entry, "content", str), take(entry, "id", int)
        if entry.get("single_word"):
            raise NotReproducible(f"its token {shortened(text)!r} matches only as a whole word")
        if id != ids.get(text, next_id):
            raise BpeVizError(
                f"It gives {shortened(text)!r} the id {id}, but its vocabulary makes that "
                f"{ids.get(text, next_id)}."
            )
        next_id = max(next_id, id + 1) if text not in ids else next_id
        flags = {flag: take(entry, flag, bool, False) for flag in ("lstrip", "rstrip")}
        late, ordinary = take(entry, "normalized", bool, False), not entry.get("special")
        specials.append(Special(text, id, text == unknown, late=late, ordinary=ordinary, **flags))
    if unknown is not None and not any(special.unknown for special in specials):
        specials.append(Special(unknown, ids[unknown], unknown=True, matched=False))
    return sorted(specials, key=lambda special: special.id)


def _pairs(model: dict[str, Any]) -> list[Any]:
    pairs = [
        merge.split(" ") if type(merge) is str else merge
        for merge in take(model, "merges", list)
        if type(merge) is not str or not merge.startswith("#version")  # tokenizers drops these
    ]
    for number, pair in enumerate(pairs, 1):
        if type(pair) is not list or len(pair) != 2 or not type(pair[0]) is type(pair[1]) is str:
            raise BpeVizError(f"Merge {number:,} is not a pair of tokens.")
    return pairs


def _tokens(ids: dict[str, int], left_out: Container[int], byte_level: bool) -> dict[int, bytes]:
    names = {id: name for name, id in ids.items() if id not in left_out}
    if not byte_level:
        return dict(zip(names, map(strict_utf8, names.values()), strict=True))
    spelled = all_from_gpt2(names.values())
    if spelled is None:
        name = next(name for name in names.values() if from_gpt2(name) is None)
        raise NotReproducible(f"its token {shortened(name)!r} is not spelled in bytes")
    return dict(zip(names, spelled, strict=True))


def _fallback(model: dict[str, Any], ids: dict[str, int]) -> tuple[int, ...]:
    if not (model.get("byte_fallback") and any(name in ids for name in BYTE_NAMES)):
        return ()
    if not all(name in ids for name in BYTE_NAMES):
        raise NotReproducible("it falls back to bytes, but lacks some of them")
    return tuple(ids[name] for name in BYTE_NAMES)


def _bpe(
    model: dict[str, Any],
    front: PreTokenizer,
    specials: list[Special],
    separate: str | None,
    is_normalized: bool,
) -> BpeModel:
    if model.get("dropout"):
        raise NotReproducible("it drops merges at random")
    if model.get("continuing_subword_prefix"):
        raise NotReproducible("its BPE marks the inside of words with a prefix")
    ids = model["vocab"]
    merges = merges_by_id(_pairs(model), ids)
    suffix = optional(model, "end_of_word_suffix", str) or None
    marker, whole_words = separate or suffix, take(model, "ignore_merges", bool, False)
    fallback = () if front.byte_level else _fallback(model, ids)
    late = any(special.late for special in specials)
    if separate and (suffix or late or front.byte_level or front.splitter.name != "whitespace"):
        raise NotReproducible("it combines a separate end-of-word marker with other options")
    if marker and (whole_words or fallback or front.byte_rules):
        raise NotReproducible("it combines an end-of-word marker with unsupported options")
    # An added token stays in the model only if BPE could make it from ordinary text.
    apart = {
        special.id
        for special in specials
        if ids.get(special.text) != special.id
        or (front.byte_level and from_gpt2(special.text) is None)
        or len(special.text.removesuffix(suffix or "")) > 1
    }
    if whole_words:
        is_found_first = front.byte_level and not is_normalized
        apart -= {ids.get(s.text) for s in specials if not (is_found_first and s.matched)}
    apart.difference_update(fallback, chain.from_iterable(merges))
    tokens = _tokens(ids, apart, front.byte_level)
    ending = strict_utf8(marker or "")
    shortest = len(ending) + (1 if suffix else 0)  # an attached marker never stands alone
    marked = tokens.items() if marker else ()
    ends = {id for id, token in marked if token.endswith(ending) and len(token) >= shortest}
    if marker and any((right in ends) != (made in ends) for _, right, made in merges):
        raise NotReproducible("its end-of-word marker also occurs as ordinary text")
    bpe = BpeModel(
        tokens=tokens,
        merges=merges,
        alphabet=Alphabet("bytes" if front.byte_level else "chars", marker, bool(suffix)),
        word_ends=frozenset(ends),
        whole_words=whole_words,
        fallback=fallback,
        fuses_unknowns=bool(model.get("fuse_unk") and model.get("unk_token") and not fallback),
        byte_splitter=Splitter(tuple(front.byte_rules)) if front.byte_rules else None,
    )
    if bpe.byte_splitter and not (bpe.spells_everything and bpe.byte_splitter.keeps_all_text):
        raise NotReproducible("it drops bytes, and splits again after ByteLevel")
    return bpe


def _scored(model: dict[str, Any]) -> tuple[dict[str, int], dict[int, float], str | None]:
    """Return Unigram's ids, scores and unknown token.

    Of two entries for a token, the later counts.
    """
    entries = take(model, "vocab", list)
    check_size(len(entries), 0)
    ids, scores = {}, {}
    for id, entry in enumerate(entries):
        name, score = entry if type(entry) is list and len(entry) == 2 else (None, 0)
        if type(name) is not str or type(score) not in (float, int) or not abs(score) < 1e30:
            raise BpeVizError(f"Entry {id:,} of the vocabulary is not a token and its score.")
        ids[name], scores[id] = id, float(score)
    unknown = optional(model, "unk_id", int)
    if len(ids) < len(entries):
        raise NotReproducible("its vocabulary lists a token twice")
    if unknown is None:
        raise NotReproducible("its Unigram has no unknown token")
    if unknown not in scores:
        raise BpeVizError(f"No token has the unknown token's id, {unknown}.")
    return ids, scores, entries[unknown][0]


def _decoder(document: dict[str, Any], model: Model) -> Decoder | None:
    """Return the file's decoder, or None where decoding only joins the tokens' bytes."""
    decoder = decoder_of(optional(document, "decoder", dict))
    kinds = [step["type"] for step in decoder.steps or ()]
    joins_bytes = kinds == ["ByteLevel"] and model.alphabet == Alphabet("bytes")
    return None if joins_bytes and not document.get("normalizer") else decoder


def from_document(document: dict[str, Any], is_rebuilt: bool = False) -> Vocabulary:
    """Read a parsed tokenizer.json.

    `is_rebuilt` says that transformers would build the model itself, where tokenizers would read
    it.
    """
    stored = take(document, "model", dict)
    kind, scores = kind_of_model(stored), dict[int, float]()
    if kind not in ("BPE", "WordPiece", "Unigram"):
        raise NotReproducible(f"its model is {shortened(kind)}")
    if kind == "Unigram":
        ids, scores, unknown = _scored(stored)
    else:
        ids, unknown = checked_ids(stored.get("vocab")), optional(stored, "unk_token", str) or None
    front, specials = pre_tokenizer_of(document), _specials(document, ids, unknown)
    separate = separate_marker(document) if kind == "BPE" else None
    steps = (*normalizers_of(document, separate), *front.normalizers)
    splitter = front.splitter
    model: Model
    if kind == "BPE":
        model = bpe = _bpe(stored, front, specials, separate, bool(document.get("normalizer")))
        if steps and not (front.rules or front.byte_level or bpe.whole_words or bpe.word_ends):
            splitter = finest_harmless_split(model.tokens.values())
            # Once an unseen character is dropped, the marks on its two sides may merge.
            if splitter.name == "mark-runs" and not (unknown or model.fallback):
                splitter = front.splitter
    elif front.byte_level:
        raise NotReproducible(f"its {kind} works on bytes")
    elif kind == "WordPiece":
        model = WordPieceModel(
            tokens=_tokens(ids, (), byte_level=False),
            prefix=take(stored, "continuing_subword_prefix", str, "##"),
            longest_word=min(take(stored, "max_input_chars_per_word", int, 100), 1 << 30),
        )
    else:
        tokens, fallback = _tokens(ids, (), byte_level=False), _fallback(stored, ids)
        model = UnigramModel(
            tokens=tokens,
            scores={id: scores[id] for id, data in tokens.items() if data},
            fallback=fallback,
            sums_like="transformers" if is_rebuilt else "tokenizers",
        )
    return Vocabulary(
        specials=tuple(specials),
        normalizer=Normalizers(steps),
        splitter=splitter,
        model=model,
        decoder=_decoder(document, model),
        template=template_of(document, {special.id: special.text for special in specials}),
    )
