"""The text that a page's Try it starts with, and its tokens where the page cannot encode it."""

from collections.abc import Sequence

from bpe_viz.core.snapshot import Snapshot
from bpe_viz.web.vocabularies import Data


def sample_data(final: Snapshot, text: str, steps: Sequence[int]) -> Data:
    return {"text": text}
