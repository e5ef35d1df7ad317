"""The choices under Algorithm: where each starts, and which rows of the form it has."""

from dataclasses import dataclass
from typing import Any

from bpe_viz.core.tokenizer.settings import (
    BERT_SPECIALS,
    PRESETS,
    RULES_OF_A_BASE,
    SETTINGS,
    Settings,
    preset_of,
    roles_of,
)
from bpe_viz.core.training.algorithms import ALGORITHMS, algorithm_of

_BYTES = 256


@dataclass(frozen=True)
class Family:
    title: str
    preset: str
    main_rows: tuple[str, ...]  # its other rows are behind the disclosure
    has_marks: bool = False  # whether it can split as SentencePiece does
    prunes: bool = False


FAMILIES = {
    "bpe": Family("BPE", "default", ("split",)),
    "sentencepiece": Family("SentencePiece BPE", "sentencepiece", (), has_marks=True),
    "wordpiece": Family("WordPiece", "wordpiece", ("score", "split")),
    "unigram": Family("Unigram", "unigram", ("split",), has_marks=True, prunes=True),
}


def family_of(settings: Settings) -> str:
    if settings.algorithm == "bpe" and settings.split == "sentencepiece":
        return "sentencepiece"
    return settings.algorithm


def rows_of(settings: Settings) -> tuple[set[str], set[str]]:
    """Name the rows above the form's disclosure, and those behind it."""
    family = family_of(settings) if settings.base is None else "bpe"
    rows = {name for name, each in SETTINGS.items() if each.row and family not in each.row.not_for}
    particular = {name for each in ALGORITHMS.values() for name in each.settings}
    rows -= particular.difference(algorithm_of(settings).settings)
    if settings.base is not None:
        # One row also chooses what to continue, and the other whether to cross spaces.
        rows -= set(RULES_OF_A_BASE) - {"alphabet", "split"}
    main = {
        "algorithm",
        "pattern",
        "merges",
        *rows.intersection(FAMILIES[family].main_rows if settings.base is None else ()),
    }
    return main, (rows | {"preset"}) - main


def plain_specials(settings: Settings) -> list[str]:
    """Return the special tokens other than bos, eos and pad, which have rows of their own."""
    return [text for text in settings.specials if text not in roles_of(settings).values()]


def unusual_rows(settings: Settings) -> set[str]:
    """Return the rows behind the disclosure whose values the preset's name does not imply."""
    family = FAMILIES[family_of(settings) if settings.base is None else "bpe"]
    usual = Settings.preset(
        preset_of(settings) or family.preset, end_of_word=None, attach_marker=False
    )
    values = vars(settings) | {"specials": tuple(plain_specials(settings))}
    rows = rows_of(settings)[1] - {"preset"}
    unusual = {name for name in rows if values[name] != getattr(usual, name)}
    if settings.base is not None or settings.byte_order != usual.byte_order:
        unusual.add("alphabet")
    return unusual if preset_of(settings) in (None, family.preset) else unusual | {"preset"}


def under_preset(name: str, now: Settings, made_all_merges: bool) -> Settings:
    """Apply a preset, but keep the user's special tokens, and their size if it still fits."""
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
