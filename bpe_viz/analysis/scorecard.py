"""The figures by which tokenizers are judged on a text, and what each of them means."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bpe_viz.analysis.held_out import HeldOut, readout_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.encoding import BaseTokenizer


class Figure(NamedTuple):
    title: str
    style: str  # as `format` takes it
    meaning: str


# By their names in JSON and in Python.
FIGURES = {
    "tokens": Figure(
        "Tokens", ",", "How many tokens the text takes. Fewer is better, unless text is lost."
    ),
    "bytes_per_token": Figure(
        "Bytes/token", ".2f", "How many bytes of the text a token covers, on average."
    ),
    "tokens_per_word": Figure(
        "Tokens/word",
        ".2f",
        "How many tokens a word takes, on average. A word is whatever stands between whitespace, "
        "so this says little about Chinese or Japanese.",
    ),
    "renyi": Figure(
        "Rényi",
        ".3f",
        "Rényi efficiency: how evenly the text uses the vocabulary. It is 1 if all tokens are "
        "equally frequent, and near 0 if a few do all the work.",
    ),
    "vocabulary_used": Figure(
        "In use", ".1%", "The share of the vocabulary that occurs in the text at least once."
    ),
    "cost": Figure(
        "Cost",
        ".2f",
        "For texts that say the same in different languages: this one's tokens divided by the "
        "first one's. At 2.00, this language pays twice as much.",
    ),
    "lost": Figure(
        "Lost",
        ",",
        "How many of the text's characters decoding does not give back, because they were dropped, "
        "changed or unknown. A tokenizer that loses any is never marked as the best.",
    ),
    "unknown": Figure(
        "Unknown", ",", "How many tokens stand for text that the tokenizer cannot spell."
    ),
}


def winners(tokens: Sequence[int], lost: Sequence[int]) -> list[bool]:
    """Tell which tokenizers are best on one text: the shortest of those that lose none of it.

    Where all do equally well, none is singled out.
    """
    fewest = min((count for count, gone in zip(tokens, lost, strict=True) if not gone), default=0)
    best = [count == fewest and not gone for count, gone in zip(tokens, lost, strict=True)]
    return [False] * len(best) if all(best) else best


def scorecard(
    tokenizers: Sequence[tuple[str, BaseTokenizer]],
    texts: Sequence[HeldOut],
    parallel: bool,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Return a row for each tokenizer and text. If the texts are `parallel`, it has their cost."""
    readouts = [[readout_of(each, text, progress) for text in texts] for _, each in tokenizers]
    best = [
        winners([each.tokens for each in rivals], [each.lost for each in rivals])
        for rivals in zip(*readouts, strict=True)
    ]
    return [
        {
            "tokenizer": name,
            "file": text.name,
            "tokens": found.tokens,
            "bytes": text.size,
            "characters": found.characters,
            "bytes_per_token": text.size / found.tokens if found.tokens else 0.0,
            "unknown": found.unknown,
            "tokens_per_word": found.tokens_per_word,
            "renyi": found.renyi,
            "vocabulary_used": found.vocabulary_used,
            "lost": found.lost,
            **({"cost": cost_of(found.tokens, own[0].tokens)} if parallel else {}),
            "best": wins[place],
        }
        for place, ((name, _), own) in enumerate(zip(tokenizers, readouts, strict=True))
        for text, found, wins in zip(texts, own, best, strict=True)
    ]


def cost_of(tokens: int, first: int) -> float:
    """Compare a language's tokens with the first language's. It is 0 if that has none."""
    return tokens / first if first else 0.0
