"""What a field of `Settings` says about itself: its kind of value, its flag and its row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from bpe_viz.core.support.errors import SettingsError


@dataclass(frozen=True)
class OneOf:
    choices: Collection[str]
    default: str = ""

    def check(self, name: str, value: object) -> None:
        if value not in tuple(self.choices):
            noun, choices = name.replace("_", " "), ", ".join(self.choices)
            raise SettingsError(name, f"Unknown {noun} {value!r}: choose from {choices}.")


@dataclass(frozen=True)
class Whole:
    """A whole number. Here and below, `subject` is what an error message calls the value."""

    subject: str
    least: int = 1
    default: int | None = None

    def check(self, name: str, value: object) -> None:
        if isinstance(value, bool) or not isinstance(value, int) or value < self.least:
            message = f"{self.subject} must be a whole number, {self.least} or more."
            raise SettingsError(name, message)


@dataclass(frozen=True)
class Share:
    subject: str
    default = 1.0

    def check(self, name: str, value: Any) -> None:
        if type(value) not in (int, float) or not 0 < value <= 1:
            raise SettingsError(name, f"{self.subject} must be above 0, and 1 at most.")


@dataclass(frozen=True)
class Text:
    subject: str
    default = None

    def check(self, name: str, value: object) -> None:
        if not isinstance(value, str) or not value:
            raise SettingsError(name, f"{self.subject} must be a text that is not empty.")
        if value.encode("utf-8", "ignore").decode() != value:
            raise SettingsError(name, f"{self.subject} is not valid Unicode.")


@dataclass(frozen=True)
class ListOf:
    subject: str
    item: OneOf | Text
    default = ()

    def check(self, name: str, value: object) -> None:
        if not isinstance(value, list | tuple):
            items = "names" if isinstance(self.item, OneOf) else "texts"
            raise SettingsError(name, f"{self.subject} must be a list of {items}.")
        for item in value:
            self.item.check(name, item)


class Switch:
    default = False

    def check(self, name: str, value: object) -> None:
        if not isinstance(value, bool):
            raise SettingsError(name, f"{name} must be true or false.")


Kind: TypeAlias = OneOf | Whole | Share | Text | ListOf | Switch


@dataclass(frozen=True)
class Flag:
    help: str
    metavar: str | None = None
    name: str | None = None  # needed only where the flag is not named after the field


@dataclass(frozen=True)
class FormRow:
    """A row of the window's form. Its control follows from the setting's kind."""

    title: str
    hint: str
    label: str = ""  # a checkbox's text, or what a screen reader says in place of the title
    choices: Mapping[str, str] = field(default_factory=dict)  # the title of each
    most: int = 2**31 - 1  # the largest number that can be typed
    unset: str = "no limit"  # what a number shows for None
    not_for: tuple[str, ...] = ()  # the choices under Algorithm that do not have this row


@dataclass(frozen=True)
class Setting:
    stored_as: str  # its name in files, written out so that renaming the field changes none
    kind: Kind | None  # None for a value that is checked where it is used
    flag: Flag
    row: FormRow | None  # None for a setting that another one's row sets too


def setting(stored_as: str, kind: Kind | None, flag: Flag, row: FormRow | None = None) -> Any:
    """Declare a dataclass field that has the default of its kind."""
    declared = Setting(stored_as, kind, flag, row)
    return field(default=kind.default if kind else None, metadata={Setting: declared})
