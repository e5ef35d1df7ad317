"""The tokenizer that a run continues."""

from dataclasses import dataclass, replace
from pathlib import Path

from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot, as_snapshot
from bpe_viz.core.text.specials import Special


@dataclass(frozen=True, eq=False)
class Base:
    """What `Settings.base` holds once it has been opened."""

    name: str
    snapshot: Snapshot  # at its vocabulary's last step
    remote: str | None = None  # the name that downloads it again
    files: tuple[Path, ...] = ()  # that it was read from

    @staticmethod
    def of(
        name: str, tokenizer: BaseTokenizer, remote: str | None = None, files: tuple[Path, ...] = ()
    ) -> "Base":
        snapshot = as_snapshot(tokenizer)
        if snapshot is None or not snapshot.model.merges_apply:
            kind = snapshot.model.title if snapshot else "encode-only"
            raise SettingsError("base", f"Only BPE can be continued, and {name} is {kind}.")
        return Base(name, snapshot.alone(), remote, files)

    def __str__(self) -> str:
        return self.name


def base_of(settings: Settings) -> Base | None:
    if settings.base is None or isinstance(settings.base, Base):
        return settings.base
    raise SettingsError("base", f"The tokenizer to start from, {settings.base}, is not open.")


def specials_of(base: Base, settings: Settings) -> tuple[Special, ...]:
    """Its own special tokens. One that the settings name again is now looked for in text."""
    return tuple(
        replace(special, matched=True) if special.text in settings.specials else special
        for special in base.snapshot.specials
    )
