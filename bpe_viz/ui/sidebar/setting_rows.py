"""The rows of the settings form: the control for each kind of value, and where a row stands."""

from collections.abc import Callable, Mapping, Set
from itertools import pairwise
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bpe_viz.core.tokenizer.declaring import FormRow, Kind, ListOf, OneOf, Share, Switch, Whole
from bpe_viz.core.tokenizer.settings import SETTINGS
from bpe_viz.ui.widgets.controls import Choice, Number, checkbox, field
from bpe_viz.ui.widgets.labels import label, tip
from bpe_viz.ui.widgets.layouts import STRETCH, frame, grid, row

# A setting that is not named here comes last.
_ORDER = (
    "algorithm", "preset", "score", "alphabet", "split", "pattern", "tie", "merges", "min_count",
    "specials", "bos", "eos", "pad", "pad_to", "end_of_word", "normalize", "max_token_length",
    "max_line_bytes", "coverage", "split_digits",
)  # fmt: skip
_DECLARED = {name: each.row for name, each in SETTINGS.items() if each.row}
_DECLARED["preset"] = FormRow("Preset", "Settings that reproduce a tool or a textbook")
_ROWS = {name: _DECLARED[name] for name in (*_ORDER, *_DECLARED)}
_WIDE = "pattern", "specials"  # these stand under their titles, to have room


class Control(NamedTuple):
    """A widget, with the functions that put a setting's value into it and read it back."""

    widget: QWidget
    show: Callable[[Any], None]
    read: Callable[[], object]


def control_for(kind: Kind, shown: FormRow, chosen: Callable[[object], None]) -> Control:
    """Make the control for a kind of value. A drop-down or a checkbox calls `chosen`."""
    name = shown.label or shown.title
    if isinstance(kind, OneOf):
        titles = shown.choices or {each: each for each in kind.choices}
        choice = Choice(name, titles, chosen).narrow(6)
        return Control(choice, choice.show_value, lambda: choice.value)
    if isinstance(kind, Switch):
        box = checkbox(name, chosen)
        return Control(box, box.setChecked, box.isChecked)
    if isinstance(kind, Whole):
        is_optional = kind.default is None  # then the number below the least stands for None
        number = Number(name, kind.least - is_optional, shown.most)
        number.setSpecialValueText(shown.unset if is_optional else "")
        return Control(
            number,
            lambda value: number.setValue(
                number.minimum() if value is None else min(value, shown.most)
            ),
            lambda: number.value() if number.value() >= kind.least else None,
        )
    line = field(name, "1" if isinstance(kind, Share) else "none")
    if isinstance(kind, Share):
        return Control(
            line,
            lambda share: line.setText("" if share == 1 else repr(share)),
            lambda: _share(line.text()),
        )
    if isinstance(kind, ListOf):
        return Control(
            line,
            lambda items: line.setText(", ".join(items)),
            lambda: line.text().replace(",", " ").split(),
        )
    return Control(line, lambda text: line.setText(text or ""), lambda: line.text() or None)


def _share(text: str) -> float | str:
    """Read a number. Anything else stays a text, so that `Settings` refuses it with a message."""
    try:
        return float(text.replace(",", ".").strip() or 1)
    except ValueError:
        return text


def _tab_stops(control: QWidget) -> list[QWidget]:
    """Return the control, or its children if it is only a frame around several."""
    if control.focusPolicy() != Qt.FocusPolicy.NoFocus:
        return [control]
    return [child for child in control.children() if isinstance(child, QWidget)]


class SettingRows:
    def __init__(self, controls: Mapping[str, QWidget], disclosure: QWidget) -> None:
        self.grid = grid(10, 6)
        self.problems = {name: label(role="error", wrap=True) for name in _ROWS}
        self._titles = {name: label(each.title, "dim") for name, each in _ROWS.items()}
        self._controls, self._disclosure = controls, frame(row(disclosure, STRETCH))
        self._main: Set[str] = set()
        for name, each in _ROWS.items():
            for widget in (self._titles[name], controls[name]):
                widget.setToolTip(tip(each.hint))
        self._place(list(_ROWS), [])

    def _place(self, above: list[str], below: list[str]) -> None:
        """Put each row in its place. A widget that is added to a grid again is moved."""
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
        """Put the main rows above the disclosure, and the others below it."""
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
