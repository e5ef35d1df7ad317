"""What a training run is asked to do, and the presets that reproduce other tools.

To add a setting, add a field to `Settings`. Its check, its flag, its row in the window's form and
its place in saved files all follow from that declaration.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.text.splitting import (
    DROPPING_SPLITS,
    PATTERNS,
    compile_pattern,
)
from bpe_viz.core.tokenizer.declaring import (
    Flag,
    FormRow,
    ListOf,
    OneOf,
    Setting,
    Share,
    Switch,
    Text,
    Whole,
    setting,
)
from bpe_viz.core.tokenizer.ties import TIE_RULES

DEFAULT_MERGES = 500
UNKNOWN = "<unk>"
ROLES = ("bos", "eos", "pad")
# A run that continues another tokenizer takes these rules from it, and ignores its own.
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

NORMALIZERS = ("nfc", "nfkc", "lowercase", "nmt-nfkc", "bert", "bert-uncased")
_NAMES = ", ".join(NORMALIZERS)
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


def _role(stored_as: str, title: str, does: str) -> Any:
    flag = Flag(f"the special token that {does}", "TEXT")
    row = FormRow(title, f"The special token that {does}", f"The {stored_as} token")
    return setting(stored_as, Text(row.label), flag, row)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The rules of a run. Each field is the command-line flag of the same name.

    Args:
        alphabet: The base symbols: `bytes` or `chars`.
        split: How text is cut into words: `gpt2`, `gpt4`, `gpt4o`, `whitespace`, `spaces`
            (only at spaces and line ends), `none`, `bert`, `sentencepiece` or `superwords`.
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
            ids, special tokens and rules stay, but `superwords` replaces its split (SuperBPE).
        bos: The special token that begins a text. Like the next two, it joins `specials`.
        eos: The special token that ends a text.
        pad: The special token that fills a batch.
        pad_to: Reserved special tokens fill the size up to a multiple of this.
        max_line_bytes: Under the `sentencepiece` split, skip lines as that library does: those
            that are longer than this, and those that hold `▅`. Its own limit is 4,192.

    >>> Settings(split="gpt4", vocab_size=1000).merges is None
    True
    """

    alphabet: str = setting(
        "alphabet",
        OneOf(("bytes", "chars"), default="bytes"),
        Flag("the base symbols (default: bytes)"),
        FormRow(
            "Start from",
            "The base symbols that merges build on, or a tokenizer to continue",
            not_for=("sentencepiece", "wordpiece", "unigram"),
        ),
    )
    split: str = setting(
        "split",
        OneOf((*PATTERNS, "bert", "sentencepiece", "superwords"), default="gpt2"),
        Flag("how text is cut into words; superwords with --from is SuperBPE"),
        FormRow(
            "Split text",
            "How text is cut into words. No token crosses them",
            not_for=("sentencepiece",),
        ),
    )
    pattern: str | None = setting(
        "pattern",
        Text("The pattern"),
        Flag("a `regex` pattern that matches words", "RE"),
        FormRow("Pattern", "A regular expression that matches one word"),
    )
    end_of_word: str | None = setting(
        "end_of_word",
        Text("The end-of-word marker"),
        Flag("a marker; needs chars and whitespace", "MARK"),
        FormRow(
            "Marker",
            "A symbol put after each word. Start from characters, and split at whitespace",
            not_for=("sentencepiece", "wordpiece", "unigram"),
        ),
    )
    attach_marker: bool = setting("attach_marker", Switch(), Flag("glue it to the last character"))
    tie: str = setting(
        "tie",
        OneOf(TIE_RULES, default="first"),
        Flag("who wins among equal counts (default: first)"),
        FormRow(
            "Break ties",
            "Which pair wins when several have the same count or score",
            choices={name: rule.title for name, rule in TIE_RULES.items()},
        ),
    )
    byte_order: str = setting(
        "byte_order", OneOf(("value", "gpt2"), default="value"), Flag("the ids of the 256 bytes")
    )
    merges: int | None = setting(
        "merges",
        Whole("The number of merges", least=0),
        Flag("stop after N merges (default: 500); Unigram keeps N tokens beside the characters"),
        FormRow("Stop at", "A number of merges, or of all tokens, special ones included"),
    )
    vocab_size: int | None = setting(
        "vocab_size", Whole("The vocabulary size"), Flag("stop at V tokens in all", "V")
    )
    min_count: int = setting(
        "min_count",
        Whole("The minimum count", default=2),
        Flag("stop when no pair occurs K times (default: 2)", "K"),
        FormRow("Min. count", "A rarer pair is never merged", "Minimum count"),
    )
    specials: Sequence[str] = setting(
        "specials",
        ListOf("The special tokens", Text("A special token")),
        Flag("a special token; repeatable", "TEXT", "--special"),
        FormRow("Special tokens", "Texts that are never counted, split or merged"),
    )
    algorithm: str = setting(
        "algorithm",
        OneOf(("bpe", "wordpiece", "unigram"), default="bpe"),
        Flag("default: bpe; without --preset, the others start from the preset of their name"),
        FormRow("Algorithm", "How the vocabulary is learned from this corpus"),
    )
    score: str = setting(
        "score",
        OneOf(("ratio", "count"), default="ratio"),
        Flag("what WordPiece ranks pairs by (default: ratio, which is count / (left × right))"),
        FormRow(
            "Score",
            "Which pair wins: the most frequent, or the one most frequent for its two parts",
            choices={"ratio": "Count ÷ parts' counts", "count": "Count"},
        ),
    )
    normalize: Sequence[str] = setting(
        "normalize",
        ListOf("The normalizers", OneOf(NORMALIZERS)),
        Flag(f"rewrite the text first; repeatable, applied in order: {_NAMES}", "NAME"),
        FormRow("Normalize", f"Applied in order, with commas between: {_NAMES}", "Normalizers"),
    )
    split_digits: bool = setting(
        "split_digits",
        Switch(),
        Flag("digits never merge"),
        FormRow("Digits", "No token holds a digit beside anything else", "Each on its own"),
    )
    max_token_length: int | None = setting(
        "max_token_length",
        Whole("The longest token"),
        Flag("no token has over N base symbols"),
        FormRow("Longest", "The longest token, in base symbols. 0 sets no limit", "Longest token"),
    )
    byte_fallback: bool = setting(
        "byte_fallback",
        Switch(),
        Flag("spell a character without a token in bytes; needs chars"),
        FormRow(
            "Unknown",
            "Byte fallback: a character without a token is spelled in bytes",
            "Spell in bytes",
            not_for=("wordpiece",),
        ),
    )
    coverage: float = setting(
        "coverage",
        Share("The coverage"),
        Flag("keep the most frequent characters that make up this share of the text (default: 1)"),
        FormRow("Coverage", "At 1, every character gets a token. Below 1, the rarest get none"),
    )
    base: object = setting("base", None, Flag("continue this BPE tokenizer", "TOKENIZER", "--from"))
    bos: str | None = _role("bos", "Start (bos)", "begins a text")
    eos: str | None = _role("eos", "End (eos)", "ends a text")
    pad: str | None = _role("pad", "Padding", "fills a batch")
    pad_to: int | None = setting(
        "pad_to",
        Whole("The multiple to pad to"),
        Flag("reserved tokens fill the size to a multiple of N"),
        FormRow(
            "Pad size to",
            "On export, reserved tokens fill the size up to a multiple of this",
            "Pad the size to a multiple of",
            most=limits.PAD_TO,
            unset="no multiple",
        ),
    )
    max_line_bytes: int | None = setting(
        "max_line_bytes",
        Whole("The longest line"),
        Flag(
            "under the sentencepiece split, skip longer lines and those with U+2585, as that "
            "library does with 4192 (default: every line is trained on)"
        ),
        FormRow(
            "Line limit",
            "Lines of more bytes are skipped. sentencepiece uses 4,192",
            "Longest line in bytes",
            not_for=("bpe", "wordpiece"),
        ),
    )

    def __post_init__(self) -> None:
        for name, declared in SETTINGS.items():
            kind, value = declared.kind, getattr(self, name)
            if kind and value is not kind.default:
                kind.check(name, value)
        if self.pattern is not None:
            compile_pattern(self.pattern)
        specials = dict.fromkeys((*self.specials, *roles_of(self).values()))
        object.__setattr__(self, "specials", tuple(specials))
        for name, declared in SETTINGS.items():
            if isinstance(declared.kind, ListOf):  # a list would make the settings unhashable
                object.__setattr__(self, name, tuple(getattr(self, name)))
        self._check_sizes()
        self._check_marker()
        self._check_combinations()

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """The settings that reproduce a tool or a textbook, with any changes on top.

        Args:
            name: A preset, such as `cs336` or `sennrich`.
            changes: Fields that override the preset's.

        >>> Settings.preset("cs336", merges=10).tie
        'largest'
        """
        OneOf(PRESETS).check("preset", name)
        return cls(**PRESETS[name] | changes)

    def _check_sizes(self) -> None:
        if self.merges is not None and self.vocab_size is not None:
            raise SettingsError("merges", "Give a number of merges or a vocabulary size, not both.")
        if (self.vocab_size or 0) > limits.TOKENS:
            raise SettingsError(
                "vocab_size", f"The limit for a vocabulary is {limits.TOKENS:,} tokens."
            )
        if (self.pad_to or 0) > limits.PAD_TO:
            raise SettingsError("pad_to", f"The limit for padding is {limits.PAD_TO:,}.")

    def _check_marker(self) -> None:
        if self.end_of_word is None:
            if self.attach_marker:
                raise SettingsError("end_of_word", "There is no end-of-word marker to attach.")
            return
        if self.alphabet != "chars" or self.split not in DROPPING_SPLITS or self.pattern:
            raise SettingsError(
                "end_of_word",
                "An end-of-word marker needs the chars alphabet and the whitespace split, "
                "or the one at spaces.",
            )

    def _check_combinations(self) -> None:
        if self.alphabet == "chars" and UNKNOWN in self.specials and self.base is None:
            raise SettingsError(
                "specials", f"With characters, {UNKNOWN} already stands for unseen characters."
            )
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


SETTINGS: dict[str, Setting] = {each.name: each.metadata[Setting] for each in fields(Settings)}
CHOICES = {
    name: tuple(each.kind.choices)
    for name, each in SETTINGS.items()
    if isinstance(each.kind, OneOf)
}


def roles_of(settings: Settings) -> dict[str, str]:
    return {role: text for role in ROLES if (text := getattr(settings, role)) is not None}


def preset_of(settings: Settings) -> str | None:
    """Name the preset with these rules, whatever the size, special tokens and line limit."""
    unset: dict[str, Any] = dict.fromkeys(("merges", "vocab_size", "pad_to", *ROLES))
    rules = replace(settings, specials=(), max_line_bytes=None, **unset)
    return next((name for name in PRESETS if Settings.preset(name, specials=()) == rules), None)


def with_split(settings: Settings, split: str) -> Settings:
    """Change to another built-in split, and drop the marker if that split cannot have one."""
    if split not in DROPPING_SPLITS:
        settings = replace(settings, end_of_word=None, attach_marker=False)
    return replace(settings, split=split, pattern=None)


def ranks_by_ratio(settings: Settings) -> bool:
    return settings.algorithm == "wordpiece" and settings.score == "ratio"
