"""The distinct words of a corpus, with their counts."""

from dataclasses import dataclass

from bpe_viz.core import limits
from bpe_viz.core.arrays import Array
from bpe_viz.core.errors import BpeVizError


@dataclass(frozen=True, eq=False)
class Words:
    """Distinct words in the order they first appear, end to end in `data`.

    `order` lists the corpus as word numbers, as far as was asked for. There -1 is a document's
    end, -2 the first special token, and so on.
    """

    data: bytes
    offsets: Array
    counts: Array
    order: Array
    text_bytes: int = 0  # without special tokens, but with whitespace that the split dropped
    notices: tuple[str, ...] = ()  # of what was left out

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]]


def too_many_symbols() -> BpeVizError:
    return BpeVizError(
        f"The distinct words hold more than {limits.SYMBOLS:,} symbols, which is the limit. "
        "Use a split that makes shorter words, or a part of the corpus."
    )
