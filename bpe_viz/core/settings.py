"""What a training run is asked to do, and the presets that reproduce other tools."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bpe_viz.core import limits
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.text.charsmap import Precompiled, SentencePieceNormalizer, nmt_nfkc_table
from bpe_viz.core.text.marks import BYTE_NAMES
from bpe_viz.core.text.normalizers import BertNormalizer, Lowercase, UnicodeForm
from bpe_viz.core.text.normalizing import Normalizer, Normalizers
from bpe_viz.core.text.splitting import (
    DROPPING_SPLITS,
    PATTERNS,
    SplitRule,
    Splitter,
    compile_pattern,
)
from bpe_viz.core.ties import TIE_RULES

DEFAULT_MERGES = 500
UNKNOWN = "<unk>"
ROLES = ("bos", "eos", "pad")
# The fields that have no say where a run continues another tokenizer.
RULES_OF_A_BASE = (
    "alphabet",
    "split",
    "pattern",
    "end_of_word",
    "attach_marker",
    "byte_order",
    "normalize",
    "byte_fallback",
)

CHOICES = {
    "algorithm": ("bpe", "wordpiece", "unigram"),
    "score": ("ratio", "count"),
    "alphabet": ("bytes", "chars"),
    "split": (*PATTERNS, "bert", "sentencepiece"),
    "tie": tuple(TIE_RULES),
    "byte_order": ("value", "gpt2"),
}

NORMALIZERS = ("nfc", "nfkc", "lowercase", "nmt-nfkc", "bert", "bert-uncased")
BERT_SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
SENTENCEPIECE_CONTROLS = ("<s>", "</s>")

_WORDS = {"alphabet": "chars", "split": "whitespace", "min_count": 1}
_PIECES = _WORDS | {"split": "sentencepiece", "max_token_length": 16}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "minbpe-basic": {"split": "none", "min_count": 1},
    "minbpe-regex": {"split": "gpt4", "min_count": 1},
    "cs336": {"tie": "largest", "min_count": 1},
    "huggingface": {"byte_order": "gpt2", "tie": "lowest-id", "min_count": 1},
    "rustbpe": {"split": "gpt4", "tie": "lowest-id", "min_count": 1},
    "characters": _WORDS,
    "textbook": _WORDS | {"end_of_word": "_"},
    "sennrich": _WORDS | {"end_of_word": "</w>"},
    "subword-nmt": _WORDS
    | {"split": "spaces", "end_of_word": "</w>", "attach_marker": True}
    | {"tie": "largest", "min_count": 2},
    "llama2": _PIECES
    | {"tie": "shortest", "split_digits": True, "byte_fallback": True, "coverage": 0.99995},
    "sentencepiece": _PIECES | {"tie": "shortest", "normalize": ("nmt-nfkc",), "coverage": 0.9995},
    "wordpiece": _WORDS | {"algorithm": "wordpiece"},
    "bert": _WORDS
    | {"algorithm": "wordpiece", "score": "count", "normalize": ("bert-uncased",)}
    | {"split": "bert", "specials": BERT_SPECIALS},
    "unigram": _PIECES | {"algorithm": "unigram", "normalize": ("nmt-nfkc",)},
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The rules of a run. Each field is the command-line flag of the same name.

    Args:
        alphabet: The base symbols: `bytes` or `chars`.
        split: How text is cut into words: `gpt2`, `gpt4`, `gpt4o`, `whitespace`, `spaces`
            (only at spaces and line ends), `none`, `bert` or `sentencepiece`.
        pattern: A `regex` pattern that matches words. It takes the place of `split`.
        end_of_word: A marker that ends each word. It needs `chars`, and `whitespace` or `spaces`.
        attach_marker: Glue the marker to a word's last character.
        tie: Who wins among equal counts: `first`, `smallest`, `largest`, `lowest-id` or `shortest`.
        byte_order: The ids of the 256 bytes: by `value`, or in the order of `gpt2`.
        merges: Stop after this many. With neither this nor `vocab_size`, it is 500.
        vocab_size: Stop at this many tokens: base symbols, merges and special tokens.
        min_count: Stop when no pair occurs this often.
        specials: Texts that are never counted, split or merged.
        algorithm: `bpe`, `wordpiece` or `unigram`. The last two need `chars`.
        score: WordPiece's winner has the highest `ratio`, count / (left × right), or `count`.
        normalize: Applied in order: `nfc`, `nfkc`, `lowercase`, `nmt-nfkc`, `bert`, `bert-uncased`.
        split_digits: Each digit is a word of its own.
        max_token_length: In base symbols. A pair that would be longer is passed over.
        byte_fallback: A character without a token is spelled in bytes. It needs `chars`.
        coverage: The share of the corpus that the characters with a token must make up.
        base: A BPE tokenizer to continue (`--from`): a `Tokenizer`, or what `load` takes. Its
            alphabet, normalizer, split, ids and special tokens stay as they are.
        bos: The special token that begins a text. Like the next two, it joins `specials`.
        eos: The special token that ends a text.
        pad: The special token that fills a batch.
        pad_to: Reserved special tokens fill the size up to a multiple of this.
        max_line_bytes: Under the `sentencepiece` split, skip lines as that library does: those
            that are longer than this, and those that hold `▅`. Its own limit is 4,192.

    >>> Settings(split="gpt4", vocab_size=1000).merges is None
    True
    """

    alphabet: str = "bytes"
    split: str = "gpt2"
    pattern: str | None = None
    end_of_word: str | None = None
    attach_marker: bool = False
    tie: str = "first"
    byte_order: str = "value"
    merges: int | None = None
    vocab_size: int | None = None
    min_count: int = 2
    specials: Sequence[str] = ()
    algorithm: str = "bpe"
    score: str = "ratio"
    normalize: Sequence[str] = ()
    split_digits: bool = False
    max_token_length: int | None = None
    byte_fallback: bool = False
    coverage: float = 1.0
    base: object = None
    bos: str | None = None
    eos: str | None = None
    pad: str | None = None
    pad_to: int | None = None
    max_line_bytes: int | None = None

    def __post_init__(self) -> None:
        for field, choices in CHOICES.items():
            _check_choice(field, getattr(self, field), choices)
        if self.pattern is not None:
            _check_text("pattern", "The pattern", self.pattern)
            compile_pattern(self.pattern)
        self._check_sizes()
        self._check_marker()
        self._check_specials()
        object.__setattr__(self, "specials", (*self.specials, *roles_of(self).values()))
        self._check_unknown()
        self._check_family()
        object.__setattr__(self, "normalize", tuple(self.normalize))
        object.__setattr__(self, "specials", tuple(dict.fromkeys(self.specials)))

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """The settings that reproduce a tool or a textbook, with any changes on top.

        Args:
            name: A preset, such as `cs336` or `sennrich`.
            changes: Fields that override the preset's.

        >>> Settings.preset("cs336", merges=10).tie
        'largest'
        """
        _check_choice("preset", name, tuple(PRESETS))
        return cls(**PRESETS[name] | changes)

    def _check_sizes(self) -> None:
        if self.merges is not None and self.vocab_size is not None:
            raise SettingsError("merges", "Give a number of merges or a vocabulary size, not both.")
        if self.merges is not None:
            _check_number("merges", "The number of merges", self.merges, 0)
        if self.vocab_size is not None:
            _check_number("vocab_size", "The vocabulary size", self.vocab_size, 1)
            if self.vocab_size > limits.TOKENS:
                raise SettingsError(
                    "vocab_size", f"The limit for a vocabulary is {limits.TOKENS:,} tokens."
                )
        _check_number("min_count", "The minimum count", self.min_count, 1)
        if self.max_line_bytes is not None:
            _check_number("max_line_bytes", "The longest line", self.max_line_bytes, 1)
        if self.pad_to is not None:
            _check_number("pad_to", "The multiple to pad to", self.pad_to, 1)
            if self.pad_to > limits.PAD_TO:
                raise SettingsError("pad_to", f"The limit for padding is {limits.PAD_TO:,}.")

    def _check_marker(self) -> None:
        if not isinstance(self.attach_marker, bool):
            raise SettingsError("attach_marker", "attach_marker must be true or false.")
        if self.end_of_word is None:
            if self.attach_marker:
                raise SettingsError("end_of_word", "There is no end-of-word marker to attach.")
            return
        _check_text("end_of_word", "The end-of-word marker", self.end_of_word)
        if self.alphabet != "chars" or self.split not in DROPPING_SPLITS or self.pattern:
            raise SettingsError(
                "end_of_word",
                "An end-of-word marker needs the chars alphabet and the whitespace split, "
                "or the one at spaces.",
            )

    def _check_family(self) -> None:
        if not isinstance(self.normalize, list | tuple):
            raise SettingsError("normalize", "The normalizers must be a list of names.")
        for name in self.normalize:
            _check_choice("normalize", name, NORMALIZERS)
        for field in ("split_digits", "byte_fallback"):
            if not isinstance(getattr(self, field), bool):
                raise SettingsError(field, f"{field} must be true or false.")
        if self.max_token_length is not None:
            _check_number("max_token_length", "The longest token", self.max_token_length, 1)
        if type(self.coverage) not in (int, float) or not 0 < self.coverage <= 1:
            raise SettingsError("coverage", "The coverage must be above 0, and 1 at most.")
        if self.base is not None and self.algorithm != "bpe":
            raise SettingsError("base", f"Only BPE can continue a tokenizer, not {self.algorithm}.")
        for field, name, is_used in (
            ("algorithm", f"The {self.algorithm} algorithm", self.algorithm != "bpe"),
            ("split", "The sentencepiece split", self.split == "sentencepiece"),
            ("byte_fallback", "Byte fallback", self.byte_fallback),
            ("coverage", "A coverage below 1", self.coverage < 1 and self.base is None),
        ):
            if is_used and (self.alphabet != "chars" or self.end_of_word):
                raise SettingsError(field, f"{name} needs the chars alphabet, and no marker.")
        if self.algorithm == "wordpiece" and (self.byte_fallback or self.split == "sentencepiece"):
            raise SettingsError(
                "algorithm", "WordPiece has neither byte fallback nor the sentencepiece split."
            )
        if self.split == "sentencepiece" and self.pattern:
            raise SettingsError("pattern", "The sentencepiece split cannot have a pattern.")
        if self.byte_fallback and set(self.specials).intersection(BYTE_NAMES):
            raise SettingsError("specials", "A special token has the name of a fallback byte.")

    def _check_specials(self) -> None:
        if not isinstance(self.specials, list | tuple):
            raise SettingsError("specials", "The special tokens must be a list of texts.")
        for special in self.specials:
            _check_text("specials", "A special token", special)
        for role, text in roles_of(self).items():
            _check_text(role, f"The {role} token", text)

    def _check_unknown(self) -> None:
        if self.alphabet == "chars" and UNKNOWN in self.specials and self.base is None:
            raise SettingsError(
                "specials", f"With characters, {UNKNOWN} already stands for unseen characters."
            )


