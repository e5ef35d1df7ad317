"""Why a tokenizer cannot be opened or written as it was asked for."""

from bpe_viz.core.support.errors import BpeVizError


class CannotExport(BpeVizError):
    """This format cannot hold this tokenizer."""


class NotReproducible(BpeVizError):
    """A sound tokenizer.json that our encoder cannot follow exactly."""


class NeedsSplit(BpeVizError):
    """The file does not say how text is cut into words, and its ids depend on that."""
