"""The training settings, as a form. What cannot work is explained beside its field."""

from dataclasses import replace
from typing import Any, cast

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.text.splitting import DROPPING_SPLITS, PATTERNS
from bpe_viz.core.tokenizer.declaring import OneOf
from bpe_viz.core.tokenizer.settings import (
    DEFAULT_MERGES,
    PRESETS,
    ROLES,
    SETTINGS,
    Settings,
    preset_of,
)
from bpe_viz.core.training.history import Stop
from bpe_viz.ui.sidebar import starts
from bpe_viz.ui.sidebar.families import (
    FAMILIES,
    family_of,
    plain_specials,
    rows_of,
    under_preset,
    unusual_rows,
)
from bpe_viz.ui.sidebar.setting_rows import SettingRows, control_for
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice, Number, button, checkbox, field
from bpe_viz.ui.widgets.editor import GrowingEditor
from bpe_viz.ui.widgets.labels import SPLIT_TITLES, label, say, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from bpe_viz.ui.widgets.panel import Panel

_PRESETS = {name: name for name in PRESETS} | {"custom": "Custom"}
_ALGORITHMS = {name: family.title for name, family in FAMILIES.items()}
_MORE = "More settings"
_ROW_OF = {"vocab_size": "merges", "attach_marker": "end_of_word", "base": "alphabet"}
_TYPING_PAUSE_MS = 500  # or typing 32000 would first train to 3
_MOST = 2**31 - 1


class SettingsPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "card")
        self._shown: Settings | None = None
        # The settings that the form was last filled from, and how it read then.
        self._filled = workspace.training.settings
        self._first_reading: list[dict[str, Any]] = []
        self._unusual: set[str] = set()
        self.typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.typing.timeout.connect(self._apply)

        self.algorithm = Choice("Algorithm", _ALGORITHMS, self._use_family).narrow(6)
        self.preset = Choice("Preset", _PRESETS, self._use_preset).narrow(6)
        self.alphabet = Choice("Start from", starts.ALPHABETS, self._use_start).narrow(6)
        self.split = Choice("Split text", SPLIT_TITLES, self._choose).narrow(6)
        self.pattern = GrowingEditor("Pattern", r"\w+|\S")
        self.amount = Number("Stop at", 0, _MOST)
        self.unit = Choice("Unit", {"merges": "merges", "vocab_size": "tokens"}, self._choose)
        self.specials = GrowingEditor("Special tokens", "one on each line", least_lines=2)
        self.marker = field("End-of-word marker", "none")
        self.marker.setMinimumWidth(40)
        self.attach = checkbox("Attached", lambda _: self._apply())
        self.more = button(_MORE, self._disclose, "link")
        self.more.setToolTip(tip("Presets, ties, special tokens and the other settings"))
        self.more.setCheckable(True)
        self._lay_out()

        for number in self.form.findChildren(Number):
            number.lineEdit().textEdited.connect(lambda: self.typing.start())
            number.stepped.connect(self._apply)
            number.editingFinished.connect(self._finish_typing)
        for text in (self.marker, *self.controls.values()):
            if isinstance(text, QLineEdit):
                text.textEdited.connect(lambda: self.typing.start())
                text.editingFinished.connect(self._finish_typing)
        for editor in (self.pattern, self.specials):
            editor.edited.connect(lambda: self.typing.start())
        self.specials.overflowed.connect(self._refuse_specials)
        workspace.training.typing_must_end.connect(self._finish_typing)
        training = workspace.training
        self.follow(training.asked, training.problem_changed, workspace.library.changed)

    def _lay_out(self) -> None:
        # These rows set several settings at once. Every other follows from its declaration.
        self.controls: dict[str, QWidget] = {
            "algorithm": self.algorithm,
            "preset": self.preset,
            "alphabet": self.alphabet,
            "split": self.split,
            "pattern": self.pattern,
            "merges": frame(row((self.amount, 1), self.unit, spacing=5)),
            "specials": self.specials,
            "end_of_word": frame(row((self.marker, 1), self.attach)),
        }
        self._plain = {
            name: control_for(
                each.kind,
                each.row,
                self._choose if isinstance(each.kind, OneOf) else lambda _: self._apply(),
            )
            for name, each in SETTINGS.items()
            if each.kind and each.row and name not in self.controls
        }
        self.controls |= {name: control.widget for name, control in self._plain.items()}
        self._rows = SettingRows(self.controls, self.more)
        self.problems = self._rows.problems
        self.attach.setToolTip(tip("Glue the marker to a word's last character"))
        self.form = frame(column(self._rows.grid, STRETCH, margins=(14, 0, 12, 8)))
        title = row(label("Training", "title"), margins=(14, 0, 0, 0))
        self.area = scrolling(self.form)
        self.setLayout(column(title, (self.area, 1), margins=(0, 11, 2, 3)))

    def refresh(self) -> None:
        training = self.workspace.training
        self.alphabet.offer(starts.start_titles(self.workspace.library, training.settings))
        self.alphabet.disable(starts.HINT)
        if training.settings != self._shown:
            self._fill(training.settings)
        self.split.offer(starts.split_titles(training.settings))
        culprit, message = training.problem or ("", "")
        culprit = _ROW_OF.get(culprit, culprit)
        for name, problem in self.problems.items():
            say(problem, (message if name == culprit else ""))
        self.algorithm.show_value(family_of(training.settings))
        self.preset.show_value(preset_of(training.settings) or "custom")
        (main, behind), more = rows_of(training.settings), self.more.isChecked()
        self.more.setText(f"{'▾' if more else '▸'} {_MORE}")
        self.pattern.fit()
        self.specials.fit()
        self._rows.arrange(main)
        shown = main.union(behind if more else self._unusual, [culprit])
        if self.split.value != "pattern":
            shown.remove("pattern")
        if training.settings.max_line_bytes:  # a setting that drops text is never hidden
            shown.add("max_line_bytes")
        if training.settings.base is not None:
            shown.discard("preset")
        self._rows.show_only(shown)

    def _disclose(self) -> None:
        self._unusual = unusual_rows(self.workspace.training.settings)
        self.outdate()

    def _fill(self, settings: Settings) -> None:
        self._shown = self._filled = settings
        self._unusual = unusual_rows(settings)
        self.typing.stop()
        family = FAMILIES[family_of(settings)]
        self.alphabet.show_value(starts.start_of(settings))
        self.split.offer(starts.split_titles(settings))
        self.split.show_value("pattern" if settings.pattern else settings.split)
        self.pattern.show_text(settings.pattern or "")
        self._fill_size(settings, family.prunes)
        self.specials.show_text("\n".join(plain_specials(settings)))
        self.marker.setText(settings.end_of_word or "")
        self.attach.setChecked(settings.attach_marker)
        for name, control in self._plain.items():
            control.show(getattr(settings, name))
        longest = cast(Number, self.controls["max_token_length"])
        longest.setSpecialValueText("usual" if family.prunes else "no limit")
        self._first_reading = self._reading()

    def _fill_size(self, settings: Settings, prunes: bool) -> None:
        """Unigram takes a number of merges as that many tokens beyond the characters."""
        units = {"merges": "long tokens" if prunes else "merges", "vocab_size": "tokens"}
        if prunes and settings.merges is None:
            del units["merges"]
        self.unit.offer(units)
        self.unit.show_value("vocab_size" if settings.vocab_size else next(iter(units)))
        self.amount.setSpecialValueText("auto" if prunes and settings.merges != 0 else "")
        usual = 0 if prunes else DEFAULT_MERGES
        merges = usual if settings.merges is None else settings.merges
        self.amount.setValue(min(settings.vocab_size or merges, _MOST))

    def _use_family(self, name: str) -> None:
        if name != family_of(self.workspace.training.settings):
            self._use_preset(FAMILIES[name].preset)

    def _use_preset(self, name: str) -> None:
        training = self.workspace.training
        training.finish_typing()
        if name in PRESETS:
            made_all = training.result.history.stop is Stop.MERGES
            try:
                settings = under_preset(name, training.settings, made_all)
            except SettingsError as error:
                self.workspace.notify(f"The preset {name} was not applied. {error}")
            else:
                self._shown = None
                training.refuse_form(None)
                training.ask(settings=settings)
        self.outdate()

    def _use_start(self, key: str) -> None:
        workspace, training = self.workspace, self.workspace.training
        if entry := starts.open_bases(workspace.library, training.settings).get(key):
            self.alphabet.show_value(starts.start_of(training.settings))
            training.finish_typing()
            training.ask(settings=starts.continuing(training.settings, entry))
            workspace.library.activate(None)
        else:
            self._choose(key)

    def _refuse_specials(self) -> None:
        self.workspace.notify(
            "Nothing was pasted: the special tokens may hold 1 MB, in lines of up to "
            f"{limits.EDITABLE_LINE:,} characters."
        )

    def _choose(self, _: object) -> None:
        """Clear what a choice rules out, and start a new pattern from that of the last split."""
        before = self.workspace.training.settings
        takes_marker = self.alphabet.value == "chars" and self.split.value in DROPPING_SPLITS
        if before.end_of_word and not takes_marker:
            self.marker.clear()
        if before.alphabet == "chars" and self.alphabet.value != "chars":
            self._plain["byte_fallback"].show(False)
            self._plain["coverage"].show(1)
        if before.base and self.alphabet.value in ("value", "gpt2"):
            self._plain["coverage"].show(1)
        if before.base and self.alphabet.value != starts.BASE:
            self.split.show_value(Settings().split)
        if self.split.value == "pattern" and not self.pattern.text:
            self.pattern.show_text(PATTERNS.get(before.split, PATTERNS["gpt2"]))
        self._apply()

    def _finish_typing(self) -> None:
        if self.typing.isActive():
            self._apply()

    def _reading(self) -> list[dict[str, Any]]:
        """Read the form as fields of `Settings`, in groups that must change together."""
        alphabet, custom = self.alphabet.value, self.split.value == "pattern"
        amount, marker = self.amount.value(), self.marker.text()
        automatic = self._filled.algorithm == "unigram" and not amount
        return [
            {
                "alphabet": "chars" if alphabet == "chars" else "bytes",
                "byte_order": "gpt2" if alphabet == "gpt2" else "value",
                "base": self._filled.base if alphabet == starts.BASE else None,
            },
            {
                "split": "gpt2" if custom else self.split.value,
                "pattern": self.pattern.text if custom else None,
            },
            {"merges": None, "vocab_size": None, self.unit.value: None if automatic else amount},
            {
                "end_of_word": marker or None,
                "attach_marker": self.attach.isChecked() and bool(marker),
            },
            {  # a role's token is among the special tokens, so the old one must leave them
                "specials": [line for line in self.specials.text.split("\n") if line],
                **{role: self._plain[role].read() for role in ROLES},
            },
            *({name: control.read()} for name, control in self._plain.items()),
        ]

    def _apply(self) -> None:
        """Apply only what was edited, so that a value which the form cannot show survives."""
        self.typing.stop()
        training, changes = self.workspace.training, {}
        for group, first in zip(self._reading(), self._first_reading, strict=False):
            if group != first:
                changes.update(group)
        try:
            self._shown = replace(self._filled, **changes)
        except SettingsError as error:
            training.refuse_form(error)
        else:
            if self._shown != training.settings:
                training.ask(settings=self._shown)
            training.refuse_form(None)  # only now, or the form would refill from the old settings
        self.outdate()
