"""The rows of the settings form, which can stand above or below its disclosure."""

from collections.abc import Mapping, Set
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bpe_viz.core.settings import NORMALIZERS
from bpe_viz.ui.widgets.labels import label, tip
from bpe_viz.ui.widgets.layouts import STRETCH, frame, grid, row

# In order, each with its title and hint.
_ROWS = {
    "algorithm": ("Algorithm", "How the vocabulary is learned from this corpus"),
    "preset": ("Preset", "Settings that reproduce a tool or a textbook"),
    "score": ("Score", "The winner has the highest count / (left × right), or the highest count"),
    "alphabet": ("Start from", "The base symbols that merges build on, or a tokenizer to continue"),
    "split": ("Split text", "How text is cut into words. No token crosses them"),
    "pattern": ("Pattern", "A regular expression that matches one word"),
    "tie": ("Break ties", "Which pair wins when several lead"),
    "size": ("Stop at", "A number of merges, or of all tokens, special ones included"),
    "min_count": ("Min. count", "A rarer pair is never merged"),
    "specials": ("Special tokens", "Texts that are never counted, split or merged"),
    "bos": ("Start (bos)", "The special token that begins a text"),
    "eos": ("End (eos)", "The special token that ends a text"),
    "pad": ("Padding", "The special token that fills a batch"),
    "pad_to": ("Pad size to", "On export, reserved tokens fill the size up to a multiple of this"),
    "end_of_word": ("Marker", "Ends each word. Needs characters and whitespace"),
    "normalize": ("Normalize", f"Applied in order, with commas between: {', '.join(NORMALIZERS)}"),
    "max_token_length": ("Longest", "The longest token, in base symbols. 0 sets no limit"),
    "max_line_bytes": ("Line limit", "Lines of more bytes are skipped. sentencepiece uses 4,192"),
    "coverage": ("Coverage", "The share of the corpus that the characters with a token make up"),
    "split_digits": ("Digits", "No token holds a digit beside anything else"),
    "byte_fallback": ("Unknown", "Byte fallback: a character without a token is spelled in bytes"),
}

_WIDE = "pattern", "specials"  # under their titles, to have room


def _tab_stops(control: QWidget) -> list[QWidget]:
    """The control itself, or those that it holds side by side."""
    if control.focusPolicy() != Qt.FocusPolicy.NoFocus:
        return [control]
    return [child for child in control.children() if isinstance(child, QWidget)]


class SettingRows:
    def __init__(self, controls: Mapping[str, QWidget], disclosure: QWidget) -> None:
        self.grid = grid(10, 6)
        self.problems = {name: label(role="error", wrap=True) for name in _ROWS}
        self._titles = {name: label(title, "dim") for name, (title, _) in _ROWS.items()}
        self._controls, self._disclosure = controls, frame(row(disclosure, STRETCH))
        self._main: Set[str] = set()
        for name, (_, hint) in _ROWS.items():
            for widget in (self._titles[name], controls[name]):
                widget.setToolTip(tip(hint))
        self._place(list(_ROWS), [])

    def _place(self, above: list[str], below: list[str]) -> None:
        """Adding a widget again moves it."""
        for at, name in (*enumerate(above), *enumerate(below, len(above) + 1)):
            if name in _WIDE:
                self.grid.addWidget(self._titles[name], 3 * at, 0, 1, 2)
                self.grid.addWidget(self._controls[name], 3 * at + 1, 0, 1, 2)
            else:
                self.grid.addWidget(self._titles[name], 3 * at, 0)
                self.grid.addWidget(self._controls[name], 3 * at, 1)
            self.grid.addWidget(self.problems[name], 3 * at + 2, 0, 1, 2)
        self.grid.addWidget(self._disclosure, 3 * len(above), 0, 1, 2)

    def arrange(self, main: Set[str]) -> None:
        """These go above the disclosure, and the others below it."""
        if main == self._main:
            return
        self._main = main
        above = [name for name in _ROWS if name in main]
        below = [name for name in _ROWS if name not in main]
        self._place(above, below)
        control = self._controls.__getitem__
        in_order = *map(control, above), self._disclosure, *map(control, below)
        for earlier, later in pairwise(stop for each in in_order for stop in _tab_stops(each)):
            QWidget.setTabOrder(earlier, later)

    def show_only(self, shown: Set[str]) -> None:
        for name in sorted(_ROWS, key=shown.__contains__):  # hide first, or the form grows
            self._controls[name].setVisible(name in shown)
            self._titles[name].setVisible(name in shown)
