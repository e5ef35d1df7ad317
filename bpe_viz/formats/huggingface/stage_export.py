"""Our stages as tokenizer.json's normalizers and pre-tokenizers."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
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
from bpe_viz.core.text.splitting import DIGIT, SPACE_MARK, SplitRule, Splitter, is_harmless
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.patterns import literal, portable
from bpe_viz.formats.huggingface.table_steps import table_steps

Component = dict[str, Any]
TRIMMED = r"\A +| +\z"


def sequence(steps: list[Component], key: str) -> Component | None:
    return {"type": "Sequence", key: steps} if steps[1:] else next(iter(steps), None)


def replacing(pattern: dict[str, str], content: str) -> Component:
    return {"type": "Replace", "pattern": pattern, "content": content}


def splitting(pattern: str, behavior: str = "Isolated", invert: bool = False) -> Component:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


def isolating(texts: Iterable[str]) -> Component:
    """Return a step that makes a word of each of these texts. The longest wins."""
    return splitting("|".join(map(literal, sorted(texts, key=len, reverse=True))))


def _spelled_out(step: SentencePieceNormalizer) -> Iterator[Normalizer]:
    if step.charsmap:
        yield from table_steps(step)
    if step.collapses_spaces:
        yield Replace(rf"\A +|[ {SPACE_MARK}]+(?![\s\S])", "", is_regex=True)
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
    return list(map(_split, splitter.rules))


def _split(rule: SplitRule) -> Component:
    if rule.cuts_out_digits:
        return {"type": "Digits", "individual_digits": rule.pattern == DIGIT}
    behavior = "Isolated" if rule.keeps_gaps else "Removed"
    return splitting(portable(rule.pattern), behavior, invert=not rule.keeps_gaps)


def _metaspace(step: Metaspace, split: bool) -> Component:
    options = {"replacement": step.mark, "prepend_scheme": step.prepend, "split": split}
    return {"type": "Metaspace", **options}


def pre_tokenizer_steps(vocabulary: Vocabulary) -> list[Component]:
    """Return the steps that split a text, up to but without ByteLevel."""
    splitter, model = vocabulary.splitter, vocabulary.model
    marking = next((s for s in vocabulary.normalizer.steps if isinstance(s, Metaspace)), None)
    if marking and marking.by_words:
        rest = [] if splitter.name == "marks" else splits(splitter)
        return [{"type": "WhitespaceSplit"}, _metaspace(marking, split=True), *rest]
    by_merges = model.merges_apply and not (model.alphabet.is_bytes or model.word_ends)
    if by_merges and is_harmless(splitter, model.tokens.values()):
        splitter = Splitter.of("none")
    return [*([_metaspace(marking, split=False)] if marking else []), *splits(splitter)]


def mark_decoders(has_fallback: bool, strips: bool) -> list[Component]:
    """Return the steps that turn marks into spaces. `strips` drops the one before the text."""
    return [
        replacing({"String": SPACE_MARK}, " "),
        *([{"type": "ByteFallback"}] if has_fallback else []),
        {"type": "Fuse"},
        *([{"type": "Strip", "content": " ", "start": 1, "stop": 0}] if strips else []),
    ]


def marker_decoders(marker: str) -> list[Component]:
    """Return the steps that turn end-of-word markers into spaces, once the tokens are joined."""
    last_space = {"type": "Strip", "content": " ", "start": 0, "stop": 1}
    return [replacing({"String": marker}, " "), last_space]


def decoder_steps(vocabulary: Vocabulary) -> list[Component]:
    """Return the decoder for a vocabulary of characters without an end-of-word marker."""
    normalizer, mark = vocabulary.normalizer, SPACE_MARK.encode()
    steps = mark_decoders(bool(vocabulary.model.fallback), strips=not normalizer.decoded(mark))
    return steps if normalizer.decoded(b"a" + mark) == b"a " else steps[1:]
