"""A range of rounds: an animated GIF, or a PDF with a page for each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.pictures.still import (
    Picture,
    frame_picture,
    writable_buffer,
)
from bpe_viz.paint.scenes import SCENE_SIZE
from bpe_viz.paint.style import Style, blend, smooth
from bpe_viz.paint.theme import Theme
from bpe_viz.story.moment import BEAT_LENGTHS, BEATS, Beat, Moment
from bpe_viz.story.timeline import Frame, Timeline

if TYPE_CHECKING:
    from PIL.Image import Image

FRAME_MS = 50
DEFAULT_ROUNDS = 10
MOST_ROUNDS = {"gif": 200, "pdf": 2000}  # both are built in memory
_FRAMES_A_BEAT = 22
_UNCHANGED = 255  # the transparent colour
_REST_MS = 700  # after each beat, to read its sentence


@dataclass(frozen=True)
class RoundRange:
    style: Style
    timeline: Timeline
    rounds: range

    def still(self, frame: Frame, pager: Pager) -> Picture:
        """Picture a round at Pick, where the counts, the winner and the new token all show."""
        return frame_picture(self.style, frame, Moment.after(frame.round, Beat.PICK), pager)

    @property
    def first_still(self) -> Picture:
        return self.still(self.timeline.frame(self.rounds[0]), Pager())

    def frames(self, kind: str, progress: Progress) -> Iterator[Frame]:
        if len(self.rounds) > MOST_ROUNDS[kind]:
            raise BpeVizError(
                f"A {kind.upper()} can hold {MOST_ROUNDS[kind]:,} rounds, not "
                f"{len(self.rounds):,}. Choose a shorter range."
            )
        for done, round in enumerate(self.rounds):
            progress.report(f"Drawing the {kind.upper()}", done, len(self.rounds))
            yield self.timeline.frame(round)


@contextmanager
def pdf_pages(
    buffer: QBuffer, size: QPageSize, title: str
) -> Iterator[tuple[QPainter, QPdfWriter]]:
    """Open a PDF for painting. The painter's unit is a point."""
    writer = QPdfWriter(buffer)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(72)
    writer.setTitle(title)
    writer.setCreator("bpe-viz")
    with QPainter(writer) as painter:
        yield smooth(painter), writer


def pdf(round_range: RoundRange, progress: Progress) -> bytes:
    buffer, pager = writable_buffer(), Pager()
    size = QPageSize(
        QSizeF(*SCENE_SIZE), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch
    )
    title = f"{round_range.timeline.title}, round by round"
    with pdf_pages(buffer, size, title) as (painter, writer):
        for frame in round_range.frames("pdf", progress):
            if frame.round != round_range.rounds[0]:
                writer.newPage()
            picture = round_range.still(frame, pager)
            painter.fillRect(QRectF(0, 0, *SCENE_SIZE), QColor(round_range.style.theme.card))
            picture.paint(painter, replace(picture.style, outlined=True, vector=True))
    return bytes(buffer.data().data())


def _palette(theme: Theme) -> Array:
    """Make one palette for all frames, so that none flickers: each fill, and what it fades into."""
    fills = [*theme.tokens, theme.base, theme.winner]
    ramps = [(fill, theme.ink, 9) for fill in fills] + [(fill, theme.card, 4) for fill in fills]
    ramps += [(fill, theme.winner, 5) for fill in (*fills, theme.bar, theme.ink)]
    ramps += [(theme.card, to, 12) for to in (theme.ink, theme.accent, theme.bar, theme.outline)]
    names = [theme.card, theme.line, theme.dim, theme.wash, theme.on_winner, *fills]
    names += [blend(a, b, n / steps) for a, b, steps in ramps for n in range(1, steps + 1)]
    return np.array(
        [list(bytes.fromhex(name[1:])) for name in dict.fromkeys(names)][:_UNCHANGED], np.int32
    )


class _Indexer:
    """Turns pixels into palette indexes, looking each colour up once."""

    def __init__(self, palette: Array) -> None:
        self.palette = palette
        self._known = np.full(1 << 24, -1, np.int16)

    def __call__(self, image: QImage) -> Array:
        pixels = np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF
        new = np.unique(pixels[self._known[pixels] < 0]).astype(np.int32)
        rgb = np.stack([new >> 16, new >> 8 & 255, new & 255], axis=1)
        self._known[new] = ((rgb[:, None] - self.palette) ** 2).sum(axis=2).argmin(axis=1)
        indexes: Array = self._known[pixels].astype(np.uint8)
        return indexes.reshape(image.height(), image.width())

    def image(self, indexes: Array) -> "Image":
        from PIL import Image

        image = Image.fromarray(np.ascontiguousarray(indexes))
        image.putpalette(self.palette.astype(np.uint8).tobytes().ljust(3 * 256, b"\0"))
        return image


def _ticks(with_start: bool) -> Iterator[float]:
    """Yield the times of one round's pictures, in beats."""
    if with_start:
        yield 0.0
    for beat, length in enumerate(BEAT_LENGTHS):
        frames = length * _FRAMES_A_BEAT
        yield from (beat + tick / frames for tick in range(1, frames + 1))


def gif(round_range: RoundRange, progress: Progress) -> bytes:
    """Write only what changes, frame by frame, since Pillow's own writer would hold them all."""
    from PIL import GifImagePlugin

    indexer, pager = _Indexer(_palette(round_range.style.theme)), Pager()
    parts: list[bytes] = []
    last: Array | None = None
    for frame in round_range.frames("gif", progress):
        for beats in _ticks(with_start=last is None):
            progress.check()
            moment = Moment(BEATS * (frame.round - 1) + max(beats, 1e-6))
            now = indexer(frame_picture(round_range.style, frame, moment, pager).image(1))
            if last is None:
                parts += GifImagePlugin.getheader(indexer.image(now), info={"loop": 0})[0]
            changed = np.ones(now.shape, bool) if last is None else now != last
            rows, columns = (
                np.flatnonzero(changed.any(axis=axis)).tolist() or [0] for axis in (1, 0)
            )
            news = np.where(changed, now, np.uint8(_UNCHANGED))
            patch = indexer.image(news[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
            duration = FRAME_MS if beats % 1 else _REST_MS
            parts += GifImagePlugin.getdata(
                patch, (columns[0], rows[0]), duration=duration, disposal=1, transparency=_UNCHANGED
            )
            last = now
    return b"".join([*parts, b";"])


RANGE_WRITERS = {"gif": gif, "pdf": pdf}
