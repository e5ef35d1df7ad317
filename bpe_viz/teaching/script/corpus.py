"""How a script gets its corpus: written into it, or read from its files if it is large."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.text.corpus import SEPARATOR, Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import normal_path
from bpe_viz.teaching.script.source import Source, quoted

_SMALL = 100_000  # bytes; a larger corpus is read from its files if it can be
MOST_WRITTEN = 5 * limits.MB
_BLOCK = 1 << 18
_READING = """
def read(path: str) -> str:
    with open(path, encoding=ENCODING, newline={newline!r}) as file:
        return file.read()
"""


def _too_large(what: str, why: str = "") -> BpeVizError:
    return BpeVizError(
        f"A script cannot be saved: {what} is over {file_size(MOST_WRITTEN)}, which is too much "
        f"to write into it{why}. Use a smaller corpus, or a plain text file."
    )


def documents_of(corpus: Corpus) -> list[str]:
    return [part.decode() for part in b"".join(corpus.read()).split(SEPARATOR) if part]


def counts_of(words: Words) -> dict[str, int]:
    return {words[at].decode(): count for at, count in enumerate(words.counts.tolist())}


def written_table(words: Words) -> str:
    if len(words.data) > MOST_WRITTEN:
        raise _too_large("the table of counts")
    rows = (f"    {word!r}: {count},\n" for word, count in counts_of(words).items())
    return f"WORD_COUNTS = {{\n{''.join(rows)}}}"


def _digests(blocks: Iterable[bytes], progress: Progress) -> list[bytes]:
    """Return a hash of each document that is not empty."""
    hashes = [hashlib.sha256()]
    for block in blocks:
        progress.check()
        for at, part in enumerate(block.split(SEPARATOR)):
            hashes += [hashlib.sha256()] if at else []
            hashes[-1].update(part)
    return [each.digest() for each in hashes if each.digest() != hashlib.sha256().digest()]


def _as_the_script_reads(
    files: Iterable[Path], encoding: str, newline: str | None
) -> Iterator[bytes]:
    for path in files:
        with path.open(encoding=encoding, newline=newline) as file:
            yield from map(str.encode, iter(partial(file.read, _BLOCK), ""))
        yield SEPARATOR


def _read_from_files(source: Source, document: Document, corpus: Corpus, progress: Progress) -> str:
    """Return the lines that read the files, or nothing if that would not give the same text."""
    files = [normal_path(path) for path in document.files]
    newline = "" if document.options.keep_line_ends else None
    encoding = document.encoding
    if document.mark:  # these codecs take the byte order mark off
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding[: len("utf-16")]
    if not (files and all(map(Path.is_file, files))):
        return ""
    try:
        found = _digests(_as_the_script_reads(files, encoding, newline), progress)
    except (OSError, UnicodeError, LookupError):
        return ""
    if found != _digests(corpus.read(), progress):
        return ""
    source.constant("ENCODING", encoding)
    source.define(_READING.format(newline=newline))
    return "FILES = [\n" + "".join(f"    {str(path)!r},\n" for path in files) + "]"


def written_corpus(
    source: Source, document: Document, corpus: Corpus, progress: Progress
) -> tuple[str, str]:
    """Return the script's lines that hold the corpus, and an expression for its documents."""
    if corpus.size > _SMALL and (files := _read_from_files(source, document, corpus, progress)):
        return files, "map(read, FILES)"
    if corpus.size > MOST_WRITTEN:
        why = ", and the plain code cannot read records, compressed files, samples or weights"
        raise _too_large("the corpus", why if document.files else "")
    documents = "".join(f"{quoted(text)},\n" for text in documents_of(corpus))
    return f"DOCUMENTS = [\n{documents}]", "DOCUMENTS"
