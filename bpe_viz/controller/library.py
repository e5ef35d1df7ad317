"""The tokenizers beside the user's own run, and the texts that they are measured on."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from PySide6.QtCore import QObject, Signal

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.project.project_file import MOST_COMPARED, NamedTokenizer


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(other for other in chain([name], numbered) if other not in taken)


class TokenizerLibrary(QObject):
    changed = Signal()
    switched = Signal()  # another tokenizer is the active one
    left_out = Signal(object)  # an entry that found the comparison full

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: list[NamedTokenizer] = []
        self.compared: list[NamedTokenizer | None] = [None]  # None is the user's run
        self.active: NamedTokenizer | None = None
        self.last_active: NamedTokenizer | None = None
        self.texts: list[HeldOut] = []

    def add(self, entry: NamedTokenizer, replacing: NamedTokenizer | None = None) -> NamedTokenizer:
        """Add a tokenizer under a name of its own. It joins the comparison if there is room."""
        same = (other for other in self.entries if entry.remote and other.remote == entry.remote)
        if old := replacing if replacing in self.entries else next(same, None):
            self.remove(old)
        entry = replace(entry, name=_unused(entry.name, {other.name for other in self.entries}))
        self.entries.append(entry)
        self.compare(entry, True)
        return entry

    def remove(self, entry: NamedTokenizer) -> None:
        if self.last_active is entry:
            self.last_active = None
            self.activate(None)
        self.entries.remove(entry)
        self.compare(entry, False)

    def compare(self, entry: NamedTokenizer | None, wanted: bool) -> None:
        kept = [other for other in self.compared if other is not entry]
        is_full = wanted and len(kept) == MOST_COMPARED
        chosen = [*kept, entry] if wanted and not is_full else kept
        self.compared = [other for other in (None, *self.entries) if other in chosen]
        self.changed.emit()
        if is_full:
            self.left_out.emit(entry)

    def swap(self, old: NamedTokenizer, new: NamedTokenizer | None) -> None:
        """Let `new` take the place of `old` in the comparison."""
        if new is None or new in self.entries:
            self.compare(old, False)
            self.compare(new, True)

    def activate(self, entry: NamedTokenizer | None) -> None:
        self.active, self.last_active = entry, entry or self.last_active
        self.switched.emit()

    def set_texts(self, texts: Sequence[HeldOut]) -> None:
        self.texts = list(texts)
        self.changed.emit()

    def add_texts(self, added: Sequence[HeldOut]) -> None:
        """A file that is read again replaces its old text. Any other gets a name of its own."""
        texts = self.texts
        for text in added:
            texts = [
                old for old in texts if old != text and not (old.files and old.files == text.files)
            ]
            names = {old.name for old in texts}
            name = text.name
            if name in names and len(text.files) == 1:
                name = f"{text.files[0].parent.name}/{name}"
            texts.append(replace(text, name=_unused(name, names)))
        self.set_texts(texts)

    def restore(
        self,
        entries: Sequence[NamedTokenizer],
        compared: Sequence[NamedTokenizer | None],
        texts: Sequence[HeldOut],
    ) -> None:
        self.entries, self.compared, self.last_active = list(entries), list(compared), None
        self.activate(None)
        self.set_texts(texts)
