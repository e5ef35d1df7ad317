"""The Compare tab: which tokenizers take part, and three views of them."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.project.importing.hub import GPT2
from bpe_viz.ui.compare.same_text import SameText
from bpe_viz.ui.compare.tokens_per_text import TokensPerText
from bpe_viz.ui.compare.two_vocabularies import TwoVocabularies
from bpe_viz.ui.compare.verdict import VerdictStrip
from bpe_viz.ui.compare.view import implied_base
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments, button, menu_button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, banner, column, row
from bpe_viz.ui.widgets.library_menus import download_title, fill_compare_menu, fill_texts_menu
from bpe_viz.ui.widgets.panel import Panel

_VIEWS = {"text": "Same text", "texts": "Tokens per text", "vocabularies": "Two vocabularies"}


class ComparePanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance)
        self._importer = session.importer
        self.views = Segments(_VIEWS)
        self.same_text = SameText(workspace, appearance)
        self.per_text = TokensPerText(workspace, appearance)
        self.vocabularies = TwoVocabularies(workspace, appearance)
        self.verdict = VerdictStrip(workspace, appearance)
        self.vocabularies.paired.connect(self.verdict.judge)
        self._stack = QStackedWidget()
        for view in (self.same_text, self.per_text, self.vocabularies):
            self._stack.addWidget(view)
        self.texts = menu_button(
            "Your texts",
            partial(fill_texts_menu, workspace.library, self.requester("add-texts"), bundled=False),
        )
        from_file, from_hub = self.requester("compare-file"), self.requester("compare-hub")
        self.tokenizers = menu_button(
            "Tokenizers",
            partial(fill_compare_menu, session, from_file, from_hub),
            "Choose up to four tokenizers to compare",
        )
        self.pin = button(
            "Pin this run",
            workspace.pin_run,
            "link",
            "Keep a copy of this run, to compare it with the next one after you change a setting",
        )
        self.add_gpt2 = button("Add GPT-2", partial(self._fetch, GPT2), "link")
        lonely = label("A comparison needs a second tokenizer.", "note", wrap=True)
        open_file = button("Open a file…", from_file, "link")
        self.invitation = banner(lonely, self.add_gpt2, self.pin, open_file, padding=5)
        self.missing = label(role="note", wrap=True)
        download = button("Download", self._fetch_missing, "link")
        self.download = banner(self.missing, download, padding=5)
        self.setLayout(
            column(
                row(self.views, STRETCH, self.texts, self.tokenizers),
                self.invitation,
                self.download,
                self.verdict,
                (self._stack, 1),
                margins=(18, 10, 16, 6),
            )
        )
        self.views.chosen.connect(lambda view: workspace.navigation.go_to(Tab.COMPARE, view))
        self.follow(
            workspace.library.changed, workspace.navigation.changed, workspace.subject_changed
        )

    def refresh(self) -> None:
        library = self.workspace.library
        if self.workspace.navigation.view in _VIEWS:
            self.views.show_value(self.workspace.navigation.view)
        self._stack.setCurrentIndex(list(_VIEWS).index(self.views.value))
        self.texts.setVisible(self.views.value == "texts")
        missing = [entry.name for entry in library.entries if entry.tokenizer is None]
        # One banner at a time, so that neither pushes the other's download about.
        is_lonely = len(library.compared) < 2 and not implied_base(self.workspace)
        self.invitation.setVisible(is_lonely and not missing)
        if self.views.value == "vocabularies":
            self.vocabularies.outdate()  # it tells the verdict which two are on show
        else:
            self.verdict.judge(None)
        self.verdict.setVisible(len(self.verdict.compared()[0]) > 1 and self.views.value != "texts")
        self.add_gpt2.setText(download_title(self._importer, GPT2, "Add GPT-2"))
        self.download.setVisible(bool(missing))
        self.missing.setText(f"Not downloaded yet: {', '.join(missing)}.")

    def pictures(self) -> list[Picture]:
        views = {"text": self.same_text, "texts": self.per_text, "vocabularies": self.vocabularies}
        return views[self.views.value].pictures()

    def _fetch(self, remote: str) -> None:
        self._importer.use(remote, show=False)

    def _fetch_missing(self) -> None:
        for entry in self.workspace.library.entries:
            if entry.tokenizer is None and entry.remote:
                self._fetch(entry.remote)
