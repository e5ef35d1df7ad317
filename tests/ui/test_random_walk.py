"""Seeded random use of the real window.

For a longer walk, BPE_VIZ_WALK sets the number of actions, and BPE_VIZ_SEEDS the seeds, as "3 4 5".
"""

import io
import os
import random
from collections import Counter
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication
from sentencepiece import SentencePieceTrainer

from bpe_viz import Settings, load, save, train, verify
from bpe_viz.api.tokenizer import Tokenizer, snapshot_of
from bpe_viz.controller.navigation import Tab
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.core.training.merging.training import train_corpus
from bpe_viz.teaching.lessons.lessons import catalogue
from bpe_viz.teaching.lessons.samples import sample
from bpe_viz.ui.dialogs.export import ExportDialog
from bpe_viz.ui.dialogs.manual import ManualDialog
from bpe_viz.ui.dialogs.shrink import ShrinkDialog
from bpe_viz.ui.widgets.controls import Choice
from tests.support.chats import CHATML, chat_model_file
from tests.support.data import AWKWARD, PROSE
from tests.support.driver import buttons_of
from tests.support.gguf import gguf, keys_of
from tests.support.waiting import pump

ACTIONS = int(os.environ.get("BPE_VIZ_WALK", 200))
SEEDS = [int(seed) for seed in os.environ.get("BPE_VIZ_SEEDS", "1 2").split()]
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
    "Ctrl+J",
    "Ctrl+J",
    "Ctrl+B",
    "Ctrl+L",
    "Ctrl+T",
    "Ctrl+Left",
    "F11",
    "Esc",
    "Ctrl+Right",
    "Tab",
    "Down",
    "Return",
]


def small_unigram():
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(PROSE.splitlines()),
        model_writer=model,
        vocab_size=400,
        hard_vocab_limit=False,
        byte_fallback=True,
        minloglevel=2,
    )
    return model.getvalue()


