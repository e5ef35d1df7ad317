"""Reading a tokenizer in any format. The format is told by content."""

import json
from pathlib import Path
from typing import Any, cast

import regex

from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot, as_snapshot
from bpe_viz.formats import native, new_tokens
from bpe_viz.formats.base import Match, NotReproducible, TokenizerFile, file_among
from bpe_viz.formats.config import CONFIG_FILES
from bpe_viz.formats.configuring import configured
from bpe_viz.formats.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.huggingface import vocabulary_of
from bpe_viz.formats.merge_files import MERGES_NAMES, VOCAB_NAMES
from bpe_viz.formats.table import READERS
from bpe_viz.formats.validation import validated

PROJECT_KIND = "bpe-viz-project"
_PROJECT = regex.compile(rf'"format"\s*:\s*"{PROJECT_KIND}"')
WORD_LIST = "vocab.txt"
# The files that a model's folder is opened by, best first.
MAIN_FILES = (
    "tokenizer.json",
    "tekken.json",
    *MERGES_NAMES,
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    WORD_LIST,
)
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
    """The file that makes a folder a tokenizer's."""
    return file_among(folder, MAIN_FILES)


def file_to_open(folder: Path) -> Path:
    if found := main_file_of(folder):
        return found
    kinds = (".json", ".tiktoken", ".model", ".codes")
    files = [file for file in folder.glob("*") if file.suffix.lower() in kinds]
    files = [file for file in files if file.name.lower() not in (*CONFIG_FILES, "config.json")]
    files = [file for file in files if not file.name.endswith(new_tokens.NAME)]
    if len(files) != 1:
        raise BpeVizError(
            f"{folder} has no tokenizer.json or merges.txt, nor another model's file. "
            "Name the file to open."
        )
    return files[0]


def read_tokenizer(file: TokenizerFile, allow_encode_only: bool) -> BaseTokenizer:
    if not file.text.strip():
        raise BpeVizError("It is empty.")
    if is_project(file):
        raise BpeVizError("It is a project, not a tokenizer. Open it and export the vocabulary.")
    format = max(READERS, key=lambda format: format.recognise(file))
    if not format.recognise(file):
        raise BpeVizError("It is in no tokenizer format that bpe-viz knows.")
    try:
        return Snapshot.final(validated(configured(format.read(file), file)))
    except NotReproducible as error:
        if not allow_encode_only:
            raise
        return EncodeOnlyTokenizer(file.document, str(error))


def to_embedded_json(tokenizer: BaseTokenizer) -> bytes:
    """As a project holds it."""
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
