"""Every tab, mode and dialog of the window, each with something in it."""

from pathlib import Path

from bpe_viz.controller.navigation import Tab
from bpe_viz.corpus.document import Document, SourceShare
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import UnknownEncoding
from bpe_viz.project.importing.opening import SplitNotKnown
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.teaching.lessons.samples import sample, translation
from bpe_viz.ui.dialogs.about import crash_dialog
from bpe_viz.ui.dialogs.downloads import consent_dialog, hub_dialog
from bpe_viz.ui.dialogs.mix import MixDialog
from bpe_viz.ui.dialogs.reading import ask, hints_dialog, reopen_dialog
from tests.support.chats import CHATML, chat_model

_RECORDS = Document("a.csv", "", fields=("text", "id"), excerpt=b"id,text\n1,low")
_NO_SPLIT = SplitNotKnown("a.gguf", "Its header does not name its split.", True)
_NOT_UTF8 = UnknownEncoding("a.txt is not UTF-8: line 1 has the byte 0xE9.", "", b"caf\xe9 au lait")


def _vocabulary(app):
    app.press("End")
    app.workspace.selection.select_token(app.workspace.subject.final.model.ids[b" sailor", False])
    app.tab("vocabulary")


def _measure(app):
    app.playback.go_to_round(20)
    app.workspace.library.set_texts([translation(name) for name in ("English", "Hindi")])
    app.tab("measure")


def _compare(view):
    def show(app):
        app.workspace.pin_run()
        app.choose(app.settings.split, "none")
        app.workspace.navigation.go_to(Tab.COMPARE, view)

    return show


def _encoding(app):
    app.workspace.navigation.go_to(Tab.ENCODE, "longest")
    app.settle()
    app.press(*["Shift+Right"] * 2, "Right", "Right")
    app.advance()


def _what_if(app):
    app.click_bar(b"i", b"n")
    app.click(app.window.sidebar.inspector.force)
    app.settle()
    app.click_bar(b"h", b"e")


def _lesson(app):
    app.lesson("beside-gpt2")
    app.press("Ctrl+Right", "Ctrl+Right", "Ctrl+Right", "Ctrl+Right")


def _settings(app):
    app.choose(app.settings.preset, "sennrich")
    app.choose(app.settings.split, "pattern")
    app.enter(app.settings.pattern, "(a")
    app.enter(app.window.try_it.field, "किताब 👩‍👩‍👧 كتاب جديد 本 <b>")
    app.workspace.notify("A long notice. " * 20, ("Change…", print))


def _check(app):
    app.press("Ctrl+K")
    app.fill(app.dialog.editor, "h e\nĠ t\nt h")
    app.answer("Check")


def _decode(app):
    app.press("Ctrl+D")
    app.fill(app.dialog.ids, "270 32 260 226")


def _stale_export(app):
    app.session.opener.use(sample("prose"))
    app.press("Ctrl+E")
    app.workspace.training.retrain()
    app.workspace.cancel()


def _chat(app):
    library = app.workspace.library
    library.activate(library.add(NamedTokenizer("chat", chat_model(CHATML, rag=CHATML))))
    app.workspace.try_it.set_in_chat(True)


def _chat_as_json(app):
    _chat(app)
    app.settle()
    app.click(app.window.try_it.form.as_json)


def _sources(app):
    sources = [SourceShare(Path(name), 100, 100, 1, 100) for name in ("en.txt", "zh.txt")]
    MixDialog(app.window, [each.path for each in sources], ReadOptions(), print, sources).open()


def _parity(app):
    app.session.opener.use(sample("parity"))
    app.settle()
    app.tab("measure")


def _discard(app):
    app.enter(app.corpus.editor, "mine")
    app.press("Ctrl+Q")


SCENES = {
    "train": lambda app: app.press(*["Shift+Right"] * 6, "Left"),
    "vocabulary": _vocabulary,
    "measure": _measure,
    "same-text": _compare("text"),
    "tokens-per-text": _compare("texts"),
    "two-vocabularies": _compare("vocabularies"),
    "encoding": _encoding,
    "code": lambda app: app.press("Ctrl+J", *["Shift+Right"] * 3, "Left"),
    "what-if": _what_if,
    "predict": lambda app: app.press("Shift+Right", "Ctrl+R"),
    "lesson": _lesson,
    "settings": _settings,
    "export": lambda app: app.press("Shift+Right", "Ctrl+E"),
    "stale-export": _stale_export,
    "shrink": lambda app: app.menu("File", "Shrink vocabulary"),
    "picture": lambda app: app.press("Ctrl+P"),
    "share": lambda app: app.press("Ctrl+Shift+E"),
    "check": _check,
    "decode": _decode,
    "worksheet": lambda app: app.menu("Learn", "Make a worksheet"),
    "go-to": lambda app: app.press("Ctrl+G"),
    "shortcuts": lambda app: app.press("F1"),
    "about": lambda app: app.menu("Help", "About"),
    "discard": _discard,
    "reopen": lambda app: reopen_dialog(app.window, _RECORDS, print).open(),
    "which-encoding": lambda app: ask(app.window, _NOT_UTF8, print),
    "hints": lambda app: hints_dialog(app.window, _NO_SPLIT, print).open(),
    "chat": _chat,
    "chat-as-json": _chat_as_json,
    "sources": _sources,
    "parity": _parity,
    "hub": lambda app: hub_dialog(app.window, print).open(),
    "consent": lambda app: consent_dialog(app.window, "GPT-4", "files.example.org").open(),
    "crash": lambda app: crash_dialog(app.window, ZeroDivisionError("division by zero")).open(),
}
