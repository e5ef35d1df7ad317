"""Opening any tokenizer: a file, a folder or a name. The format is told by content."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import from_gpt2
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.formats import (
    gpt2,
    huggingface_import,
    minbpe,
    native,
    published,
    subword_nmt,
    tiktoken,
)
from bpe_viz.formats.base import Hints, NotReproducible, TokenizerFile
from bpe_viz.formats.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.naming import merge_lines
from bpe_viz.formats.validation import validated
from bpe_viz.project import hub
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.literals import parse_json
from bpe_viz.reading.source import Source

WELL_KNOWN = {hub.GPT2: "GPT-2", "cl100k_base": "GPT-4", "o200k_base": "GPT-4o"}
_RANK_LINES = regex.compile(r"\s*(?:(?:[A-Za-z0-9+/=]{4})+[ \t]+\d+\s*(?:[\r\n]|\Z)\s*){2}")
_JSON_OBJECT = regex.compile(
    r'\s*(?:\{\s*(?:"[^\n]*?"\s*:|"[^\n]{3,}\Z|\}\s*\Z|\Z)|\[\s*[\[{"]{2})'
)


@dataclass(frozen=True, eq=False)
class Imported:
    name: str
    tokenizer: Snapshot | EncodeOnlyTokenizer
    remote: str | None = None  # the name that downloads it again
    notices: tuple[str, ...] = ()

    def exact(self) -> Snapshot:
        if isinstance(self.tokenizer, EncodeOnlyTokenizer):
            raise not_reproducible(self.name, self.tokenizer.reason)
        return self.tokenizer


def not_reproducible(name: str, reason: str) -> NotReproducible:
    return NotReproducible(
        f"{name} cannot be reproduced exactly: {reason}. It can only be compared, "
        "through the tokenizers library."
    )


def is_remote(spec: str) -> bool:
    return spec.startswith(hub.PREFIX) or spec in published.PUBLISHED


def open_tokenizer(
    spec: str | Path,
    hints: Hints | None = None,
    monitor: Monitor | None = None,
    *,
    online: bool = True,
    external: bool = False,
) -> Imported:
    """With `external`, what we cannot reproduce is opened as encode-only, not refused."""
    monitor, remote = monitor or Monitor(), None
    if isinstance(spec, str) and is_remote(spec) and not os.path.isfile(spec):
        remote, name = spec, WELL_KNOWN.get(spec, spec.removeprefix(hub.PREFIX))
        if spec.startswith(hub.PREFIX):
            path = hub.fetch(spec.removeprefix(hub.PREFIX), monitor, online)
        else:
            path = published.fetch(spec, monitor, online)
    else:
        path = _file_in(Path(spec)) if os.path.isdir(spec) else Path(spec)
        name = os.fsencode(Path(os.path.abspath(spec)).name).decode("utf-8", "replace")
    monitor.report(f"Reading {name}")
    text, notices = read_text(Source.of(path, limits.STORED_FILE))
    reading = TokenizerFile(text, path, hints or Hints(), monitor, [])
    try:
        tokenizer = _parse(reading, external)
    except NotReproducible as error:
        raise not_reproducible(remote or str(path), str(error)) from None
    except BpeVizError as error:
        raise BpeVizError(f"{remote or path} cannot be opened. {error}") from None
    notices += tuple(f"{name}: {notice}" for notice in reading.notices)
    return Imported(name, tokenizer, remote, notices)


def _file_in(folder: Path) -> Path:
    if found := _beside(folder, ("tokenizer.json", *gpt2.MERGES_NAMES)):
        return found
    kinds = (".json", ".tiktoken", ".model", ".codes")
    files = [file for file in folder.glob("*") if file.suffix.lower() in kinds]
    if len(files) != 1:
        raise BpeVizError(f"{folder} has no tokenizer.json or merges.txt. Name the file to open.")
    return files[0]


def _beside(folder: Path, names: tuple[str, ...]) -> Path | None:
    present = {file.name.lower(): file for file in folder.glob("*")}
    return next((present[name] for name in names if name in present), None)


def _partner(reading: TokenizerFile, names: tuple[str, ...]) -> str | None:
    """The other of GPT-2's two files. `x-merges.txt` goes with `x-vocab.json`."""
    if reading.path is None or str(reading.path) == "-":
        return None
    stem = regex.sub(
        r"(?:merges\.txt|vocab\.json|vocab\.bpe|encoder\.json)$", "", reading.path.name.lower()
    )
    path = _beside(reading.path.parent, tuple(stem + name for name in names))
    return read_text(Source.of(path, limits.STORED_FILE))[0] if path else None


def from_json(document: dict[str, Any], external: bool) -> Snapshot | EncodeOnlyTokenizer:
    """Our own JSON, or a tokenizer.json."""
    if document.get("format") == native.KIND:
        return Snapshot.final(validated(native.read(document)))
    try:
        return Snapshot.final(validated(huggingface_import.read(document)))
    except NotReproducible as error:
        if not external:
            raise
        return EncodeOnlyTokenizer(document, str(error))


