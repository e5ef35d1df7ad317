"""The choices under Algorithm: where each starts, and which rows of the form it has."""

from dataclasses import dataclass
from typing import Any

from bpe_viz.core.settings import BERT_SPECIALS, PRESETS, ROLES, Settings, preset_of, roles_of

_BYTES = 256


@dataclass(frozen=True)
class Family:
    """A row is named after the field of `Settings` that it sets."""

    title: str
    preset: str
    main_rows: tuple[str, ...]
    more_rows: tuple[str, ...]  # behind the disclosure
    has_marks: bool = False  # whether it can split as SentencePiece does
    prunes: bool = False


_ANY_START = "specials", *ROLES, "pad_to", "max_token_length", "coverage", "split_digits"
_SHARED = "normalize", *_ANY_START
_CONTINUING = Family("BPE", "default", ("alphabet", "tie"), ("min_count", *_ANY_START))
FAMILIES = {
    "bpe": Family(
        "BPE",
        "default",
        ("alphabet", "split", "tie"),
        ("min_count", "end_of_word", "byte_fallback", *_SHARED),
    ),
    "sentencepiece": Family(
        "SentencePiece BPE",
        "sentencepiece",
        ("tie", "min_count"),
        ("byte_fallback", "max_line_bytes", *_SHARED),
        has_marks=True,
    ),
    "wordpiece": Family(
        "WordPiece", "wordpiece", ("score", "split", "min_count"), ("tie", *_SHARED)
    ),
    "unigram": Family(
        "Unigram",
        "unigram",
        ("split",),
        ("byte_fallback", "max_line_bytes", *_SHARED),
        has_marks=True,
        prunes=True,
    ),
}


def family_of(settings: Settings) -> str:
    if settings.algorithm == "bpe" and settings.split == "sentencepiece":
        return "sentencepiece"
    return settings.algorithm


def rows_of(settings: Settings) -> Family:
    return FAMILIES[family_of(settings)] if settings.base is None else _CONTINUING


def plain_specials(settings: Settings) -> list[str]:
    """Those that no role brings with it."""
    return [text for text in settings.specials if text not in roles_of(settings).values()]


def unusual_rows(settings: Settings) -> set[str]:
    """Those behind the disclosure that hold what the preset's name does not tell."""
    family = rows_of(settings)
    usual = Settings.preset(
        preset_of(settings) or family.preset, end_of_word=None, attach_marker=False
    )
    values = vars(settings) | {"specials": tuple(plain_specials(settings))}
    return {name for name in family.more_rows if values[name] != getattr(usual, name)}


def under_preset(name: str, now: Settings, made_all_merges: bool) -> Settings:
    """A preset with the user's special tokens, and the user's size where it still makes sense."""
    rules, specials = Settings.preset(name), tuple(now.specials)
    if now.algorithm == "wordpiece" and set(BERT_SPECIALS).issubset(specials):
        specials = tuple(text for text in specials if text not in BERT_SPECIALS)
    specials = (*PRESETS[name].get("specials", ()), *specials)
    size: dict[str, Any] = {"merges": now.merges, "vocab_size": now.vocab_size}
    if family_of(rules) != family_of(now):
        has_bytes = rules.alphabet == "bytes" or rules.byte_fallback
        if has_bytes and (now.vocab_size or 0) <= _BYTES + len(specials):
            size["vocab_size"] = None
        if rules.algorithm == "unigram" and not made_all_merges:  # it would have nothing to prune
            size["merges"] = None
    return Settings.preset(name, specials=specials, pad_to=now.pad_to, **roles_of(now), **size)
