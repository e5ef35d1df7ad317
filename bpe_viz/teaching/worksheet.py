"""Exercises to do by hand: a few related words with small counts, the same for the same seed."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress, ProgressReport
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.stages import splitter_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.merging.training import train_corpus

ROUNDS, MOST_ROUNDS = 5, 20
OWN_WORDS = tuple(
    regex.findall(
        r"\w+",
        """rain train trail rail grain grail brain strain trains rains
        stone tone store tore more stove tones note notes stores
        plan plant pant planet plane lane ant lanes plants planes
        read bread ready dream cream real deal lead dreams leader
        cart art card hard chart part harp start charts starter
        sing ring sting string rings king thing thin things singer""",
    )
)
_LETTERS = regex.compile(r"[\p{Latin}\p{M}]+|(?:(?!\p{Latin})[\p{L}\p{M}])+")
_LATIN = regex.compile(r"\p{Latin}")
_LONGEST = 8  # characters
_LONGEST_BYTES = 15  # under the bytes alphabet, where each byte takes a chip's room
_MOST_WORDS = 1000
_TRIES = 30  # tables of counts that are tried with one family of words

Table = dict[str, int]


@dataclass(frozen=True, eq=False)
class Exercise:
    history: MergeHistory
    unseen: str  # a word to encode, which is not among those trained on

    @property
    def has_ties(self) -> bool:
        return _ties(self.history) > 0


def worksheet_settings(settings: Settings) -> Settings:
    """Fill in the number of rounds, and refuse settings that cannot be worked on a sheet."""
    if settings.algorithm != "bpe" or settings.base is not None:
        raise BpeVizError("A worksheet is on BPE, from the base symbols up.")
    if settings.vocab_size is not None:
        raise BpeVizError("A worksheet's size is its number of rounds: use --merges.")
    rounds = ROUNDS if settings.merges is None else settings.merges
    if not 1 <= rounds <= MOST_ROUNDS:
        raise BpeVizError(f"A worksheet has 1 to {MOST_ROUNDS} rounds, not {rounds:,}.")
    return replace(settings, merges=rounds)


def short_words(corpus: Corpus, progress: Progress) -> list[str]:
    """Return the corpus's words that fit a sheet, the most frequent first."""
    words, runs = words_of(corpus, Settings.preset("characters"), progress), Counter[str]()
    for index in np.argsort(-words.counts, kind="stable")[: 20 * _MOST_WORDS].tolist():
        for run in _LETTERS.findall(words[index][:2000].decode(errors="ignore")):
            runs[run] += int(words.counts[index])
    latin = {run for run in runs if _LATIN.match(run)}
    if 2 * sum(runs[run] for run in latin) < runs.total():  # stray English in another script
        runs = Counter({run: count for run, count in runs.items() if run not in latin})
    short = [run for run, _ in runs.most_common() if 3 <= len(run) <= _LONGEST]
    if len(short) < 30:  # text without spaces
        long = [run for run in runs if len(run) > _LONGEST]
        short += (run[at : at + 5] for run in long for at in range(0, len(run) - 4, 5))
    spellings: dict[str, str] = {}
    for word in short:
        spellings.setdefault(word.casefold(), word)
    return list(spellings.values())[:_MOST_WORDS]


def _ties(history: MergeHistory) -> int:
    return sum(history.round(number + 1).tied > 1 for number in range(history.steps))


def _pairs(word: str) -> set[str]:
    return {word[at : at + 2] for at in range(len(word) - 1)}


