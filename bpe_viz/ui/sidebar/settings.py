"""The training settings, as a form. What cannot work is explained beside its field."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel, QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import limits
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.settings import DEFAULT_MERGES, PRESETS, Settings, preset_of
from bpe_viz.core.text.splitting import DROPPING_SPLITS, PATTERNS
from bpe_viz.core.ties import TIE_RULES
from bpe_viz.reading.document import fits_editor
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.titles import SPLIT_TITLES
from bpe_viz.ui.widgets.controls import Choice, Number, button, checkbox, field
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label, say, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, grid, row, scrolling
from bpe_viz.ui.widgets.panel import Panel

_ALPHABETS = {"value": "256 bytes", "gpt2": "256 bytes, GPT-2's order", "chars": "Characters"}
_TIES = {name: rule.title for name, rule in TIE_RULES.items()}
_PRESETS = {name: name for name in PRESETS} | {"custom": "Custom"}
_MORE = "Special tokens, end-of-word marker"
_TYPING_PAUSE_MS = 500  # the 3 of 32000 is not meant
_MOST = 2**31 - 1


class SettingsPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        self._shown: Settings | None = None
        self.problems: dict[str, QLabel] = {}
        self.typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.typing.timeout.connect(self._apply)

        self.preset = Choice("Preset", _PRESETS, self._use_preset).narrow(6)
        self.alphabet = Choice("Start from", _ALPHABETS, self._choose).narrow(6)
        self.split = Choice("Split text", SPLIT_TITLES, self._choose).narrow(6)
        self.pattern = field("Pattern", r"\w+|\S")
        self.tie = Choice("Break ties", _TIES, self._choose).narrow(6)
        self.amount = Number("Stop at", 0, _MOST)
        self.unit = Choice("Unit", {"merges": "merges", "vocab_size": "tokens"}, self._choose)
        self.min_count = Number("Minimum count", 1, _MOST)
        self.specials = Editor("Special tokens", fits_editor)
        self.specials.setPlaceholderText("one on each line")
        self.marker = field("End-of-word marker", "none")
        self.marker.setMinimumWidth(40)
        self.attach = checkbox("Attached", lambda _: self._apply())
        self.more = button(_MORE, self.outdate, "link")
        self.more.setCheckable(True)
        self._grid = grid(10, 6)
        self._titles: dict[str, QLabel] = {}
        self._lay_out()

        for number in (self.amount, self.min_count):
            number.lineEdit().textEdited.connect(lambda: self.typing.start())
            number.stepped.connect(self._apply)
            number.editingFinished.connect(self._finish_typing)
        for text in (self.pattern, self.marker):
            text.textEdited.connect(lambda: self.typing.start())
            text.editingFinished.connect(self._finish_typing)
        self.specials.edited.connect(lambda: self.typing.start())
        self.specials.overflowed.connect(self._refuse_specials)
        workspace.training.typing_must_end.connect(self._finish_typing)
        self.follow(workspace.training.asked, workspace.training.problem_changed)

    def _lay_out(self) -> None:
        add = self._add
        add("preset", "Preset", self.preset, "Settings that reproduce a tool or a textbook")
        add("alphabet", "Start from", self.alphabet, "The base symbols that merges build on")
        add(
            "split", "Split text", self.split, "How text is cut into words. Merges never cross them"
        )
        add("pattern", "Pattern", self.pattern, "A regular expression that matches one word")
        add("tie", "Break ties", self.tie, "Which pair wins when several have the top count")
        size = frame(row((self.amount, 1), self.unit, spacing=5))
        add("size", "Stop at", size, "A number of merges, or base + merges + special tokens")
        add("min_count", "Min. count", self.min_count, "Stop when no pair occurs this often")
        self._grid.addLayout(row(self.more, STRETCH), self._grid.rowCount(), 0, 1, 2)
        add("specials", "Special", self.specials, "Texts that are never counted, split or merged")
        self._marking = frame(row((self.marker, 1), self.attach))
        add(
            "end_of_word",
            "Marker",
            self._marking,
            "Ends each word. Needs characters and whitespace",
        )
        self.attach.setToolTip(tip("Glue the marker to a word's last character"))
        self.form = frame(column(self._grid, STRETCH, margins=(14, 0, 12, 8)))
        title = row(label("Training", "title"), margins=(14, 0, 0, 0))
        self.area = scrolling(self.form)
        self.setLayout(column(title, (self.area, 1), margins=(0, 11, 2, 3)))

    def _add(self, name: str, title: str, control: QWidget, hint: str) -> None:
        at = self._grid.rowCount()
        self._titles[name], self.problems[name] = (
            label(title, "dim"),
            label(role="error", wrap=True),
        )
        for widget in (self._titles[name], control):
            widget.setToolTip(tip(hint))
        self._grid.addWidget(self._titles[name], at, 0)
        self._grid.addWidget(control, at, 1)
        self._grid.addWidget(self.problems[name], at + 1, 0, 1, 2)

    def refresh(self) -> None:
        training = self.workspace.training
        if training.settings != self._shown:
            self._fill(training.settings)
        culprit, message = training.problem or ("", "")
        culprit = {"merges": "size", "vocab_size": "size", "attach_marker": "end_of_word"}.get(
            culprit, culprit
        )
        for name, problem in self.problems.items():
            say(problem, (message if name == culprit else ""))
        self.preset.show_value(preset_of(training.settings) or "custom")
        more = self.more.isChecked() or culprit in ("specials", "end_of_word")
        self.more.setText(f"{'▾' if more else '▸'} {_MORE}")
        self.specials.setFixedHeight(self.appearance.style.px(36) + 16)
        for name, widget, shown in (
            ("pattern", self.pattern, self.split.value == "pattern"),
            ("specials", self.specials, more),
            ("end_of_word", self._marking, more),
        ):
            widget.setVisible(shown)
            self._titles[name].setVisible(shown)

    def _fill(self, settings: Settings) -> None:
        self._shown = settings
        self.typing.stop()
        self.alphabet.show_value("chars" if settings.alphabet == "chars" else settings.byte_order)
        self.split.show_value("pattern" if settings.pattern else settings.split)
        self.pattern.setText(settings.pattern or "")
        self.tie.show_value(settings.tie)
        self.unit.show_value("vocab_size" if settings.vocab_size else "merges")
        merges = DEFAULT_MERGES if settings.merges is None else settings.merges
        self.amount.setValue(min(settings.vocab_size or merges, _MOST))
        self.min_count.setValue(min(settings.min_count, _MOST))
        self.specials.show_text("\n".join(settings.specials))
        self.marker.setText(settings.end_of_word or "")
        self.attach.setChecked(settings.attach_marker)
        self.more.setChecked(bool(settings.specials or settings.end_of_word))

    def _use_preset(self, name: str) -> None:
        training = self.workspace.training
        training.finish_typing()
        now = training.settings
        if name in PRESETS:
            kept = {"merges": now.merges, "vocab_size": now.vocab_size, "specials": now.specials}
            try:
                settings = Settings.preset(name, **kept)
            except SettingsError as error:
                self.workspace.notify(f"The preset {name} was not applied. {error}")
            else:
                self._shown = None
                training.refuse_form(None)
                training.ask(settings=settings)
        self.outdate()

    def _refuse_specials(self) -> None:
        self.workspace.notify(
            "Nothing was pasted: the special tokens may hold 1 MB, in lines of up to "
            f"{limits.EDITABLE_LINE:,} characters."
        )

    def _choose(self, _: str) -> None:
        """A marker goes when its alphabet or split does, and a pattern starts from the last."""
        before = self.workspace.training.settings
        takes_marker = self.alphabet.value == "chars" and self.split.value in DROPPING_SPLITS
        if before.end_of_word and not takes_marker:
            self.marker.clear()
        if self.split.value == "pattern" and not self.pattern.text():
            self.pattern.setText(PATTERNS[before.split])
            self.pattern.setCursorPosition(0)
        self._apply()

    def _finish_typing(self) -> None:
        if self.typing.isActive():
            self._apply()

    def _apply(self) -> None:
        self.typing.stop()
        training, alphabet, custom = (
            self.workspace.training,
            self.alphabet.value,
            self.split.value == "pattern",
        )
        by_size = self.unit.value == "vocab_size"
        try:
            self._shown = replace(
                training.settings,
                alphabet="chars" if alphabet == "chars" else "bytes",
                byte_order="value" if alphabet == "chars" else alphabet,
                split="gpt2" if custom else self.split.value,
                pattern=self.pattern.text() if custom else None,
                tie=self.tie.value,
                merges=None if by_size else self.amount.value(),
                vocab_size=self.amount.value() if by_size else None,
                min_count=self.min_count.value(),
                specials=[line for line in self.specials.text.split("\n") if line],
                end_of_word=self.marker.text() or None,
                attach_marker=self.attach.isChecked() and bool(self.marker.text()),
            )
        except SettingsError as error:
            training.refuse_form(error)
        else:
            training.refuse_form(None)
            if self._shown != training.settings:
                training.ask(settings=self._shown)
        self.outdate()
