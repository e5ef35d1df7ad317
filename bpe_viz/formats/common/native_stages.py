"""A tokenizer's stages as our JSON and the companion files store them."""

import base64
import binascii
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal, cast, get_args, get_origin

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
from bpe_viz.core.text.decoders import Decoder, SentencePieceDecoder, StepDecoder
from bpe_viz.core.text.normalizers import (
    BertNormalizer,
    ClipCleaning,
    Lowercase,
    Metaspace,
    Prepend,
    Replace,
    Strip,
    StripAccents,
    UnicodeForm,
)
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import SplitRule, Splitter, compile_pattern
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet, Model
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.template import Template
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common.fields import optional, take, take_list
from bpe_viz.formats.common.huggingface_decoders import decoder_of

# These names, and the names of their fields, are part of the format.
_NORMALIZERS: dict[str, Any] = {
    "unicode": UnicodeForm,
    "lowercase": Lowercase,
    "strip_accents": StripAccents,
    "strip": Strip,
    "prepend": Prepend,
    "replace": Replace,
    "prefix_space": PrefixSpace,
    "metaspace": Metaspace,
    "bert": BertNormalizer,
    "clip": ClipCleaning,
    "precompiled": Precompiled,
    "sentencepiece": SentencePieceNormalizer,
}
_MOST_STEPS = 40


def split_to_json(splitter: Splitter) -> list[dict[str, object]]:
    return [{"pattern": rule.pattern, "keeps_gaps": rule.keeps_gaps} for rule in splitter.rules]


def split_from_json(source: object, name: str) -> Splitter:
    rules = tuple(
        SplitRule(take(rule, "pattern", str), take(rule, "keeps_gaps", bool))
        for rule in take(source, name, list)
    )
    if not 0 < len(rules) <= 16:
        raise BpeVizError(f"The field {name!r} must list from 1 to 16 patterns.")
    for rule in rules:
        compile_pattern(rule.pattern)
    return Splitter(rules)


def _normalizer_to_json(step: Any) -> dict[str, object]:
    stored: dict[str, object] = {
        "type": next(n for n, c in _NORMALIZERS.items() if type(step) is c)
    }
    for field in fields(step):
        value = getattr(step, field.name)
        stored[field.name] = base64.b64encode(value).decode() if field.type is bytes else value
    return stored


def normalizers_to_json(normalizer: Normalizers) -> list[dict[str, object]]:
    return list(map(_normalizer_to_json, normalizer.steps))


def _one_of(stored: object, name: str, choices: tuple[str, ...]) -> Any:
    if (value := take(stored, name, str)) not in choices:
        raise BpeVizError(f"The field {name!r} must be one of: {', '.join(choices)}.")
    return value


def _value(stored: object, name: str, kind: Any) -> object:
    if get_origin(kind) is Literal:
        return _one_of(stored, name, get_args(kind))
    if get_origin(kind) is tuple:
        return tuple(take_list(stored, name, str))
    if kind is not bytes:
        return take(stored, name, kind)
    try:
        return base64.b64decode(take(stored, name, str), validate=True)
    except (binascii.Error, ValueError):
        raise BpeVizError(f"The field {name!r} is not base64.") from None


def normalizers_from_json(document: dict[str, Any]) -> Normalizers:
    steps = []
    for stored in take(document, "normalizers", list):
        kind = _NORMALIZERS[_one_of(stored, "type", tuple(_NORMALIZERS))]
        steps.append(kind(**{f.name: _value(stored, f.name, f.type) for f in fields(kind)}))
    if len(steps) > _MOST_STEPS:
        raise BpeVizError(f"There are more than {_MOST_STEPS} normalizers, the limit.")
    for step in steps:
        step.normalized(" ")  # finds a damaged table
    return Normalizers(tuple(steps))


def stages_to_json(vocabulary: Vocabulary) -> dict[str, object]:
    model = vocabulary.model
    options: dict[str, object] = {"type": "bpe", "fuses_unknowns": model.fuses_unknowns}
    if isinstance(model, WordPieceModel):
        options |= {"type": "wordpiece", "prefix": model.prefix, "longest_word": model.longest_word}
    elif isinstance(model, UnigramModel):
        options |= {"type": "unigram", "sums_like": model.sums_like}
    elif isinstance(model, BpeModel) and model.byte_splitter:
        options["byte_split"] = split_to_json(model.byte_splitter)
    return {
        "normalizers": normalizers_to_json(vocabulary.normalizer),
        "model": options | {"fallback": model.fallback},
        "decoder": decoder_to_json(vocabulary.decoder),
        "template": template_to_json(vocabulary.template),
    }


