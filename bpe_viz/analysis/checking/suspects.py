"""The wrong trainers that are tried on one corpus, and which of them reproduce a list."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import regex

from bpe_viz.analysis.checking.listed import Listed, Texts
from bpe_viz.analysis.checking.mistakes import WRONG_HABITS, Habits
from bpe_viz.analysis.checking.replay import Replay, SpelledWords
from bpe_viz.core.bpe.history import History
from bpe_viz.core.bpe.training import train_words
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.settings import CHOICES, Settings
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.text.words import Words

_MOST_UNSPLIT = 5_000_000  # bytes; beyond is minutes of work, and nobody's homework
# A line with its end, without it, and stripped.
_LINE_ENDS = ((rb"\n", b"\n" + WALL), (rb"\r?\n", WALL), (rb"[ \t\r]*+\n[ \t]*", WALL))


def merges_of(history: History) -> list[Texts]:
    """Without those of a tokenizer that it continues."""
    tokens, merges = history.vocabulary.tokens, history.vocabulary.merges
    return [(tokens[a], tokens[b]) for a, b, _ in merges[len(merges) - history.steps :]]


def _tie_cause(tie: str) -> str:
    return "tie-joined-bytes" if tie.startswith("joined") else f"tie-{tie}"


class Suspects:
    def __init__(self, corpus: Corpus, words: Words, settings: Settings, monitor: Monitor) -> None:
        self._settings = settings = replace(settings, merges=0, vocab_size=None, min_count=1)
        self._monitor = monitor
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
                monitor.check()
                spelled = SpelledWords.of(counted, variant)
                replay = shared.setdefault(spelled, Replay(spelled, Habits(), ties))
                self._replays.append((cause, replay))
                if not cause:
                    for wrong, ways in WRONG_HABITS.items():
                        self._replays += ((wrong, Replay(spelled, way, ties)) for way in ways)

    def _misread(self, corpus: Corpus, words: Words) -> Iterator[tuple[str, Words, Settings]]:
        """The mistakes that are made before training begins."""
        settings = self._settings
        yield "unweighted", _unweighted(words), settings
        if settings.base is not None:  # it brings its own rules for text
            return
        variants = []
        if settings.specials:
            variants.append(("specials-counted", corpus, replace(settings, specials=())))
        if "lowercase" not in settings.normalize:
            lower = replace(settings, normalize=(*settings.normalize, "lowercase"))
            variants.append(("lowercase", corpus, lower))
        if corpus.table is None and settings.split != "sentencepiece":  # it spells words with ▁
            variants += (("by-line", _by_line(corpus, *end), settings) for end in _LINE_ENDS)
            for split in () if settings.end_of_word else CHOICES["split"]:
                too_slow = split == "none" and corpus.size > _MOST_UNSPLIT
                same = split == settings.split and not settings.pattern
                if not (too_slow or same or split == "sentencepiece"):
                    variant = replace(settings, split=split, pattern=None)
                    variants.append((f"split-{split}", corpus, variant))
        for cause, text, variant in variants:
            yield cause, (misread := words_of(text, variant, self._monitor)), variant
            if cause == "split-whitespace":  # set(text.split()) makes both mistakes at once
                yield f"{cause}+unweighted", _unweighted(misread), variant

    def causes(self, listed: Listed) -> tuple[str, ...]:
        """Each reproduces the whole list. Two are joined with + only if none does so alone."""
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
                return ()  # right but for going on below the minimum count
        return tuple(dict.fromkeys(alone or together))

    def _fits(self, listed: Listed) -> Iterator[tuple[str, list[str]]]:
        """Each mistake, with the tie rules under which it gives the list."""
        for cause, replay in self._replays:
            yield cause, list(replay.ties_that_reproduce(listed, self._monitor))
        if self._replays:
            return
        inputs, settings = list(self._inputs), self._settings
        for score in CHOICES["score"] if settings.algorithm == "wordpiece" else ():
            if score != settings.score:
                inputs.append((f"score-{score}", inputs[0][1], replace(settings, score=score)))
        for cause, words, variant in inputs:
            ties = CHOICES["tie"]
            yield cause, [t for t in ties if self._trains(listed, words, replace(variant, tie=t))]

    def _trains(self, listed: Listed, words: Words, settings: Settings) -> bool:
        """A few rounds first, since most suspects differ early."""
        key = id(words), replace(settings, base=None)
        for rounds in (min(8, len(listed.pairs)), len(listed.pairs)):
            asked, merges = self._runs.get(key, (0, []))
            if asked < rounds:
                run = train_words(words, replace(settings, merges=rounds), self._monitor)
                self._monitor.check()
                merges = merges_of(run)
                self._runs[key] = rounds, merges
            if listed.agreed(merges) < rounds:
                return False
        return True


def _unweighted(words: Words) -> Words:
    return replace(words, counts=np.ones_like(words.counts))


def _by_line(corpus: Corpus, end: bytes, wall: bytes) -> Corpus:
    return replace(corpus, read=lambda: (regex.sub(end, wall, block) for block in corpus.read()))
