"""The table of formats, and writing in any of them."""

from dataclasses import replace
from pathlib import Path

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import escaped
from bpe_viz.formats import (
    bert,
    gpt2,
    huggingface,
    minbpe,
    native,
    sentencepiece,
    spreadsheet,
    subword_nmt,
    tekken,
    tiktoken,
    transformers,
)
from bpe_viz.formats.base import CannotExport, Export, Format, Reader
from bpe_viz.formats.new_tokens import with_new_tokens
from bpe_viz.formats.patterns import NotPortable

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (
        huggingface,
        transformers,
        native,
        gpt2,
        tiktoken,
        minbpe,
        subword_nmt,
        sentencepiece,
        bert,
        spreadsheet,
    )
}
# With the formats that cannot be written.
READERS: tuple[Reader, ...] = (tekken.READER, *FORMATS.values())


# minbpe and SentencePiece both use `.model`, and no tokenizer fits both. `export` knows this copy
# by its identity, and picks by the tokenizer.
_EITHER_MODEL = replace(minbpe.FORMAT)


def format_for(path: Path, name: str | None = None) -> Format:
    """The format named, or else the one that the file's name implies."""
    choices = ", ".join(FORMATS)
    if name is not None:
        if name not in FORMATS:
            raise BpeVizError(f"Unknown format {name!r}: choose from {choices}.")
        return FORMATS[name]
    by_suffix = {Path(format.filename).suffix: format for format in FORMATS.values()}
    by_suffix[".model"] = _EITHER_MODEL
    del by_suffix[".txt"]
    for format in (huggingface.FORMAT, bert.FORMAT):
        if path.name.lower() == format.filename:
            return format
    if path.suffix and path.suffix.lower() in by_suffix:
        return by_suffix[path.suffix.lower()]
    raise BpeVizError(f"The name {path.name!r} does not tell the format. Choose one: {choices}.")


_REFUSALS = {
    Feature.WORDPIECE: "It cannot hold WordPiece.",
    Feature.UNIGRAM: "It cannot hold Unigram.",
    Feature.BYTES: "It starts from characters, and this tokenizer from bytes.",
    Feature.NORMALIZER: "It cannot store the normalizer that this tokenizer applies first.",
    Feature.BYTE_SPLIT: "It cannot split a word again once that is spelled in bytes.",
    Feature.CHARACTERS: "It holds byte-level tokenizers only, and this one starts from characters.",
    Feature.MISSING_BYTES: "It needs all 256 bytes, and this vocabulary lacks some.",
    Feature.WHOLE_WORDS: "It always merges, and this tokenizer first looks each word up whole.",
    Feature.CHAINED_SPLIT: "It has room for one split pattern, and this tokenizer chains several.",
    Feature.PREFIX_SPACE: "It cannot add the space that this tokenizer puts before every text.",
    Feature.STRIPPING_SPECIALS: "It cannot make a special token swallow the whitespace beside it.",
}


def write(snapshot: Snapshot, format: Format) -> Export:
    """Whatever the format does not declare is refused, so no stage is ever dropped silently."""
    snapshot = snapshot.finished()
    missing = snapshot.features - format.holds
    for feature in Feature:
        if feature in missing:
            unexplained = f"It has no place for {feature.name.lower().replace('_', ' ')}."
            raise CannotExport(format.refusals.get(feature) or _REFUSALS.get(feature, unexplained))
    try:
        exported = format.write(snapshot)
    except NotPortable as error:
        raise CannotExport(f"It would split differently: {error}.") from None
    template, lost = snapshot.vocabulary.template, []
    if template.around([]) and not format.keeps_template:
        names = (escaped(snapshot.token(id)) for id in template.around([]))
        lost.append(f"the template that adds {' and '.join(names)}")
    if template.chat and not format.keeps_chat:
        lost.append("the chat template")
    caveats = [f"This format leaves out {part}." for part in lost]
    return with_new_tokens(replace(exported, caveats=(*exported.caveats, *caveats)), snapshot)


def export(snapshot: Snapshot, format: Format) -> Export:
    """Like `write`, but a refusal names the format."""
    if format is _EITHER_MODEL and Feature.NORMALIZER in snapshot.features:
        format = sentencepiece.FORMAT
    try:
        return write(snapshot, format)
    except CannotExport as error:
        raise CannotExport(
            f"The {format.name} format cannot hold this tokenizer. {error}"
        ) from None


def loader(exported: Export, path: Path | str) -> str:
    return exported.loader.replace("PATH", repr(str(path)))
