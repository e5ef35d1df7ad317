"""How pairs stand against each other: their scores, and those that are passed over."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import MergeHistory, Ratio

Counted: TypeAlias = tuple[Pair, int]

MOST_PASSED_OVER = 3  # late in a run they outcount every legal pair, and would fill the list
_LONGEST_SCORE = 9


def pair_name(snapshot: Snapshot, pair: Pair) -> str:
    return " + ".join(shortened(visible(snapshot.token(id)), 14) for id in pair)


def score_text(ratio: Ratio) -> str:
    """Write a score as an exact fraction in lowest terms."""
    return str(ratio.value)


def short_score_text(ratio: Ratio) -> str:
    """Write a score so that it fits a narrow column, rounding it if need be."""
    exact, value = score_text(ratio), ratio.value
    if len(exact) <= _LONGEST_SCORE:
        return exact
    rounded = f"≈1/{round(1 / value)}"
    return rounded if len(rounded) <= _LONGEST_SCORE else f"{float(value):.1e}"


def ratios(history: MergeHistory, step: int, pairs: Iterable[Counted]) -> dict[Pair, Ratio]:
    uses = history.uses(step)
    return {(a, b): Ratio(count, int(uses[a]), int(uses[b])) for (a, b), count in pairs}


def passed_over(history: MergeHistory, step: int) -> list[Counted]:
    """List the frequent pairs that may not merge. Under the ratio, none is worth showing."""
    if history.by_ratio or history.start.constraints is None:
        return []
    return history.passed_over(step, MOST_PASSED_OVER)


def by_count(legal: Sequence[Counted], passed: Sequence[Counted]) -> list[Counted]:
    """Join the two lists by count. At equal counts, the pairs that may merge come first."""
    return sorted([*legal, *passed], key=lambda counted: -counted[1]) if passed else list(legal)