def decoder_to_json(decoder: Decoder | None) -> dict[str, object] | None:
    if isinstance(decoder, SentencePieceDecoder):
        return {
            "type": "sentencepiece",
            "leading_marks": decoder.leading_marks,
            "unknown": decoder.unknown,
            "rules": base64.b64encode(decoder.rules).decode(),
        }
    return {"type": "steps", "steps": decoder.steps} if isinstance(decoder, StepDecoder) else None


def decoder_from_json(document: dict[str, Any]) -> Decoder | None:
    if (stored := optional(document, "decoder", dict)) is None:
        return None
    if _one_of(stored, "type", ("steps", "sentencepiece")) == "steps":
        steps = optional(stored, "steps", list)
        return decoder_of(None if steps is None else {"type": "Sequence", "decoders": steps})
    return SentencePieceDecoder(
        leading_marks=_one_of(stored, "leading_marks", ("kept", "first", "all")),
        unknown=take(stored, "unknown", str),
        rules=cast(bytes, _value(stored, "rules", bytes)),
    )


def template_to_json(template: Template) -> dict[str, object]:
    return {
        "before": template.before,
        "after": template.after,
        "post_processor": template.post_processor,
        "roles": template.roles,
        "chat": template.chat,
        "other_chats": template.other_chats,
        "config": template.config,
    }


def template_from_json(document: dict[str, Any]) -> Template:
    stored = take(document, "template", dict, {})
    roles, chats = take(stored, "roles", dict, {}), take(stored, "other_chats", dict, {})
    return Template(
        before=tuple(take_list(stored, "before", int)),
        after=tuple(take_list(stored, "after", int)),
        post_processor=optional(stored, "post_processor", dict),
        roles={role: take(roles, role, str) for role in roles},
        chat=optional(stored, "chat", str),
        other_chats={name: take(chats, name, str) for name in chats},
        config=take(stored, "config", dict, {}),
    )


def special_to_json(special: Special) -> dict[str, object]:
    return {
        "text": special.text,
        "id": special.id,
        "unknown": special.unknown,
        "matched": special.matched,
        "lstrip": special.lstrip,
        "rstrip": special.rstrip,
        "late": special.late,
        "ordinary": special.ordinary,
    }


def special_from_json(entry: object) -> Special:
    return Special(
        text=take(entry, "text", str),
        id=take(entry, "id", int),
        unknown=take(entry, "unknown", bool, False),
        matched=take(entry, "matched", bool, True),
        lstrip=take(entry, "lstrip", bool, False),
        rstrip=take(entry, "rstrip", bool, False),
        late=take(entry, "late", bool, False),
        ordinary=take(entry, "ordinary", bool, False),
    )


def _scores(entries: list[Any]) -> Mapping[int, float]:
    scores = {entry["id"]: take(entry, "score", float) for entry in entries if "score" in entry}
    if not all(abs(score) < 1e30 for score in scores.values()):
        raise BpeVizError("A token's score is out of range.")
    return {id: float(score) for id, score in scores.items()}


def model_from_json(document: dict[str, Any], **common: Any) -> Model:
    """`common` is what version 1 stores too."""
    stored = take(document, "model", dict, {"type": "bpe"})
    common["fallback"] = tuple(take_list(stored, "fallback", int))
    common["fuses_unknowns"] = take(stored, "fuses_unknowns", bool, False)
    kind = _one_of(stored, "type", ("bpe", "wordpiece", "unigram"))
    if kind == "bpe":
        again = split_from_json(stored, "byte_split") if "byte_split" in stored else None
        whole_words = take(document, "whole_words", bool, False)
        return BpeModel(whole_words=whole_words, byte_splitter=again, **common)
    if common["alphabet"] != Alphabet("chars"):
        raise BpeVizError("Only BPE can start from bytes or have an end-of-word marker.")
    if kind == "wordpiece":
        longest = min(take(stored, "longest_word", int), 1 << 30)
        return WordPieceModel(prefix=take(stored, "prefix", str), longest_word=longest, **common)
    sums_like = _one_of(stored, "sums_like", ("sentencepiece", "tokenizers", "transformers"))
    return UnigramModel(scores=_scores(document["vocabulary"]), sums_like=sums_like, **common)
