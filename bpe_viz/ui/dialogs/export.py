"""Exporting the vocabulary: each format with what it is for, and what it cannot hold."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QRadioButton, QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.formats import table
from bpe_viz.formats.base import CannotExport, Export
from bpe_viz.project.exporting import store_export
from bpe_viz.ui.dialogs.base import Dialog, choose_files, choose_target, code_box, message
from bpe_viz.ui.widgets.controls import Segments, button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, grid, row

_JOB = "export-formats"


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Export the vocabulary", 740)
        self._workspace = workspace
        self._snapshots = {"final": workspace.final, "step": workspace.snapshot}
        self._exports: dict[str, Export] = {}
        self.step = Segments(
            {
                "final": f"Final: {workspace.final.size:,} tokens",
                "step": f"At step {workspace.snapshot.step:,}: {workspace.snapshot.size:,} tokens",
            }
        )
        self.step.buttons["step"].setVisible(not workspace.snapshot.is_final)
        if workspace.tab == "measure" and workspace.snapshot.step:  # a size was just chosen
            self.step.show_value("final" if workspace.snapshot.is_final else "step")
        listed = grid(14, 5)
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
        self.loader = code_box("Python that loads it", lines=7)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.loader.text), "link")
        code = row(label("Load it in Python", "title"), STRETCH, copy)
        self.lay_out(
            row(self.step, STRETCH),
            listed,
            self.caveats,
            code,
            self.loader,
            buttons={"Export…": self._choose},
        )
        for choice in self.formats.values():
            choice.toggled.connect(lambda: self._show())
        self.step.chosen.connect(lambda: self._survey())
        self.finished.connect(lambda: workspace.jobs.drop(_JOB))
        self._survey()

    @property
    def _name(self) -> str:
        return next(name for name, choice in self.formats.items() if choice.isChecked())

    def _survey(self) -> None:
        """Only writing a format tells whether it fits, so a job writes each."""
        self._exports = {}
        for name, reason in self.reasons.items():
            reason.setText(table.FORMATS[name].purpose)
        names = sorted(table.FORMATS, key=lambda name: name != self._name)
        work = partial(self._write_each, self._snapshots[self.step.value], names)
        self._workspace.jobs.submit(_JOB, work, lambda _: None)
        self._show()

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
                self.formats["json"].setChecked(True)
        self._show()

    def _show(self) -> None:
        exported = self._exports.get(self._name)
        export = self.buttons["Export…"]
        export.setEnabled(exported is not None)
        if exported and self.focusWidget() not in self.formats.values():
            export.setFocus()
        whole = "This format holds everything that encoding needs."
        self.caveats.setText(" ".join(exported.caveats) or whole if exported else "Preparing…")
        self.loader.show_text(
            table.loader(exported, table.FORMATS[self._name].filename) if exported else ""
        )

    def _choose(self) -> None:
        exported = self._exports[self._name]
        if "" in exported.files:
            choose_target(
                self,
                "Export the vocabulary",
                table.FORMATS[self._name].filename,
                partial(self._store, exported),
            )
            return

        def into(paths: list[Path]) -> None:
            store = partial(self._store, exported, paths[0])
            if there := [name for name in exported.files if (paths[0] / name).exists()]:
                message(
                    self,
                    "Replace?",
                    f"{paths[0]} already has {' and '.join(there)}.",
                    {"Replace": store},
                    "Cancel",
                )
            else:
                store()

        choose_files(self, "Export into a folder", into, QFileDialog.FileMode.Directory)

    def _store(self, exported: Export, path: Path) -> None:
        workspace, size = self._workspace, self._snapshots[self.step.value].size
        copy = (
            "Copy the Python that loads it",
            lambda: QApplication.clipboard().setText(table.loader(exported, path)),
        )
        workspace.jobs.save(
            path,
            lambda _: store_export(exported, path),
            lambda: workspace.notify(f"Exported {size:,} tokens to {path.name}.", copy),
        )
        self.accept()
