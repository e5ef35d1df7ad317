"""Opening files and folders as one corpus."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.wording import plural
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.decoding import Decoded, decode, encoding_name, text_notices, with_lf
from bpe_viz.reading.document import Document, ReadOptions, fits_editor, preview_of
from bpe_viz.reading.records import text_field
from bpe_viz.reading.source import STANDARD_INPUT, Source, explain, too_large
from bpe_viz.reading.tables import Row, parse_table

_MOST_NOTICES = 20
_MOST_CHARACTER_BYTES = 4


@dataclass(frozen=True)
class _CorpusFile:
    decoded: Decoded
    blocks: Callable[[], Iterable[bytes]]
    rows: list[Row]
    fields: tuple[str, ...]
    notices: list[str]


def open_corpus(
    paths: Sequence[Path], options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Document:
    """Check every file once, then give a corpus that reads them again whenever it is trained on."""
    options, monitor = options or ReadOptions(), monitor or Monitor()
    if not paths:
        raise BpeVizError("No file was given as the corpus.")
    notices: list[str] = []
    parts = list(_parts(paths, options, monitor, notices))
    if not parts:
        raise BpeVizError(f"{paths[0]} holds no text file.")
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"And {plural(len(notices) - _MOST_NOTICES, 'more notice')}."]

    def read() -> Iterator[bytes]:
        for index, part in enumerate(parts):
            yield WALL if index else b""
            yield from part.blocks() if options.keep_line_ends else with_lf(part.blocks())

    first = parts[0].decoded
    name = Path(first.source.name if paths[0] == STANDARD_INPUT else os.path.abspath(paths[0])).name
    name = os.fsencode(name).decode("utf-8", "replace")
    document = Document(
        name=name if len(paths) == 1 else f"{name} and {len(paths) - 1} more",
        raw="",
        options=options,
        encoding=first.encoding,
        mark=first.mark,
        paths=tuple(path.absolute() for path in paths),
        files=tuple(path for part in parts if (path := part.decoded.source.path)),
        digest=hashlib.sha256("".join(part.decoded.digest for part in parts).encode()).hexdigest(),
        fields=parts[0].fields,
        notices=tuple(notices),
    )
    if len(parts) == 1 and not parts[0].fields and (raw := _editable_text(first)) is not None:
        return replace(document, raw=raw)
    if options.counts:
        stream = Corpus.of_counts(row for part in parts for row in part.rows)
    else:
        stream = Corpus(sum(part.decoded.size for part in parts), read)
    return replace(document, raw=_preview(read()), stream=stream)


def _parts(
    paths: Sequence[Path], options: ReadOptions, monitor: Monitor, notices: list[str]
) -> Iterator[_CorpusFile]:
    files = [(file, file != path) for path in paths for file in _files_in(path, monitor)]
    room = limits.CORPUS_BYTES
    if sum(_size(file) for file, _ in files) > room:
        raise too_large(str(paths[0]) if len(paths) == 1 else "The corpus", room)
    for file, in_folder in files:
        try:
            part = _read(file, options, monitor)
        except NotText as error:
            if not in_folder:
                raise
            notices.append(f"Skipped: {error}")
            continue
        room -= part.decoded.size
        if room < 0:
            raise too_large("The corpus", limits.CORPUS_BYTES)
        notices += part.notices
        yield part


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except (OSError, ValueError):
        return 0


def _files_in(path: Path, monitor: Monitor) -> list[Path]:
    """A folder's files, at any depth and in order of name, less the hidden ones."""
    if not os.path.isdir(path):
        return [path]

    def refuse(error: OSError) -> None:
        raise explain(error, error.filename)

    found: list[Path] = []
    for folder, folders, names in os.walk(path, onerror=refuse):
        monitor.check()
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += (Path(folder, name) for name in names if not name.startswith("."))
    return sorted(filter(os.path.isfile, found), key=lambda file: file.parts)


def _read(path: Path, options: ReadOptions, monitor: Monitor) -> _CorpusFile:
    most = limits.STORED_FILE if options.counts else limits.CORPUS_BYTES
    source = Source.of(path, most)
    decoded = decode(source, options.encoding, monitor, most)
    if decoded.size <= len(decoded.mark):
        raise NotText(f"{source.name} is empty.")
    notices = list(decoded.notices)
    if options.counts:
        try:
            rows, remarks = parse_table("".join(decoded.texts()))
        except BpeVizError as error:
            raise BpeVizError(f"{source.name}: {error}") from None
        if not rows:
            raise NotText(f"{source.name} has no row with a word and its count.")
        words = "\n".join(word for word, _ in rows).encode(errors="replace")
        notices += [f"{source.name}: {remark}" for remark in remarks]
        notices += text_notices(source.name, [words], keep_line_ends=True)
        return _CorpusFile(decoded, decoded.utf8_blocks, rows=rows, fields=(), notices=notices)

    field = text_field(decoded, options.field, monitor)
    blocks = field.blocks if field else decoded.utf8_blocks
    if field:
        notices += field.notices
    replaced = False

    def watched() -> Iterator[bytes]:
        nonlocal replaced
        for block in blocks():
            monitor.check()
            if decoded.encoding != "utf-8" and "\ufffd".encode() in block:
                replaced = True
            yield block

    notices += text_notices(source.name, watched(), options.keep_line_ends)
    if replaced:
        name = encoding_name(decoded.encoding)
        notices.append(f"{source.name} has U+FFFD where its bytes are not valid {name}.")
    fields = field.choices if field else ()
    return _CorpusFile(decoded, blocks, rows=[], fields=fields, notices=notices)


def _editable_text(decoded: Decoded) -> str | None:
    if decoded.size > _MOST_CHARACTER_BYTES * limits.EDITABLE_BYTES:
        return None
    text = "".join(decoded.texts("surrogateescape" if decoded.encoding == "utf-8" else "replace"))
    return text if fits_editor(text) else None


def _preview(blocks: Iterable[bytes]) -> str:
    head = b""
    for block in blocks:
        head += block
        if len(head) > _MOST_CHARACTER_BYTES * limits.EDITABLE_LINE:
            break
    head = head[: _MOST_CHARACTER_BYTES * (limits.EDITABLE_LINE + 1)]
    return preview_of(head.replace(WALL, b"\n\n").decode(errors="ignore"))
