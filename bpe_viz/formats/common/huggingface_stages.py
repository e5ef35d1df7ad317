"""Reading the normalizers and pre-tokenizers of a tokenizer.json as our stages."""

import base64
import binascii
from dataclasses import dataclass, field
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError, SettingsError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.charsmap import Precompiled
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
from bpe_viz.core.text.normalizing import Normalizer, PrefixSpace
from bpe_viz.core.text.splitting import (
    BERT_PUNCTUATION,
    PATTERNS,
    SPACE_MARK,
    SplitRule,
    Splitter,
    compile_pattern,
)
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.errors import NotReproducible
from bpe_viz.formats.common.patterns import NotPortable, portable, without_intersections

WORD_END = r"(?<=\S)(?!\S)"
_MOST_STEPS = 16
_INNER_SET = regex.compile(r"(\[(?:\\.|[^\[\]\\])*)\[(?![:^])((?:\\.|[^\[\]\\&-])+)\]")
_ONE_CHARACTER = regex.compile(r"(?s)(?:\[(?:\\.|[^\]])+\]|\\[pP]\{\w+\}|\\.|.)\+?")
_NMT = (
    Replace(r"[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]", "", is_regex=True),
    Replace("[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029▁\ufeff\ufffd]", " ", is_regex=True),
)


@dataclass
class PreTokenizer:
    """What happens between the normalizer and the model."""

    byte_level: bool
    normalizers: list[Normalizer] = field(default_factory=list)
    rules: list[SplitRule] = field(default_factory=list)
    byte_rules: list[SplitRule] = field(default_factory=list)  # those after ByteLevel

    @property
    def splitter(self) -> Splitter:
        return Splitter(tuple(self.rules)) if self.rules else Splitter.of("none")


def steps_of(component: dict[str, Any] | None, key: str, depth: int = 0) -> list[dict[str, Any]]:
    if component is None:
        return []
    if take(component, "type", str) != "Sequence":
        return [component]
    if depth > 8:
        raise BpeVizError("Its sequences are nested too deeply.")
    return [
        step for inner in take(component, key, list) for step in steps_of(inner, key, depth + 1)
    ]


def _pattern(step: dict[str, Any]) -> str:
    pattern = take(step, "pattern", dict)
    if "String" in pattern:
        return regex.escape(take(pattern, "String", str), literal_spaces=True)
    holder = pattern.get("Regex")
    return take(holder, "pattern", str) if isinstance(holder, dict) else take(pattern, "Regex", str)


def followable_pattern(step: dict[str, Any]) -> str:
    # To Oniguruma a set inside a set, as in BLOOM's pattern, is their union.
    pattern = _INNER_SET.sub(r"\1\2", without_intersections(_pattern(step)))
    pattern = pattern.replace(r" +\z", r" +(?![\s\S])")
    try:
        compile_pattern(pattern)
        portable(pattern, rewrite=False)
    except NotPortable as error:
        raise NotReproducible(str(error)) from None
    except SettingsError:
        raise NotReproducible("its split pattern is not one that `regex` can run") from None
    return pattern


def _rule(pattern: str, behavior: str, invert: bool = False) -> SplitRule:
    """Turn a way to treat a delimiter into a pattern whose matches are the words."""
    match, other = f"(?:{pattern})", rf"(?:(?!{pattern})[\s\S])"
    with_next, with_previous = (
        SplitRule(f"{match}{other}*"),
        SplitRule(f"{other}++{match}?|{match}"),
    )
    if pattern == SPACE_MARK:
        with_next = Splitter.of("marks").rules[0]
    between = f"{other}+" if _ONE_CHARACTER.fullmatch(pattern) else f"{match}(*SKIP)(*F)|{other}+"
    rules = {
        "Isolated": SplitRule(pattern),
        "Removed": SplitRule(pattern if invert else between, keeps_gaps=False),
        "Contiguous": SplitRule(f"{match}+"),
        "MergedWithNext": with_previous if invert else with_next,
        "MergedWithPrevious": with_next if invert else with_previous,
    }
    if behavior not in rules:
        raise NotReproducible(f"it splits with the behaviour {shortened(behavior)}")
    return rules[behavior]


def _split(step: dict[str, Any]) -> SplitRule:
    behavior = take(step, "behavior", str, "Isolated")
    match step["type"]:
        case "Split":
            return _rule(followable_pattern(step), behavior, take(step, "invert", bool, False))
        case "Digits":
            return SplitRule(r"\p{N}" if step.get("individual_digits") else r"\p{N}+")
        case "Punctuation":
            return _rule(f"[{BERT_PUNCTUATION}]", behavior)
        case "CharDelimiterSplit":
            return _rule(regex.escape(take(step, "delimiter", str)), "Removed")
        case "Whitespace":
            return SplitRule(r"\w+|[^\w\s]+", keeps_gaps=False)
        case "WhitespaceSplit":
            return Splitter.of("whitespace").rules[0]
        case "BertPreTokenizer":
            return Splitter.of("bert").rules[0]
    raise NotReproducible(f"it has the pre-tokenizer {shortened(step['type'])}")


