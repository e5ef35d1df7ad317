"""The training settings, as a form. What cannot work is explained beside its field."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import limits
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.settings import DEFAULT_MERGES, PRESETS, ROLES, Settings, preset_of
from bpe_viz.core.stop import Stop
from bpe_viz.core.text.splitting import DROPPING_SPLITS, PATTERNS
from bpe_viz.core.ties import TIE_RULES
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.sidebar import starts
from bpe_viz.ui.sidebar.families import (
    FAMILIES,
    family_of,
    plain_specials,
    rows_of,
    under_preset,
    unusual_rows,
)
from bpe_viz.ui.sidebar.setting_rows import SettingRows
from bpe_viz.ui.titles import SPLIT_TITLES
from bpe_viz.ui.widgets.controls import Choice, Number, button, checkbox, field
from bpe_viz.ui.widgets.growing_editor import GrowingEditor
from bpe_viz.ui.widgets.labels import label, say, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from bpe_viz.ui.widgets.panel import Panel

_TIES = {name: rule.title for name, rule in TIE_RULES.items()}
_PRESETS = {name: name for name in PRESETS} | {"custom": "Custom"}
_ALGORITHMS = {name: family.title for name, family in FAMILIES.items()}
_SCORES = {"ratio": "Count ÷ parts' counts", "count": "Count"}
_MORE = "Special tokens and more"
_ROW_OF = {
    "merges": "size",
    "vocab_size": "size",
    "attach_marker": "end_of_word",
    "base": "alphabet",
}
_TYPING_PAUSE_MS = 500  # the 3 of 32000 is not meant
_MOST = 2**31 - 1


def _share(text: str) -> float | str:
    """What is no number stays text, for `Settings` to refuse."""
    try:
        return float(text.replace(",", ".").strip() or 1)
    except ValueError:
        return text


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
        self.score = Choice("Score", _SCORES, self._choose).narrow(6)
        self.alphabet = Choice("Start from", starts.ALPHABETS, self._use_start).narrow(6)
        self.split = Choice("Split text", SPLIT_TITLES, self._choose).narrow(6)
        self.pattern = GrowingEditor("Pattern", r"\w+|\S")
        self.tie = Choice("Break ties", _TIES, self._choose).narrow(6)
        self.amount = Number("Stop at", 0, _MOST)
        self.unit = Choice("Unit", {"merges": "merges", "vocab_size": "tokens"}, self._choose)
        self.min_count = Number("Minimum count", 1, _MOST)
        self.specials = GrowingEditor("Special tokens", "one on each line", least_lines=2)
        self.roles = {role: field(f"The {role} token", "none") for role in ROLES}
        self.pad_to = Number("Pad the size to a multiple of", 0, limits.PAD_TO)
        self.pad_to.setSpecialValueText("no multiple")
        self.marker = field("End-of-word marker", "none")
        self.marker.setMinimumWidth(40)
        self.attach = checkbox("Attached", lambda _: self._apply())
        self.normalize = field("Normalizers", "none")
        self.longest = Number("Longest token", 0, _MOST)
        self.line_limit = Number("Longest line in bytes", 0, _MOST)
        self.line_limit.setSpecialValueText("no limit")
        self.coverage = field("Coverage", "1")
        self.digits = checkbox("Each on its own", lambda _: self._apply())
        self.fallback = checkbox("Spell in bytes", lambda _: self._apply())
        self.more = button(_MORE, self._disclose, "link")
        self.more.setCheckable(True)
        self._lay_out()

        for number in (self.amount, self.min_count, self.longest, self.line_limit, self.pad_to):
            number.lineEdit().textEdited.connect(lambda: self.typing.start())
            number.stepped.connect(self._apply)
            number.editingFinished.connect(self._finish_typing)
        for text in (self.marker, self.normalize, self.coverage, *self.roles.values()):
            text.textEdited.connect(lambda: self.typing.start())
            text.editingFinished.connect(self._finish_typing)
        for editor in (self.pattern, self.specials):
            editor.edited.connect(lambda: self.typing.start())
        self.specials.overflowed.connect(self._refuse_specials)
        workspace.training.typing_must_end.connect(self._finish_typing)
        training = workspace.training
        self.follow(training.asked, training.problem_changed, workspace.library.changed)

    def _lay_out(self) -> None:
        controls: dict[str, QWidget] = {
            "algorithm": self.algorithm,
            "preset": self.preset,
            "score": self.score,
            "alphabet": self.alphabet,
            "split": self.split,
            "pattern": self.pattern,
            "tie": self.tie,
            "size": frame(row((self.amount, 1), self.unit, spacing=5)),
            "min_count": self.min_count,
            "specials": self.specials,
            **self.roles,
            "pad_to": self.pad_to,
            "end_of_word": frame(row((self.marker, 1), self.attach)),
            "normalize": self.normalize,
            "max_token_length": self.longest,
            "max_line_bytes": self.line_limit,
            "coverage": self.coverage,
            "split_digits": self.digits,
            "byte_fallback": self.fallback,
        }
        self._rows = SettingRows(controls, self.more)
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
        culprit, message = training.problem or ("", "")
        culprit = _ROW_OF.get(culprit, culprit)
        for name, problem in self.problems.items():
            say(problem, (message if name == culprit else ""))
        self.algorithm.show_value(family_of(training.settings))
        self.preset.show_value(preset_of(training.settings) or "custom")
        family, more = rows_of(training.settings), self.more.isChecked()
        self.more.setText(f"{'▾' if more else '▸'} {_MORE}")
        self.pattern.fit()
        self.specials.fit()
        main = {"algorithm", "preset", "pattern", "size", *family.main_rows}
        self._rows.arrange(main)
        shown = main.union(family.more_rows if more else self._unusual, [culprit])
        if self.split.value != "pattern":
            shown.remove("pattern")
        if training.settings.max_line_bytes:  # what leaves text out is never out of sight
            shown.add("max_line_bytes")
        if training.settings.base is not None:
            shown.remove("preset")
        self._rows.show_only(shown)

    def _disclose(self) -> None:
        self._unusual = unusual_rows(self.workspace.training.settings)
        self.outdate()

    def _fill(self, settings: Settings) -> None:
        self._shown = self._filled = settings
        self._unusual = unusual_rows(settings)
        self.typing.stop()
        family = FAMILIES[family_of(settings)]
        self.score.show_value(settings.score)
        self.alphabet.show_value(starts.start_of(settings))
        self.split.offer(
            {k: v for k, v in SPLIT_TITLES.items() if family.has_marks or k != "sentencepiece"}
        )
        self.split.show_value("pattern" if settings.pattern else settings.split)
        self.pattern.show_text(settings.pattern or "")
        self.tie.show_value(settings.tie)
        self._fill_size(settings, family.prunes)
        self.min_count.setValue(min(settings.min_count, _MOST))
        self.specials.show_text("\n".join(plain_specials(settings)))
        for role, text in self.roles.items():
            text.setText(getattr(settings, role) or "")
        self.pad_to.setValue(settings.pad_to or 0)
        self.marker.setText(settings.end_of_word or "")
        self.attach.setChecked(settings.attach_marker)
        self.normalize.setText(", ".join(settings.normalize))
        self.longest.setSpecialValueText("usual" if family.prunes else "no limit")
        self.longest.setValue(min(settings.max_token_length or 0, _MOST))
        self.line_limit.setValue(min(settings.max_line_bytes or 0, _MOST))
        self.coverage.setText("" if settings.coverage == 1 else repr(settings.coverage))
        self.digits.setChecked(settings.split_digits)
        self.fallback.setChecked(settings.byte_fallback)
        self._first_reading = self._reading()

    def _fill_size(self, settings: Settings, prunes: bool) -> None:
        """Unigram takes a number of merges as that many tokens beyond the characters."""
        units = {"merges": "longer" if prunes else "merges", "vocab_size": "tokens"}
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

    def _choose(self, _: str) -> None:
        """A marker goes when its alphabet or split does, and a pattern starts from the last."""
        before = self.workspace.training.settings
        takes_marker = self.alphabet.value == "chars" and self.split.value in DROPPING_SPLITS
        if before.end_of_word and not takes_marker:
            self.marker.clear()
        if before.alphabet == "chars" and self.alphabet.value != "chars":
            self.fallback.setChecked(False)
            self.coverage.clear()
        if before.base and self.alphabet.value in ("value", "gpt2"):
            self.coverage.clear()
        if self.split.value == "pattern" and not self.pattern.text:
            self.pattern.show_text(PATTERNS.get(before.split, PATTERNS["gpt2"]))
        self._apply()

    def _finish_typing(self) -> None:
        if self.typing.isActive():
            self._apply()

    def _reading(self) -> list[dict[str, Any]]:
        """The form as fields of `Settings`, grouped where they change together."""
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
            {"score": self.score.value},
            {"tie": self.tie.value},
            {"min_count": self.min_count.value()},
            {
                "specials": [line for line in self.specials.text.split("\n") if line],
                **{role: text.text() or None for role, text in self.roles.items()},
            },
            {"pad_to": self.pad_to.value() or None},
            {"normalize": self.normalize.text().replace(",", " ").split()},
            {"max_token_length": self.longest.value() or None},
            {"max_line_bytes": self.line_limit.value() or None},
            {"coverage": _share(self.coverage.text())},
            {"split_digits": self.digits.isChecked()},
            {"byte_fallback": self.fallback.isChecked()},
        ]

    def _apply(self) -> None:
        """Only what was edited, so that a value which the form cannot spell survives."""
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
