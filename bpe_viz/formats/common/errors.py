"""Why a tokenizer cannot be opened or written as it was asked for."""

from bpe_viz.core.support.errors import BpeVizError


class CannotExport(BpeVizError):
    """This format cannot hold this tokenizer."""


class NotReproducible(BpeVizError):
    """A sound tokenizer.json that our encoder cannot follow exactly."""


class NeedsSplit(BpeVizError):
    """The file does not say how text is cut into words, and its ids depend on that."""

    def __init__(self, reason: str, by_name: bool = False) -> None:
        super().__init__(reason)
        self.by_name = by_name  # the answer is likely one of llama.cpp's names
