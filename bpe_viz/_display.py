"""What the core's `Display` calls. The page's modules load only when something is shown."""

from collections.abc import Sequence

from bpe_viz.core.bpe.history import History
from bpe_viz.core.display import Display
from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.unigram.history import PruneHistory


def _run(history: History | PruneHistory) -> str:
    from bpe_viz.web.notebook import player_frame

    return player_frame(history)


def _tokens(tokenizer: BaseTokenizer, ids: Sequence[int]) -> object:
    from bpe_viz.web.token_strip import TokenStrip

    return TokenStrip(tokenizer, ids)


def connect() -> None:
    Display.run, Display.tokens = _run, _tokens