def metaspace_of(step: dict[str, Any], by_words: bool) -> Metaspace:
    usual = "always" if take(step, "add_prefix_space", bool, True) else "never"
    scheme: Any = take(step, "prepend_scheme", str, take(step, "prepend", str, usual))
    mark = take(step, "replacement", str)
    if len(mark) != 1 or scheme not in ("always", "first", "never"):
        raise BpeVizError("Its Metaspace needs one character and a known prepend scheme.")
    if by_words and (scheme != "always" or not take(step, "split", bool, True)):
        raise NotReproducible("its Metaspace follows a split, but does not mark every word")
    return Metaspace(mark, scheme, by_words)


def pre_tokenizer_of(document: dict[str, Any]) -> PreTokenizer:
    front = PreTokenizer(take(document["model"], "byte_level", bool, False))
    for step in steps_of(optional(document, "piece_normalizer", dict), "normalizers"):
        if step["type"] == "Metaspace":
            front.normalizers.append(
                metaspace_of(step, step.get("whitespace_match") == "any_unicode")
            )
        elif step["type"] == "PrefixSpace":
            front.normalizers.append(PrefixSpace())
        else:
            raise NotReproducible(f"it has the piece normalizer {shortened(step['type'])}")
    steps = steps_of(optional(document, "pre_tokenizer", dict), "pretokenizers")
    if len(steps) > _MOST_STEPS:
        raise NotReproducible(f"it chains more than {_MOST_STEPS} splits")
    in_bytes = False
    for step in steps:
        if in_bytes:
            front.byte_rules.append(_split(step))
        elif step["type"] == "ByteLevel":
            front.byte_level = in_bytes = True
            if take(step, "add_prefix_space", bool, True):
                if front.rules:
                    raise NotReproducible("its ByteLevel puts a space before each word of a split")
                front.normalizers.append(PrefixSpace())
            if take(step, "use_regex", bool, True):
                front.rules.append(SplitRule(PATTERNS["gpt2"]))
        elif step["type"] == "Metaspace":
            if front.rules and front.splitter.name != "whitespace":
                raise NotReproducible("its Metaspace follows a split other than at whitespace")
            front.normalizers.append(marking := metaspace_of(step, by_words=bool(front.rules)))
            at_marks = _rule(regex.escape(marking.mark), "MergedWithNext")
            front.rules = [at_marks] if take(step, "split", bool, True) else []
        else:
            front.rules.append(_split(step))
    return front


def _charsmap(step: dict[str, Any]) -> bytes:
    try:
        return base64.b64decode(take(step, "precompiled_charsmap", str, ""), validate=True)
    except (binascii.Error, ValueError):
        raise BpeVizError("Its normalization table is not base64.") from None


def _normalizers(step: dict[str, Any]) -> tuple[Normalizer, ...]:
    match step["type"]:
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return (UnicodeForm(step["type"]),)
        case "Lowercase":
            return (Lowercase(),)
        case "StripAccents":
            return (StripAccents(),)
        case "Strip":
            return (Strip(take(step, "strip_left", bool), take(step, "strip_right", bool)),)
        case "Prepend":
            return (Prepend(take(step, "prepend", str)),)
        case "Replace":
            literal, content = (
                optional(step.get("pattern"), "String", str),
                take(step, "content", str),
            )
            return (Replace(literal or followable_pattern(step), content, is_regex=not literal),)
        case "Nmt":
            return _NMT
        case "Precompiled":
            return (Precompiled(table),) if (table := _charsmap(step)) else ()
        case "BertNormalizer":
            clean, chinese, lowercase = (
                take(step, name, bool, True)
                for name in ("clean_text", "handle_chinese_chars", "lowercase")
            )
            strip_accents = take(step, "strip_accents", bool, lowercase)
            return (BertNormalizer(clean, chinese, strip_accents, lowercase),)
    raise NotReproducible(f"it has the normalizer {shortened(step['type'])}")


def normalizers_of(document: dict[str, Any], marker: str | None) -> list[Normalizer]:
    """Read the normalizers. Those that add the end-of-word `marker` are left to our model."""
    steps = steps_of(optional(document, "normalizer", dict), "normalizers")
    if marker:
        steps.pop()
        if steps and steps[-1]["type"] == "Replace" and _pattern(steps[-1]) == marker:
            steps.pop()
    if len(steps) > _MOST_STEPS:
        raise NotReproducible(f"it chains more than {_MOST_STEPS} normalizers")
    return [normalizer for step in steps for normalizer in _normalizers(step)]


def separate_marker(document: dict[str, Any]) -> str | None:
    """Return the marker that the normalizer appends to each word, as in our exports."""
    steps = steps_of(optional(document, "normalizer", dict), "normalizers")
    if steps and steps[-1]["type"] == "Replace" and _pattern(steps[-1]) == WORD_END:
        marker = take(steps[-1], "content", str)
        if len(marker) == 1:
            return marker
    return None
