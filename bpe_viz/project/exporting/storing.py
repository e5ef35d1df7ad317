"""Exporting a tokenizer: write it, try it, and only then put it in place."""

import os
import string
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import algorithm_of, history_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.files.atomic import LastCheck, parents_made, write_file, write_folder
from bpe_viz.files.literals import collection_paused
from bpe_viz.formats import native, table
from bpe_viz.formats.common.base import Export, Format
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.proof import Proof
from bpe_viz.formats.transformers.folder import roles_for
from bpe_viz.project.exporting.destination import Destination, destination_for
from bpe_viz.project.exporting.proving import holds_the_same, prove

_ALTERNATIVES = ("huggingface", "sentencepiece")  # our own JSON holds whatever these do not
_TRIAL_CORPUS = f"the cat the cat {' '.join(string.printable.split()[0])}\n"


@dataclass(frozen=True)
class Request:
    """Where and how a tokenizer is to be exported."""

    path: Path
    format: Format
    force: bool = False  # other people's files may be replaced
    inputs: Collection[Path] = ()  # files that must survive in any case
    corpus: Sequence[str] = ()  # some of the text that it was trained on
    progress: Progress = field(default_factory=Progress)


def with_template(snapshot: Snapshot, add_bos: bool, chat: str | None) -> Snapshot:
    """Put `bos` before each text, or give the tokenizer a chat template."""
    if not add_bos and chat is None:
        return snapshot
    snapshot = snapshot.finished()
    if snapshot.vocabulary.specials_follow or snapshot.vocabulary.earlier_models:
        snapshot = snapshot.alone()
    template = snapshot.template if chat is None else replace(snapshot.template, chat=chat)
    if add_bos:
        ids, bos = {s.text: s.id for s in snapshot.specials}, roles_for(snapshot).get("bos", "")
        if bos not in ids:
            raise BpeVizError("--add-bos needs a token that begins a text: name one with --bos.")
        template = replace(template, roles={**template.roles, "bos": bos})
        if template.before[:1] != (ids[bos],):
            template = replace(template, before=(ids[bos], *template.before), post_processor=None)
    return Snapshot(replace(snapshot.vocabulary, template=template), snapshot.step)


def _format_that_works(snapshot: Snapshot, request: Request) -> str:
    for format in (table.FORMATS[name] for name in _ALTERNATIVES):
        with suppress(CannotExport):
            if format is not request.format:
                exported, nowhere = table.write(snapshot, format), Destination(Path(), None)
                proof = Proof(snapshot, request.corpus, exported.excused)
                prove(exported, format, nowhere, proof, request.progress)
                return f"The {format.name} format can, and so can json."
    return "The json format can."


@collection_paused()
def _proven(
    snapshot: Snapshot, request: Request, exported: Export | None
) -> tuple[Export, Destination]:
    request = replace(request, format=table.fitted(request.format, snapshot))
    path, format, progress = request.path, request.format, request.progress
    try:
        exported = exported or table.write(snapshot, format)
        proof = Proof(snapshot, request.corpus, exported.excused)
        is_same = partial(holds_the_same, proof=proof, progress=progress)
        written = exported.on_disk(path)
        destination = destination_for(path, format, written, request.inputs, request.force, is_same)
        prove(exported, format, destination, proof, progress)
    except CannotExport as error:
        way_out = "" if format is native.FORMAT else _format_that_works(snapshot, request)
        raise CannotExport(
            f"The {format.name} format cannot hold this tokenizer. {error} {way_out}".rstrip()
        ) from None
    return exported, destination


def export(
    snapshot: Snapshot,
    request: Request,
    last_check: LastCheck = lambda: None,
    exported: Export | None = None,
) -> Export:
    """Write a tokenizer, unless the export gives other ids.

    Pass `exported` if it is made already.
    """
    exported, destination = _proven(snapshot.finished(), request, exported)
    path, removed = request.path, destination.removed
    files = exported.on_disk(path)
    with parents_made(path):
        if request.format.is_folder:
            write_folder(path, {at.name: data for at, data in files.items()}, last_check, removed)
        else:
            write_file(path, files.pop(path), last_check, files, removed)
    if not removed:
        return exported
    gone = f"An older tokenizer's files were removed: {', '.join(file.name for file in removed)}."
    return replace(exported, caveats=(*exported.caveats, gone))


def refuse_early(settings: Settings, request: Request, add_bos: bool) -> None:
    """Refuse before training what could not be exported, by trying two rounds on a few letters."""
    path, format = request.path, request.format
    if os.path.exists(path) and os.path.isdir(path) != format.is_folder:
        kinds = ("a file", "a folder") if format.is_folder else ("a folder", "a file")
        raise BpeVizError(f"{path} is {kinds[0]}, and the {format.name} format needs {kinds[1]}.")
    written = () if format.is_folder else (path,)
    there = destination_for(path, format, written, request.inputs, request.force, lambda _: False)
    base, is_roomy = base_of(settings), format.holds >= table.FORMATS["huggingface"].holds
    # With a large base the trial is slow, and such a format can hardly refuse.
    holds_base = base and is_roomy and base.snapshot.features <= format.holds
    if (holds_base or format is native.FORMAT) and not (there.kept or add_bos):
        return
    few = replace(settings, merges=2, vocab_size=None, min_count=1, coverage=1.0)
    try:
        words = words_of(Corpus.of_text(_TRIAL_CORPUS), few, request.progress)
        trial = history_of(words, few, request.progress, keeps_steps=False).vocabulary
    except BpeVizError:  # the training itself will say so, if the fault is not the trial's
        return
    if trial.steps or not algorithm_of(settings).makes_merges:
        _proven(with_template(Snapshot.final(trial), add_bos, None).finished(), request, None)


def keep_as_json(snapshot: Snapshot, beside: Path) -> Path:
    """Save a run whose export failed, under a name that nothing has yet."""
    data, stem = native.to_bytes(snapshot.finished()), Path(beside.name).stem or "tokenizer"
    names = (f"{stem}.run{number if number > 1 else ''}.json" for number in count(1))
    folder = beside.parent if os.path.isdir(beside.parent) else Path()
    folder = folder if os.access(folder, os.W_OK) else Path()
    path = next(folder / name for name in names if not os.path.lexists(folder / name))
    write_file(path, data)
    return path
