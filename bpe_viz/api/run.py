"""The public face of a training record."""

from functools import cached_property
from typing import Any

from bpe_viz.api.tokenizer import Tokenizer
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.words import sample_of
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot, check_step
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory


class Run:
    """A finished training. Any step can be visited, in any order, without retraining.

    In a notebook it displays as a player of its first 200 rounds.
    Get one from `train`; the constructor is internal. The examples here use:

    >>> run = train("aaabdaaabac", Settings(merges=3))
    """

    def __init__(self, history: History, asked: Settings | None = None) -> None:
        self._history, self._asked = history, asked

    @property
    def _merging(self) -> MergeHistory:
        if not isinstance(self._history, MergeHistory):
            raise BpeVizError("Unigram counts no pairs: it prunes tokens. See the run's rounds.")
        return self._history

    def __repr__(self) -> str:
        return f"<Run: {self._history.summary}>"

    def _repr_html_(self) -> str:
        from bpe_viz.web.notebook import player_frame  # only a notebook needs the page

        return player_frame(self._history)

    @property
    def settings(self) -> Settings:
        """What it was trained with."""
        return self._asked or self._history.settings

    @cached_property
    def rounds(self) -> tuple[Any, ...]:
        """Every round, in order: each a `Round`, or for Unigram a `PruneRound`."""
        return tuple(map(self._history.round, range(1, self._history.steps + 1)))

    @property
    def stop_reason(self) -> str:
        """One of merges, vocab-size, min-count, no-pairs, token-limit and text-limit."""
        return str(self._history.stop)

    def top_pairs(self, step: int, n: int = 10) -> list[tuple[Pair, int]]:
        """((left id, right id), count) for the leading pairs, in the order they would win.

        Args:
            step: After this many merges.
            n: How many pairs at most.

        >>> run.top_pairs(0, 2)
        [((97, 97), 4), ((97, 98), 2)]
        """
        return self._merging.top_pairs(step, max(n, 0))

    def pair_count(self, pair: Pair, step: int) -> int:
        """How often a pair occurs in the corpus.

        Args:
            pair: The left and the right token's id.
            step: After this many merges.

        >>> run.pair_count((97, 98), 1)
        2
        """
        return self._merging.count(pair, step)

    def corpus_length(self, step: int) -> int:
        """The corpus's length in tokens, special tokens left out.

        Args:
            step: After this many merges.

        >>> run.corpus_length(3)
        5
        """
        check_step(step, self._history.steps)
        return int(self._history.lengths[step])

    def tokenizer(self, step: int | None = None) -> Tokenizer:
        """The tokenizer that the run made.

        Args:
            step: After how many rounds. Without it, all. If the run continued a tokenizer,
                the result has that one's merges too, and counts them among its own steps.

        >>> run.tokenizer(step=2).vocab_size
        258
        """
        final = Snapshot.final(self._history.vocabulary)
        snapshot = (final if step is None else final.earlier(step)).finished()
        return Tokenizer(snapshot, sample_of(self._history.words))
