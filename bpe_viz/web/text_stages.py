"""Splits and normalizers for the page's encoder. Whatever is not listed here is a limitation."""

from typing import Any

from bpe_viz.core.text import normalizers
from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer
from bpe_viz.core.text.normalizing import Normalizer, Normalizers, PrefixSpace
from bpe_viz.core.text.splitting import DIGIT, DIGITS, GPT_LIKE_SPLITS, KNOWN_PATTERNS, SplitRule
from bpe_viz.web.characters import (
    character_class,
    lowercase_shifts,
    table_data,
    unknown_to_unicodedata,
)

Step = dict[str, Any]

_SPLITS = (
    *GPT_LIKE_SPLITS,
    *("whitespace", "spaces", "none", "bert", "marks", "mark-runs", "superwords"),
    "before-spaces",
)
_PATTERNS = {DIGIT, DIGITS, *(KNOWN_PATTERNS[name] for name in _SPLITS)}
# In these patterns, no possessive quantifier holds anything that another match could use.
_IN_JAVASCRIPT = {
    "(?i:'s|'t|'re|'ve|'m|'ll|'d)": "(?:'(?i:[sdmt]|ll|ve|re))",
    "(?i:[sdmt]|ll|ve|re)": "(?:[sSſdDmMtT]|[lL][lL]|[vVrR][eE])",
    "]?+": "]?",
    "++": "+",
    "*+": "*",
    r"[\s\S]": "[^]",
    r"\S": r"[^\s]",
}
_REPLACED_PATTERNS = (" {2,}", r"\s+")
_CHINESE = (
    r"[\u4e00-\u9fff\u3400-\u4dbf\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}"
    r"\u{2b920}-\u{2ceaf}\uf900-\ufaff\u{2f800}-\u{2fa1f}]"
)
_CONTINUES_CLUSTER = r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]"


class Limitation(Exception):
    """Why the page cannot give exact ids, as a phrase that follows "because"."""


def split_rule(rule: SplitRule) -> Step:
    if (pattern := rule.pattern) not in _PATTERNS:
        raise Limitation("it splits text with a custom pattern")
    for ours, theirs in _IN_JAVASCRIPT.items():
        pattern = pattern.replace(ours, theirs)
    return {"pattern": pattern, "keepsGaps": rule.keeps_gaps}


def normalizer_steps(step: Normalizer) -> list[Step]:
    """Translate a normalizer for the page. Most come down to replacing a pattern's matches."""
    # A subclass may behave otherwise, so it does not count.
    if type(step) is Normalizers:
        return [each for inner in step.steps for each in normalizer_steps(inner)]
    if type(step) is normalizers.UnicodeForm:
        return [{"kind": "form", "form": step.form, "refused": unknown_to_unicodedata()}]
    if type(step) is normalizers.Lowercase:
        return [_replace("İ", "İ".lower()), {"kind": "shift", "shifts": lowercase_shifts()}]
    if type(step) is normalizers.Replace:
        if step.is_regex and step.pattern not in _REPLACED_PATTERNS:
            raise Limitation("its normalizer has a custom pattern")
        return [_replace(step.pattern if step.is_regex else _literal(step.pattern), step.content)]
    if type(step) is normalizers.StripAccents:
        return [_replace(r"\p{M}+", "")]
    if type(step) is normalizers.Strip:
        ends = (r"^\s+", step.left), (r"(?<!\s)\s+$", step.right)
        return [_replace(pattern, "") for pattern, is_stripped in ends if is_stripped]
    if type(step) is normalizers.Prepend:
        return [_replace("^(?=[^])", step.content)]
    if type(step) is PrefixSpace:
        return [_replace("^(?! )", " ")]
    if type(step) is normalizers.Metaspace and len(step.mark) == 1:
        return _metaspace(step)
    if type(step) is normalizers.BertNormalizer:
        return _bert(step)
    if type(step) is Precompiled:
        continuing = character_class(_CONTINUES_CLUSTER)
        return [{"kind": "table", "table": _table(step.charsmap), "continuing": continuing}]
    if type(step) is SentencePieceNormalizer:
        return normalizer_steps(step.plain_steps) if step.plain_steps else [_sentencepiece(step)]
    raise Limitation(f"the page lacks its normalizer, {step.title}")


def _replace(pattern: str, content: str) -> Step:
    return {"kind": "replace", "pattern": pattern, "content": content}


def _literal(text: str) -> str:
    return "".join(f"\\u{{{ord(character):x}}}" for character in text)


def _metaspace(step: normalizers.Metaspace) -> list[Step]:
    mark, steps = _literal(step.mark), []
    if step.by_words:
        steps += normalizer_steps(normalizers.Strip())
        steps.append(_replace(rf"(?! [^\s{mark}])\s+{mark}?", " "))
    steps.append(_replace(" ", step.mark))
    if step.prepend != "never":
        steps.append(_replace(f"^(?=[^{mark}])", step.mark))
    return steps


def _bert(step: normalizers.BertNormalizer) -> list[Step]:
    steps: list[Step] = []
    if step.clean:
        controls = r"[\p{Cc}\p{Cf}\p{Co}\ufffd]+"
        steps += _replace(r"[\t\n\r]", " "), _replace(controls, ""), _replace(r"(?! )\s", " ")
    if step.chinese:
        steps += _replace(f"(?={_CHINESE})", " "), _replace(f"(?<={_CHINESE})", " ")
    if step.strip_accents:
        steps += *normalizer_steps(normalizers.UnicodeForm("NFD")), _replace(r"\p{Mn}+", "")
    if step.lowercase:
        steps += normalizer_steps(normalizers.Lowercase())
    return steps


def _table(charsmap: bytes) -> Step:
    if (table := table_data(charsmap)) is None:
        raise Limitation("the page cannot read its SentencePiece normalizer table")
    return table


def _sentencepiece(step: SentencePieceNormalizer) -> Step:
    return {
        "kind": "sentencepiece",
        "table": _table(step.charsmap) if step.charsmap else None,
        "dummyPrefix": step.dummy_prefix,
        "collapsesSpaces": step.collapses_spaces,
        "kept": step.kept,
    }
