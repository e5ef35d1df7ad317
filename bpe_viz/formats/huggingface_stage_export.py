"""Our stages as tokenizer.json's normalizers and pre-tokenizers."""

import base64
from collections.abc import Iterator
from typing import Any

from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
from bpe_viz.core.text.marks import is_harmless
from bpe_viz.core.text.normalizers import (
    BertNormalizer,
    Lowercase,
    Metaspace,
    Prepend,
    Replace,
    Strip,
    StripAccents,
    UnicodeForm,
)
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.splitting import SPACE_MARK, Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.formats.base import CannotExport
from bpe_viz.formats.patterns import portable

Component = dict[str, Any]


def sequence(steps: list[Component], key: str) -> Component | None:
    return {"type": "Sequence", key: steps} if steps[1:] else next(iter(steps), None)


def replacing(pattern: dict[str, str], content: str) -> Component:
    return {"type": "Replace", "pattern": pattern, "content": content}


def _spelled_out(step: SentencePieceNormalizer) -> Iterator[Normalizer]:
    if step.charsmap:
        yield Precompiled(step.charsmap)
    if step.collapses_spaces:
        yield Replace(r"\A +| +(?![\s\S])", "", is_regex=True)
        yield Replace(" {2,}", " ", is_regex=True)
    if step.dummy_prefix:
        yield Prepend(SPACE_MARK)
    yield Replace(" ", SPACE_MARK)


def normalizer_steps(step: Normalizer) -> list[Component]:
    match step:
        case Normalizers(steps):
            return [part for inner in steps if not inner.late for part in normalizer_steps(inner)]
        case SentencePieceNormalizer():
            return normalizer_steps(Normalizers(tuple(_spelled_out(step))))
        case UnicodeForm(form):
            return [{"type": form}]
        case Lowercase() | StripAccents():
            return [{"type": type(step).__name__}]
        case Strip(left, right):
            return [{"type": "Strip", "strip_left": left, "strip_right": right}]
        case Prepend(content):
            return [{"type": "Prepend", "prepend": content}]
        case Replace(pattern, content, is_regex):
            return [
                replacing(
                    {"Regex": portable(pattern)} if is_regex else {"String": pattern}, content
                )
            ]
        case Precompiled(table):
            return [
                {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(table).decode()}
            ]
        case BertNormalizer(clean, chinese, strip_accents, lowercase):
            options = {"clean_text": clean, "handle_chinese_chars": chinese, "lowercase": lowercase}
            return [{"type": "BertNormalizer", "strip_accents": strip_accents, **options}]
    raise CannotExport(f"It has no place for the normalizer {step.title}.")


def splits(splitter: Splitter) -> list[Component]:
    named = {"none": [], "whitespace": ["WhitespaceSplit"], "bert": ["BertPreTokenizer"]}
    if splitter.name in named:
        return [{"type": kind} for kind in named[splitter.name]]
    return [
        {
            "type": "Split",
            "pattern": {"Regex": portable(rule.pattern)},
            "behavior": "Isolated" if rule.keeps_gaps else "Removed",
            "invert": not rule.keeps_gaps,
        }
        for rule in splitter.rules
    ]


def _metaspace(step: Metaspace, split: bool) -> Component:
    options = {"replacement": step.mark, "prepend_scheme": step.prepend, "split": split}
    return {"type": "Metaspace", **options}


def pre_tokenizer_steps(vocabulary: Vocabulary) -> list[Component]:
    """Up to ByteLevel."""
    splitter, model = vocabulary.splitter, vocabulary.model
    marking = next((s for s in vocabulary.normalizer.steps if isinstance(s, Metaspace)), None)
    if marking and marking.by_words:
        rest = [] if splitter.name == "marks" else splits(splitter)
        return [{"type": "WhitespaceSplit"}, _metaspace(marking, split=True), *rest]
    by_merges = model.merges_apply and not (model.alphabet.is_bytes or model.word_ends)
    if by_merges and is_harmless(splitter, model.tokens.values()):
        splitter = Splitter.of("none")
    return [*([_metaspace(marking, split=False)] if marking else []), *splits(splitter)]


def decoder_steps(vocabulary: Vocabulary) -> list[Component]:
    """For characters without an end-of-word marker."""
    normalizer, mark = vocabulary.normalizer, SPACE_MARK.encode()
    steps: list[Component] = []
    if normalizer.decoded(b"a" + mark) == b"a ":
        steps.append(replacing({"String": SPACE_MARK}, " "))
    if vocabulary.model.fallback:
        steps.append({"type": "ByteFallback"})
    steps.append({"type": "Fuse"})
    if not normalizer.decoded(mark):
        steps.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return steps
