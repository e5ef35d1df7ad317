"""Unigram as a model: a lattice of every token that fits, and Viterbi's best path through it."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import ENCODING, Progress
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.model import Alphabet, Model

Summing: TypeAlias = Literal["sentencepiece", "tokenizers", "transformers", "plamo"]

UNKNOWN_PENALTY = 10
PLAMO_UNKNOWN, PLAMO_DECIMALS = -1000.0, 4
RESCALE_BELOW = -100_000  # where sentencepiece starts its running sum afresh
_MEMO_WORDS = 20_000
_LONGEST_MEMO_WORD = 32


class Edge(NamedTuple):
    """A token that fits the characters `start:end`. The id is -1 for an unseen character."""

    start: int
    end: int
    id: int
    score: float


def _as_tokenizers_reads(score: float) -> float:
    """Round as tokenizers' JSON parser does: it divides the digits by a power of ten."""
    digits, _, exponent = repr(score).partition("e")
    whole, _, fraction = digits.partition(".")
    places = len(fraction) - int(exponent or 0)
    return float(whole + fraction) / float(10**places) if 0 < places < 300 else score


def _starts_longer(ours: Edge, theirs: Edge, best: Mapping[int, Edge]) -> bool:
    """Follow two paths back to where they part. Tell whether ours has the longer token there."""
    while ours.start != theirs.start:
        if ours.start > theirs.start:
            ours = best[ours.start]
        else:
            theirs = best[theirs.start]
    return ours.end > theirs.end


