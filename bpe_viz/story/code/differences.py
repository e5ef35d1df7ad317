"""Where a run or a tokenizer goes beyond the plain code, with one sentence for each difference."""

from collections.abc import Iterator

from bpe_viz.algorithms import unigram
from bpe_viz.core.text.features import Feature
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.ties import TIE_RULES

FORCED = "You chose this round's pair yourself, where pick() would take the best one."
PARITY = "Only the language that wins the race is counted here, as in algorithms/parity.py."
RUNNING_TEXT = (
    "The stage counts the running text, so each word on it has frequency 1; train() visits a "
    "distinct word only once, and gets the same totals."
)
ONE_WORD = "The picture merges in all words at once, while the code follows one word."
WHOLE_WORD = "This tokenizer takes a word that is a token as it is, which the plain code does not."
LONG_WORD = (
    "This tokenizer gives up on a very long word at once, where the plain code would try it."
)

_CHARACTERS = "Words start as characters here, where spell() starts from bytes."
_MARKER = (
    "Words start as characters and an end-of-word marker here, where spell() starts from bytes."
)


def of_merging(settings: Settings) -> Iterator[str]:
    """Splitting, normalizing and special tokens are not named: they are over before `train`."""
    if settings.base is not None:
        yield "Words start in the tokens of the tokenizer that this run continues."
    elif settings.algorithm == "bpe" and settings.alphabet == "chars":
        yield _MARKER if settings.end_of_word else _CHARACTERS
    if settings.split == "superwords":
        yield "Words run on across spaces here, so a merge can join what split() would keep apart."
    if settings.algorithm == "wordpiece" and settings.score == "count":
        yield "This run picks the highest count, so it skips score_pairs()."
    if settings.algorithm == "wordpiece" and settings.min_count > 1:
        yield f"This run passes over pairs that occur fewer than {settings.min_count:,} times."
    if settings.tie != "first":
        winner = TIE_RULES[settings.tie].winner
        yield f"Ties go to {winner} here, where pick() takes the pair seen first."
    if settings.split == "sentencepiece":
        yield "This run passes over pairs that break SentencePiece's rules, such as mixed scripts."
    elif settings.max_token_length:
        yield f"This run makes no token of more than {settings.max_token_length:,} symbols."
    if settings.coverage < 1:
        yield "The rarest characters get no token here, and never merge."


def of_pruning(settings: Settings, mixes_scripts: bool) -> Iterator[str]:
    if settings.vocab_size is None and settings.merges is None:
        yield "No size was asked for, so this run chose how many tokens to seed and to keep."
    if mixes_scripts:
        yield "This run seeds no token that mixes scripts, such as letters with punctuation."
    if settings.max_token_length not in (None, unigram.LONGEST):
        longest = settings.max_token_length
        yield f"A token has at most {longest:,} characters here, and not {unigram.LONGEST}."
    if settings.coverage < 1:
        yield "The rarest characters get no token here, and cut their words in two."


def of_encoding(snapshot: Snapshot) -> Iterator[str]:
    model = snapshot.model
    if model.merges_apply and not model.alphabet.is_bytes:
        yield _MARKER if model.alphabet.marker else _CHARACTERS
    elif model.alphabet.marker:
        yield "Each word ends in a marker here, which spell() does not add."
    if Feature.BYTE_SPLIT in snapshot.features:
        yield "This tokenizer cuts a word's bytes into parts first, and no merge crosses those."
    if Feature.LONGEST_MATCH_ON_BYTES in snapshot.features:
        yield "This tokenizer matches bytes, and puts no ## before a token inside a word."
    if Feature.TIED_MERGES in snapshot.features:
        yield "Some merges are tied here, and of those the leftmost wins, not the lowest rank."
    if Feature.TIES_BY_FIRST_TOKEN in snapshot.features:
        yield "Of two equally good paths, the one with the longer first token wins here."
    if model.prefix not in ("", "##"):
        yield f"Tokens inside a word start with {model.prefix} here, and not with ##."
    if model.fallback:
        yield "A character without a token is spelled in bytes here."
