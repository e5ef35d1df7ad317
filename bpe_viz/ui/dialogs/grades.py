"""A class's merge lists as a table, with the report on the chosen one."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView, QWidget
from shiboken6 import isValid

from bpe_viz.controller.files.file_writer import FileWriter
from bpe_viz.controller.jobs import Job
from bpe_viz.core.support.wording import plural
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.teaching.grading.submissions import Grade, as_csv
from bpe_viz.teaching.grading.verdict import TOKENS_READ_AS
from bpe_viz.ui.dialogs.common import Dialog, choose_target
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label, named, say, tip
from bpe_viz.ui.widgets.layouts import column, frame, scrolling

# Each column's title, with its width in letters.
_COLUMNS = {"File": 18, "Result": 22, "Differs in round": 13, "Merges missing": 13, "Likely bug": 0}
_OTHER_TIES = "right, with another tie rule"
_RESULTS = {
    "right": "right",
    "other-ties": _OTHER_TIES,
    "lossy": "right as far as can be told",
    "short": "unfinished",
    "wrong": "wrong",
    "unreadable": "unreadable",
}
_STRICT_CSV = (
    " The CSV file holds strictly to the tie rule in the settings, so there another one counts as "
    "wrong."
)


def _result(grade: Grade) -> str:
    has_other_ties = grade.verdict and grade.verdict.has_other_tie_rule
    return _OTHER_TIES if has_other_ties else _RESULTS[grade.result]


def _summary(grades: list[Grade]) -> str:
    counts = Counter(map(_result, grades))
    parts = [f"{counts[result]:,} {result}" for result in _RESULTS.values() if counts[result]]
    text = f"{plural(len(grades), 'file')}: {'; '.join(parts)}. Choose a row to read its report."
    return text + (_STRICT_CSV if counts[_OTHER_TIES] else "")


class GradesDialog(Dialog):
    def __init__(
        self, parent: QWidget, writer: FileWriter, folder: Path, grades: list[Grade]
    ) -> None:
        super().__init__(parent, f"Grades for {folder.name}", 920)
        self._writer, self._folder, self._grades = writer, folder, grades
        self.summary = label(_summary(grades), "dim", wrap=True)
        self.table = _table(grades)
        self.report = label(role="answer", wrap=True)
        self.report.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.report.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        details = scrolling(frame(column(self.report)))
        details.setFixedHeight(9 * self.fontMetrics().height())
        self.saved = label(role="dim", wrap=True)
        self.saved.hide()
        save = button(
            "Save as CSV…", lambda: choose_target(self, "Save grades", "grades.csv", self._save)
        )
        self.lay_out(
            self.summary, (self.table, 1), details, self.saved, buttons=[save], close="Close"
        )
        self.table.selectionModel().currentRowChanged.connect(lambda at, _: self._show(at.row()))
        self.table.selectRow(0)
        self.table.setFocus()

    def _show(self, row: int) -> None:
        grade, lines = self._grades[row], []
        if verdict := grade.verdict:
            lines = [*verdict.explanation(), *verdict.remarks(TOKENS_READ_AS)]
        self.report.setText("\n".join(lines) or grade.problem)

    def _save(self, path: Path) -> None:
        data = as_csv(self._grades).encode("utf-8-sig")  # without the mark, Excel garbles names
        lists = [self._folder / grade.file for grade in self._grades if grade.verdict]

        def write(job: Job) -> None:
            refuse_overwriting([path], lists)
            write_file(path, data, job.commit)

        self._writer.save(
            path,
            write,
            lambda _: self._tell(f"Saved {path.name}."),
            lambda error: self._tell(str(error)),
        )

    def _tell(self, text: str) -> None:
        if isValid(self):  # a save outlives its dialog
            say(self.saved, text)


def _table(grades: list[Grade]) -> QTableView:
    table = named(QTableView(), "Grades")
    model = QStandardItemModel(table)
    for grade in grades:
        cells = grade.cells()
        bug = grade.verdict.likely_bug if grade.verdict else ""
        texts = cells["file"], _result(grade), cells["round"], cells["remaining"], bug
        items = list(map(QStandardItem, texts))
        for item in items:
            item.setToolTip(tip(item.text()))  # a long one is elided
        model.appendRow(items)
    model.setHorizontalHeaderLabels(list(_COLUMNS))
    table.setModel(model)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.setMinimumHeight(15 * table.fontMetrics().height())
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setHighlightSections(False)
    header.setStretchLastSection(True)
    for at, letters in enumerate(_COLUMNS.values()):
        header.resizeSection(at, letters * table.fontMetrics().horizontalAdvance("n"))
    return table
