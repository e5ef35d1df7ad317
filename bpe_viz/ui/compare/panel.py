"""The Compare tab: which tokenizers take part, and three views of them."""

from functools import partial

from PySide6.QtWidgets import QMenu, QStackedWidget

from bpe_viz.controller.session import Session
from bpe_viz.project.importing import WELL_KNOWN
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.compare.same_text import SameText
from bpe_viz.ui.compare.tokens_per_text import TokensPerText
from bpe_viz.ui.compare.two_vocabularies import TwoVocabularies
from bpe_viz.ui.widgets.controls import Segments, button, menu_button, menu_item
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.texts_menu import fill_texts_menu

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
        self._stack = QStackedWidget()
        for view in (self.same_text, self.per_text, self.vocabularies):
            self._stack.addWidget(view)
        self.texts = menu_button(
            "Your texts",
            partial(fill_texts_menu, workspace.library, self.requester("add-texts"), False),
        )
        self.tokenizers = menu_button("Tokenizers", self._fill_menu, "Choose two to four")
        self.pin = button(
            "Pin this run", workspace.pin_run, "link", "Keep it, then change the settings"
        )
        self.add_gpt2 = button(
            "Add GPT-2", partial(self._fetch, next(iter(WELL_KNOWN))), "link", "Downloaded once"
        )
        lonely = label("A comparison needs a second tokenizer.", "note", wrap=True)
        open_file = button("Open a file…", self.requester("compare-file"), "link")
        self.invitation = frame(
            row((lonely, 1), self.add_gpt2, self.pin, open_file, margins=(10, 5, 6, 5)), "banner"
        )
        self.missing = label(role="note", wrap=True)
        download = button("Download", self._fetch_missing, "link")
        self.download = frame(row((self.missing, 1), download, margins=(10, 5, 6, 5)), "banner")
        self.setLayout(
            column(
                row(self.views, STRETCH, self.texts, self.tokenizers),
                self.invitation,
                self.download,
                (self._stack, 1),
                margins=(18, 10, 16, 6),
            )
        )
        self.views.chosen.connect(lambda view: workspace.navigate("compare", view))
        self.follow(workspace.library.changed, workspace.navigated)

    def refresh(self) -> None:
        library = self.workspace.library
        if self.workspace.view in _VIEWS:
            self.views.show_value(self.workspace.view)
        self._stack.setCurrentIndex(list(_VIEWS).index(self.views.value))
        self.texts.setVisible(self.views.value == "texts")
        self.invitation.setVisible(len(library.compared) < 2)
        missing = [entry.name for entry in library.entries if entry.tokenizer is None]
        self.download.setVisible(bool(missing))
        self.missing.setText(f"Not downloaded yet: {', '.join(missing)}.")

    def _fetch(self, remote: str) -> None:
        self._importer.open(remote, show=False)

    def _fetch_missing(self) -> None:
        for entry in self.workspace.library.entries:
            if entry.tokenizer is None and entry.remote:
                self._fetch(entry.remote)

    def _fill_menu(self, menu: QMenu) -> None:
        library = self.workspace.library
        for entry in (None, *library.entries):
            on = entry in library.compared
            menu_item(
                menu,
                entry.name if entry else "Your run",
                partial(library.compare, entry, not on),
                on,
            )
        menu.addSeparator()
        menu_item(menu, "Pin this run", self.workspace.pin_run)
        for remote, name in WELL_KNOWN.items():
            if all(entry.remote != remote for entry in library.entries):
                menu_item(menu, f"Add {name}", partial(self._fetch, remote))
        menu_item(menu, "Add from a file…", self.requester("compare-file"))
        menu_item(menu, "Add from Hugging Face…", self.requester("compare-hub"))
        if library.entries:
            menu.addSeparator()
            for entry in library.entries:
                menu_item(menu, f"Remove {entry.name}", partial(library.remove, entry))