class _Maker:
    def __init__(self, words: Sequence[str], settings: Settings, seed: int) -> None:
        splitter, is_bytes = splitter_of(settings), settings.alphabet == "bytes"
        self._pairs = {
            word: _pairs(word)
            for word in words
            if len(list(splitter.words(word))) == 1
            and not (is_bytes and len(word.encode()) > _LONGEST_BYTES)
        }
        self._words, self._settings = list(self._pairs), settings
        self.rounds = settings.merges or ROUNDS
        self._size = max(5, 2 + self.rounds // 2)
        # Only `random()` is promised to give the same numbers in every Python version.
        self._draw = random.Random(seed).random
        if len(self._words) < 3:
            raise BpeVizError(
                f"A worksheet needs three words of 3 to {_LONGEST} letters, and the corpus has "
                f"{len(self._words)}."
            )

    def _below(self, limit: int) -> int:
        return int(self._draw() * limit)

    def _family(self) -> list[str]:
        """Pick words that share pairs, so that a student must add up counts across words."""
        shared = self._pairs[self._words[self._below(len(self._words))]]
        related = sorted(self._words, key=lambda w: self._draw() - len(shared & self._pairs[w]))
        return sorted(related[: self._size + 4], key=lambda _: self._draw())

    def _varied(self, table: Table, family: list[str]) -> Table:
        """Draw one of the counts again, and sometimes its word too."""
        rows, spare = list(table.items()), [word for word in family if word not in table]
        at = self._below(len(rows))
        word = spare[self._below(len(spare))] if spare and self._draw() < 0.4 else rows[at][0]
        rows[at] = word, 1 + self._below(9)
        return dict(rows)

    def _unseen(self, table: Table, history: MergeHistory) -> str | None:
        """Find a new word that many merges apply to, or make one from halves of two words."""
        start, final = Snapshot(history.vocabulary, 0), Snapshot.final(history.vocabulary)
        letters, splitter = set("".join(table)), history.vocabulary.splitter
        real = [word for word in self._words if letters.issuperset(word)]
        joined = [a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a in table for b in table if a != b]

        def merges(word: str) -> int:
            ids = final.encode_ids(word)
            is_fit = final.unknown not in ids and len(list(splitter.words(word))) == 1
            return len(start.encode_ids(word)) - len(ids) if is_fit else 0

        for candidates in (real, joined):
            gains = {word: merges(word) for word in candidates[:40] if word not in table}
            if any(gains.values()):
                return max(gains, key=gains.__getitem__)
        return None

    def exercise(self, avoid_ties: bool, progress: Progress) -> Exercise | None:
        """Try several families of words, since some have a tie under any counts.

        In a long exercise nearly all do, so there it gives up sooner.
        """
        found = []
        for _ in range(20 if self.rounds <= 6 else 4):
            if made := self._from_one_family(avoid_ties, progress):
                if not (avoid_ties and made.has_ties):
                    return made
                found.append(made)
        return min(found, key=lambda made: _ties(made.history), default=None)

    def _from_one_family(self, avoid_ties: bool, progress: Progress) -> Exercise | None:
        """Vary the counts, keeping each change that adds no tie and loses no round."""
        family = self._family()
        table = {word: 1 + self._below(9) for word in family[: self._size]}
        best: tuple[tuple[int, int], Table, MergeHistory] | None = None
        for _ in range(_TRIES):
            progress.check()
            history = train_corpus(Corpus.of_counts(table.items()), self._settings)
            faults = self.rounds - history.steps, _ties(history) if avoid_ties else 0
            if best is None or faults <= best[0]:
                best = faults, table, history
            if not any(faults):
                break
            table = self._varied(best[1], family)
        if best is None or best[2].steps < self.rounds:
            return None
        unseen = self._unseen(best[1], best[2])
        return Exercise(best[2], unseen) if unseen else None


def exercises(
    words: Sequence[str],
    settings: Settings,
    copies: int,
    seed: int,
    avoid_ties: bool,
    progress: Progress,
) -> list[Exercise]:
    """Make sheets with different answers. More copies leave the first ones as they were."""
    maker = _Maker(words, worksheet_settings(settings), seed)
    found: dict[object, Exercise] = {}
    misses = 0
    while len(found) < copies:
        progress.tell(ProgressReport("Making sheets", len(found), copies))
        before = len(found)
        if made := maker.exercise(avoid_ties, progress):
            rounds = map(made.history.round, range(1, maker.rounds + 1))
            found.setdefault(tuple((r.left, r.right, r.count) for r in rounds), made)
        misses = misses + 1 if len(found) == before else 0
        if misses > (30 if found else 2):
            rounds_asked = plural(maker.rounds, "round")
            raise BpeVizError(
                f"These words gave only {plural(len(found), 'different sheet')} of {rounds_asked}. "
                "Ask for fewer sheets, or use more words."
                if found
                else f"These words run out of pairs before {rounds_asked}. Ask for fewer rounds."
            )
    return list(found.values())


def summary(sheets: Sequence[Exercise]) -> str:
    text = f"{plural(len(sheets), 'sheet')} of {plural(sheets[0].history.steps, 'round')}"
    tied = sum(sheet.has_ties for sheet in sheets)
    return f"{text}, {tied:,} with a tie" if tied else f"{text}, without ties"
