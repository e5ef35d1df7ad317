"""The public face of a training record."""

from functools import cached_property

from bpe_viz.core.bpe.history import History, Round
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot, check_step
from bpe_viz.core.tokenizer import Tokenizer
from bpe_viz.core.vocabulary import Pair


class Run:
    """A finished training. Any step can be visited, in any order, without retraining.

    Get one from `train`; the constructor is internal.
    """

    def __init__(self, history: History) -> None:
        self._history = history

    def __repr__(self) -> str:
        return f"<Run: {self._history.why_it_stopped()}>"

    @property
    def settings(self) -> Settings:
        return self._history.settings

    @cached_property
    def rounds(self) -> tuple[Round, ...]:
        return tuple(map(self._history.round, range(1, self._history.steps + 1)))

    @property
    def stop_reason(self) -> str:
        """One of merges, vocab-size, min-count, no-pairs, token-limit and text-limit."""
        return str(self._history.stop)

    def top_pairs(self, step: int, n: int = 10) -> list[tuple[Pair, int]]:
        """((left id, right id), count) after `step` merges, in the order they would win."""
        return self._history.top_pairs(step, max(n, 0))

    def pair_count(self, pair: Pair, step: int) -> int:
        """How often a pair of ids occurs after `step` merges."""
        return self._history.count(pair, step)

    def corpus_length(self, step: int) -> int:
        """The corpus's tokens after `step` merges, special tokens left out."""
        check_step(step, self._history.steps)
        return int(self._history.lengths[step])

    def tokenizer(self, step: int | None = None) -> Tokenizer:
        final = Snapshot.final(self._history.vocabulary)
        return Tokenizer(final if step is None else final.earlier(step))
