"""Pictures of a run without a window or a display."""

import sys

from PySide6.QtWidgets import QApplication

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.corpus.document import Document
from bpe_viz.paint.pictures.round_range import DEFAULT_ROUNDS, RANGE_WRITERS, RoundRange
from bpe_viz.paint.style import Style
from bpe_viz.paint.theme import theme
from bpe_viz.project.training import train_document


def start_qt() -> None:
    if QApplication.instance() is None:
        # Elsewhere the offscreen platform finds no fonts, and the native one needs no display.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QApplication(["bpe-viz", *platform])


def render(
    document: Document,
    settings: Settings,
    kind: str,
    rounds: range | None,
    theme_name: str,
    progress: Progress,
) -> tuple[bytes, str]:
    """Train and draw. Return the file's bytes and what they show; a still shows the first round."""
    trained = train_document(document, settings, {}, progress)
    history, wanted = trained.history, rounds or range(1, DEFAULT_ROUNDS + 1)
    if wanted[0] > history.steps:
        raise BpeVizError(f"There is no round {wanted[0]:,}. The run has {history.summary}.")
    shown = (
        range(wanted[0], min(wanted.stop, history.steps + 1))
        if kind in RANGE_WRITERS
        else wanted[:1]
    )
    start_qt()
    round_range = RoundRange(Style(theme(theme_name)), trained.timeline, shown)
    what = f"rounds {shown[0]:,} to {shown[-1]:,}" if len(shown) > 1 else f"round {shown[0]:,}"
    what += f" of {history.steps:,}"
    what += "".join(f". {notice.removesuffix('.')}" for notice in history.words.notices)
    if kind in RANGE_WRITERS:
        return RANGE_WRITERS[kind](round_range, progress), what
    picture = round_range.first_still
    return picture.png() if kind == "png" else picture.svg(), what
