"""Sharing what is on show as a web page, or lessons as a site. It says what that gives away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QFileDialog, QWidget

from bpe_viz.controller.jobs import Derived
from bpe_viz.controller.session import Session
from bpe_viz.controller.subject import OpenedTokenizer
from bpe_viz.controller.training import RunState
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.ui.dialogs.common import Dialog, choose_files, choose_target, code_box
from bpe_viz.ui.widgets.controls import Number, Segments, button
from bpe_viz.ui.widgets.labels import label, say
from bpe_viz.ui.widgets.layouts import STRETCH, frame, row
from bpe_viz.web.course import Course, course_of
from bpe_viz.web.lesson_pages import lesson_page
from bpe_viz.web.pages import DEFAULT_ROUNDS, WebPage, import_timeline, timeline_page

_JOB = "web-page"
_COURSE_JOB = "course-site"
_OFFLINE = "It needs no connection, and sends nothing anywhere."
_ABOUT = f"One file that plays in any browser, from disk or inside a course site. {_OFFLINE}"
_ABOUT_COURSE = f"A folder of linked lessons, for any web host or to open from disk. {_OFFLINE}"


class _Made(NamedTuple):
    page: WebPage
    data: bytes


def _made(record: Callable[[Progress], WebPage], progress: Progress) -> _Made:
    page = record(progress)
    return _Made(page, page.html().encode())


def _import_page(name: str, final: Snapshot, text: str, progress: Progress) -> WebPage:
    return timeline_page(name, import_timeline(final, text), None, text, progress)


class ShareDialog(Dialog):
    """It follows the run, as the export dialog does."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Share as a web page", 560)
        self._workspace = workspace = session.workspace
        self._writer, self._lesson = session.writer, session.lessons.lesson
        self._page: Derived[_Made] = Derived(workspace.jobs, _JOB, self)
        self._made: _Made | None = None
        self._range_chosen = False
        self._course: Derived[Course] = Derived(workspace.jobs, _COURSE_JOB, self)
        self._made_course: Course | None = None
        self._lesson_files: tuple[Path, ...] = ()
        kinds = {"lesson": "The lesson"} if self._lesson else {}
        self.what = Segments(kinds | {"subject": "What is on show", "course": "A whole course"})
        self._about = label(role="dim", wrap=True)
        self.own = button("Choose lesson files…", self._choose_lessons)
        self._built_in = button("Use the built-in lessons", partial(self._take_lessons, []))
        self._sources = frame(row(self.own, self._built_in, STRETCH))
        self.first, self.last = Number("First round", 1, 1, 1), Number("Last round", 1, 1, 1)
        self._range = frame(row(label("Rounds", "dim"), self.first, label("to", "dim"), self.last))
        self.contents, self.warning = label(wrap=True), label(role="error", wrap=True)
        self.preview = code_box("The text in the page", lines=7)
        self.save = button("Save…", self._save)
        self.lay_out(
            row(self.what, STRETCH),
            self._about,
            row(self._range, STRETCH),
            self._sources,
            self.contents,
            self.preview,
            self.warning,
            STRETCH,
            buttons=[self.save],
        )
        self.what.show_value("lesson" if session.lessons.fills_window else "subject")
        self.what.chosen.connect(self._refresh)
        for number in (self.first, self.last):
            number.valueChanged.connect(self._choose_range)
        self._page.ready.connect(self._refresh)
        self._course.ready.connect(self._refresh)
        workspace.run_state_changed.connect(self._refresh)
        self.finished.connect(self._stop)
        self._refresh()

    def _stop(self) -> None:
        self._workspace.run_state_changed.disconnect(self._refresh)
        self._workspace.jobs.drop(_JOB)
        self._workspace.jobs.drop(_COURSE_JOB)

    def _choose_lessons(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        choose_files(
            self, "Choose the course's lessons", self._take_lessons, mode, "Lessons (*.toml)"
        )

    def _take_lessons(self, paths: list[Path]) -> None:
        self._lesson_files = tuple(sorted(paths))
        self._refresh()

    def _choose_range(self) -> None:
        self._range_chosen = True
        self._refresh()

    def _rounds(self) -> range | None:
        """Return the rounds to share. By default they start at 1, or at a late round on show."""
        steps, here = self._workspace.subject.final.step, self._workspace.playback.moment.round
        first = here if here > DEFAULT_ROUNDS else 1
        for number, value in ((self.first, first), (self.last, first + DEFAULT_ROUNDS - 1)):
            number.blockSignals(True)
            if number.maximum() != max(1, steps):
                number.setMaximum(max(1, steps))
            if not self._range_chosen:
                number.setValue(value)
            number.blockSignals(False)
        first, last = sorted((self.first.value(), self.last.value()))
        return range(first, last + 1) if steps else None

    def _recorder(self) -> partial[WebPage]:
        workspace, text = self._workspace, self._workspace.try_it.text
        if self._lesson and self.what.value == "lesson":
            return partial(lesson_page, self._lesson)
        subject = workspace.subject
        if isinstance(subject, OpenedTokenizer):
            return partial(_import_page, subject.name, subject.final, text)
        run = subject.run
        return partial(timeline_page, run.document.name, run.timeline, self._rounds(), text)

    def _refresh(self) -> None:
        is_course = self.what.value == "course"
        self._about.setText(_ABOUT_COURSE if is_course else _ABOUT)
        self._sources.setVisible(is_course)
        if is_course:
            self._show_course()
        else:
            self._show_page()
        self.preview.setVisible(bool(self.preview.toPlainText()))

    def _show_course(self) -> None:
        files = self._lesson_files
        course = self._course.get(files, None, partial(course_of, files, None))
        self._made, self._made_course = None, course
        self._range.hide()
        self._built_in.setVisible(bool(files))
        say(self.warning, self._course.problem)
        self.save.setEnabled(course is not None)
        self.preview.show_text(course.corpus_preview[:4000] if course else "")
        if course is None:
            self.contents.setText("" if self._course.problem else "Making the pages…")
        else:
            whose = (
                "your lessons' captions, texts and corpora" if files else "none of your own text"
            )
            self.contents.setText(f"The folder gets {course.summary}. It contains {whose}.")

    def _show_page(self) -> None:
        workspace, record = self._workspace, self._recorder()
        of_subject = record.func is not lesson_page
        self._range.setVisible(record.func is timeline_page and workspace.subject.final.step > 1)
        waits = of_subject and workspace.run_state is RunState.UNDER_WAY
        made = None if waits else self._page.get(record.args, None, partial(_made, record))
        problem = "" if waits else self._page.problem
        say(self.warning, problem or (workspace.run_warning if of_subject else ""))
        self.save.setEnabled(made is not None)
        if made and self.focusWidget() is self.close_button:  # Qt put it there meanwhile
            self.save.setFocus()
        if made is None:
            doing = "Waiting for the training to end…" if waits else "Making the page…"
            self.contents.setText("" if problem else doing)
        elif made is not self._made:
            size = file_size(len(made.data))
            self.contents.setText(f"The file has {size}. It contains {made.page.contents}.")
            typed = workspace.try_it.text if of_subject else ""
            has_corpus = workspace.subject.run or not of_subject
            texts = made.page.corpus_preview if has_corpus else "", typed
            self.preview.show_text("\n\n".join(filter(None, texts))[:4000])
        self._made, self._made_course = made, None

    def _save(self) -> None:
        if course := self._made_course:
            mode = QFileDialog.FileMode.Directory
            choose_files(
                self, "Save the course into a folder", partial(self._store_course, course), mode
            )
        elif made := self._made:
            stem = "".join(c if c.isalnum() else "-" for c in Path(made.page.title).stem).strip("-")
            store = partial(self._store, made.data)
            choose_target(self, "Save the web page", f"{stem or 'page'}.html", store)

    def _store_course(self, course: Course, folders: list[Path]) -> None:
        [folder], notify = folders, self._workspace.notify
        self._writer.save(
            folder,
            lambda job: course.write(folder, job.commit),
            lambda _: notify(f"Saved the course. Open index.html in {folder.name} to take it."),
            targets=[folder / name for name in course.files],
        )
        self.accept()

    def _store(self, data: bytes, path: Path) -> None:
        self._writer.save_bytes(path, lambda _: data)
        self.accept()
