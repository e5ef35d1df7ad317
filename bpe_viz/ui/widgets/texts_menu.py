"""The menu that adds and removes held-out texts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.teaching.lessons.lessons import translations
from bpe_viz.ui.widgets.controls import menu_item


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
    for text in library.texts:
        if text not in translations():
            add_item(text)
    if bundled:
        menu.addSeparator()
        menu.addAction("A short paragraph, model-translated").setEnabled(False)
        for text in translations():
            add_item(text)
