"""The menus that open, compare and remove tokenizers and held-out texts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.controller.files.importer import Importer
from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.controller.session import Session
from bpe_viz.project.importing.opening import WELL_KNOWN
from bpe_viz.teaching.lessons.samples import translations
from bpe_viz.ui.widgets.controls import menu_item


def download_title(importer: Importer, remote: str, title: str) -> str:
    return f"{title} (download)" if importer.would_download(remote) else title


# In these two menus the entries that can download come first, so that they never move under
# the pointer when a tokenizer is added or removed.


def fill_open_menu(
    session: Session, from_file: Callable[[], object], from_hub: Callable[[], object], menu: QMenu
) -> None:
    importer, library = session.importer, session.workspace.library
    for remote, name in WELL_KNOWN.items():
        menu_item(menu, download_title(importer, remote, name), partial(importer.use, remote))
    menu_item(menu, "From Hugging Face (download)…", from_hub)
    menu_item(menu, "From a file…", from_file)
    if loaded := [entry for entry in library.entries if entry.tokenizer]:
        menu.addSeparator()
        for entry in (None, *loaded):
            title = entry.name if entry else "Your run"
            menu_item(menu, title, partial(library.activate, entry), entry is library.active)


def fill_compare_menu(
    session: Session, from_file: Callable[[], object], from_hub: Callable[[], object], menu: QMenu
) -> None:
    importer, library = session.importer, session.workspace.library
    menu_item(menu, "Pin this run", session.workspace.pin_run)
    for remote, name in WELL_KNOWN.items():
        title = download_title(importer, remote, f"Add {name}")
        menu_item(menu, title, partial(importer.use, remote, show=False))
    menu_item(menu, "Add from Hugging Face (download)…", from_hub)
    menu_item(menu, "Add from a file…", from_file)
    menu.addSeparator()
    for entry in (None, *library.entries):
        title, compared = entry.name if entry else "Your run", entry in library.compared
        menu_item(menu, title, partial(library.compare, entry, not compared), compared)
    if library.entries:
        menu.addSeparator()
        for entry in library.entries:
            menu_item(menu, f"Remove {entry.name}", partial(library.remove, entry))


def fill_texts_menu(
    library: TokenizerLibrary, from_file: Callable[[], object], menu: QMenu, *, bundled: bool
) -> None:
    def add_item(text: HeldOut) -> None:
        if text in library.texts:
            rest = [other for other in library.texts if other != text]
            menu_item(menu, text.name, partial(library.set_texts, rest), ticked=True)
        else:
            menu_item(menu, text.name, partial(library.add_texts, [text]), ticked=False)

    menu_item(menu, "From a file…", from_file)
    own = [text for text in library.texts if text not in translations()]
    for text in own:
        add_item(text)
    if bundled and len(own) > 1:
        parallel = all(text.parallel for text in own)
        marked = [
            replace(text, parallel=not parallel) if text in own else text for text in library.texts
        ]
        title = "These say the same, in different languages"
        menu_item(menu, title, partial(library.set_texts, marked), ticked=parallel)
    if bundled:
        menu.addSeparator()
        menu.addAction("A short paragraph, model-translated").setEnabled(False)
        for text in translations():
            add_item(text)