def _is_whole_tokenizer(document: dict[str, Any]) -> bool:
    return document.get("format") == native.KIND or isinstance(document.get("model"), dict)


def _parse(reading: TokenizerFile, external: bool) -> Snapshot | EncodeOnlyTokenizer:
    text, hinted = reading.text, reading.hints != Hints()
    stores_all = "It stores its own split and special tokens, so those given were not used."
    if not text.strip():
        raise BpeVizError("It is empty.")
    if _JSON_OBJECT.match(text):
        document = parse_json(text)
        if isinstance(document, dict) and _is_whole_tokenizer(document):
            reading.notices.extend([stores_all] * hinted)
            return from_json(document, external)
        vocabulary = _from_vocab_json(document, reading)
    elif text.startswith("minbpe v"):
        if reading.lines()[0].strip() != minbpe.HEADER:
            raise BpeVizError(f"Only {minbpe.HEADER} is known.")
        reading.notices.extend([stores_all] * hinted)
        vocabulary = minbpe.read(reading)
    elif _RANK_LINES.match(text):
        vocabulary = tiktoken.read(reading)
    else:
        vocabulary = _from_merge_lines(reading)
    return Snapshot.final(validated(vocabulary))


def _from_vocab_json(document: object, reading: TokenizerFile) -> Vocabulary:
    if isinstance(document, dict) and document.get("format") == "bpe-viz-project":
        raise BpeVizError("It is a project, not a tokenizer. Open it and export the vocabulary.")
    if not isinstance(document, dict) or any(type(id) is not int for id in document.values()):
        raise BpeVizError("It is JSON, but no tokenizer.")
    merges = _partner(reading, gpt2.MERGES_NAMES)
    if merges is None:
        raise BpeVizError("It lists tokens, but the merges.txt that belongs beside it is missing.")
    return gpt2.read(merge_lines(replace(reading, text=merges).lines()), document, reading)


def _from_merge_lines(reading: TokenizerFile) -> Vocabulary:
    lines = reading.lines()
    if lines[0].startswith("id,token,hex"):
        raise BpeVizError("CSV is for reading only. Export the vocabulary in another format.")
    if not lines[0].startswith("#version") and not _starts_like_merges(reading.text):
        raise BpeVizError("It is in no tokenizer format that bpe-viz knows.")
    pairs = merge_lines(lines)
    vocab = _partner(reading, gpt2.VOCAB_NAMES)
    if vocab is None and _are_codes(pairs, reading):
        return subword_nmt.read(pairs, reading)
    return gpt2.read(pairs, None if vocab is None else parse_json(vocab), reading)


def _starts_like_merges(text: str) -> bool:
    return bool(regex.match(r"\s*[^ \r\n] [^ \r\n]?(?:</w>)? *(?:[\r\n]|\Z)", text))


def _are_codes(pairs: list[tuple[str, str]], reading: TokenizerFile) -> bool:
    """In codes, `</w>` is there without any merge having made it."""
    made = {left + right for left, right in pairs}
    return (
        any(right.endswith(subword_nmt.MARKER) and right not in made for _, right in pairs)
        or reading.text.startswith("#version: 0.1")
        or any(from_gpt2(name) is None for name in made)
        or (reading.path is not None and reading.path.suffix.lower() == ".codes")
    )


def kind_of(path: Path) -> str:
    """Whether a dropped or named file is a `project`, a `tokenizer` or a `corpus`."""
    if os.path.isdir(path):
        return "tokenizer" if _beside(path, ("tokenizer.json", *gpt2.MERGES_NAMES)) else "corpus"
    if not os.path.isfile(path):  # a pipe can be read only once
        return "corpus"
    head = next(Source.of(path, limits.CORPUS_BYTES).blocks(), b"")[:65536]
    utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = head.decode("utf-16" if utf16 else "utf-8-sig", "replace")
    if _JSON_OBJECT.match(text):
        if regex.search(r'"format"\s*:\s*"bpe-viz-project"', text[:200]):
            return "project"
        keys = rf'"(?:{native.KIND}|added_tokens|pre_tokenizer)"|"model"\s*:\s*\{{[^{{]*"vocab"'
        if regex.search(keys, text) or path.name.lower().endswith(gpt2.VOCAB_NAMES):
            return "tokenizer"
    if path.suffix.lower() == ".bpeviz":
        return "project"
    rows = regex.split(r"\r?\n", text)[:20]
    merges = len(rows) > 3 and all(row.count(" ") == 1 for row in rows[:-1])
    if (
        text.startswith(("minbpe v1", "#version: 0."))
        or (_RANK_LINES.match(text) and "== " in text[:40])
        or (
            merges
            and _starts_like_merges(text)
            and not all(row[-1:].isdigit() for row in rows[:-1])
        )
        or path.suffix.lower() in (".tiktoken", ".codes")
    ):
        return "tokenizer"
    return "corpus"
