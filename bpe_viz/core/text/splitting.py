"""The stage that cuts text into words. `regex` is the authority on every pattern."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.timeouts import matches_in_time

_PREFIX = r"[^\r\n\p{L}\p{N}]"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SUFFIX = _CONTRACTION + "?"
_WHITESPACE = r"\s*[\r\n]+|\s+(?!\S)|\s+"

# These spellings split alike in `regex`, tiktoken and tokenizers.
PATTERNS = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "gpt4": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}"
        r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "gpt4o": (
        f"{_PREFIX}?{_UPPER}*{_LOWER}+{_SUFFIX}|{_PREFIX}?{_UPPER}+{_LOWER}*{_SUFFIX}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "whitespace": r"\S+",
    "spaces": r"[^ \r\n]+",  # as subword-nmt: tabs and other whitespace stay inside words
    "none": r"[\s\S]+",
}
DROPPING_SPLITS = ("whitespace", "spaces")  # what lies between their words is lost
SPACE_MARK = "▁"
BERT_PUNCTUATION = r"\p{P}$+<=>^`|~"
SUPERWORDS = "superwords"
# SuperBPE's split, and those that imports bring. Like ours, they are known to take linear time.
KNOWN_PATTERNS = PATTERNS | {
    # It matches only what interrupts a text. All that lies between two matches is one word.
    SUPERWORDS: r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",
    "llama3": (
        rf"{_CONTRACTION}|{_PREFIX}?\p{{L}}+|\p{{N}}{{1,3}}"
        rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_WHITESPACE}"
    ),
    "qwen": (
        rf"{_CONTRACTION}|{_PREFIX}?\p{{L}}+|\p{{N}}"
        rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_WHITESPACE}"
    ),
    "tekken": (
        rf"{_PREFIX}?{_UPPER}*{_LOWER}+|{_PREFIX}?{_UPPER}+{_LOWER}*|\p{{N}}"
        rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_WHITESPACE}"
    ),
    "bert": rf"[{BERT_PUNCTUATION}]|[^\s{BERT_PUNCTUATION}]+",
    "marks": "▁?[^▁]+|▁",
    "mark-runs": "▁*+[^▁]+|▁+",
    "before-spaces": r"[\s\S](?:[^ ]|(?<=\s) )*+",
}
# llama.cpp ignores case only in ASCII, so it does not take `'ſ` for the contraction `'s`.
ASCII_CONTRACTION = "'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])"
KNOWN_PATTERNS |= {
    f"{name}-ascii": KNOWN_PATTERNS[name].replace(_CONTRACTION, ASCII_CONTRACTION)
    for name in ("llama3", "qwen")
}
GPT_LIKE_SPLITS = (
    *("gpt2", "gpt4", "gpt4o", "llama3", "qwen", "tekken"),
    *("llama3-ascii", "qwen-ascii"),
)
_DROPPING = (*DROPPING_SPLITS, "bert")
_NAMES = {pattern: name for name, pattern in KNOWN_PATTERNS.items()}
DIGIT, DIGITS = r"\p{N}", r"\p{N}+"
_WITH_GAPS = {DIGIT: r"\p{N}|\P{N}+", DIGITS: r"\p{N}+|\P{N}+"}
_REPEAT = regex.compile(r"(?<!\\[A-Za-z])(?<!\\)\{(\d{1,18})\d*(?:,\d*)?\}")


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    if not pattern:
        raise SettingsError("pattern", "The pattern is empty.")
    # `regex` unrolls counted repeats, so `(a{9999}){9999}` would take gigabytes to compile.
    if prod(int(least) or 1 for least in _REPEAT.findall(pattern)) > 100_000:
        raise SettingsError("pattern", "The pattern's {n} repeats multiply to over 100,000.")
    try:
        compiled = regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise SettingsError("pattern", f"The pattern is not valid: {error}.") from None
    if compiled.flags & regex.REVERSE:
        raise SettingsError("pattern", "The pattern searches backwards; remove (?r).")
    return compiled


@dataclass(frozen=True)
class SplitRule:
    """One pattern. Its matches are words; so is the text between them, if it keeps gaps."""

    pattern: str
    keeps_gaps: bool = True

    @property
    def name(self) -> str | None:
        """Return the name of the built-in split that this is, or None."""
        name = _NAMES.get(self.pattern)
        return name if self.keeps_gaps == (name not in _DROPPING) else None

    @property
    def cuts_out_digits(self) -> bool:
        return self.keeps_gaps and self.pattern in _WITH_GAPS

    @property
    def takes_linear_time(self) -> bool:
        return self.pattern in _NAMES or self.pattern in _WITH_GAPS

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        compiled = compile_pattern(self.pattern)
        built_in = self.takes_linear_time  # a timeout is slow
        done = 0
        for match in compiled.finditer(text) if built_in else timed_matches(compiled, text):
            start, end = match.span()
            start = max(start, done)  # \K in a lookbehind can reach back
            if start >= end:
                continue
            if start > done and self.keeps_gaps:
                yield done, start
            yield start, end
            done = end
        if done < len(text) and self.keeps_gaps:
            yield done, len(text)


def timed_matches(compiled: regex.Pattern[str], text: str) -> Iterator[regex.Match[str]]:
    try:
        yield from matches_in_time(compiled, text)
    except (TimeoutError, MemoryError):
        raise too_slow() from None


def too_slow() -> SettingsError:
    return SettingsError(
        "pattern",
        f"The pattern needs more than {limits.PATTERN_SECONDS:g} s for a megabyte or less. "
        "It probably backtracks: look for a repeat inside a repeat.",
    )


class KnownSplit(NamedTuple):
    """A built-in split, which may also cut out digits. The kernels have a fast form of these."""

    name: str
    digits: str | None = None  # DIGIT or DIGITS
    digits_first: bool = False


@dataclass(frozen=True)
class Splitter:
    """Cuts a text into words. Ours have one rule, and imported ones may chain several."""

    rules: tuple[SplitRule, ...]

    @staticmethod
    def of(split: str) -> "Splitter":
        """Return the built-in split of this name."""
        return Splitter((SplitRule(KNOWN_PATTERNS[split], keeps_gaps=split not in _DROPPING),))

    @staticmethod
    def custom(pattern: str, keeps_gaps: bool = True) -> "Splitter":
        compile_pattern(pattern)
        if pattern in _NAMES and _NAMES[pattern] not in _DROPPING:
            return Splitter.of(_NAMES[pattern])
        return Splitter((SplitRule(pattern, keeps_gaps),))

    @property
    def name(self) -> str | None:
        """Return the name of the built-in split that this is, or None."""
        return self.rules[0].name if len(self.rules) == 1 else None

    @cached_property
    def known(self) -> KnownSplit | None:
        match self.rules:
            case [only] if only.name:
                return KnownSplit(only.name)
            case [only] if only.cuts_out_digits:
                return KnownSplit("none", only.pattern)
            case [first, second] if first.name and second.cuts_out_digits:
                return KnownSplit(first.name, second.pattern)
            case [first, second] if first.cuts_out_digits and second.name:
                return KnownSplit(second.name, first.pattern, digits_first=True)
        return None

    @property
    def takes_linear_time(self) -> bool:
        return all(rule.takes_linear_time for rule in self.rules)

    @property
    def features(self) -> frozenset[Feature]:
        return frozenset({Feature.CHAINED_SPLIT} if len(self.rules) > 1 else ())

    @property
    def keeps_all_text(self) -> bool:
        return all(rule.keeps_gaps for rule in self.rules)

    @property
    def ends_words_at_spaces(self) -> bool:
        """Tell whether a word ends at each space that follows anything but whitespace."""
        names = (*GPT_LIKE_SPLITS, *_DROPPING, "before-spaces")
        return self.known is not None and self.known.name in names

    def spans(self, text: str) -> Iterable[tuple[int, int]]:
        spans: Iterable[tuple[int, int]] = self.rules[0].spans(text)
        for rule in self.rules[1:]:
            spans = [(a + c, a + d) for a, b in spans for c, d in rule.spans(text[a:b])]
        return spans

    def words(self, text: str) -> Iterable[str]:
        if not (known := self.known) or known.name == SUPERWORDS:
            return (text[start:end] for start, end in self.spans(text))
        words = compile_pattern(KNOWN_PATTERNS[known.name]).findall
        if not known.digits:
            return words(text)
        parts = compile_pattern(_WITH_GAPS[known.digits]).findall
        first, second = (parts, words) if known.digits_first else (words, parts)
        return [word for part in first(text) for word in second(part)]


@lru_cache(maxsize=16)
def longest_first(texts: tuple[str, ...]) -> regex.Pattern[str]:
    """Make a pattern that finds the leftmost of these texts, and there the longest."""
    return regex.compile("|".join(map(regex.escape, sorted(texts, key=len, reverse=True))))


def finest_harmless_split(tokens: Collection[bytes]) -> Splitter:
    """Choose a split at space marks that no token reaches across.

    It changes no id, but it makes words that repeat and so are encoded once.
    """
    mark = SPACE_MARK.encode()
    inner = [token for token in tokens if token.find(mark, 1) > 0]
    if mark not in tokens or any(regex.search("[^▁]▁", token.decode()) for token in inner):
        return Splitter.of("none")
    return Splitter.of("mark-runs" if inner else "marks")


def harmless_split_at_spaces(tokens: Iterable[bytes]) -> Splitter:
    """Give words to a tokenizer that has no split, unless a token would reach across two."""
    is_crossed = regex.search(rb"\S ", b"\n".join(tokens))
    return Splitter.of("none" if is_crossed else "before-spaces")


def is_harmless(splitter: Splitter, tokens: Collection[bytes]) -> bool:
    coarser = ("marks", "mark-runs", "none")
    return splitter.name in coarser[coarser.index(str(finest_harmless_split(tokens).name)) :]
