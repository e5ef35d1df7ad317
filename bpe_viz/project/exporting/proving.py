"""Trying an export before it is handed out: it must give the ids that bpe-viz shows."""

import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError, Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import cause_of, shortened
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.formats.common.base import Export, Format
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.proof import Encode, Proof
from bpe_viz.formats.transformers.folder import may_differ
from bpe_viz.project.exporting.destination import Destination
from bpe_viz.project.importing.opening import open_tokenizer


def _difference(proof: Proof, opened: Callable[[], Encode], where: str) -> str | None:
    try:
        text = proof.counterexample(opened())
    except (Cancelled, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = str(error).rpartition("cannot be opened. ")[2].rstrip(".")
        return f"{where}, it would fail: {shortened(cause, 300)}."
    return None if text is None else f"{where}, {shortened(text, 60)!r} would get other ids."


def _reopened(path: Path, progress: Progress) -> BaseTokenizer:
    """Open the export as a user would, with no flags."""
    return open_tokenizer(
        path, progress=progress, allow_encode_only=True, keeps_stages=False
    ).tokenizer


def _opens_otherwise(path: Path, proof: Proof, progress: Progress) -> str | None:
    def opened() -> Encode:
        tokenizer = _reopened(path, progress)
        snapshot, wanted = as_snapshot(tokenizer), proof.snapshot.template.around([])
        if snapshot and snapshot.template.around([]) != wanted:
            raise BpeVizError("Other tokens would go around a text")
        return tokenizer.encode_ids

    return _difference(proof, opened, "Opened again")


def holds_the_same(folder: Path, proof: Proof, progress: Progress) -> bool:
    """Tell whether a folder already has an export of this tokenizer, in any format."""
    try:
        ours, theirs = proof.snapshot, as_snapshot(_reopened(folder, progress))
    except BpeVizError:
        return False
    if theirs is None or theirs.template.around([]) != ours.template.around([]):
        return False
    special = {*ours.special_by_id, *theirs.special_by_id}
    tokens = [
        {i: s.model.bare(i) for i in s.ordinary() if i not in special} for s in (ours, theirs)
    ]
    lenient = replace(proof, excused=may_differ(ours))
    return tokens[0] == tokens[1] and not lenient.counterexample(theirs.pipeline.encode_ids)


def _staged(exported: Export, format: Format, name: str, folder: Path) -> Path:
    for each, data in exported.on_disk(folder if format.is_folder else folder / name).items():
        each.write_bytes(data)
    return folder if format.is_folder else folder / name


def _tried(exported: Export, format: Format, path: Path, proof: Proof, progress: Progress) -> None:
    library = format.library
    with ThreadPoolExecutor(1) as pool:  # the libraries load a file without the GIL
        loading = library and pool.submit(library.opened, exported, path)
        difference = _opens_otherwise(path, proof, progress)
        # tokenizers 1.x loads only some splits after ByteLevel, whoever wrote the file.
        is_too_new = loading and "after a `ByteLevel`" in str(loading.exception())
        if library and loading and not is_too_new:
            difference = _difference(proof, loading.result, f"In {library.name}") or difference
    if difference:
        raise CannotExport(difference)


def prove(
    exported: Export, format: Format, destination: Destination, proof: Proof, progress: Progress
) -> None:
    """Raise `CannotExport` if some text gets other ids from the export, and name that text."""
    if not format.opens_again:
        return
    progress.report("Trying the export")
    name = destination.path.name if destination.folder else format.filename
    try:
        with tempfile.TemporaryDirectory(prefix="bpe-viz-") as scratch:
            folder = Path(scratch)
            _tried(exported, format, _staged(exported, format, name, folder), proof, progress)
            kept = [file for file in destination.kept if file.parent == destination.folder]
            for file in kept:
                shutil.copyfile(file, folder / file.name)
            lenient = replace(proof, excused=(*proof.excused, *may_differ(proof.snapshot)))
            if kept and (difference := _opens_otherwise(folder, lenient, progress)):
                raise BpeVizError(
                    f"{destination.folder} also holds {', '.join(file.name for file in kept)}, "
                    f"which transformers and bpe-viz follow when they open that folder. "
                    f"{difference} Export into another folder."
                )
    except OSError as error:
        raise BpeVizError(
            f"{destination.path} could not be written: {cause_of(error)}, in the temporary folder "
            "where it is tried first. What was there is unchanged."
        ) from None
