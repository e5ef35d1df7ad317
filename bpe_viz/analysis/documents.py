"""Going through a corpus document by document, without holding all of it."""

from collections.abc import Iterable, Iterator

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus


def blocks_of(corpus: Corpus, label: str, progress: Progress) -> Iterator[bytes]:
    """Read a corpus, and report how much of it has been taken."""
    done = 0
    for block in corpus.read():
        progress.report(label, min(done, corpus.size), corpus.size)
        done += len(block)
        yield block


def documents_in(blocks: Iterable[bytes]) -> Iterator[str]:
    """Join blocks that end anywhere into whole documents."""
    held: list[bytes] = []
    for block in blocks:
        *ended, rest = block.split(SEPARATOR)
        for end in ended:
            yield b"".join([*held, end]).decode()
            held.clear()
        held.append(rest)
    if any(held):
        yield b"".join(held).decode()


def batches(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Group texts into lists of about this many characters."""
    batch, size = list[str](), 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
