"""The menu that adds and removes held-out texts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.project.lessons import languages
from bpe_viz.ui.widgets.controls import menu_item


def fill_texts_menu(
    library: TokenizerLibrary, from_file: Callable[[], object], bundled: bool, menu: QMenu
) -> None:
    def toggle(name: str, text: str) -> None:
        kept = [other for other in library.texts if other[0] != name]
        library.set_texts(kept if len(kept) < len(library.texts) else [*kept, (name, text)])

    menu_item(menu, "From a file…", from_file)
    held = dict(library.texts)
    for name, text in held.items():
        if name not in languages():
            menu_item(menu, name, partial(toggle, name, text), ticked=True)
    if bundled:
        menu.addSeparator()
        menu.addAction("A short paragraph, model-translated").setEnabled(False)
        for name, text in languages().items():
            menu_item(menu, name, partial(toggle, name, text), ticked=name in held)
