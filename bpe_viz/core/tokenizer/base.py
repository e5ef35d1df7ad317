"""The tokenizer that a run continues."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import SPACE_MARK, SUPERWORDS, Splitter
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot


@dataclass(frozen=True, eq=False)
class Base:
    """The tokenizer that a run continues. `Settings.base` holds one once it has been opened."""

    name: str
    snapshot: Snapshot  # at its vocabulary's last step
    model: BpeModel  # the snapshot's model
    remote: str | None = None  # the name that downloads it again
    files: tuple[Path, ...] = ()  # the files that it was read from

    @staticmethod
    def of(
        name: str, tokenizer: BaseTokenizer, remote: str | None = None, files: tuple[Path, ...] = ()
    ) -> "Base":
        snapshot = as_snapshot(tokenizer)
        snapshot = snapshot.alone() if snapshot else None
        if snapshot is None or not isinstance(snapshot.model, BpeModel):
            kind = snapshot.model.title if snapshot else "encode-only"
            raise SettingsError("base", f"Only BPE can be continued, and {name} is {kind}.")
        return Base(name, snapshot, snapshot.model, remote, files)

    @cached_property
    def across_spaces(self) -> "Base":
        """The same tokens under SuperBPE's split, where later merges can cross spaces."""
        if reason := self.why_spaces_cannot_be_crossed:
            raise SettingsError("split", f"{self} cannot be continued across spaces: {reason}.")
        vocabulary, own = self.snapshot.vocabulary, self.snapshot.vocabulary.settings
        settings = own and replace(own, split=SUPERWORDS, pattern=None, split_digits=False)
        vocabulary = replace(vocabulary, splitter=Splitter.of(SUPERWORDS), settings=settings)
        return replace(self, snapshot=Snapshot.final(vocabulary))

    @property
    def why_spaces_cannot_be_crossed(self) -> str:
        if self.model.alphabet.marker or not self.snapshot.vocabulary.splitter.keeps_all_text:
            return "it drops the spaces between words, so it has no token for them"
        if not self.model.alphabet.is_bytes and ord(SPACE_MARK) in self.model.symbol_ids.inner:
            return f"under SentencePiece's rules, {SPACE_MARK} only ever begins a token"
        if self.model.byte_splitter:
            return "it splits words again after spelling them in bytes"
        return ""

    def __str__(self) -> str:
        return self.name


def base_of(settings: Settings) -> Base | None:
    if settings.base is None or isinstance(settings.base, Base):
        return settings.base
    raise SettingsError("base", f"The tokenizer to start from, {settings.base}, is not open.")


def base_to_train(settings: Settings) -> Base | None:
    """Return the base as step 0 of the run has it, which for SuperBPE is with another split."""
    base = base_of(settings)
    return base.across_spaces if base and settings.split == SUPERWORDS else base


def specials_of(base: Base, settings: Settings) -> tuple[Special, ...]:
    """Return the base's special tokens. Any that the settings name again is looked for in text."""
    return tuple(
        replace(special, matched=True) if special.text in settings.specials else special
        for special in base.snapshot.specials
    )
