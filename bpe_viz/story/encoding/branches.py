"""Which branch of a split pattern made each word."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.splitting import (
    ASCII_CONTRACTION,
    KNOWN_PATTERNS,
    Splitter,
    compile_pattern,
    too_slow,
)
from bpe_viz.core.text.timeouts import in_time

# An escape, a character class, or one character.
_ATOM = regex.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|.", regex.DOTALL)
_FLAGS = regex.compile(r"\(\?[a-zA-Z]+\)")
SPLIT_TITLES = {
    "gpt2": "GPT-2's pattern",
    "gpt4": "GPT-4's pattern",
    "gpt4o": "GPT-4o's pattern",
    "llama3": "Llama 3's pattern",
    "qwen": "Qwen's pattern",
    "llama3-ascii": "Llama 3's pattern",
    "qwen-ascii": "Qwen's pattern",
    "tekken": "Tekken's pattern",
    "whitespace": "at whitespace",
    "spaces": "at spaces",
    "none": "not split",
    "bert": "BERT's rule",
    "marks": "before each ▁",
    "mark-runs": "before ▁",
    "before-spaces": "before spaces",
}
_TITLES = {
    "gpt2": (*["contraction"] * 7, "letters", "digits", "symbols", "spaces", "last space"),
    "gpt4": (
        *("contraction", "letters", "1–3 digits", "symbols"),
        *("final spaces", "line end", "spaces", "last space"),
    ),
    "gpt4o": ("letters", "capitals", "1–3 digits", "symbols", "line end", "spaces", "last space"),
    "whitespace": ("no spaces",),
    "spaces": ("no spaces",),
    "none": ("all the text",),
    "superwords": ("1–3 digits", "symbols", "spaces"),
    "bert": ("punctuation", "word"),
    "marks": ("to the next ▁", "lone ▁"),
    "mark-runs": ("to the next ▁", "only ▁"),
    "before-spaces": ("to the next space",),
}
# Other makers' spellings of those branches.
_VARIANTS = {
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)": "contraction",
    ASCII_CONTRACTION: "contraction",
    r"[^\r\n\p{L}\p{N}]?\p{L}+": "letters",
    r" ?[^\s\p{L}\p{N}]+[\r\n]*": "symbols",
    r"\p{N}": "one digit",
}
_MAY_FOLLOW_A_SPACE = ("letters", "capitals", "digits", "symbols")


class Branch(NamedTuple):
    title: str
    pattern: str = ""  # none for the text between matches


@lru_cache(maxsize=64)
def alternatives(pattern: str) -> tuple[str, ...]:
    """Cut a pattern at its outer bars, if the parts can stand alone: `a|(b|c)` has two."""
    flags = match[0] if (match := _FLAGS.match(pattern)) else ""
    found, depth = [flags], 0
    for atom in _ATOM.findall(pattern, len(flags)):
        depth += {"(": 1, ")": -1}.get(atom, 0)
        if atom == "|" and not depth:
            found.append(flags)
        else:
            found[-1] += atom
    try:
        return tuple(compile_pattern(branch).pattern for branch in found if branch)
    except SettingsError:
        return (pattern,)


@lru_cache(maxsize=1)
def _titles() -> dict[str, str]:
    return _VARIANTS | {
        branch: title
        for name, titles in _TITLES.items()
        for branch, title in zip(alternatives(KNOWN_PATTERNS[name]), titles, strict=True)
    }


def _branch_at(pattern: str, text: str, start: int, end: int) -> Branch | None:
    for branch in alternatives(pattern):
        try:
            match = in_time(compile_pattern(branch).match, text, start)
        except TimeoutError:
            raise too_slow() from None
        if match and match.end() == end:
            title = _titles().get(branch, shortened(branch, 18))
            spaced = text[start] == " " and title in _MAY_FOLLOW_A_SPACE
            return Branch(f"space + {title}" if spaced else title, branch)
    return None


def branches(splitter: Splitter, text: str) -> Iterator[tuple[Span, Branch]]:
    """Yield each word's span and branch. In a chain of rules, the last that matched it counts."""

    def cut(depth: int, left: int, right: int, made_by: Branch) -> Iterator[tuple[Span, Branch]]:
        if depth == len(splitter.rules):
            yield (left, right), made_by
            return
        rule, stretch = splitter.rules[depth], text[left:right]
        for start, end in rule.spans(stretch):
            branch = _branch_at(rule.pattern, stretch, start, end)
            yield from cut(depth + 1, left + start, left + end, branch or made_by)

    return cut(0, 0, len(text), Branch("between matches"))
