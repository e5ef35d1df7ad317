"""The wrong trainers that are tried on one corpus, and which of them reproduce a list."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import regex

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.settings import CHOICES, Settings
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.teaching.grading.listed import Listed, Texts
from bpe_viz.teaching.grading.mistakes import WRONG_VARIANTS, TrainerVariant
from bpe_viz.teaching.grading.replay import Replay, SpelledWords

_MOST_UNSPLIT = 5_000_000  # bytes; more would take minutes, and is nobody's homework
# Three ways to read a line at a time: with its line end, without it, and stripped.
_LINE_ENDS = (
    (rb"\n", b"\n" + SEPARATOR),
    (rb"\r?\n", SEPARATOR),
    (rb"[ \t\r]*+\n[ \t]*", SEPARATOR),
)


def merges_of(history: MergeHistory) -> list[Texts]:
    """Return a run's own merges, without those of a tokenizer that it continues."""
    tokens, merges = history.vocabulary.tokens, history.vocabulary.merges
    return [(tokens[a], tokens[b]) for a, b, _ in merges[len(merges) - history.steps :]]


def _tie_cause(tie: str) -> str:
    return "tie-joined-bytes" if tie.startswith("joined") else f"tie-{tie}"


class Suspects:
    def __init__(
        self, corpus: Corpus, words: Words, settings: Settings, progress: Progress
    ) -> None:
        self._settings = settings = replace(settings, merges=0, vocab_size=None, min_count=1)
        self._progress = progress
        self._inputs = [("", words, settings), *self._misread(corpus, words)]
        self._runs: dict[tuple[int, Settings], tuple[int, list[Texts]]] = {}
        self._replays: list[tuple[str, Replay]] = []
        # The other families have rules that only the real trainers know.
        plain = settings.algorithm == "bpe" and settings.split != "sentencepiece"
        if plain and settings.base is None and settings.coverage == 1:
            joined = [settings.tie] if settings.tie in ("smallest", "largest") else []
            ties = [*CHOICES["tie"], "last", "highest-id"]
            ties += (f"joined-{end}" for end in joined or ("smallest", "largest"))
            shared: dict[SpelledWords, Replay] = {}  # a mistake may make no difference to a text
            for cause, counted, variant in self._inputs:
                progress.check()
                spelled = SpelledWords.of(counted, variant)
                replay = shared.setdefault(spelled, Replay(spelled, TrainerVariant(), ties))
                self._replays.append((cause, replay))
                if not cause:
                    for wrong, ways in WRONG_VARIANTS.items():
                        self._replays += ((wrong, Replay(spelled, way, ties)) for way in ways)

    def _misread(self, corpus: Corpus, words: Words) -> Iterator[tuple[str, Words, Settings]]:
        """Yield the words and settings under each mistake that is made before training begins."""
        settings = self._settings
        yield "unweighted", _unweighted(words), settings
        if settings.base is not None:  # a continued tokenizer brings its own rules for text
            return
        variants = []
        if settings.specials:
            variants.append(("specials-counted", corpus, replace(settings, specials=())))
        if "lowercase" not in settings.normalize:
            lower = replace(settings, normalize=(*settings.normalize, "lowercase"))
            variants.append(("lowercase", corpus, lower))
        if corpus.table is None and settings.split != "sentencepiece":  # which spells words with ▁
            variants += (("by-line", _by_line(corpus, *end), settings) for end in _LINE_ENDS)
            for split in () if settings.end_of_word else CHOICES["split"]:
                too_slow = split == "none" and corpus.size > _MOST_UNSPLIT
                same = split == settings.split and not settings.pattern
                if not (too_slow or same or split == "sentencepiece"):
                    variant = replace(settings, split=split, pattern=None)
                    variants.append((f"split-{split}", corpus, variant))
        for cause, text, variant in variants:
            yield cause, (misread := words_of(text, variant, self._progress)), variant
            if cause == "split-whitespace":  # set(text.split()) makes both mistakes at once
                yield f"{cause}+unweighted", _unweighted(misread), variant

    def causes(self, listed: Listed) -> tuple[str, ...]:
        """Name the mistakes that reproduce the whole list.

        Two are joined with + only if no single mistake reproduces it.
        """
        alone: list[str] = []
        together: list[str] = []
        for cause, ties in self._fits(listed):
            if self._settings.tie not in ties:
                named = map(_tie_cause, ties)
                if cause:
                    together += [f"{cause}+{tie}" for tie in named]
                else:
                    alone += named
            elif cause:
                (together if "+" in cause else alone).append(cause)
            else:
                return ()  # the list is right, except that it goes on below the minimum count
        return tuple(dict.fromkeys(alone or together))

    def _fits(self, listed: Listed) -> Iterator[tuple[str, list[str]]]:
        """Yield each mistake, with the tie rules under which it gives the list."""
        for cause, replay in self._replays:
            yield cause, list(replay.ties_that_reproduce(listed, self._progress))
        if self._replays:
            return
        inputs, settings = list(self._inputs), self._settings
        for score in CHOICES["score"] if "score" in algorithm_of(settings).settings else ():
            if score != settings.score:
                inputs.append((f"score-{score}", inputs[0][1], replace(settings, score=score)))
        for cause, words, variant in inputs:
            ties = CHOICES["tie"]
            yield cause, [t for t in ties if self._trains(listed, words, replace(variant, tie=t))]

    def _trains(self, listed: Listed, words: Words, settings: Settings) -> bool:
        """Tell whether training gives the list. Most suspects differ early, so start small."""
        key = id(words), replace(settings, base=None)
        for rounds in (min(8, len(listed.pairs)), len(listed.pairs)):
            asked, merges = self._runs.get(key, (0, []))
            if asked < rounds:
                run = train_words(words, replace(settings, merges=rounds), self._progress)
                self._progress.check()
                merges = merges_of(run)
                self._runs[key] = rounds, merges
            if listed.agreed(merges) < rounds:
                return False
        return True


def _unweighted(words: Words) -> Words:
    return replace(words, counts=np.ones_like(words.counts))


def _by_line(corpus: Corpus, end: bytes, separator: bytes) -> Corpus:
    return replace(
        corpus, read=lambda: (regex.sub(end, separator, block) for block in corpus.read())
    )
