"""The table of formats, and saving in any of them."""

from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.formats import gpt2, huggingface, minbpe, native, spreadsheet, subword_nmt, tiktoken
from bpe_viz.formats.base import CannotExport, Export, Format
from bpe_viz.project import atomic

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (huggingface, native, gpt2, tiktoken, minbpe, subword_nmt, spreadsheet)
}


def format_for(path: Path, name: str | None = None) -> Format:
    """The format named, or else the one that the file's name implies."""
    choices = ", ".join(FORMATS)
    if name is not None:
        if name not in FORMATS:
            raise BpeVizError(f"Unknown format {name!r}: choose from {choices}.")
        return FORMATS[name]
    by_suffix = {Path(format.filename).suffix: format for format in FORMATS.values()}
    if path.name.lower() == huggingface.FORMAT.filename:
        return huggingface.FORMAT
    if path.suffix and path.suffix.lower() in by_suffix:
        return by_suffix[path.suffix.lower()]
    raise BpeVizError(f"The name {path.name!r} does not tell the format. Choose one: {choices}.")


def export(snapshot: Snapshot, format: Format) -> Export:
    try:
        return format.write(snapshot)
    except CannotExport as error:
        raise CannotExport(
            f"The {format.name} format cannot hold this tokenizer. {error}"
        ) from None


def store(exported: Export, path: Path) -> None:
    files = {name: text.encode() for name, text in exported.files.items()}
    if "" in files:
        atomic.write_file(path, files[""])
    else:
        atomic.write_folder(path, files)


def loader(exported: Export, path: Path | str) -> str:
    return exported.loader.replace("PATH", repr(str(path)))
