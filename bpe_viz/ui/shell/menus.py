"""The one table of everything that the menus, the toolbar and the keys can do."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.playback import Playback, Speed
from bpe_viz.controller.session import Session
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.spelling import Spelling, printable
from bpe_viz.teaching.lessons.lessons import catalogue
from bpe_viz.teaching.lessons.samples import SAMPLES
from bpe_viz.ui.dialogs.about import about
from bpe_viz.ui.dialogs.check import show_check
from bpe_viz.ui.dialogs.common import Dialog
from bpe_viz.ui.dialogs.export import ExportDialog
from bpe_viz.ui.dialogs.learning import DecodeDialog, WorksheetDialog, go_to_round
from bpe_viz.ui.dialogs.manual import ManualDialog
from bpe_viz.ui.dialogs.script import save_script
from bpe_viz.ui.dialogs.shrink import ShrinkDialog
from bpe_viz.ui.shell.commands import Command, Submenu, Table
from bpe_viz.ui.shell.file_actions import FileActions
from bpe_viz.ui.shell.tabs import TAB_TITLES
from bpe_viz.ui.sidebar.panel import Folding
from bpe_viz.ui.sidebar.starts import can_cross_spaces, continue_across_spaces
from bpe_viz.ui.teaching.panel import done_lessons
from bpe_viz.ui.widgets.appearance import THEMES, Appearance
from bpe_viz.ui.widgets.controls import menu_item
from bpe_viz.ui.widgets.library_menus import fill_open_menu

T = TypeVar("T")

_SPELLINGS = {
    Spelling.TEXT: "Text",
    Spelling.HEX: "Hex",
    Spelling.GPT2: "GPT-2's spelling (Ġthe)",
    Spelling.IDS: "Ids",
}
_EDITING = {
    "undo": ("&Undo", "Ctrl+Z"),
    "redo": ("&Redo", "Ctrl+Shift+Z"),
    "cut": ("Cu&t", "Ctrl+X"),
    "copy": ("&Copy", "Ctrl+C"),
    "paste": ("&Paste", "Ctrl+V"),
    "selectAll": ("Select &all", "Ctrl+A"),
}


def _one_of(titles: Mapping[T, str], now: T, choose: Callable[[T], object], menu: QMenu) -> None:
    for value, title in titles.items():
        menu_item(menu, title, partial(choose, value), value == now)


def _speeds(session: Session, menu: QMenu) -> None:
    playback = session.active_player
    _one_of({each: each.title for each in Speed}, playback.speed, playback.set_speed, menu)


def _spellings(appearance: Appearance, menu: QMenu) -> None:
    _one_of(_SPELLINGS, appearance.spelling, appearance.set_spelling, menu)


def _themes(appearance: Appearance, menu: QMenu) -> None:
    titles = {name: name.title() for name in THEMES}
    _one_of(titles, appearance.theme_name, appearance.set_theme, menu)


def _editing(method: str) -> Command:
    """Return a command that is passed on to the text field that has the focus."""

    def found() -> Callable[[], object] | None:
        return getattr(QApplication.focusWidget(), method, None)

    title, keys = _EDITING[method]
    return Command(method, title, lambda: (act := found()) and act(), keys, found)


def _replaced_typing(workspace: Workspace, menu: QMenu) -> None:
    for typed in reversed(workspace.typing.replaced):
        start = shortened(printable(" ".join(typed.text[:200].split())))
        title = f"{'Corpus' if typed.document else 'Chat' if typed.chat else 'Try it'}: {start}"
        menu_item(menu, title, partial(workspace.typing.bring_back, typed))
    if menu.isEmpty():
        menu.addAction("Nothing was replaced").setEnabled(False)


def _lessons(session: Session, files: FileActions, menu: QMenu) -> None:
    groups, done = {"": menu}, done_lessons()
    for name, lesson in catalogue().items():
        if (group := lesson.group) not in groups:
            groups[group] = menu.addMenu(group)
        start = partial(session.lessons.open, name)
        menu_item(groups[group], lesson.title, start, True if name in done else None)
    menu.addSeparator()
    samples = menu.addMenu("Sample corpora")
    for name, title in SAMPLES.items():
        menu_item(samples, title, partial(files.open_sample, name))


def _share_dialog(window: QWidget, session: Session) -> Dialog:
    from bpe_viz.ui.dialogs.share import ShareDialog  # with all of web/, which a launch can spare

    return ShareDialog(window, session)


def command_table(
    window: QWidget,
    session: Session,
    appearance: Appearance,
    files: FileActions,
    folding: Folding,
    own: Mapping[str, Callable[[], object]],
) -> Table:
    """`own` has the commands that only the window can carry out."""
    workspace = session.workspace
    training, quiz, lessons = workspace.training, workspace.quiz, session.lessons

    list_pairs = partial(workspace.selection.inspect, True)

    def can_inspect() -> bool:
        return workspace.can_inspect

    def in_lesson() -> bool:
        return lessons.lesson is not None

    def playing(act: Callable[[Playback], None]) -> Callable[[], None]:
        return lambda: act(session.active_player)

    def new_corpus() -> None:
        folding.show(True)  # it is typed there
        session.code.show(False)
        own["edit"]()
        files.new_corpus()

    def tab_title(tab: Tab) -> str:
        is_merges = tab is Tab.TRAIN and workspace.navigation.is_whole
        return "Mer&ges" if is_merges else f"&{TAB_TITLES[tab]}"

    def read(page: str) -> None:
        ManualDialog(window, appearance.style, page).show()  # the window stays usable beside it

    def copy_ids() -> None:
        QApplication.clipboard().setText(" ".join(map(str, workspace.try_it.result.ids)))
        workspace.notify("The ids are on the clipboard.")

    def unless_encode_only(make: Callable[[QWidget, Session], Dialog]) -> Callable[[], None]:
        def act() -> None:
            if limitation := workspace.subject.tokenizer.limitation:
                workspace.notify(f"This tokenizer is encode-only: {limitation}.")
            else:
                make(window, session).open()

        return act

    return {
        "&File": [
            Command("new", "&New corpus", new_corpus, "Ctrl+N"),
            Command("open", "&Open corpus…", files.open_corpus, "Ctrl+O"),
            Command("open-folder", "Open &folder as corpus…", files.open_folder),
            Command("open-project", "Open &project…", files.open_project, "Ctrl+Shift+O"),
            Submenu(
                "tokenizers",
                "Open &tokenizer",
                partial(fill_open_menu, session, files.open_tokenizer, files.open_from_hub),
            ),
            Submenu("recent", "Open &recent", files.fill_recent),
            Submenu("unsaved", "Recover &unsaved work", files.fill_unsaved),
            Command(
                "reopen",
                "Reopen with encodin&g…",
                files.reopen,
                enabled=lambda: training.document.paths,
            ),
            Command(
                "sources",
                "Sources and &weights…",
                files.mix_sources,
                enabled=lambda: training.document.sources,
            ),
            None,
            Command("save", "&Save project", files.save, "Ctrl+S"),
            Command("save-as", "Save project &as…", files.save_as, "Ctrl+Shift+S"),
            Command(
                "save-corpus",
                "Save &corpus…",
                files.save_corpus,
                enabled=lambda: training.document.editable or training.document.held,
            ),
            None,
            Command("export", "&Export vocabulary…", unless_encode_only(ExportDialog), "Ctrl+E"),
            Command(
                "shrink",
                "Shrin&k vocabulary…",
                unless_encode_only(partial(ShrinkDialog, appearance=appearance)),
            ),
            Command("script", "Sa&ve as a script…", partial(save_script, window, session)),
            Command("picture", "Save p&icture…", own["picture"], "Ctrl+P"),
            Command(
                "share", "S&hare as a web page…", unless_encode_only(_share_dialog), "Ctrl+Shift+E"
            ),
            None,
            Command("quit", "&Quit", window.close, "Ctrl+Q"),
        ],
        "&Edit": [
            *map(_editing, _EDITING),
            Submenu("typed", "&Bring back typed text", partial(_replaced_typing, workspace)),
            None,
            Command("type", "T&ype in Try it", own["type"], "Ctrl+T"),
            Command("copy-ids", "Copy &ids", copy_ids, "Ctrl+Shift+C"),
            Command(
                "decode",
                "&Decode ids…",
                unless_encode_only(partial(DecodeDialog, appearance=appearance)),
                "Ctrl+D",
            ),
        ],
        "&Play": [
            Command("play", "&Play or pause", playing(Playback.toggle), "Space"),
            Command("next", "Step for&ward", session.forward, "Right PgDown"),
            Command("previous", "Step &back", session.backward, "Left PgUp"),
            Command("next-round", "Next &round", playing(Playback.next_round), "Shift+Right"),
            Command(
                "previous-round", "Previous r&ound", playing(Playback.previous_round), "Shift+Left"
            ),
            Command("start", "To the &start", playing(Playback.to_start), "Home"),
            Command("end", "To the &end", playing(Playback.to_end), "End"),
            Command("go", "&Go to a round…", partial(go_to_round, window, workspace), "Ctrl+G"),
            Command(
                "across-spaces",
                "&Continue across spaces from here",
                partial(continue_across_spaces, workspace),
                enabled=partial(can_cross_spaces, workspace),
            ),
            None,
            Command("faster", "&Faster", lambda: session.active_player.change_speed(1), "]"),
            Command("slower", "S&lower", lambda: session.active_player.change_speed(-1), "["),
            Submenu("speed", "Spee&d", partial(_speeds, session)),
        ],
        "&View": [
            *(
                Command(
                    tab.value,
                    tab_title(tab),
                    partial(workspace.navigation.go_to, tab),
                    f"Ctrl+{at}",
                    title_now=partial(tab_title, tab),
                )
                for at, tab in enumerate(TAB_TITLES, 1)
            ),
            Command("inspect", "&All pairs…", list_pairs, "Ctrl+F", can_inspect),
            None,
            Command(
                "sidebar", "Si&de column", folding.toggle, "Ctrl+B", ticked=lambda: folding.shown
            ),
            Command("code", "C&ode", own["code"], "Ctrl+J", ticked=lambda: session.code.shown),
            Command(
                "present", "&Presentation mode", own["present"], "F11 F5", mac_keys="Ctrl+Meta+F"
            ),
            Submenu("spelling", "&Show tokens as", partial(_spellings, appearance)),
            Submenu("theme", "T&heme", partial(_themes, appearance)),
            Command("zoom-in", "&Larger text", partial(appearance.zoom_by, 1), "Ctrl++ Ctrl+="),
            Command("zoom-out", "Smaller te&xt", partial(appearance.zoom_by, -1), "Ctrl+-"),
            Command("zoom-reset", "&Normal text size", partial(appearance.set_zoom, 1.0), "Ctrl+0"),
            Command(
                "motion",
                "&Reduce motion",
                lambda: appearance.set_reduced_motion(not appearance.reduced_motion),
                ticked=lambda: appearance.reduced_motion,
            ),
        ],
        "&Learn": [
            Submenu("lessons", "&Lessons", partial(_lessons, session, files)),
            Command(
                "next-page", "&Next page of the lesson", lessons.go_on, "Ctrl+Right", in_lesson
            ),
            Command("previous-page", "Previous pa&ge", lessons.go_back, "Ctrl+Left", in_lesson),
            Command("resume", "&Back to the lesson", lessons.resume, "Ctrl+L", in_lesson),
            Command("slides", "Save the lesson as &slides…", own["slides"], "", in_lesson),
            None,
            Command(
                "predict",
                "&Predict the winner",
                lambda: workspace.predict(not quiz.active),
                "Ctrl+R",
                ticked=lambda: quiz.active,
            ),
            Command("force", "&Force another pair…", list_pairs, enabled=can_inspect),
            Command(
                "undo-force",
                "&Undo the last forced round",
                training.undo_force,
                enabled=lambda: training.forced,
            ),
            Command(
                "check",
                "&Check my merges…",
                partial(show_check, window, session, appearance),
                "Ctrl+K",
            ),
            None,
            Command("open-lesson", "&Open a lesson file…", files.open_lesson),
            Command("new-lesson", "New lesson from &this…", files.new_lesson),
            Command(
                "copy-lesson", "&Edit a copy of this lesson…", files.copy_lesson, "", in_lesson
            ),
            Command(
                "worksheet", "Make a &worksheet…", lambda: WorksheetDialog(window, session).open()
            ),
        ],
        "&Help": [
            Command("tutorial", "&Tutorial", partial(read, "tutorial.md")),
            Command("guide", "&User guide", partial(read, "guide.md")),
            Command("glossary", "&Glossary", partial(read, "glossary.md")),
            Command("shortcuts", "&Keyboard shortcuts", own["shortcuts"], "F1"),
            Command("about", "&About bpe-viz", partial(about, window)),
        ],
        "": [
            Command("escape", "Leave a field or a mode", own["escape"], "Esc"),
            Command("notice", "Read the notice", own["notice"]),
            Command("check-copy", "Check a copy", files.check_copy),
            Command("add-texts", "Add texts", files.add_texts),
            Command(
                "compare-file", "Compare with a file", partial(files.open_tokenizer, show=False)
            ),
            Command(
                "compare-hub", "Compare with a repository", partial(files.open_from_hub, show=False)
            ),
        ],
    }
