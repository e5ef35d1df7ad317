"""Nothing reaches the network by a slip. The only server here is our own, on loopback."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton

from bpe_viz.project.importing import downloads
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.ui.dialogs.downloads import allowed_hosts
from tests.support.server import publish, serving


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as running:
        publish(running, "openai-community/gpt2", tmp_path)
        publish(running, "me/open", tmp_path)
        yield running


def button_named(parent, text):
    return next(made for made in parent.findChildren(QPushButton) if made.text() == text)


def titles(menu):
    menu.aboutToShow.emit()
    return [action.text() for action in menu.actions()]


def names(app):
    return [entry.name for entry in app.workspace.library.entries if entry.tokenizer]


def from_file_menu(app):
    app.menu("File", "Open tokenizer", "GPT-2 (download)")


def from_toolbar(app):
    app.menu(button_named(app.window.toolbar, "Open tokenizer"), "GPT-2 (download)")


def from_compare_menu(app):
    app.menu(app.tab("compare").tokenizers, "Add GPT-2 (download)")


def from_invitation(app):
    app.click(button_named(app.tab("compare"), "Add GPT-2 (download)"))


def from_project(app):
    app.workspace.library.add(NamedTokenizer("GPT-2", None, "hf:openai-community/gpt2"))
    app.click(button_named(app.tab("compare"), "Download"))


def from_lesson(app):
    app.lesson("beside-gpt2")
    app.press("Ctrl+Right")
    app.settle()
    app.fill(app.window.lesson.field, "not recorded")
    app.settle()
    app.click(button_named(app.window.lesson, "Download GPT-2"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "ask",
    [from_file_menu, from_toolbar, from_compare_menu, from_invitation, from_project, from_lesson],
)
def test_every_way_to_a_download_is_marked_and_asks_first(app, server, ask):
    ask(app)
    assert server.host in app.dialog_text
    assert server.requests == []
    app.answer("Download")
    assert names(app) == ["GPT-2"]
    assert "/openai-community/gpt2/resolve/main/tokenizer.json" in server.requests
    assert bool(app.workspace.library.active) == (ask in (from_file_menu, from_toolbar))


@pytest.mark.slow
@pytest.mark.parametrize("key", ["Return", "Enter", "Space", "Esc"])
def test_a_stray_key_says_no(app, server, key):
    from_file_menu(app)
    assert "GPT-2" in app.dialog_text
    app.press(key)
    app.settle()
    assert (app.dialogs, server.requests, allowed_hosts()) == ([], [], [])
    from_file_menu(app)
    app.answer("Download")
    assert names(app) == ["GPT-2"]


@pytest.mark.slow
def test_a_yes_is_remembered_for_that_host_alone(windows, server, monkeypatch):
    first = windows()
    from_file_menu(first)
    first.answer("Download")
    app = windows()
    app.session.importer.open("hf:me/open")
    app.settle()
    assert (app.dialogs, names(app)) == ([], ["me/open"])
    monkeypatch.setattr(downloads, "ADDRESS", f"http://localhost:{server.server_port}")
    server.requests.clear()
    app.session.importer.open("cl100k_base")
    assert f"localhost:{server.server_port}" in app.dialog_text
    assert server.requests == []


def test_downloads_that_wait_together_get_one_question_a_host(app, server, monkeypatch):
    monkeypatch.setattr(downloads, "ADDRESS", f"http://localhost:{server.server_port}")
    for remote in ("hf:me/open", "cl100k_base", "hf:openai-community/gpt2", "o200k_base"):
        app.session.importer.open(remote, show=False)
    app.settle()
    for _ in range(2):
        assert len(app.dialogs) == 1
        app.answer("Download" if server.host in app.dialog_text else "Cancel")
    assert (app.dialogs, sorted(names(app))) == ([], ["GPT-2", "me/open"])
    assert not [path for path in server.requests if path.endswith(".tiktoken")]


@pytest.mark.slow
def test_the_hub_dialog_names_the_host_and_counts_as_a_yes(app, server):
    app.menu("File", "Open tokenizer", "From Hugging Face")
    assert server.host in app.dialog_text
    app.fill(app.dialog.findChild(QLineEdit), "me/open")
    app.answer("Download")
    from_file_menu(app)
    assert (app.dialogs, names(app)) == ([], ["me/open", "GPT-2"])


@pytest.mark.slow
def test_offline_explains_and_asks_nothing_and_cached_files_open(windows, server, monkeypatch):
    app = windows()
    app.session.importer.open("hf:openai-community/gpt2", online=True)  # as the command line does
    app.settle()
    assert (app.dialogs, names(app)) == ([], ["GPT-2"])
    server.requests.clear()
    monkeypatch.setenv("BPE_VIZ_OFFLINE", "1")
    app = windows()
    app.session.importer.open("cl100k_base")
    assert "BPE_VIZ_OFFLINE" in app.dialog_text
    app.answer("Close")
    app.menu("File", "Open tokenizer", "From Hugging Face")
    app.fill(app.dialog.findChild(QLineEdit), "me/open")
    app.answer("Open")
    assert "me/open has not been downloaded" in app.dialog_text
    assert "BPE_VIZ_OFFLINE" in app.dialog_text
    app.answer("Close")
    assert titles(button_named(app.window.toolbar, "Open tokenizer").menu())[0] == "GPT-2"
    app.menu("File", "Open tokenizer", "GPT-2")
    assert (names(app), server.requests, allowed_hosts()) == (["GPT-2"], [], [])


@pytest.mark.slow
def test_open_tokenizers_never_move_the_entries_above_them(app, tmp_path):
    in_file_menu = next(m for m in app.window.findChildren(QMenu) if m.title() == "Open &tokenizer")
    in_toolbar = button_named(app.window.toolbar, "Open tokenizer").menu()
    menus = {in_file_menu: 5, in_toolbar: 5, app.tab("compare").tokenizers.menu(): 6}
    before = {menu: titles(menu)[:fixed] for menu, fixed in menus.items()}
    assert [sum("(download)" in title for title in found) for found in before.values()] == [4, 4, 4]
    app.drop(tmp_path / "tokenizer.json")
    app.workspace.pin_run()
    from_file_menu(app)
    app.answer("Download")
    for menu, fixed in menus.items():
        expected = [title.replace("GPT-2 (download)", "GPT-2") for title in before[menu]]
        assert titles(menu)[:fixed] == expected
        assert {"Your run", tmp_path.name, "GPT-2"} <= set(titles(menu)[fixed:])
    gpt2 = app.workspace.library.active
    app.menu(in_toolbar, "Your run")
    app.menu(in_toolbar, "GPT-2")
    assert app.workspace.library.active is gpt2


def test_a_lessons_download_button_stays_where_it_is(app):
    app.lesson("beside-gpt2")
    places = []
    while not app.session.lessons.answered:
        app.press("PgDown")
        app.fill(app.window.lesson.field, "not recorded")
        app.settle()
        fetch = button_named(app.window.lesson, "Download GPT-2")
        if fetch.isVisible():
            places.append(fetch.mapTo(app.window, QPoint()).toTuple())
    assert len(places) > 1
    assert len(set(places)) == 1


@pytest.mark.slow
def test_once_it_is_downloaded_a_lesson_shows_gpt2_to_a_clicker(app, server):
    from_lesson(app)
    app.answer("Download")
    app.click(app.window.lesson.leave)
    app.settle()
    assert names(app) == []
    server.requests.clear()
    app.lesson("beside-gpt2")
    app.press("PgDown")
    app.settle()
    assert (names(app), server.requests) == (["GPT-2"], [])
    assert not app.window.lesson.fetch.isVisible()
