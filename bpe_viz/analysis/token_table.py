"""A vocabulary as columns, so that 200,000 tokens sort and filter in a moment."""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import from_gpt2, is_partial, utf8
from bpe_viz.core.text.splitting import SPACE_MARK, compile_pattern
from bpe_viz.core.text.timeouts import in_time
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory

COLUMNS = ("id", "token", "bytes", "parents", "round", "count", "uses", "score")
_SORTED_AT_ONCE = 10_000  # rows, while the window's thread must wait


def columns_of(final: Snapshot, is_run: bool) -> tuple[str, ...]:
    """Choose the columns that say something about this tokenizer."""
    merges = not final.ordinary_scores and (is_run or final.step)
    known = {
        "parents": merges,
        "round": merges,
        "count": (merges and is_run) or final.model.counts,
        "score": final.ordinary_scores,
    }
    return tuple(column for column in COLUMNS if known.get(column, True))


def search_terms(query: str) -> list[bytes]:
    """List what a typed query could mean: its text, or the bytes that a chip shows that way."""
    marked = query.replace("·", " ").replace("↵", "\n").replace("→", "\t")
    spellings = query, marked, marked.replace(" ", SPACE_MARK)
    return list({*map(utf8, spellings), from_gpt2(query) or utf8(query)})


@dataclass(frozen=True)
class LaterMatches:
    count: int
    step: int  # where the best of them can be seen


@dataclass(frozen=True, eq=False)
class TokenListing:
    """One row for each token of the final step."""

    final: Snapshot
    ids: Array
    texts: list[bytes]
    columns: dict[str, Array]
    partial: Array
    special: Array
    fallback: Array
    mergeless: Array  # learned, though no merge makes it

    @staticmethod
    def of(final: Snapshot) -> "TokenListing":
        vocabulary = final.vocabulary
        ids = sorted({*final.model.tokens, *final.special_by_id})
        texts = [final.token(id) for id in ids]
        rounds = np.array([final.round_of(id) for id in ids], np.int64)
        counts = [0, *(vocabulary.model.counts or [0] * final.step)]
        meant, scores = [stands_for(final, id) for id in ids], final.ordinary_scores
        columns = {
            "id": np.array(ids, np.int64),
            "bytes": np.array([len(text) for text in meant], np.int64),
            "score": np.array([scores.get(id, np.nan) for id in ids]),
            "parents": np.array([-1] + [a << 32 | b for a, b, _ in vocabulary.merges])[rounds],
            "round": rounds,
            "count": np.array(counts, np.int64)[rounds],
        }
        partial = np.array([is_partial(text) for text in meant], bool)
        special = np.isin(columns["id"], list(final.special_by_id))
        fallback = np.isin(columns["id"], list(final.model.fallback))
        mergeless = (rounds == 0) & ~special
        mergeless[mergeless] = list(map(final.model.is_learned, columns["id"][mergeless].tolist()))
        return TokenListing(
            final, columns["id"], texts, columns, partial, special, fallback, mergeless
        )

    @cached_property
    def _text_order(self) -> Array:
        """Each row's place when sorted by bytes. Slow, and so left until it is asked for."""
        rows, text = range(len(self.texts)), self.texts.__getitem__
        runs = [sorted(rows[at : at + _SORTED_AT_ONCE], key=text) for at in rows[::_SORTED_AT_ONCE]]
        return np.argsort(list(heapq.merge(*runs, key=text)))

    def matching(self, query: str) -> Array:
        """Mark the rows whose text holds the query, or whose id it is."""
        found = np.zeros(len(self.ids), bool) if query else np.ones(len(self.ids), bool)
        for term in search_terms(query) if query else ():
            found |= np.array([term in text for text in self.texts], bool)
        if query.isascii() and query.isdigit() and len(query) < 12:
            found |= self.ids == int(query)
        return found

    def matching_pattern(self, pattern: str, progress: Progress) -> Array:
        """Mark the rows where a pattern matches the token's name, or what it stands for."""
        if not pattern:
            return self.matching("")
        search, found = compile_pattern(pattern).search, []
        try:
            for id, name in zip(self.ids.tolist(), self.texts, strict=True):
                progress.check()
                texts = (t.decode(errors="replace") for t in {name, stands_for(self.final, id)})
                found.append(any(in_time(search, text) for text in texts))
        except TimeoutError:
            raise BpeVizError("The pattern is too slow: look for a repeat in a repeat.") from None
        return np.array(found, bool)

    def by_row(self, by_id: Array) -> Array:
        """Reorder an array from ids to rows. An id past its end gets 0."""
        return np.append(by_id, [0])[np.minimum(self.ids, len(by_id))]

    def uses(self, history: History | None, step: int) -> Array | None:
        return None if history is None else self.by_row(history.uses(step))

    def later_matches(
        self, step: int, query: str, matching: Array, only: str, history: MergeHistory | None
    ) -> LaterMatches | None:
        """Count the matches that later rounds make, and find the exact or the earliest one."""
        last = self.final.step
        if not query or step == last:
            return None
        uses = self.uses(history, last) if only == "unused" else None
        unseen = matching & (self.columns["round"] > step)
        rows = self.rows(last, uses, unseen, only, "round", descending=False)
        if not len(rows):
            return None
        if only == "unused":  # a token is always in use in the round that makes it
            return LaterMatches(len(rows), last)
        terms = search_terms(query)
        exact = (row for row in rows if self.texts[row] in terms or str(self.ids[row]) == query)
        return LaterMatches(len(rows), int(self.columns["round"][next(exact, rows[0])]))

    def rows(
        self, step: int, uses: Array | None, matching: Array, only: str, by: str, descending: bool
    ) -> Array:
        rounds = self.columns["round"]
        keep = matching & (rounds <= step)
        if only == "unused":  # was in the corpus once, and has been merged away
            keep &= ((rounds > 0) | self.mergeless) & (False if uses is None else uses == 0)
        elif only == "new":
            keep &= self.ids >= (self.final.vocabulary.first_new or 0)
        elif only != "all":
            keep &= {
                "merged": rounds > 0,
                "mergeless": self.mergeless,
                "fallback": self.fallback,
                "partial": self.partial,
                "special": self.special,
            }[only]
        rows = np.flatnonzero(keep)
        if uses is not None:  # among equals, such as the base symbols, those in use come first
            rows = rows[np.argsort(uses[rows] == 0, kind="stable")]
        columns = self.columns | {"uses": self.ids if uses is None else uses}
        keys = (self._text_order if by == "token" else columns[by])[rows]
        return rows[np.argsort(-keys if descending else keys, kind="stable")]
