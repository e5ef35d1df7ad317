"""The choices under Start from: an alphabet, or an open tokenizer to continue."""

from dataclasses import replace
from typing import Any

from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.settings import DEFAULT_MERGES, RULES_OF_A_BASE, Settings
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.project.project_file import NamedTokenizer

ALPHABETS = {"value": "256 bytes", "gpt2": "256 bytes, GPT-2's order", "chars": "Characters"}
BASE = "base"  # the one in use, which need not be open any more
HINT = "hint"


def _continuable(entry: NamedTokenizer) -> bool:
    snapshot = as_snapshot(entry.tokenizer)
    return snapshot is not None and snapshot.model.merges_apply


def start_of(settings: Settings) -> str:
    if settings.base is not None:
        return BASE
    return "chars" if settings.alphabet == "chars" else settings.byte_order


def open_bases(library: TokenizerLibrary, settings: Settings) -> dict[str, NamedTokenizer]:
    in_use = settings.base.snapshot if isinstance(settings.base, Base) else None
    entries = (e for e in library.entries if _continuable(e) and e.tokenizer is not in_use)
    return {f"open:{entry.name}": entry for entry in entries}


def start_titles(library: TokenizerLibrary, settings: Settings) -> dict[str, str]:
    bases = {} if settings.base is None else {BASE: str(settings.base)}
    bases |= {key: entry.name for key, entry in open_bases(library, settings).items()}
    titles = {key: shortened(name, 40) for key, name in bases.items()}
    return ALPHABETS | (titles or {HINT: "Open a tokenizer to continue it"})


def continuing(settings: Settings, entry: NamedTokenizer) -> Settings:
    """Without the rules that the base has for itself, or a size that it is past."""
    assert entry.tokenizer is not None
    base, usual = Base.of(entry.name, entry.tokenizer, entry.remote, entry.files), Settings()
    changes: dict[str, Any] = {name: getattr(usual, name) for name in RULES_OF_A_BASE}
    if settings.vocab_size is not None and settings.vocab_size <= base.snapshot.size:
        changes |= {"vocab_size": None, "merges": DEFAULT_MERGES}
    return replace(settings, base=base, **changes)