@dataclass(frozen=True, eq=False, kw_only=True)
class UnigramModel(Model):
    alphabet: Alphabet = field(default_factory=lambda: Alphabet("chars"))
    fuses_unknowns: bool = True
    # Ties hang on rounding. sentencepiece sums in 32 bits through the whole text, and
    # tokenizers in 64 bits, word by word. So does transformers, which reads scores more exactly.
    # PLaMo sums scores of four decimals exactly, and gives a tie to the longer first token.
    sums_like: Summing = "sentencepiece"
    _lattices: dict[str, list[Edge]] = field(default_factory=dict, init=False, repr=False)

    kind, title = "unigram", "Unigram"

    @property
    def options(self) -> dict[str, Any]:
        return {"sums_like": self.sums_like}

    @cached_property
    def _prefixes(self) -> dict[str, int]:
        """Each token's id by its text, and -1 for a text that only begins one."""
        names = {self.tokens[id].decode(): id for id in sorted(self.scores)}
        found: dict[str, int] = {}
        for name in names:
            while (name := name[:-1]) and name not in found:
                found[name] = -1
        return found | names

    @cached_property
    def summands(self) -> dict[int, float]:
        """The scores as they are summed, by id. The unknown token's is under -1."""
        scores = dict(self.scores)
        if self.sums_like == "tokenizers":
            scores = {id: _as_tokenizers_reads(score) for id, score in scores.items()}
        unknown = min(scores.values(), default=0) - UNKNOWN_PENALTY
        if self.sums_like == "plamo":
            unknown = PLAMO_UNKNOWN
        return scores | {-1: array(self._precision, [unknown])[0]}

    @property
    def _precision(self) -> Literal["f", "d"]:
        return "f" if self.sums_like == "sentencepiece" else "d"

    def lattice(self, word: str) -> list[Edge]:
        """List every token that fits anywhere in a word, ordered by start and then by end."""
        if known := self._lattices.get(word):
            return known
        prefixes, scores, edges = self._prefixes, self.summands, []
        for start, character in enumerate(word):
            id = prefixes.get(character, -1)
            edges.append(Edge(start, start + 1, id, scores[id]))
            for end in range(start + 2, len(word) + 1):
                longer = prefixes.get(word[start:end])
                if longer is None:
                    break
                if longer >= 0:
                    edges.append(Edge(start, end, longer, scores[longer]))
        if len(word) <= _LONGEST_MEMO_WORD:
            if len(self._lattices) > _MEMO_WORDS:
                self._lattices.clear()
            self._lattices[word] = edges
        return edges

    def best_edges(self, word: str, so_far: float = 0.0) -> tuple[list[Edge], float]:
        """Return the last edge of the best path to each character's end, and the word's best sum.

        Only a strictly better path replaces another, so on a tie the longest last token wins.
        PLaMo has its own rule for that.
        """
        # The extra slot rounds each new sum.
        sums = array(self._precision, [so_far] * (len(word) + 2))
        best: dict[int, Edge] = {}
        rescales, is_plamo, reach = self.sums_like == "sentencepiece", self.sums_like == "plamo", 0
        for edge in self.lattice(word):
            start, end, _, score = edge
            if rescales and (offset := sums[start]) < RESCALE_BELOW:
                for at in range(start, reach + 1):
                    sums[at] -= offset
            sums[-1], reach = sums[start] + score, max(reach, end)
            if is_plamo:
                sums[-1] = round(sums[-1], PLAMO_DECIMALS)
            if (
                end not in best
                or sums[-1] > sums[end]
                or (is_plamo and sums[-1] == sums[end] and _starts_longer(edge, best[end], best))
            ):
                sums[end], best[end] = sums[-1], edge
        return [best[end] for end in range(1, len(word) + 1)], sums[len(word)]

    @staticmethod
    def path(best: list[Edge]) -> list[Edge]:
        edges, end = [], len(best)
        while end:
            edges.append(best[end - 1])
            end = edges[-1].start
        return edges[::-1]

    def tokens_along(self, word: str, path: list[Edge], unknown: int) -> Encoding:
        ids, spans = list[int](), list[Span]()
        # The unknown token's own name counts as unseen text when it stands beside more of that.
        for is_unseen, edges in groupby(path, lambda edge: edge.id in (-1, unknown)):
            run = list(edges)
            start, end = run[0].start, run[-1].end
            if not is_unseen or (len(run) == 1 and run[0].id >= 0):
                ids += (edge.id for edge in run)
                spans += (edge[:2] for edge in run)
            elif self.fallback:
                for at in range(start, end):
                    data = utf8(word[at])
                    ids += (self.fallback[byte] for byte in data)
                    spans += [(at, at + 1)] * len(data)
            elif unknown >= 0:
                ids.append(unknown)
                spans.append((start, end))
        return Encoding(ids, spans)

    def segment(self, word: str, step: int, unknown: int) -> Encoding:
        return self.tokens_along(word, self.path(self.best_edges(word)[0]), unknown)

    def best_edges_in_turn(self, words: Iterable[str]) -> Iterator[tuple[str, list[Edge]]]:
        """Find the best edges of a text's words in order, since the sum may carry over."""
        so_far = 0.0
        for word in words:
            best, total = self.best_edges(word, so_far)
            so_far = total if self.sums_like == "sentencepiece" else 0.0
            yield word, best

    def segment_in_turn(self, unknown: int) -> Callable[[Iterable[str]], Iterator[Encoding]] | None:
        return partial(self._in_turn, unknown) if self.sums_like == "sentencepiece" else None

    def _in_turn(self, unknown: int, words: Iterable[str]) -> Iterator[Encoding]:
        for word, best in self.best_edges_in_turn(words):
            yield self.tokens_along(word, self.path(best), unknown)

    @cached_property
    def _best_paths(self) -> compiled.BestPaths:
        trie, ids = self.trie_of(self.scores)
        scores = np.fromiter(map(self.summands.__getitem__, ids), np.float64, len(ids))
        return compiled.BestPaths(trie, scores, self.summands[-1], self.sums_like, self.fallback)

    def encode_unsplit(
        self, data: bytes, specials: list[int], unknown: int, progress: Progress
    ) -> list[int]:
        parts, report = data.split(SEPARATOR), progress.reporter(ENCODING)
        offsets = offsets_of(np.fromiter(map(len, parts), np.int64, len(parts)))
        ids, bounds = self._best_paths.encode(b"".join(parts), offsets, unknown, report)
        if specials:
            ids = np.insert(ids, bounds[1:-1], specials)
        return compiled.as_list(ids, progress.checkpoint)

    def segment_all(
        self, words: Words, step: int, unknown: int, progress: Progress
    ) -> tuple[Array, Array]:
        if unknown in self.scores and self.tokens[unknown] in words.data:
            return super().segment_all(words, step, unknown, progress)  # see `tokens_along`
        report = progress.reporter(ENCODING)
        return self._best_paths.encode(words.data, words.offsets, unknown, report)

    def unreachable(
        self,
        words: Mapping[int, str],
        partial: Sequence[int],
        step: int,
        unknown: int,
        progress: Progress,
    ) -> Iterable[int]:
        together = Words.of([text.encode() for text in words.values()])
        ids, offsets = self.segment_all(together, step, unknown, progress)
        own = np.array(list(words), np.int64)
        is_reached = (np.diff(offsets) == 1) & (np.append(ids, [-1])[offsets[:-1]] == own)
        return [int(id) for id in own[~is_reached]]

    @cached_property
    def _least_likely(self) -> list[int]:
        return sorted(self.scores, key=self.scores.__getitem__)[:1]

    def bearing_on_unseen(self, word: str, step: int) -> Iterable[int]:
        return self._least_likely  # an unseen character's score is set just below this token's

    def is_learned(self, id: int) -> bool:
        return id in self.scores and len(self.tokens[id].decode()) > 1

    def features(self, step: int) -> frozenset[Feature]:
        ties = [Feature.TIES_BY_FIRST_TOKEN] if self.sums_like == "plamo" else []
        return super().features(step) | {Feature.UNIGRAM, *ties}

    def prepare(self) -> None:
        super().prepare()
        _ = self._prefixes, self.summands