def _check_choice(field: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        name = field.replace("_", " ")
        raise SettingsError(field, f"Unknown {name} {value!r}: choose from {', '.join(choices)}.")


def _check_number(field: str, name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise SettingsError(field, f"{name} must be a whole number, {least} or more.")


def _check_text(field: str, name: str, value: object) -> None:
    if not isinstance(value, str) or not value:
        raise SettingsError(field, f"{name} must be a text that is not empty.")
    if value.encode("utf-8", "ignore").decode() != value:
        raise SettingsError(field, f"{name} is not valid Unicode.")


def roles_of(settings: Settings) -> dict[str, str]:
    return {role: text for role in ROLES if (text := getattr(settings, role)) is not None}


def splitter_of(settings: Settings) -> Splitter:
    if settings.split == "sentencepiece":  # its digits stay in their words, and never merge
        return Splitter.of("marks" if _uses_nmt(settings) else "mark-runs")
    own = Splitter.custom(settings.pattern) if settings.pattern else Splitter.of(settings.split)
    return Splitter((*own.rules, SplitRule(r"\p{N}"))) if settings.split_digits else own


def _uses_nmt(settings: Settings) -> bool:
    return "nmt-nfkc" in settings.normalize[-1:]


def _named_normalizer(name: str) -> Normalizer:
    if name == "nmt-nfkc":
        return Precompiled(nmt_nfkc_table())
    if name.startswith("bert"):
        return BertNormalizer(strip_accents=name != "bert", lowercase=name != "bert")
    return Lowercase() if name == "lowercase" else UnicodeForm("NFC" if name == "nfc" else "NFKC")


def normalizer_of(settings: Settings) -> Normalizers:
    names = settings.normalize
    if settings.split != "sentencepiece":
        return Normalizers(tuple(map(_named_normalizer, names)))
    kept = tuple(text for text in settings.specials if text not in SENTENCEPIECE_CONTROLS)
    marking = SentencePieceNormalizer(collapses_spaces=False, kept=kept)
    if _uses_nmt(settings):
        marking, names = (
            SentencePieceNormalizer("nmt_nfkc", nmt_nfkc_table(), kept=kept),
            names[:-1],
        )
    return Normalizers((*map(_named_normalizer, names), marking))


def preset_of(settings: Settings) -> str | None:
    """The preset with these rules. Size, special tokens and a line limit are no part of one."""
    unset: dict[str, Any] = dict.fromkeys(("merges", "vocab_size", "pad_to", *ROLES))
    rules = replace(settings, specials=(), max_line_bytes=None, **unset)
    return next((name for name in PRESETS if Settings.preset(name, specials=()) == rules), None)


def with_split(settings: Settings, split: str) -> Settings:
    """The same settings under another built-in split, less a marker that it cannot have."""
    if split not in DROPPING_SPLITS:
        settings = replace(settings, end_of_word=None, attach_marker=False)
    return replace(settings, split=split, pattern=None)


def ranks_by_ratio(settings: Settings) -> bool:
    return settings.algorithm == "wordpiece" and settings.score == "ratio"