class Walker:
    def __init__(self, app, seed, folder):
        self.app, self.random = app, random.Random(seed)
        save(train(PROSE, Settings(specials=["<b>"])).tokenizer(), folder / "tokenizer.json")
        save(train(PROSE, Settings.preset("subword-nmt")).tokenizer(), folder / "a.codes")
        pieces = ["[UNK]", "[CLS]", "[SEP]", "the", "a", "##a", "##b", "low", "##er"]
        (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
        (folder / "pieces.model").write_bytes(small_unigram())
        (folder / "long.txt").write_text(PROSE * 9)
        (folder / "broken.json").write_text('{"added_tokens": [')
        self.chat_model = chat_model_file(folder / "chat.json", rag="{{ bos_token }}" + CHATML)
        small = train(PROSE, Settings(merges=30, specials=["<b>"])).tokenizer()
        (folder / "chat.gguf").write_bytes(
            gguf(keys_of(small) | {"tokenizer.chat_template": CHATML})
        )
        (folder / "no-split.gguf").write_bytes(gguf(keys_of(small, pre=None)))
        self.files = sorted(folder.iterdir())
        self.out = folder / "out"
        self.out.mkdir()
        self.typed = set()  # what the user has typed, and not typed over
        self.made = Counter()
        self.errands = []
        for field in (app.corpus.editor, app.window.try_it.field):
            self.watch(field)

    def watch(self, field):
        shown = [field.text, field.text]  # before and after the last change
        # A document tells of a change before its editor does.
        field.document().contentsChange.connect(lambda *_: shown.append(field.text))

        def edited(text):
            self.typed.discard(next((old for old in reversed(shown) if old != text), None))
            self.typed.update([text] if text.strip() else [])

        field.edited.connect(edited)

    def any_of(self, kind, within=None):
        within = within or self.app.window.centralWidget()
        found = [w for w in within.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return self.random.choice(found) if found else None

    def key(self):
        self.app.press(self.random.choice(KEYS))

    def wait(self):
        self.app.advance(self.random.random() * 4)

    def button(self):
        made = self.any_of(QAbstractButton)
        asks_network = made and any(word in made.text() for word in ("GPT-2", "Download"))
        if made is self.app.corpus.tabulate:  # an edit, which the editor can undo
            self.typed.discard(self.app.corpus.editor.text)
        if made and not asks_network and not (hasattr(made, "menu") and made.menu()):
            self.app.click(made)

    def point(self, view=None):
        view = view or self.any_of(QAbstractScrollArea)
        at = QPointF(self.random.random() * view.width(), self.random.random() ** 2 * view.height())
        self.app.click(view, at)

    def setting(self, within=None):
        if choice := self.any_of(Choice, within):
            choice.setCurrentIndex(self.random.randrange(choice.count()))
            choice.activated.emit(choice.currentIndex())

    def edit(self):
        app = self.app
        fields = (
            app.corpus.editor,
            app.window.try_it.field,
            app.settings.specials,
            app.settings.marker,
            *(row.content for row in app.window.try_it.form.rows[:2]),
        )
        if shown := [field for field in fields if field.isVisible()]:
            field = self.random.choice(shown)
            text = self.random.choice(TEXTS)
            self.made["edits"] += 1
            if text and field in fields[:2]:
                text += f" {self.made['edits']}"  # so that no two are alike
            app.fill(field, text)
            app.press("Esc")

    def in_mid_job(self):
        """Start a training, and at once save, open, export or enter a lesson."""
        training = self.app.workspace.training
        training.ask(settings=replace(training.settings, tie=self.random.choice(list(TIE_RULES))))
        self.random.choice([self.save, self.open, self.export, self.lesson])()

    def save(self):
        self.made["saves"] += 1
        self.app.session.store.save(self.out / f"{self.random.randrange(3)}.bpeviz", overwrite=True)

    def open(self):
        self.app.drop(
            self.random.choice([*self.files, *sorted(self.out.glob("*.bpeviz"))]), wait=False
        )

    def lesson(self):
        self.app.session.lessons.open(self.random.choice(list(catalogue())))

    def command(self, name):
        self.app.window.commands.run(name)
        pump()

    def settled(self):
        """Wait for the jobs, and say whether none of them has asked or reported anything."""
        self.app.settle()
        return not self.app.dialogs

    def stray_from_a_page(self):
        """Whatever the reader does on a lesson's page, Ctrl+L brings its moment back."""
        app, lessons = self.app, self.app.session.lessons
        if not lessons.lesson or self.random.random() < 0.5:
            self.lesson()
        if not (self.settled() and lessons.lesson):
            return
        lessons.turn_to(self.random.randrange(len(lessons.lesson.pages)))
        self.settled()
        app.window.grab()
        for _ in range(3):
            self.random.choice([self.key, self.wait, self.point, lessons.explore])()
            self.dismiss()
        if self.settled() and lessons.lesson:
            self.command("resume")
            app.settle()
            assert app.window.lesson.isVisible()
            assert not lessons.has_left_the_moment

    def ask_why(self):
        strip = self.app.window.try_it.strip
        if strip.isVisible() and len(strip.ids):
            strip.mark(self.random.randrange(len(strip.ids)))
            strip.setFocus()
            self.app.press("Return")
            self.settled()
            self.app.window.grab()

    def chat(self):
        app, panel = self.app, self.app.window.try_it
        if not panel.mode.isVisible():
            app.drop(self.chat_model)
        if self.settled() and panel.mode.isVisible():
            app.click(panel.mode.buttons["chat"])
            self.edit()
            self.check()

    def replay_merges(self):
        self.open()
        if self.settled():
            self.command("train")
            self.app.press(self.random.choice(["Space", "Shift+Right", "End"]))
            self.wait()

    def compare(self):
        """The verdict is that of the two tokenizers that it names."""
        app, workspace = self.app, self.app.workspace
        app.session.importer.open(self.random.choice(self.files), show=False)
        workspace.navigation.go_to(Tab.COMPARE, "text")
        verdict = app.window.tabs.panel(Tab.COMPARE).verdict
        if self.settled() and verdict.isVisible():
            named = verdict.compared()[0]
            pair = [Tokenizer(named[at][1]) for at in verdict._chosen or verdict.usual_pair(named)]
            if not workspace.library.texts:
                assert verdict.try_it.isVisible() != verify(*pair).agree

    def score(self):
        """Pin the run, so that Measure's scorecard has several rows."""
        self.app.workspace.pin_run()
        self.command("measure")
        self.settled()

    def shrink(self):
        self.command("shrink")
        self.app.settle()
        if not (len(self.app.dialogs) == 1 and isinstance(dialog := self.app.dialog, ShrinkDialog)):
            return
        self.setting(dialog)
        self.app.settle()
        if dialog.start.isEnabled():
            field = dialog.size_field
            field.setValue(size := self.random.randint(field.minimum(), field.maximum()))
            self.app.answer("Shrink")
            assert self.app.workspace.subject.final.size <= size

    def parity(self):
        self.app.session.opener.use(sample("parity"))

    def cross_spaces(self):
        self.command("across-spaces")

    def read_help(self):
        self.command(self.random.choice(["tutorial", "guide", "glossary"]))
        if isinstance(dialog := self.app.dialog, ManualDialog):  # a job may have asked something
            self.point(dialog.text)

    def resize(self):
        usual = self.random.randint(900, 1500), self.random.randint(600, 950)
        self.app.window.resize(*self.random.choice([usual, usual, (1024, 640), (640, 420)]))
        self.command(self.random.choice(["zoom-in", "zoom-out", "zoom-reset", "zoom-reset"]))

    def errand(self):
        """Do one of the jobs that take several steps, which single keys would seldom find."""
        if not self.errands:
            self.errands = [
                self.stray_from_a_page,
                self.ask_why,
                self.chat,
                self.replay_merges,
                self.compare,
                self.score,
                self.shrink,
                self.parity,
                self.cross_spaces,
                self.read_help,
            ]
            self.random.shuffle(self.errands)
        self.errands.pop()()
        self.dismiss()

    def export(self):
        """What lands on disk is the run on show, with a warning if that is stale."""
        app, workspace, path = self.app, self.app.workspace, self.out / "export.json"
        app.press("Ctrl+E")
        app.settle()
        if not (len(app.dialogs) == 1 and isinstance(app.dialog, ExportDialog)):
            return
        dialog = app.dialog
        app.click(dialog.formats["json"])
        measured = workspace.subject.final.earlier(workspace.navigation.measured_step)
        offered = {
            "final": workspace.subject.final,
            "step": workspace.navigation.snapshot,
            "measured": measured,
        }
        shown = offered[dialog.step.value].finished()
        assert dialog.warning.isVisible() == bool(workspace.run_warning)
        app.answer("Export…")
        app.pick(path)
        assert snapshot_of(load(path)).merges == list(shown.merges)
        assert snapshot_of(load(path)).ordinary() == shown.ordinary()
        self.made["exports"] += 1

    def check_typing(self):
        """Each typed text is on show, waits for a lesson to end, or is in the Edit menu."""
        session, typing = self.app.session, self.app.workspace.typing
        projects = session.work.project, session.workspace.capture()
        kept = {text for project in projects for text in (project.document.shown, project.try_it)}
        kept |= {t.document.shown if t.document else t.text for t in typing.replaced}
        assert self.typed <= kept

    def rare(self):
        app, appearance = self.app, self.app.window.appearance
        self.random.choice(
            [
                self.open,
                self.open,
                self.lesson,
                lambda: appearance.set_spelling(
                    self.random.choice(list(type(appearance.spelling)))
                ),
                self.resize,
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
            self.in_mid_job: 3,
        }
        self.random.choices(list(kinds), list(kinds.values()))[0]()
        self.dismiss()

    def dismiss(self):
        pump()
        while popup := QApplication.activePopupWidget():
            popup.close()
        if dialogs := self.app.dialogs:
            discard = buttons_of(dialogs[-1]).get("Discard")
            discard.click() if discard else dialogs[-1].reject()
        if not self.app.dialogs:
            self.app.activate()

    def check_chat(self):
        try_it = self.app.workspace.try_it
        for message in try_it.conversation.messages:
            assert f"{message['role']}\n{message['content']}<|im_end|>" in try_it.shown_text
        snapshot = self.app.workspace.navigation.snapshot_in(Tab.ENCODE)
        ids = snapshot.encode_ids(try_it.shown_text)
        assert list(try_it.result.ids) == try_it.result.template.around(ids)

    def check(self):
        app, workspace = self.app, self.app.workspace
        app.settle()
        app.window.grab()  # so that every painter on show runs
        training, history = workspace.training, workspace.subject.history
        assert (
            workspace.navigation.snapshot.step
            == app.playback.moment.step
            <= workspace.subject.final.step
        )
        if history and not history.forced_rounds and history.stop != "cancelled":
            again = train_corpus(training.result.document.corpus()[0], history.settings)
            assert again.vocabulary.merges == workspace.subject.final.vocabulary.merges
        assert app.window.tabs.warning.isVisibleTo(app.window.tabs) == bool(workspace.run_warning)
        if history and not workspace.run_warning:
            assert (training.result.document, training.result.history.settings) == (
                training.document,
                training.settings,
            )
        if workspace.library.active and not workspace.subject.run:
            assert workspace.try_it.result.tokenizer is workspace.subject.final
        if workspace.try_it.in_chat:
            self.check_chat()
        elif app.window.try_it.isVisible():
            text = app.window.try_it.field.text
            ids = workspace.navigation.snapshot_in(Tab.ENCODE).encode_ids(
                text, workspace.try_it.special
            )
            template = workspace.subject.final.vocabulary.template
            assert app.ids == (template.around(ids) if workspace.try_it.with_template else ids)
        if app.corpus.isVisible():
            assert app.corpus.editor.text == training.document.shown
        if workspace.stage.pruning:
            assert workspace.stage.pruning.frame.timeline.final is workspace.subject.final
        else:
            assert app.train.stage.stage.page.frame.snapshot is workspace.subject.final


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_view_always_matches_the_run(app, seed, tmp_path, monkeypatch):
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    walker = Walker(app, seed, tmp_path)
    for done in range(ACTIONS):
        walker.errand() if done % 15 == 7 else walker.act()
        walker.check_typing()
        if done % 10 == 9:
            walker.check()
    assert min(walker.made[kind] for kind in ("edits", "saves", "exports")) > 0
    app.workspace.training.retrain()  # the fixture closes the window in mid-job
    assert app.workspace.jobs.busy
