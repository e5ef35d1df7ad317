"""Seeded random use of the real window. BPE_VIZ_WALK sets the number of actions."""

import os
import random

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication

from bpe_viz import Settings, save, train
from bpe_viz.core.bpe.training import train_corpus
from bpe_viz.project.lessons import catalogue
from bpe_viz.ui.widgets.controls import Choice
from tests.support.data import AWKWARD, PROSE
from tests.support.waiting import pump

ACTIONS = int(os.environ.get("BPE_VIZ_WALK", 300))
TEXTS = [
    "",
    "a",
    "aaabdaaabac",
    "low 5\nlower 2\n",
    "<b>R&D <b>R&D",
    AWKWARD,
    PROSE[:700],
    "किताब 🦊🦊",
]
KEYS = [
    "Space",
    "Right",
    "Right",
    "Right",
    "Left",
    "Shift+Right",
    "Shift+Right",
    "Shift+Left",
    "Home",
    "End",
    "]",
    "[",
    "Ctrl+1",
    "Ctrl+1",
    "Ctrl+2",
    "Ctrl+3",
    "Ctrl+4",
    "Ctrl+5",
    "Ctrl+R",
    "Ctrl+F",
    "Ctrl+E",
    "Ctrl+P",
    "Ctrl+D",
    "Ctrl+K",
    "F11",
    "Esc",
    "Ctrl+Right",
    "Tab",
    "Down",
    "Return",
]


class Walker:
    def __init__(self, app, seed, folder):
        self.app, self.random = app, random.Random(seed)
        save(train(PROSE, Settings(specials=["<b>"])).tokenizer(), folder / "tokenizer.json")
        save(train(PROSE, Settings.preset("subword-nmt")).tokenizer(), folder / "a.codes")
        (folder / "long.txt").write_text(PROSE * 9)
        (folder / "broken.json").write_text('{"added_tokens": [')
        self.files = sorted(folder.iterdir())
        self.cancelled = False  # the last training that was asked for

    def any_of(self, kind):
        found = [
            w
            for w in self.app.window.centralWidget().findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def key(self):
        self.app.press(self.random.choice(KEYS))

    def wait(self):
        self.app.advance(self.random.random() * 4)

    def button(self):
        made = self.any_of(QAbstractButton)
        asks_network = made and any(word in made.text() for word in ("GPT-2", "Download"))
        if made and not asks_network and not (hasattr(made, "menu") and made.menu()):
            self.app.click(made)

    def point(self):
        view = self.any_of(QAbstractScrollArea)
        at = QPointF(self.random.random() * view.width(), self.random.random() ** 2 * view.height())
        self.app.click(view, at)

    def setting(self):
        if choice := self.any_of(Choice):
            choice.setCurrentIndex(self.random.randrange(choice.count()))
            choice.activated.emit(choice.currentIndex())

    def edit(self):
        app = self.app
        fields = (
            app.corpus.editor,
            app.window.try_it.field,
            app.settings.specials,
            app.settings.marker,
        )
        field = self.random.choice(fields)
        if field.isVisible():
            app.fill(field, self.random.choice(TEXTS))
            app.press("Esc")

    def rare(self):
        app, appearance = self.app, self.app.window.appearance
        self.random.choice(
            [
                lambda: app.drop(self.random.choice(self.files), wait=False),
                lambda: app.drop(self.random.choice(self.files), wait=False),
                lambda: app.session.lessons.open(self.random.choice(list(catalogue()))),
                lambda: appearance.set_spelling(
                    self.random.choice(list(type(appearance.spelling)))
                ),
                lambda: app.window.resize(
                    self.random.randint(900, 1500), self.random.randint(600, 950)
                ),
                app.workspace.cancel,
            ]
        )()

    def act(self):
        kinds = {
            self.key: 9,
            self.wait: 4,
            self.button: 5,
            self.point: 4,
            self.setting: 2,
            self.edit: 2,
            self.rare: 2,
        }
        self.random.choices(list(kinds), list(kinds.values()))[0]()
        pump()
        while popup := QApplication.activePopupWidget():
            popup.close()
        if dialogs := self.app.dialogs:
            discard = getattr(dialogs[-1], "buttons", {}).get("Discard")
            discard.click() if discard else dialogs[-1].reject()
        if not self.app.dialogs:
            self.app.activate()

    def check(self):
        app, workspace = self.app, self.app.workspace
        app.settle()
        training, history = workspace.training, workspace.history
        assert workspace.snapshot.step == app.playback.moment.step <= workspace.final.step
        if history and not history.forced_rounds and history.stop != "cancelled":
            again = train_corpus(training.result.document.corpus()[0], history.settings)
            assert again.vocabulary.merges == workspace.final.vocabulary.merges
        if not training.problem and not self.cancelled:
            assert (training.result.document, training.result.history.settings) == (
                training.document,
                training.settings,
            )
        if app.window.try_it.isVisible():
            text = app.window.try_it.field.text
            assert app.ids == workspace.typing_snapshot.encode_ids(text, workspace.try_it.special)
        if app.corpus.isVisible():
            assert app.corpus.editor.text == training.document.shown
        assert app.train.stage.stage.page.frame.snapshot is workspace.final


@pytest.mark.parametrize("seed", [1, 2])
def test_the_view_always_matches_the_run(app, seed, tmp_path):
    walker = Walker(app, seed, tmp_path)
    app.workspace.noticed.connect(
        lambda n: "cancelled" in n.text and setattr(walker, "cancelled", True)
    )
    app.workspace.training.asked.connect(lambda: setattr(walker, "cancelled", False))
    for done in range(ACTIONS):
        walker.act()
        if done % 10 == 9:
            walker.check()
    app.workspace.training.retrain()  # the fixture closes the window in mid-job
    assert app.workspace.jobs.busy
