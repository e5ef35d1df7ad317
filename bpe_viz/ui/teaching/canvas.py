"""What a lesson's figure is painted on, in the window and in the PDF alike."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, Style
from bpe_viz.story.moment import Moment

SLIDE_SIZE = 1280, 720  # a page of this size has a zoom of 1
MARGIN = 40


@dataclass(frozen=True)
class Canvas:
    painter: QPainter
    box: QRectF
    style: Style
    moment: Moment | None = None  # how far an encoding has been replayed
    painted: list[Chips] = field(default_factory=list)  # the chips drawn, for their tooltips
    links: dict[str, QRectF] = field(default_factory=dict)  # where each lesson can be clicked
    answered: bool = False

    def chips(self, tokenizer: BaseTokenizer, size: float, longest: int = 28) -> Chips:
        self.painted.append(Chips(self.style, tokenizer, size, None, longest))
        return self.painted[-1]

    def say(self, text: str) -> None:
        self.style.text(self.painter, self.box, text, 18, self.style.theme.dim, CENTRE)


Figure = Callable[[Canvas], None]


def over_note(figure: Figure, note: str, canvas: Canvas) -> None:
    box, height = canvas.box, canvas.style.px(32)
    figure(replace(canvas, box=box.adjusted(0, 0, 0, -height)))
    replace(canvas, box=box.adjusted(0, box.height() - height, 0, 0)).say(note)
