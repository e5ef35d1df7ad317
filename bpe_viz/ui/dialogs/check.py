"""Check my merges: the first wrong round of a student's list, and the likely mistake."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.session import Session
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.settings import preset_of
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.corpus.document import fits_editor, preview_of
from bpe_viz.files.source import Source
from bpe_viz.teaching.grading.checker import NO_MERGES, Checker
from bpe_viz.teaching.grading.merge_lists import merge_list_texts, read_merge_lists
from bpe_viz.teaching.grading.submissions import Grade, grade_folder
from bpe_viz.teaching.grading.verdict import TOKENS_READ_AS, Verdict
from bpe_viz.ui.code.views import ListingView
from bpe_viz.ui.dialogs.common import Dialog, choose_files
from bpe_viz.ui.dialogs.grades import GradesDialog
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import STRETCH, row

_JOB = "check"
_OTHER_RULES = (
    "Does your program split the text and break ties as the Training settings say? "
    "If not, change them and check again."
)


def show_check(window: QWidget, session: Session, appearance: Appearance) -> None:
    """There is one dialog, which keeps its list while it is closed."""
    dialog = window.findChild(CheckDialog) or CheckDialog(window, session, appearance)
    dialog.show()
    dialog.activateWindow()


class CheckDialog(Dialog):
    """Not modal, so that the stage and the settings stay within reach."""

    def __init__(self, parent: QWidget, session: Session, appearance: Appearance) -> None:
        super().__init__(parent, "Check my merges", 500)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self._session, self._workspace = session, session.workspace
        # The list, in each encoding that its file may have. The editor may show only its start.
        self._texts = [""]
        self.against = label(role="dim", wrap=True)
        self.editor = Editor("Your merge list", fits_editor)
        self.editor.setPlaceholderText(
            "Paste the merges that your program learned, one a line, such as: h e\n"
            "A printed Python list, JSON, ids, hex or a training log will do too."
        )
        self.editor.setMinimumHeight(70)
        self.verdict = label(role="answer", wrap=True)
        self.remarks = label(role="dim", wrap=True)
        self.where = label(role="dim", wrap=True)
        self.code = ListingView(self._workspace, appearance, "Our code")
        self.code.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tie: str | None = None  # the list's own tie rule, if the settings have it too
        hint = "Set “Break ties” under Training to your rule, and check again"
        self.adopt = button("Use my tie rule", self._adopt, hint=hint)
        self._say("")
        self._describe()
        buttons = [
            button("Check", self._check),
            button("Open a file…", lambda: choose_files(self, "Open a merge list", self._read)),
            button("Grade a folder…", self._choose_folder, hint="Check a whole class's lists"),
        ]
        self.lay_out(
            self.against,
            (self.editor, 1),
            self.verdict,
            row(self.adopt, STRETCH),
            self.where,
            self.code,
            self.remarks,
            buttons=buttons,
            close="Close",
        )
        self.editor.edited.connect(self._edited)
        self.editor.overflowed.connect(self._take)
        self.editor.setFocus()
        # Low on the right, clear of the settings and with room to grow for the verdict.
        corner = parent.width() - self.width() - 12, parent.height() - self.height() - 220
        self.move(parent.mapToGlobal(QPoint(max(0, corner[0]), max(0, corner[1]))))
        session.workspace.training.asked.connect(self._describe)
        self.finished.connect(self._stop)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A verdict makes the dialog taller, which must not push its buttons off the screen."""
        super().resizeEvent(event)
        room, frame = self.screen().availableGeometry(), self.frameGeometry()
        if self.isVisible() and frame.bottom() > room.bottom():
            self.move(frame.left(), max(room.top(), room.bottom() - frame.height()))

    def _stop(self) -> None:
        self._workspace.jobs.drop(_JOB)
        self._say("")  # the corpus may be another by the next time

    def _describe(self) -> None:
        training = self._workspace.training
        if not algorithm_of(training.settings).makes_merges:
            self.against.setText(NO_MERGES)
            return
        preset = preset_of(training.settings)
        named = f" (the {preset} preset)" if preset not in (None, "default") else ""
        self.against.setText(
            f"Train your own program on {training.document.name}. Its merges are compared with "
            f"those that bpe-viz finds with the Training settings of the main window{named}."
        )

    def _edited(self, text: str) -> None:
        self._texts = [text]

    def _take(self, text: str, *other_readings: str) -> None:
        self._texts = [text, *other_readings]
        self.editor.show_text(text if fits_editor(text) else preview_of(text))
        self._check()

    def _read(self, paths: list[Path]) -> None:
        def work(_: Job) -> list[str]:
            return merge_list_texts(Source.of(paths[0], limits.STORED_FILE))

        self._workspace.jobs.submit(_JOB, work, lambda texts: self._take(*texts), self._say)

    def _check(self) -> None:
        training, texts = self._workspace.training, self._texts
        document, settings = training.document, training.settings

        def work(job: Job) -> Verdict:
            readings = read_merge_lists(texts)
            return Checker(document.corpus()[0], settings, job, cut=False).check(readings)

        self._say("Checking…")
        self._workspace.jobs.submit(_JOB, work, self._report, self._say, shown=True)

    def _choose_folder(self) -> None:
        choose_files(self, "Grade a folder of lists", self._grade, QFileDialog.FileMode.Directory)

    def _grade(self, paths: list[Path]) -> None:
        training, folder = self._workspace.training, paths[0]
        document, settings = training.document, training.settings

        def work(job: Job) -> list[Grade]:
            checker = Checker(document.corpus()[0], settings, job, cut=False)
            return grade_folder(folder, checker, job)

        def done(grades: list[Grade]) -> None:
            self._say("")
            GradesDialog(self, self._session.writer, folder, grades).open()

        self._say(f"Grading {folder.name}…")
        self._workspace.jobs.submit(_JOB, work, done, self._say, shown=True)

    def _report(self, verdict: Verdict) -> None:
        self._say("\n".join(verdict.explanation()))
        self._tie, place = verdict.adoptable_tie, verdict.place
        self.adopt.setVisible(self._tie is not None)
        if place:
            what = "ties are decided" if verdict.has_other_tie_rule else "this kind of bug would be"
            say(self.where, f"In our {place.file}, {what} on the lit line:")
            self.code.show_code([place.function.around(place.line)], [place.line.number])
            self.code.show()
        advice = [_OTHER_RULES] if verdict.expected and verdict.got and not place else []
        say(self.remarks, " ".join([*verdict.remarks(TOKENS_READ_AS), *advice]))
        if verdict.round and verdict.expected:
            self._session.show_greedy_round(verdict.round)

    def _adopt(self) -> None:
        training = self._workspace.training
        if self._tie:
            self.editor.setFocus()
            training.ask(settings=replace(training.settings, tie=self._tie))
            self._check()

    def _say(self, text: str | BpeVizError) -> None:
        say(self.verdict, str(text))
        for part in (self.adopt, self.where, self.code):
            part.hide()
        say(self.remarks, "")
