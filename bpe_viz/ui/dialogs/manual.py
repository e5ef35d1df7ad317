"""The manual, read from the Markdown files that are installed with the app."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QGuiApplication,
    QImage,
    QPainter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QWidget

from bpe_viz.files.paths import manual_folder
from bpe_viz.paint.style import Style, family
from bpe_viz.ui.dialogs.common import Dialog
from bpe_viz.ui.widgets.controls import button, field
from bpe_viz.ui.widgets.labels import named
from bpe_viz.ui.widgets.layouts import STRETCH, row

_WIDTH, _HEIGHT = 860, 760
_PICTURE_WIDTH = 760
PAGES = {
    "Tutorial": "tutorial.md",
    "User guide": "guide.md",
    "Glossary": "glossary.md",
}


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _anchor(heading: str) -> str:
    """Name a heading as the links between Markdown pages do."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _shrink_picture(document: QTextDocument, picture: QTextImageFormat, style: Style) -> None:
    """Scale it here, since the page would do so without smoothing.

    A frame keeps a picture of the window from looking like a part of this dialog.
    """
    image, density = (
        QImage(str(manual_folder() / picture.name())),
        QGuiApplication.primaryScreen().devicePixelRatio(),
    )
    picture.setWidth(min(image.width(), style.px(_PICTURE_WIDTH)))
    smooth = Qt.TransformationMode.SmoothTransformation
    scaled = image.scaledToWidth(round(picture.width() * density), smooth)
    with QPainter(scaled) as painter:
        painter.setPen(QColor(style.theme.dim))
        painter.drawRect(scaled.rect().adjusted(0, 0, -1, -1))
    picture.setName(f"scaled:/{picture.name()}")
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), scaled)


def _dress_block(block: QTextBlock, style: Style) -> None:
    cursor, layout = QTextCursor(block), block.blockFormat()
    is_code = layout.nonBreakableLines()
    if not (is_code or cursor.currentTable()):
        layout.setTopMargin(style.px(22 if layout.headingLevel() else 7))
        layout.setBottomMargin(style.px(7))
    layout.setNonBreakableLines(False)
    cursor.setBlockFormat(layout)
    for run in block.textFormats():
        look = run.format
        cursor.setPosition(block.position() + run.start)
        cursor.setPosition(block.position() + run.start + run.length, cursor.MoveMode.KeepAnchor)
        if layout.headingLevel():
            look.setAnchorNames([_anchor(block.text())])
            look.setAnchor(True)
        elif look.isImageFormat():
            look = picture = look.toImageFormat()
            _shrink_picture(block.document(), picture, style)
        elif look.isAnchor():
            look.setForeground(QColor(style.theme.accent))
        if look.fontFixedPitch() or is_code:
            look.setFont(block.document().defaultFont())
            look.setFontFamilies([family(mono=True)])
        cursor.setCharFormat(look)


def _dress(document: QTextDocument, style: Style) -> None:
    """Qt's Markdown has no anchors at headings, shows pictures at full size, and has no theme."""
    for block in _blocks(document):
        _dress_block(block, style)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            look = table.format()
            look.setBorderBrush(QColor(style.theme.line))
            look.setCellPadding(5)
            look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
            look.setTopMargin(8)
            table.setFormat(look)


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget, style: Style, page: str) -> None:
        super().__init__(parent, "The bpe-viz manual", _WIDTH)
        self._style = style
        self.text = named(QTextBrowser(openLinks=False), "The manual")
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.text.setSearchPaths([str(manual_folder())])
        self.text.anchorClicked.connect(self._follow)
        self.text.sourceChanged.connect(self._arrived)
        self.search = field("Find on this page", "Find on this page")
        self.search.textEdited.connect(lambda: self._find(from_start=True))
        self.back = button("← Back", self.text.backward, "link")
        self.back.setEnabled(False)
        self.text.backwardAvailable.connect(self.back.setEnabled)
        pages = [
            button(title, partial(self._follow, QUrl(name)), "link")
            for title, name in PAGES.items()
        ]
        find_next = button("Find next", self._find)
        self.lay_out(
            row(self.back, *pages, STRETCH, self.search),
            (self.text, 1),
            buttons=[find_next],
            close="Close",
        )
        self.resize(QSize(self.width(), min(style.px(_HEIGHT), parent.height() - 40)))
        self._follow(QUrl(page))
        self.text.setFocus(Qt.FocusReason.OtherFocusReason)

    def _follow(self, link: QUrl) -> None:
        """Pages open here and the web in the browser. Other files, such as code, are not run."""
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
            return
        page = manual_folder() / (link.path() or Path(self.text.source().path()).name)
        if page.suffix == ".md" and page.is_file():
            target = QUrl.fromLocalFile(page)
            if link.hasFragment():
                target.setFragment(link.fragment())
            self.text.setSource(target)

    def _arrived(self, page: QUrl) -> None:
        document = self.text.document()
        if not document.isModified():  # a link within a page does not load it anew
            _dress(document, self._style)
            document.setModified(True)
        if page.fragment():
            self.text.scrollToAnchor(page.fragment())

    def _find(self, from_start: bool = False) -> None:
        if from_start or not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())
