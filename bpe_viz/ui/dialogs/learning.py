"""Small dialogs for learners: decoding ids, a worksheet, going to a round."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpe_viz.analysis.worksheet import exercise
from bpe_viz.controller.jobs import Job
from bpe_viz.controller.session import Session
from bpe_viz.controller.typing_history import Typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.spelling import escaped
from bpe_viz.core.wording import plural
from bpe_viz.project.atomic import write_folder
from bpe_viz.reading.document import fits_editor
from bpe_viz.reading.literals import parse_ids
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.dialogs.base import Dialog, choose_target, code_box
from bpe_viz.ui.pictures.worksheet import worksheet
from bpe_viz.ui.widgets.controls import Number, checkbox
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, row
from bpe_viz.ui.widgets.strip import TokenStrip

_MOST_SHOWN = 20_000  # bytes


class DecodeDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(parent, "Decode ids", 560)
        self._workspace = workspace
        self.ids = Editor("Ids", fits_editor)
        self.ids.setPlaceholderText("Paste ids, such as 104 105 or [104, 105]")
        self.ids.setFixedHeight(appearance.style.px(76))
        self.strip = TokenStrip(workspace, appearance, "Their tokens")
        self.text = code_box("Decoded text", lines=4)
        self.problem = label(role="error", wrap=True)
        self._which = which = label(role="dim")
        use = self.closing(lambda: workspace.bring_back(Typed(self.text.text, None, False)))
        self.lay_out(
            which,
            self.ids,
            self.strip,
            self.text,
            self.problem,
            buttons={"Put it in Try it": use},
            close="Close",
        )
        self.ids.edited.connect(self._decode)
        self.ids.overflowed.connect(
            lambda: self.problem.setText("That is too much to paste here. Use bpe-viz decode.")
        )
        self.ids.setFocus()
        workspace.try_it.encoded.connect(self._decode)
        self._decode()

    def _decode(self) -> None:
        typed, snapshot = self.ids.text, self._workspace.typing_snapshot
        self._which.setText(f"With the try-it field's vocabulary of {snapshot.size:,} tokens.")
        try:
            ids = parse_ids(typed)
            data, problem = snapshot.decode(ids), ""
        except BpeVizError as error:
            ids, data, problem = [], b"", str(error)
        if len(data) > _MOST_SHOWN:
            problem = f"Only the first {plural(_MOST_SHOWN, 'byte')} are shown."
        self.problem.setText(problem)
        self.strip.show_tokens(snapshot, ids)
        self.text.show_text(escaped(data[:_MOST_SHOWN]))
        self.buttons["Put it in Try it"].setEnabled(bool(ids))


class WorksheetDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Make a worksheet")
        self._workspace, self._writer = session.workspace, session.writer
        self.seed = Number("Seed", 0, 999_999, 1)
        self.tie_free = checkbox("No ties", lambda _: None, "Every round has one clear winner")
        self.tie_free.setChecked(True)
        what = (
            "Five words with counts, and five rounds of BPE to do by hand, whichever algorithm "
            "Training is set to. The same seed gives the same exercise. The answer key is a "
            "second PDF, saved beside the first."
        )
        options = row(label("Seed", "dim"), self.seed, 10, self.tie_free, STRETCH)
        self.lay_out(label(what, wrap=True), options, buttons={"Save…": self._choose})

    def _choose(self) -> None:
        choose_target(self, "Save the worksheet", f"worksheet-{self.seed.value()}.pdf", self._store)

    def _store(self, path: Path) -> None:
        workspace, seed, tie_free = self._workspace, self.seed.value(), self.tie_free.isChecked()
        key = f"{path.stem}-answers.pdf"

        def work(job: Job) -> None:
            sheet = partial(
                worksheet,
                exercise(seed, tie_free),
                f"Seed {seed}" + (", no ties" if tie_free else ""),
            )
            write_folder(path.parent, {path.name: sheet(False), key: sheet(True)}, job.commit)

        self._writer.save(
            path,
            work,
            lambda _: workspace.notify(f"Saved {path.name} and {key}."),
            targets=[path, path.with_name(key)],
        )
        self.accept()


def go_to_round(parent: QWidget, workspace: Workspace) -> Dialog:
    dialog, playback = Dialog(parent, "Go to a round", 300), workspace.playback
    number = Number("Round", 0, playback.rounds, playback.moment.round)
    go = dialog.closing(lambda: playback.go_to_round(number.value()))
    dialog.lay_out(row((number, 1), label(f"of {playback.rounds:,}", "dim")), buttons={"Go": go})
    number.setFocus()
    number.selectAll()
    return dialog
