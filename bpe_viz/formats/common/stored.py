"""A tokenizer's stages as our JSON and the companion files store them.

The names of the fields here are part of those formats, so renaming one changes every file.
"""

from dataclasses import fields
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, structs

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text import normalizers
from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
from bpe_viz.core.text.decoders import Decoder, SentencePieceDecoder, StepDecoder
from bpe_viz.core.text.normalizing import Normalizer, Normalizers, PrefixSpace
from bpe_viz.core.text.specials import Search, Special
from bpe_viz.core.text.splitting import SplitRule, Splitter, compile_pattern
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Template
from bpe_viz.files.structs import checked, take
from bpe_viz.formats.common.huggingface_decoders import decoder_of

# Each type's class, and the stored names of that class's fields, in their order.
_NORMALIZERS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "unicode": (normalizers.UnicodeForm, ("form",)),
    "lowercase": (normalizers.Lowercase, ()),
    "strip_accents": (normalizers.StripAccents, ()),
    "strip": (normalizers.Strip, ("left", "right")),
    "prepend": (normalizers.Prepend, ("content",)),
    "replace": (normalizers.Replace, ("pattern", "content", "is_regex")),
    "prefix_space": (PrefixSpace, ()),
    "metaspace": (normalizers.Metaspace, ("mark", "prepend", "by_words")),
    "bert": (normalizers.BertNormalizer, ("clean", "chinese", "strip_accents", "lowercase")),
    "clip": (normalizers.ClipCleaning, ()),
    "precompiled": (Precompiled, ("charsmap",)),
    "sentencepiece": (
        SentencePieceNormalizer,
        ("rule", "charsmap", "dummy_prefix", "collapses_spaces", "kept"),
    ),
}


class StoredRule(Struct):
    pattern: str
    keeps_gaps: bool


StoredSplit = Annotated[list[StoredRule], Meta(min_length=1, max_length=16)]


class StoredSpecial(Struct):
    """A `Special` as it is stored, with the same fields in the same order."""

    text: str
    id: int
    unknown: bool = False
    matched: bool = True
    lstrip: bool = False
    rstrip: bool = False
    late: bool = False
    ordinary: bool = False


class StoredTemplate(Struct):
    """A `Template` as it is stored, with the same fields in the same order."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    post_processor: dict[str, Any] | None = None
    roles: dict[str, str] = field(default_factory=dict)
    chat: str | None = None
    other_chats: dict[str, str] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)


class StoredSteps(Struct, tag="steps"):
    steps: list[dict[str, Any]] | None = None


class StoredPieceDecoder(Struct, tag="sentencepiece"):
    """A `SentencePieceDecoder` as it is stored, with the same fields in the same order."""

    leading_marks: Literal["kept", "first", "all"]
    unknown: str
    rules: bytes


class Stages(Struct, kw_only=True):
    """Everything about a tokenizer but its model."""

    split: StoredSplit
    normalizers: Annotated[list[dict[str, Any]], Meta(max_length=40)] = field(default_factory=list)
    decoder: StoredSteps | StoredPieceDecoder | None = None
    template: StoredTemplate = field(default_factory=StoredTemplate)
    special_search: Search = "leftmost"
    specials: list[StoredSpecial]


def _values(source: Any) -> list[Any]:
    names = (
        source.__struct_fields__ if isinstance(source, Struct) else [f.name for f in fields(source)]
    )
    return [getattr(source, name) for name in names]


def stored_split(splitter: Splitter) -> list[StoredRule]:
    return [StoredRule(rule.pattern, rule.keeps_gaps) for rule in splitter.rules]


def splitter_from(rules: list[StoredRule]) -> Splitter:
    for rule in rules:
        compile_pattern(rule.pattern)
    return Splitter(tuple(SplitRule(rule.pattern, rule.keeps_gaps) for rule in rules))


def stored_template(template: Template) -> StoredTemplate:
    return StoredTemplate(*_values(template))


def template_from(stored: StoredTemplate) -> Template:
    return Template(*_values(stored))


def _stored_normalizer(step: Normalizer) -> dict[str, Any]:
    name, names = next(
        (n, names) for n, (kind, names) in _NORMALIZERS.items() if type(step) is kind
    )
    return {"type": name, **dict(zip(names, _values(step), strict=True))}


def _normalizer_from(stored: dict[str, Any]) -> Normalizer:
    if (name := take(stored, "type", str)) not in _NORMALIZERS:
        raise BpeVizError(f"There is no normalizer of the type {name!r}.")
    kind, names = _NORMALIZERS[name]
    values = {f.name: take(stored, n, object) for f, n in zip(fields(kind), names, strict=True)}
    step: Normalizer = checked(values, kind, name)
    step.normalized(" ")  # finds a damaged table
    return step


def _stored_decoder(decoder: Decoder | None) -> StoredSteps | StoredPieceDecoder | None:
    if isinstance(decoder, StepDecoder):
        return StoredSteps(None if decoder.steps is None else list(map(dict, decoder.steps)))
    return None if decoder is None else StoredPieceDecoder(*_values(decoder))


def _decoder_from(stored: StoredSteps | StoredPieceDecoder | None) -> Decoder | None:
    if isinstance(stored, StoredSteps):
        steps = stored.steps
        return decoder_of(None if steps is None else {"type": "Sequence", "decoders": steps})
    return None if stored is None else SentencePieceDecoder(*_values(stored))


def stages_of(snapshot: Snapshot) -> dict[str, Any]:
    """Return the fields of the `Stages`, without the search for special tokens if it is usual."""
    vocabulary = snapshot.vocabulary
    stages = Stages(
        split=stored_split(vocabulary.splitter),
        normalizers=list(map(_stored_normalizer, vocabulary.normalizer.steps)),
        decoder=_stored_decoder(vocabulary.decoder),
        template=stored_template(vocabulary.template),
        special_search=vocabulary.special_search,
        specials=[StoredSpecial(*_values(special)) for special in snapshot.specials],
    )
    stored = structs.asdict(stages)
    if stages.special_search == "leftmost":
        del stored["special_search"]
    return stored


def vocabulary_fields(stages: Stages) -> dict[str, Any]:
    """Return the stages as arguments for a `Vocabulary`."""
    return {
        "specials": tuple(Special(*_values(special)) for special in stages.specials),
        "special_search": stages.special_search,
        "normalizer": Normalizers(tuple(map(_normalizer_from, stages.normalizers))),
        "splitter": splitter_from(stages.split),
        "decoder": _decoder_from(stages.decoder),
        "template": template_from(stages.template),
    }
