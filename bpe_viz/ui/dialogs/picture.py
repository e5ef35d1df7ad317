"""Saving or copying a picture: a still of what is on screen, or a range of rounds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.session import Session
from bpe_viz.paint.pictures.round_range import DEFAULT_ROUNDS, RANGE_WRITERS, RoundRange
from bpe_viz.paint.pictures.still import Picture, png_of
from bpe_viz.paint.style import Style
from bpe_viz.story.timeline import Timeline
from bpe_viz.ui.dialogs.common import Dialog, choose_target
from bpe_viz.ui.widgets.controls import Choice, Number, Segments, button
from bpe_viz.ui.widgets.labels import label, named
from bpe_viz.ui.widgets.layouts import STRETCH, frame, row

_PREVIEW = 576, 324


class PictureDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, style: Style, pictures: list[Picture]
    ) -> None:
        super().__init__(parent, "Save a picture", 620)
        workspace, self._writer = session.workspace, session.writer
        self._workspace, self._style, self._pictures = workspace, style, pictures
        pruning = workspace.stage.pruning
        merges = workspace.stage.timeline.showing(workspace.stage.passage.distinct)
        self._timeline: Timeline = pruning.timeline if pruning else merges
        rounds, here = workspace.subject.final.step, workspace.playback.moment.round
        here = here if here > DEFAULT_ROUNDS else 1
        titles = {str(at): picture.name for at, picture in enumerate(pictures)}
        self.what = Choice("What to save", titles, lambda _: self._show()).narrow(22)
        self.kind = Segments({"png": "PNG", "svg": "SVG", "gif": "Animated GIF", "pdf": "PDF"})
        for kind in RANGE_WRITERS:
            self.kind.buttons[kind].setEnabled(rounds > 0 and workspace.quiz.reveals_later_rounds)
        self.first = Number("First round", 1, max(1, rounds), here)
        self.last = Number("Last round", 1, max(1, rounds), min(rounds, here + DEFAULT_ROUNDS - 1))
        self._range = frame(row(label("Rounds", "dim"), self.first, label("to", "dim"), self.last))
        self.preview = named(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview")
        self.preview.setObjectName("card")
        self.preview.setMinimumSize(*_PREVIEW)
        self._range.hide()
        top = row(self.kind, STRETCH, self.what, self._range)
        self.copy = button("Copy", self._copy)
        self.lay_out(top, (self.preview, 1), buttons=[button("Save…", self._save), self.copy])
        self.kind.chosen.connect(lambda: self._show())
        self.first.valueChanged.connect(lambda: self._show())
        self._show()

    @property
    def _round_range(self) -> RoundRange:
        first, last = sorted((self.first.value(), self.last.value()))
        return RoundRange(self._style, self._timeline, range(first, last + 1))

    @property
    def _picture(self) -> Picture:
        if self.kind.value not in RANGE_WRITERS:
            return self._pictures[self.what.currentIndex()]
        return self._round_range.first_still

    def _show(self) -> None:
        moving = self.kind.value in RANGE_WRITERS
        picture = self._picture
        ratio = self.devicePixelRatioF()
        self.what.setVisible(not moving)
        self._range.setVisible(moving)
        self.copy.setEnabled(not moving)
        scale = min((_PREVIEW[0] - 12) / picture.width, (_PREVIEW[1] - 12) / picture.height, 1)
        image = picture.image(2 * scale * ratio)
        pixmap = QPixmap.fromImage(
            image.scaledToWidth(
                max(1, image.width() // 2), Qt.TransformationMode.SmoothTransformation
            )
        )
        pixmap.setDevicePixelRatio(ratio)
        self.preview.setPixmap(pixmap)

    def _copy(self) -> None:
        if self.kind.value == "png":
            QApplication.clipboard().setImage(self._picture.image())
        else:
            data, svg = QMimeData(), self._picture.svg()
            data.setData("image/svg+xml", svg)
            data.setText(svg.decode())
            QApplication.clipboard().setMimeData(data)
        self._workspace.notify("The picture is on the clipboard.")
        self.accept()

    def _save(self) -> None:
        kind = self.kind.value
        make: Callable[[Job], bytes]
        if kind in RANGE_WRITERS:
            make = partial(RANGE_WRITERS[kind], self._round_range)
            name = f"rounds-{self._round_range.rounds[0]}-{self._round_range.rounds[-1]}"
        else:  # a chart can only be drawn on this thread
            picture = self._picture
            drawn = picture.svg() if kind == "svg" else picture.image()
            make = lambda _: drawn if isinstance(drawn, bytes) else png_of(drawn)  # noqa: E731
            name = picture.file_stem
        choose_target(self, "Save a picture", f"{name}.{kind}", partial(self._store, make))

    def _store(self, make: Callable[[Job], bytes], path: Path) -> None:
        self._writer.save_bytes(path, make)
        self.accept()
