"""Parity-aware BPE: the language that needs the most tokens for a parallel text gets each round.

The run is recorded once for the whole corpus, and once more for each language's text alone. A
round's count is that in the text of the language that chose it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import check_step
from bpe_viz.core.training.merging.history import MergeHistory, Round
from bpe_viz.core.training.merging.record import REPLACED, Record, Task
from bpe_viz.core.training.merging.trainer import BaseTrainer, kernel_for, record_of


@dataclass(frozen=True, eq=False)
class ParityHistory(MergeHistory):
    languages: tuple[MergeHistory, ...]  # the same rounds, in each language's text alone
    turns: Array  # the language that chose each round
    side_lengths: (
        Array  # the tokens of the parallel text, with a row a step and a column a language
    )

    @property
    def names(self) -> list[str]:
        return [language.name for language in self.words.languages]

    @property
    def outcome(self) -> str:
        """Say how long each side of the parallel text has become."""
        lengths = zip(self.names, self.side_lengths[-1].tolist(), strict=True)
        each = ", ".join(f"{length:,} for {name}" for name, length in lengths)
        return f"The parallel text now takes this many tokens: {each}."

    def turn_at(self, step: int) -> int:
        """Return the language that picks after this step. At the end, it is the one worst off."""
        return int(self.turns[step] if step < self.steps else self.side_lengths[-1].argmax())

    def counted_at(self, step: int) -> MergeHistory:
        return self.languages[self.turn_at(step)]

    def counted_in(self, step: int) -> str:
        return self.names[self.turn_at(step)]

    def top_pairs(self, step: int, most: int | None) -> list[tuple[Pair, int]]:
        check_step(step, self.steps)
        return self.counted_at(step).top_pairs(step, most)

    def round(self, number: int) -> Round:
        return replace(super().round(number), source=int(self.turns[number - 1]))

    def round_as_json(self, number: int) -> dict[str, object]:
        return super().round_as_json(number) | {"source": self.round(number).source}


class ParityTrainer(BaseTrainer):
    """`task` has the whole corpus, of which `languages` are parts."""

    _kernel: compiled.ParityTrainer

    def __init__(
        self, task: Task, languages: Sequence[Symbols], sides: Sequence[Symbols], progress: Progress
    ) -> None:
        task = replace(task, merges=min(task.merges, len(task.symbols.ids) + 1), in_race=True)
        # The sides are only measured, so they need neither rules nor a record of their counts.
        measuring = replace(task, constraints=None, keeps_steps=False)
        sides = [_with_unknowns_apart(side, len(task.texts)) for side in sides]
        self._whole = kernel_for(task, progress)
        self._languages = [kernel_for(replace(task, symbols=own), progress) for own in languages]
        self._sides = [kernel_for(replace(measuring, symbols=side), progress) for side in sides]
        self._first_lengths = [side.total for side in sides]
        self._kernel = compiled.ParityTrainer(self._languages, self._sides, self._whole)

    def record(self) -> Record:
        return record_of(self._whole).up_to(self.rounds)

    def language_records(self) -> list[Record]:
        return [record_of(kernel).up_to(self.rounds) for kernel in self._languages]

    def turns(self) -> Array:
        return self._kernel.turns()

    def side_lengths(self) -> Array:
        saved = [record_of(side).rounds[: self.rounds, REPLACED] for side in self._sides]
        lengths: Array = self._first_lengths - np.column_stack(list(map(offsets_of, saved)))
        return lengths


def _with_unknowns_apart(side: Symbols, known: int) -> Symbols:
    """Make a word of each symbol that the corpus lacks. It then counts once, and never merges."""
    is_unknown = (side.ids < 0) | (side.ids >= known)
    positions = np.flatnonzero(is_unknown)
    offsets = np.unique(np.concatenate((side.offsets, positions, positions + 1)))
    ids = np.where(is_unknown, 0, side.ids).astype(np.int32)
    return Symbols(ids, offsets, side.counts[side.word_at(offsets[:-1])])
