"""The sources of a corpus that has several, each with its size, weight and share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from bpe_viz.core.support.wording import file_size
from bpe_viz.corpus.document import SourceShare
from bpe_viz.corpus.mixing import percent
from bpe_viz.ui.widgets.labels import Line, label

_MOST_ROWS = 4


class SourceList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 2, 4, 2)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(0, 1)
        self.rows = [
            (Line(""), label(role="small"), label(role="small"), label()) for _ in range(_MOST_ROWS)
        ]
        for at, (name, *figures) in enumerate(self.rows):
            grid.addWidget(name, at, 0)
            for column, figure in enumerate(figures, 1):
                grid.addWidget(figure, at, column, Qt.AlignmentFlag.AlignRight)

    def show_sources(self, sources: Sequence[SourceShare]) -> None:
        self.setVisible(len(sources) > 1)
        total = sum(source.counted for source in sources)
        named = sources if len(sources) <= _MOST_ROWS else sources[: _MOST_ROWS - 1]
        lines = [
            (
                source.name,
                file_size(source.size),
                f"×{source.weight}",
                percent(source.counted, total),
            )
            for source in named
        ]
        if rest := sources[len(named) :]:
            size, counted = sum(s.size for s in rest), sum(s.counted for s in rest)
            lines.append((f"{len(rest):,} more", file_size(size), "", percent(counted, total)))
        for at, cells in enumerate(self.rows):
            for column, cell in enumerate(cells):
                cell.setVisible(at < len(lines))
                cell.setText(lines[at][column] if at < len(lines) else "")
