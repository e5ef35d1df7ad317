"""Exporting the vocabulary: each format with what it is for, and what it cannot hold."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QRadioButton, QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.controller.training import RunState
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import steps_taken
from bpe_viz.core.text.words import sample_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats import table
from bpe_viz.formats.common.base import Export
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.project.exporting.destination import NeedsForce
from bpe_viz.project.exporting.storing import Request, export
from bpe_viz.ui.dialogs.common import Dialog, choose_files, choose_target, code_box, message
from bpe_viz.ui.widgets.controls import Segments, button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, frame, grid, row, scrolling
from bpe_viz.ui.widgets.panel import RunBanner

_JOB = "export-formats"
_TITLE_BAR = 30  # pixels


class ExportDialog(Dialog):
    """The dialog follows the run. While that is being trained, nothing can be exported."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export the vocabulary", 900)
        self._workspace = workspace = session.workspace
        self._session = session
        workspace.training.finish_typing()
        self._snapshot: Snapshot | None = None  # the tokenizer that `_exports` were written from
        self._exports: dict[str, Export] = {}
        self._chosen: Path | None = None  # where to write as soon as the export is ready
        self.step = Segments({"final": "", "step": "", "measured": ""})
        self._measured: Snapshot | None = None
        navigation = workspace.navigation
        is_measuring = navigation.tab is Tab.MEASURE and not navigation.is_whole
        if is_measuring and navigation.snapshot.step:  # that size is on show
            self.step.show_value("step")
        elif workspace.navigation.measured_step:
            self.step.show_value("measured")
        self.warning = RunBanner(workspace)
        self.stop = button("Stop here", workspace.cancel, "link", "Keep the rounds so far")
        listed = grid(14, 5)
        listed.setContentsMargins(0, 0, 4, 0)
        self.formats = {name: QRadioButton(each.title) for name, each in table.FORMATS.items()}
        self.reasons = {
            name: label(each.purpose, "small", wrap=True) for name, each in table.FORMATS.items()
        }
        for at, (name, choice) in enumerate(self.formats.items()):
            listed.addWidget(choice, at, 0)
            listed.addWidget(self.reasons[name], at, 1)
        next(iter(self.formats.values())).setChecked(True)
        self.caveats = label(role="note", wrap=True)
        self.caveats.setMinimumHeight(2 * self.fontMetrics().height())
        vocabulary = workspace.subject.final.vocabulary
        has_embedding_code = vocabulary.old_ids or vocabulary.first_new is not None
        self.loader = code_box("Python that loads it", lines=12 if has_embedding_code else 7)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.loader.text), "link")
        code = row(label("Load it in Python", "title"), STRETCH, copy)
        self.start = button("Export…", self._choose)
        self.new_folder = button("Into a new folder…", self._name_target)
        formats = scrolling(frame(listed))
        formats.resize(self.minimumWidth(), 0)  # or its first height would be for narrower lines
        self.lay_out(
            row(self.step, self.stop, STRETCH),
            self.warning,
            (formats, 1),
            self.caveats,
            code,
            self.loader,
            buttons=[self.start, self.new_folder],
        )
        for choice in self.formats.values():
            choice.toggled.connect(lambda: self._show())
        for signal in (self.step.chosen, workspace.run_state_changed, workspace.navigation.stepped):
            signal.connect(self._follow)
        self.finished.connect(self._stop)
        self.warning.refresh()
        self._follow()

    def heightForWidth(self, width: int) -> int:
        """The dialog does not outgrow a small window. The list of formats scrolls instead."""
        window = self.parentWidget() or self
        return min(super().heightForWidth(width), window.height() - _TITLE_BAR)

    def _stop(self) -> None:
        for signal in (self._workspace.run_state_changed, self._workspace.navigation.stepped):
            signal.disconnect(self._follow)
        self._workspace.jobs.drop(_JOB)

    def _follow(self) -> None:
        workspace, state = self._workspace, self._workspace.run_state
        final, now = workspace.subject.final, workspace.navigation.snapshot
        titles = {
            RunState.CURRENT: f"Final: {final.size:,} tokens",
            RunState.UNDER_WAY: "Still training…",
            RunState.CUT_SHORT: f"Cancelled at {final.size:,} tokens",
            RunState.STALE: f"Earlier run: {final.size:,} tokens",
        }
        taken = steps_taken(now.step, prunes=bool(final.vocabulary.earlier_models))
        self.step.buttons["final"].setText(titles[state])
        self.step.buttons["step"].setText(f"After {taken}: {now.size:,} tokens")
        waiting = state is RunState.UNDER_WAY
        # An opened tokenizer's timeline rests at its start, which nobody has chosen.
        has_step = not now.is_final and bool(now.step or workspace.subject.run)
        self.step.buttons["step"].setVisible(has_step and not waiting)
        self.stop.setVisible(waiting)
        offered = {"final": final, "step": now} if has_step else {"final": final}
        if measured := self._measured_size():
            offered["measured"] = measured
            self.step.buttons["measured"].setText(f"Chosen in Measure: {measured.size:,} tokens")
        self.step.buttons["measured"].setVisible(measured is not None and not waiting)
        if self.step.value not in offered and not waiting:
            still_there = "step" in offered and 0 < workspace.navigation.measured_step == now.step
            self.step.show_value("step" if still_there else "final")
        wanted = None if waiting else offered[self.step.value]
        if wanted is not self._snapshot:
            self._snapshot = wanted
            self._prepare_exports()
        self._show()

    def _measured_size(self) -> Snapshot | None:
        """The size chosen in Measure, unless one of the other buttons stands for it."""
        final, navigation = self._workspace.subject.final, self._workspace.navigation
        step, known = navigation.measured_step, self._measured
        if not 0 < step < final.step or step == navigation.snapshot.step:
            return None
        if not (known and known.step == step and known.vocabulary is final.vocabulary):
            self._measured = final.earlier(step)
        return self._measured

    @property
    def _name(self) -> str:
        return next(name for name, choice in self.formats.items() if choice.isChecked())

    def _prepare_exports(self) -> None:
        """Only writing a format tells whether it fits, so a job writes each."""
        self._exports = {}
        for name, reason in self.reasons.items():
            reason.setText(table.FORMATS[name].purpose)
            self.formats[name].setEnabled(True)
        if self._snapshot is None:
            self._workspace.jobs.drop(_JOB)
            return
        names = sorted(table.FORMATS, key=lambda name: name != self._name)
        work = partial(self._write_each, self._snapshot, names)
        self._workspace.jobs.submit(_JOB, work, lambda _: None)

    def _write_each(self, snapshot: Snapshot, names: list[str], job: Job) -> None:
        for name in names:
            job.check()
            try:
                job.send(partial(self._take, name, table.write(snapshot, table.FORMATS[name])))
            except CannotExport as error:
                job.send(partial(self._take, name, error))

    def _take(self, name: str, result: Export | CannotExport) -> None:
        self.formats[name].setEnabled(isinstance(result, Export))
        if isinstance(result, Export):
            self._exports[name] = result
        else:
            self.reasons[name].setText(f"Not possible. {result}")
            if name == self._name:
                self._chosen = None
                self.formats["json"].setChecked(True)
        self._show()
        if self._chosen:
            self._store(self._chosen)

    def _show(self) -> None:
        exported = self._exports.get(self._name)
        was_enabled = self.start.isEnabled()
        self.start.setEnabled(exported is not None)
        self.new_folder.setVisible(exported is not None and table.FORMATS[self._name].is_folder)
        if exported and not was_enabled and self.focusWidget() not in self.formats.values():
            self.start.setFocus()
        wait = "Preparing…" if self._snapshot else "The export can be made once training has ended."
        whole = "This format holds everything that encoding needs."
        self.caveats.setText(" ".join(exported.caveats) or whole if exported else wait)
        self.loader.show_text(
            exported.loader_for(table.FORMATS[self._name].filename) if exported else ""
        )

    def _name_target(self) -> None:
        name = table.FORMATS[self._name].filename
        choose_target(self, "Export the vocabulary", name, self._store)

    def _choose(self) -> None:
        if table.FORMATS[self._name].is_folder:
            mode = QFileDialog.FileMode.Directory
            choose_files(self, "Export into a folder", lambda paths: self._store(paths[0]), mode)
        else:
            self._name_target()

    def _store(self, path: Path) -> None:
        """The run may have changed while the file was being chosen."""
        workspace, exported = self._workspace, self._exports.get(self._name)
        if exported is None or self._snapshot is None:
            self._chosen = path
            return
        done = f"Exported {self._snapshot.size:,} tokens to {path.name}. {workspace.run_warning}"
        request = Request(path, table.FORMATS[self._name], inputs=self._session.writer.inputs())
        window = self.parentWidget() or self
        _save(window, self._session, self._snapshot, exported, request, done.rstrip())
        self.accept()


def _save(
    window: QWidget,
    session: Session,
    snapshot: Snapshot,
    exported: Export,
    request: Request,
    done: str,
) -> None:
    """This outlives the dialog, since the export is still tried before anything is replaced."""
    workspace, run = session.workspace, session.workspace.subject.run

    def write(job: Job) -> Export:
        corpus = sample_of(run.history.words) if run else ()
        return export(snapshot, replace(request, corpus=corpus, progress=job), job.commit, exported)

    def written(result: Export) -> None:
        code = exported.loader_for(request.path)
        copy = "Copy the Python that loads it", lambda: QApplication.clipboard().setText(code)
        workspace.notify(" ".join([done, *result.caveats[len(exported.caveats) :]]), copy)

    def failed(error: BpeVizError) -> None:
        if not isinstance(error, NeedsForce):
            workspace.jobs.failed.emit(error)
            return
        forced = replace(request, force=True)
        again = partial(_save, window, session, snapshot, exported, forced, done)
        text = f"{error.reason} If you replace that, it is lost."
        message(window, "Replace?", text, ("Replace", again), enter_closes=True)

    session.writer.save(request.path, write, written, failed)
