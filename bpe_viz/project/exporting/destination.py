"""What an export would replace, and whether the user must agree to that."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.folders import is_export
from bpe_viz.files.atomic import explained
from bpe_viz.files.overwriting import is_among, refuse_overwriting
from bpe_viz.formats.common import companion, id_map, new_tokens
from bpe_viz.formats.common.base import Format, other_chat_files
from bpe_viz.formats.common.config import CHAT, CONFIG_FILES, MODEL, SETTINGS
from bpe_viz.formats.merge_files import MERGES_NAMES, VOCAB_NAMES
from bpe_viz.formats.table import MAIN_FILES
from bpe_viz.project.importing.opening import is_a_tokenizer

_LISTS = (new_tokens.NAME, id_map.NAME)  # what an extended or a shrunk tokenizer comes with
_ENDINGS = (companion.ENDING, *(f".{name}" for name in _LISTS))
# How the files that we write begin. transformers and tokenizers lay theirs out otherwise.
_OUR_SETTINGS = b'{\n  "tokenizer_class": "PreTrainedTokenizerFast",\n  "model_input_names": [\n'
_OUR_TOKENIZER = b'{"version": "1.0", "truncation": null, "padding": null, "added_tokens": ['


class NeedsForce(BpeVizError):
    """The export would replace someone else's files.

    The window asks, and the command line names the flag.
    """

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason} Choose another place, or replace that with --force (in Python, force=True)."
        )
        self.reason = reason


@dataclass(frozen=True)
class Destination:
    path: Path
    folder: Path | None  # the model's folder that the export becomes part of, if any
    removed: tuple[Path, ...] = ()  # an older tokenizer's files
    kept: tuple[Path, ...] = ()  # the files there that stay, and may have a say in the ids


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(200)
    return b""


def _is_ours(path: Path) -> bool:
    name, settings = path.name.lower(), path.with_name(SETTINGS)
    are_our_settings = _head(settings).startswith(_OUR_SETTINGS)
    if name == CHAT and are_our_settings:  # unless someone has put their own there
        with suppress(OSError, ValueError):
            chat = json.loads(settings.read_bytes()).get("chat_template")
            return bool(chat == path.read_bytes().decode())
    if name in CONFIG_FILES:
        return name == SETTINGS and are_our_settings
    if _head(path).startswith(_OUR_TOKENIZER):
        return are_our_settings or not settings.exists()
    main = path.with_name(MERGES_NAMES[0]) if name == VOCAB_NAMES[0] else path
    return b'"bpe-viz-' in _head(path) or os.path.isfile(f"{main}{companion.ENDING}")


def _tokenizer_files(folder: Path) -> list[Path]:
    """List the tokenizer files in a folder. A vocab.txt that is part of a corpus is not one."""
    mains, files = (*MAIN_FILES, *VOCAB_NAMES), []
    for file in sorted(folder.glob("*")):
        name = file.name.lower()
        if file.is_file() and (
            name in (*CONFIG_FILES, *_LISTS)
            or (name in mains and is_a_tokenizer(file))
            or any(name.endswith(end) and name.removesuffix(end) in mains for end in _ENDINGS)
        ):
            files.append(file)
    return [*files, *other_chat_files(folder)]


def _is_a_setting(path: Path) -> bool:
    return path.name.lower() in (*CONFIG_FILES, *_LISTS) or path.suffix == ".jinja"


def _outranks(path: Path, name: str) -> bool:
    """Tell whether opening the folder would choose this file over the one called `name`."""
    own = reduce(str.removesuffix, _ENDINGS, path.name.lower())
    own = dict(zip(VOCAB_NAMES, MERGES_NAMES, strict=True)).get(own, own)
    return own in MAIN_FILES[: MAIN_FILES.index(name) + 1]


def _models_folder(path: Path, format: Format) -> Path | None:
    if format.is_folder:
        return path
    marks = (*CONFIG_FILES, MODEL, MERGES_NAMES[0] + companion.ENDING)
    is_inside = any(os.path.isfile(path.with_name(name)) for name in marks) if path.name else False
    return path.parent if is_inside and path.name.lower() in MAIN_FILES else None


def _names(paths: Collection[Path]) -> str:
    return ", ".join(path.name for path in paths)


def destination_for(
    path: Path,
    format: Format,
    written: Collection[Path],
    inputs: Collection[Path],
    force: bool,
    holds_the_same: Callable[[Path], bool],
) -> Destination:
    """Decide which older files go.

    Args:
        path: The file or folder that the user named.
        format: The export's format.
        written: The files that the export writes.
        inputs: Files that the work was read from. They are never replaced or removed.
        force: Whether other people's files may go.
        holds_the_same: Tells whether a folder already opens as the tokenizer being exported.
    """
    refuse_overwriting([path, *written], inputs)
    folder = _models_folder(path, format)
    replaced = [file for file in written if os.path.isfile(file) and file.stat().st_size]
    present = _tokenizer_files(folder) if folder else []
    others = [file for file in present if file not in written]
    if folder and others and holds_the_same(folder):
        has_new_settings = folder / SETTINGS in written
        stale = [file for file in others if has_new_settings and _is_a_setting(file)]
    elif format.is_folder:
        stale = others
    else:
        stale = [f for f in others if _is_a_setting(f) or _outranks(f, path.name.lower())]
    beside = (Path(f"{path}{ending}") for ending in _ENDINGS if not format.is_folder)
    stale += (
        f for f in beside if f not in (*written, *stale) and os.path.isfile(f) and _is_ours(f)
    )
    removed = [file for file in stale if not is_among(file, inputs)]
    if not force:
        for file in replaced:
            with explained(file):  # or a locked tokenizer would be taken for some other file
                file.open("rb").close()
            if file not in present and not (is_export(file) or is_a_tokenizer(file)):
                raise NeedsForce(f"{file} exists, and is no tokenizer.")
        if theirs := [f for f in (*replaced, *removed) if f in present and not _is_ours(f)]:
            raise NeedsForce(f"{folder} holds another program's tokenizer: {_names(theirs)}.")
    kept = [file for file in others if file not in removed]
    if folder and os.path.isfile(folder / MODEL):
        kept.append(folder / MODEL)
    return Destination(path, folder, tuple(removed), tuple(kept))
