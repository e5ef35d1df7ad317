"""The stage that changes a text before it is split."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from bpe_viz.core.features import Feature
from bpe_viz.core.text.offsets import Edit, Offsets


class Normalizer(ABC):
    """A frozen dataclass, so that it can be stored and compared."""

    @property
    @abstractmethod
    def features(self) -> frozenset[Feature]: ...

    @abstractmethod
    def apply(self, text: str) -> tuple[str, Offsets]: ...

    def normalized(self, text: str) -> str:
        """Without offsets, which can be much faster."""
        return self.apply(text)[0]


@dataclass(frozen=True)
class PrefixSpace(Normalizer):
    """Puts a space before a text that does not start with one."""

    features = frozenset({Feature.PREFIX_SPACE})

    def apply(self, text: str) -> tuple[str, Offsets]:
        if text.startswith(" "):
            return text, Offsets()
        return " " + text, Offsets.of([Edit(0, 1, 0, 0)])


@dataclass(frozen=True)
class Normalizers(Normalizer):
    """Any number, applied in order."""

    steps: tuple[Normalizer, ...] = ()

    @property
    def features(self) -> frozenset[Feature]:
        return frozenset().union(*(step.features for step in self.steps))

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
