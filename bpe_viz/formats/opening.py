"""Reading a tokenizer in any format. The format is told by content."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.files.literals import collection_paused
from bpe_viz.formats import native
from bpe_viz.formats.common import companion, id_map, new_tokens
from bpe_viz.formats.common.added_tokens import AddedToken, with_added
from bpe_viz.formats.common.base import Match, Reader, TokenizerFile, file_among
from bpe_viz.formats.common.config import CONFIG_FILES, MODEL
from bpe_viz.formats.common.errors import NotReproducible
from bpe_viz.formats.common.validation import validated
from bpe_viz.formats.folders import completed, document_of, vocabulary_in
from bpe_viz.formats.huggingface import tokenizer_json
from bpe_viz.formats.huggingface.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.huggingface.tokenizer_json import vocabulary_of
from bpe_viz.formats.merge_files import MERGES_NAMES, VOCAB_NAMES
from bpe_viz.formats.table import MAIN_FILES, READERS, SUFFIXES
from bpe_viz.formats.transformers.auto_tokenizer import with_added_tokens

PROJECT_KIND = "bpe-viz-project"
_PROJECT = regex.compile(rf'"format"\s*:\s*"{PROJECT_KIND}"')
WORD_LIST = "vocab.txt"
# These are no whole tokenizer, so naming one is like naming its folder.
PARTIAL_FILES = (*MERGES_NAMES, *VOCAB_NAMES, WORD_LIST)


def is_project(file: TokenizerFile) -> bool:
    return file.is_json and bool(_PROJECT.search(file.text, 0, 200))


def is_surely_a_tokenizer(file: TokenizerFile) -> bool:
    return any(
        format.recognise(file) is Match.SURE
        or (format.owns_suffix and file.name.endswith(Path(format.filename).suffix))
        for format in READERS
    )


def main_file_of(folder: Path) -> Path | None:
    """Return the file by which a folder opens as a tokenizer, or None if it has none."""
    return file_among(folder, MAIN_FILES)


def file_to_open(folder: Path) -> Path:
    if found := main_file_of(folder):
        return found
    kinds = SUFFIXES - {".txt", ".csv"}  # a corpus has those too
    files = [file for file in folder.glob("*") if file.suffix.lower() in kinds]
    files = [file for file in files if file.name.lower() not in (*CONFIG_FILES, MODEL)]
    files = [
        file
        for file in files
        if not file.name.endswith((new_tokens.NAME, id_map.NAME, companion.ENDING))
    ]
    if len(files) != 1:
        raise BpeVizError(
            f"{folder} has no tokenizer.json or merges.txt, nor another model's file. "
            "Name the file to open."
        )
    return files[0]


def _with_hints(vocabulary: Vocabulary, file: TokenizerFile, format: Reader) -> Vocabulary:
    splitter = file.hints.splitter
    if splitter and format.stores_split:
        file.notices.append("It stores its own split, so the one that was given is not needed.")
    elif splitter and (file.companion or file.config.is_for_transformers):
        vocabulary = replace(vocabulary, splitter=splitter)
    matched = {special.text for special in vocabulary.specials if special.matched}
    return with_added(vocabulary, (AddedToken(t) for t in file.hints.specials if t not in matched))


@collection_paused()
def read_tokenizer(
    file: TokenizerFile, allow_encode_only: bool, keeps_stages: bool = True
) -> BaseTokenizer:
    """Recognise a file's format and read it.

    Without `keeps_stages`, a folder loses whatever its class drops in transformers.
    """
    if file.gguf is None and not file.binary and (file.text.isspace() or not file.text):
        raise BpeVizError("It is empty.")
    if is_project(file):
        raise BpeVizError("It is a project, not a tokenizer. Open it and export the vocabulary.")
    format = max(READERS, key=lambda format: format.recognise(file))
    if not format.recognise(file):
        if file.name.endswith(".gguf"):
            raise BpeVizError("It does not start with a GGUF header, so it is damaged or cut off.")
        raise BpeVizError("It is in no tokenizer format that bpe-viz knows.")
    folder = document_of(file, format, keeps_stages)
    try:
        if folder:
            vocabulary = vocabulary_in(folder, file.config)
        else:
            vocabulary = completed(format.read(file), file, format)
    except NotReproducible as error:
        if not allow_encode_only or (folder and file.config.flag("split_special_tokens", False)):
            raise
        document = folder.document if folder else file.document
        if file.hints.specials:
            document = with_added_tokens(document, list(map(AddedToken, file.hints.specials)))
        return EncodeOnlyTokenizer(document, str(error))
    hinted = _with_hints(vocabulary, file, format)
    was_checked = (folder or format is tokenizer_json.FORMAT) and hinted.model is vocabulary.model
    return Snapshot.final(hinted if was_checked and not file.hints.specials else validated(hinted))


def to_embedded_json(tokenizer: BaseTokenizer) -> bytes:
    """Return the tokenizer as a project stores it."""
    if snapshot := as_snapshot(tokenizer):
        return native.to_bytes(snapshot)
    return json.dumps(cast(EncodeOnlyTokenizer, tokenizer).document).encode()


def from_embedded_json(document: dict[str, Any]) -> BaseTokenizer:
    if document.get("format") == native.KIND:
        return Snapshot.final(validated(native.from_document(document)))
    try:
        return Snapshot.final(vocabulary_of(document))
    except NotReproducible as error:
        return EncodeOnlyTokenizer(document, str(error))
