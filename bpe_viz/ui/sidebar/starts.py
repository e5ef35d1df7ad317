"""The choices under Start from: an alphabet, or an open tokenizer to continue."""

from dataclasses import replace
from functools import partial
from typing import Any

from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.splitting import SUPERWORDS
from bpe_viz.core.tokenizer.base import Base, base_to_train
from bpe_viz.core.tokenizer.settings import DEFAULT_MERGES, RULES_OF_A_BASE, Settings
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.story.moment import Moment
from bpe_viz.ui.sidebar.families import FAMILIES, family_of
from bpe_viz.ui.widgets.labels import SPLIT_TITLES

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


def split_titles(settings: Settings) -> dict[str, str]:
    """A run that continues a tokenizer has that one's split, or else SuperBPE's."""
    if settings.base is not None:
        own = Settings().split if settings.split == SUPERWORDS else settings.split
        return {own: "As before", SUPERWORDS: SPLIT_TITLES[SUPERWORDS]}
    has_marks = FAMILIES[family_of(settings)].has_marks
    return {
        key: title for key, title in SPLIT_TITLES.items() if has_marks or key != "sentencepiece"
    }


def can_cross_spaces(workspace: Workspace) -> bool:
    subject = workspace.subject
    return subject.final.model.merges_apply and not subject.tokenizer.limitation


def continue_across_spaces(workspace: Workspace) -> None:
    """Go on as SuperBPE from the step on show, or from the end if nothing has been played."""
    training, entry = workspace.training, workspace.library.active
    training.finish_typing()
    before, snapshot = training.settings, workspace.navigation.snapshot_in(Tab.COMPARE)
    if entry is None or not snapshot.is_final:
        name = entry.name if entry else training.result.document.name
        entry = NamedTokenizer(f"{name}, {plural(snapshot.step, 'merge')}", snapshot.alone())
    # The rounds that are left of the user's own run are made anew, across spaces.
    left = (before.merges or 0) - snapshot.step if workspace.subject.run else 0
    sized = replace(before, merges=left) if left > 0 else before
    try:
        settings = replace(continuing(replace(sized, algorithm="bpe"), entry), split=SUPERWORDS)
        base_to_train(settings)
    except SettingsError as error:
        workspace.notify(str(error))
        return
    _start_anew(workspace, settings, f"Training goes on from {entry.name}, across spaces.")


def extend(workspace: Workspace) -> None:
    """Let the user's run continue the opened tokenizer that is on show."""
    if entry := workspace.library.active:
        workspace.training.finish_typing()
        try:
            settings = continuing(workspace.training.settings, entry)
        except SettingsError as error:
            workspace.notify(f"It cannot be extended with your settings. {error}")
            return
        _start_anew(workspace, settings, f"Training goes on from {entry.name}.")


def _start_anew(workspace: Workspace, settings: Settings, notice: str) -> None:
    training = workspace.training
    undo = partial(training.ask, training.document, training.settings, dict(training.forced))
    training.ask(settings=settings)
    workspace.library.activate(None)
    workspace.try_it.start_with(use_final=True)  # or Measure would show no gain at all
    workspace.arrive_at(Moment())
    workspace.navigation.go_to(Tab.TRAIN)
    workspace.notify(notice, ("Undo", undo))


def continuing(settings: Settings, entry: NamedTokenizer) -> Settings:
    """Without the rules that the base has for itself, or a size that it is past."""
    assert entry.tokenizer is not None
    base, usual = Base.of(entry.name, entry.tokenizer, entry.remote, entry.files), Settings()
    changes: dict[str, Any] = {name: getattr(usual, name) for name in RULES_OF_A_BASE}
    if settings.vocab_size is not None and settings.vocab_size <= base.snapshot.size:
        changes |= {"vocab_size": None, "merges": DEFAULT_MERGES}
    return replace(settings, base=base, **changes)
