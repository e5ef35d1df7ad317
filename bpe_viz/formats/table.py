"""The table of formats, and writing in any of them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bpe_viz.analysis import probes
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.features import Feature
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.formats import bert, gpt2, minbpe, native, sentencepiece, spreadsheet, subword_nmt
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.base import Export, Format, Reader
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.id_map import with_id_map
from bpe_viz.formats.common.new_tokens import with_new_tokens
from bpe_viz.formats.common.patterns import NotPortable
from bpe_viz.formats.gguf import reading as gguf
from bpe_viz.formats.huggingface import tokenizer_json
from bpe_viz.formats.tiktoken import rank_file, tekken
from bpe_viz.formats.transformers import folder

# The order matters. Among equal matches the earlier format opens a file, and of two with the same
# suffix the later one is written, unless it sets `needs_its_name`.
FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (
        tokenizer_json,
        folder,
        native,
        gpt2,
        rank_file,
        minbpe,
        subword_nmt,
        sentencepiece,
        bert,
        spreadsheet,
    )
}
# With the formats that cannot be written.
READERS: tuple[Reader, ...] = (tekken.READER, gguf.READER, *FORMATS.values())
SUFFIXES = {Path(format.filename).suffix for format in READERS} - {""}
# The files that a model's folder is opened by, best first: tokenizer.json says the most.
_BY_RANK = sorted(READERS, key=lambda format: format is not tokenizer_json.FORMAT)
MAIN_FILES = tuple(name for format in _BY_RANK for name in format.main_files)


# minbpe and SentencePiece both use `.model`, and no tokenizer fits both. `fitted` knows this copy
# by its identity, and picks by the tokenizer.
_EITHER_MODEL = replace(minbpe.FORMAT)


def format_for(path: Path, name: str | None = None) -> Format:
    """Return the format named, or else the one that the file's name implies."""
    choices = ", ".join(FORMATS)
    if name is not None:
        if name not in FORMATS:
            raise BpeVizError(f"Unknown format {name!r}: choose from {choices}.")
        return FORMATS[name]
    if named := [
        f for f in FORMATS.values() if f.needs_its_name and f.filename == path.name.lower()
    ]:
        return named[0]
    by_suffix = {Path(f.filename).suffix: f for f in FORMATS.values() if not f.needs_its_name}
    by_suffix[".model"] = _EITHER_MODEL
    if path.suffix and path.suffix.lower() in by_suffix:
        return by_suffix[path.suffix.lower()]
    raise BpeVizError(
        f"The name {path.name!r} does not tell the format. Give one of these as --format, or in "
        f"Python as format=: {choices}."
    )


_REFUSALS = {
    Feature.DNA: "It cannot read DNA in groups of six bases.",
    Feature.LONGEST_MATCH_ON_BYTES: "It cannot take the longest match of bytes.",
    Feature.TIED_MERGES: "It puts all merges in one order, and here some of them share a score.",
    Feature.TIES_BY_FIRST_TOKEN: "It would cut a run such as ----- at other places.",
    Feature.OVERLAPPING_SPECIALS: "Of two special tokens that overlap, it cannot take the longer.",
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


def fitted(format: Format, snapshot: Snapshot) -> Format:
    """Settle which of the two formats a name ending in `.model` means."""
    is_pieces = format is _EITHER_MODEL and Feature.NORMALIZER in snapshot.features
    return sentencepiece.FORMAT if is_pieces else FORMATS[format.name]


def _with_companion(exported: Export, snapshot: Snapshot) -> Export:
    if exported.lacking is None:
        return exported
    files = {"": exported.content} if isinstance(exported.content, bytes) else exported.content
    names = sorted(files)
    data = companion.written(snapshot, (files[name] for name in names), exported.lacking)
    exported = exported.with_file(names[0] + companion.ENDING, companion.ENDING, data)
    caveat = f"Keep the file ending in {companion.ENDING} with it: it holds what this format lacks."
    return replace(exported, caveats=(*exported.caveats, caveat))


def _unlike_llama_cpp(snapshot: Snapshot) -> Iterator[str]:
    """Name the rare texts that llama.cpp reads in a way that no other library can be made to."""
    for text in probes.read_otherwise_by_llama_cpp(snapshot):
        yield f"No library but llama.cpp gives its ids for a text such as {text!r}."


def write(snapshot: Snapshot, format: Format) -> Export:
    """Refuse at once what the format is known not to hold. Only a proof vouches for the rest."""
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
    if format.holds != set(Feature):
        exported = replace(exported, caveats=(*exported.caveats, *_unlike_llama_cpp(snapshot)))
    return with_new_tokens(with_id_map(_with_companion(exported, snapshot), snapshot), snapshot)
