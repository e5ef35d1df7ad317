"""Small dialogs for learners: decoding ids, a worksheet, going to a round."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.controller.typing_history import Typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.corpus.document import fits_editor
from bpe_viz.files.atomic import write_folder
from bpe_viz.files.literals import parse_ids
from bpe_viz.paint.pictures.worksheet import worksheets
from bpe_viz.teaching import worksheet
from bpe_viz.ui.dialogs.common import Dialog, choose_target, code_box, form_of
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice, Number, button, checkbox
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import row
from bpe_viz.ui.widgets.strip import IdStrip

_MOST_SHOWN = 20_000  # bytes


class DecodeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, appearance: Appearance) -> None:
        super().__init__(parent, "Decode ids", 560)
        self._workspace = workspace = session.workspace
        self.ids = Editor("Ids", fits_editor)
        self.ids.setPlaceholderText("Paste ids, such as 104 105 or [104, 105]")
        self.ids.setFixedHeight(appearance.style.px(76))
        self.strip = IdStrip(workspace, appearance, "Their tokens")
        self.text = code_box("Decoded text", lines=4)
        self.problem = label(role="error", wrap=True)
        self._which = label(role="dim")
        self.use = button("Put it in Try it", self.closing(self._use))
        self.lay_out(
            self._which,
            self.ids,
            self.strip,
            self.text,
            self.problem,
            buttons=[self.use],
            close="Close",
        )
        self.ids.edited.connect(self._decode)
        self.ids.overflowed.connect(
            lambda: self.problem.setText("That is too much to paste here. Use bpe-viz decode.")
        )
        self.ids.setFocus()
        workspace.try_it.encoded.connect(self._decode)
        self._decode()

    def _use(self) -> None:
        typed = Typed(self.text.text, document=None, worth_a_question=False)
        self._workspace.typing.bring_back(typed)

    def _decode(self) -> None:
        typed, snapshot = self.ids.text, self._workspace.navigation.snapshot_in(Tab.ENCODE)
        self._which.setText(
            f"These ids are looked up in Try it's vocabulary of {snapshot.size:,} tokens."
        )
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
        self.use.setEnabled(bool(ids))


class WorksheetDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Make a worksheet")
        self._workspace, self._writer = session.workspace, session.writer
        sources = {
            "own": "Built-in English words",
            "corpus": f"Words of {shortened(self._workspace.training.document.name)}",
        }
        self.words = Choice("Words", sources, lambda _: None)
        self.copies = Number("Sheets", 1, 9999, 1)
        self.rounds = Number("Rounds", 1, worksheet.MOST_ROUNDS, worksheet.ROUNDS)
        self.seed = Number("Seed", 0, 999_999, 1)
        self.tie_free = checkbox(
            "Avoid ties", lambda _: None, "Choose words that give each round one clear winner"
        )
        self.tie_free.setChecked(True)
        what = (
            "Each sheet has a few words with counts, rounds of BPE on characters to do by hand, "
            "and a new word to encode. No two sheets are alike, and the same seed gives the same "
            "ones. Their answer keys are a second PDF, saved beside the first."
        )
        controls = self.words, self.copies, self.rounds, self.seed
        form = form_of(*((each.accessibleName(), each) for each in controls), ("", self.tie_free))
        self.lay_out(label(what, wrap=True), form, buttons=[button("Save…", self._choose)])

    def _choose(self) -> None:
        choose_target(self, "Save the worksheet", f"worksheet-{self.seed.value()}.pdf", self._store)

    def _store(self, path: Path) -> None:
        workspace, seed, tie_free = self._workspace, self.seed.value(), self.tie_free.isChecked()
        workspace.training.finish_typing()
        document = workspace.training.document if self.words.value == "corpus" else None
        settings = Settings.preset("characters", merges=self.rounds.value())
        key, copies = f"{path.stem}-answers.pdf", self.copies.value()

        def work(job: Job) -> str:
            words = (
                worksheet.short_words(document.corpus()[0], job)
                if document
                else worksheet.OWN_WORDS
            )
            sheets = worksheet.exercises(words, settings, copies, seed, tie_free, job)
            files = {name: worksheets(sheets, seed, name == key, job) for name in (path.name, key)}
            write_folder(path.parent, files, job.commit)
            return worksheet.summary(sheets)

        self._writer.save(
            path,
            work,
            lambda summary: workspace.notify(f"Saved {path.name} and {key}: {summary}."),
            targets=[path, path.with_name(key)],
        )
        self.accept()


def go_to_round(parent: QWidget, workspace: Workspace) -> None:
    dialog, playback = Dialog(parent, "Go to a round", 300), workspace.playback
    number = Number("Round", 0, playback.rounds, playback.moment.round)

    def go_there() -> None:
        if workspace.navigation.is_whole:  # an opened tokenizer has rounds only in its Merges tab
            workspace.navigation.go_to(Tab.TRAIN)
        playback.go_to_round(number.value())

    go = button("Go", dialog.closing(go_there))
    dialog.lay_out(row((number, 1), label(f"of {playback.rounds:,}", "dim")), buttons=[go])
    number.setFocus()
    number.selectAll()
    dialog.open()
