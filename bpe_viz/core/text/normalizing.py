"""The stage that changes a text before it is split."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.offsets import Edit, Offsets

_START = 64  # characters: no normalizer looks further to decide about the first


class Normalizer(ABC):
    """Changes a text before it is split. Each is a frozen dataclass, so that it can be stored."""

    # Runs once the added tokens that are looked for in normalized text have been cut out.
    late: ClassVar[bool] = False

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def apply(self, text: str) -> tuple[str, Offsets]: ...

    def normalized(self, text: str) -> str:
        """Return the changed text without its offsets, which can be much faster."""
        return self.apply(text)[0]

    @property
    def features(self) -> frozenset[Feature]:
        return frozenset({Feature.NORMALIZER})

    @property
    def takes_linear_time(self) -> bool:
        return True

    @property
    def after_a_special(self) -> "Normalizer":
        """Return the normalizer for a part of a text that follows a special token."""
        return self

    def drops_start(self, text: str) -> bool:
        """Tell whether normalizing removes the start of the text."""
        changed, offsets = self.apply(text[:_START])
        return not changed or offsets.source((0, 1))[0] > 0

    def added_token(self, text: str) -> str:
        """Return the spelling by which an added token is found in normalized text."""
        return self.normalized(text)

    def decoded(self, data: bytes) -> bytes:
        """Turn the marks for spaces back into spaces. Other changes cannot be undone."""
        return data

    @property
    def decoded_unknown(self) -> bytes | None:
        """Return what the unknown token decodes to, or None if that is its name."""
        return None


@dataclass(frozen=True)
class PrefixSpace(Normalizer):
    """Puts a space before a text that does not start with one."""

    title = "Prefix space"
    late = True
    features = frozenset({Feature.PREFIX_SPACE})

    def apply(self, text: str) -> tuple[str, Offsets]:
        if text.startswith(" "):
            return text, Offsets()
        return " " + text, Offsets.of([Edit(0, 1, 0, 0)])


@dataclass(frozen=True)
class Normalizers(Normalizer):
    """Any number of normalizers, applied in order."""

    steps: tuple[Normalizer, ...] = ()

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys(step.title for step in self.steps))

    @property
    def features(self) -> frozenset[Feature]:
        return frozenset().union(*(step.features for step in self.steps))

    @property
    def takes_linear_time(self) -> bool:
        return all(step.takes_linear_time for step in self.steps)

    @cached_property
    def after_a_special(self) -> "Normalizers":
        return Normalizers(tuple(step.after_a_special for step in self.steps))

    def only(self, late: bool) -> "Normalizers":
        return Normalizers(tuple(step for step in self.steps if step.late == late))

    def apply(self, text: str) -> tuple[str, Offsets]:
        offsets = Offsets()
        for step in self.steps:
            text, later = step.apply(text)
            offsets = offsets.then(later)
        return text, offsets

    def normalized(self, text: str) -> str:
        for step in self.steps:
            text = step.normalized(text)
        return text

    def drops_start(self, text: str) -> bool:
        text = text[:_START]
        for step in self.steps:
            if step.drops_start(text):
                return True
            text = step.normalized(text)
        return False

    def added_token(self, text: str) -> str:
        for step in self.steps:
            text = step.added_token(text)
        return text

    def decoded(self, data: bytes) -> bytes:
        for step in reversed(self.steps):
            data = step.decoded(data)
        return data

    @property
    def decoded_unknown(self) -> bytes | None:
        return next(filter(None, (step.decoded_unknown for step in self.steps)), None)
