"""The table of formats, and writing in any of them."""

from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.formats import gpt2, huggingface, minbpe, native, spreadsheet, subword_nmt, tiktoken
from bpe_viz.formats.base import CannotExport, Export, Format
from bpe_viz.formats.patterns import NotPortable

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


_REFUSALS = {
    Feature.CHARACTERS: "It holds byte-level tokenizers only, and this one starts from characters.",
    Feature.MISSING_BYTES: "It needs all 256 bytes, and this vocabulary lacks some.",
    Feature.WHOLE_WORDS: "It cannot say that a word which is a token skips the merges.",
    Feature.CHAINED_SPLIT: "It has room for one split pattern, and this tokenizer chains several.",
    Feature.PREFIX_SPACE: "It cannot add the space that this tokenizer puts before every text.",
    Feature.STRIPPING_SPECIALS: "It cannot make a special token swallow the whitespace beside it.",
}


def write(snapshot: Snapshot, format: Format) -> Export:
    """Whatever the format does not declare is refused, so no stage is ever dropped silently."""
    missing = snapshot.features - format.holds
    for feature in Feature:
        if feature in missing:
            unexplained = f"It has no place for {feature.name.lower().replace('_', ' ')}."
            raise CannotExport(format.refusals.get(feature) or _REFUSALS.get(feature, unexplained))
    try:
        return format.write(snapshot)
    except NotPortable as error:
        raise CannotExport(f"It would split differently: {error}.") from None


def export(snapshot: Snapshot, format: Format) -> Export:
    """Like `write`, but a refusal names the format."""
    try:
        return write(snapshot, format)
    except CannotExport as error:
        raise CannotExport(
            f"The {format.name} format cannot hold this tokenizer. {error}"
        ) from None


def loader(exported: Export, path: Path | str) -> str:
    return exported.loader.replace("PATH", repr(str(path)))
