"""The text of a corpus's sources, each sampled and weighted."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bpe_viz.core import limits
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.wording import file_size
from bpe_viz.reading.corpus_file import Blocks, CorpusFile
from bpe_viz.reading.document import SourceShare
from bpe_viz.reading.options import Kind, ReadOptions
from bpe_viz.reading.sampling import Sampler, nothing_fits
from bpe_viz.reading.source import STANDARD_INPUT, shown_name

# Up to this size, a sample and a file that counts several times are not read again.
_MOST_HELD = 256 * limits.MB


class Part(NamedTuple):
    """What one file gives to the corpus."""

    blocks: Blocks
    size: int
    weight: int


def read_parts(parts: Iterable[Part]) -> Iterator[bytes]:
    for index, part in enumerate(parts):
        held = list(part.blocks()) if part.weight > 1 and part.size <= _MOST_HELD else None
        for turn in range(part.weight):
            yield WALL if index or turn else b""
            yield from part.blocks() if held is None else held


def source_parts(
    path: Path, files: Sequence[CorpusFile], options: ReadOptions, monitor: Monitor
) -> tuple[SourceShare, list[Part]]:
    """Of one path that the user gave."""
    whole = sum(file.size for file in files)
    parts = [
        Part(file.blocks, file.size, options.weight_of(file.source.path or path)) for file in files
    ]
    if options.sample and whole > options.sample:
        parts = list(_sampled(files, parts, options.sample, whole, monitor))
        if not parts:
            raise nothing_fits(shown_name(path), options.sample)
    share = SourceShare(
        path if path == STANDARD_INPUT else path.absolute(),
        whole=whole,
        size=sum(part.size for part in parts),
        weight=options.weight_of(path),
        counted=sum(part.size * part.weight for part in parts),
    )
    return share, parts


def _sampled(
    files: Sequence[CorpusFile], parts: Sequence[Part], most: int, whole: int, monitor: Monitor
) -> Iterator[Part]:
    sampler = Sampler(most, whole)
    for file, part in zip(files, parts, strict=True):
        before, held = copy(sampler), []
        for block in _sample_of(file, sampler):
            monitor.report("Sampling", sampler.taken, most)
            if block and most <= _MOST_HELD:
                held.append(block)
        if size := sampler.taken - before.taken:
            blocks = held.copy if held else partial(_sample_again, file, before)
            yield Part(blocks, size, part.weight)


def _sample_of(file: CorpusFile, sampler: Sampler) -> Iterator[bytes]:
    if not file.has_records:
        return sampler.of(file.blocks(), b"\n")
    is_parquet = file.format.kind is Kind.PARQUET
    return sampler.of(file.blocks() if is_parquet else _in_hundreds(file.blocks()), WALL)


def _in_hundreds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A sample depends on where blocks end, so another number would change saved projects."""
    texts: list[bytes] = []
    for block in blocks:
        texts += block.split(WALL)[:-1]
        whole = len(texts) - len(texts) % 100
        for start in range(0, whole, 100):
            yield WALL.join(texts[start : start + 100]) + WALL
        del texts[:whole]
    if texts:
        yield WALL.join(texts) + WALL


def _sample_again(file: CorpusFile, before: Sampler) -> Iterator[bytes]:
    return _sample_of(file, copy(before))


def mix_notices(shares: Sequence[SourceShare]) -> Iterator[str]:
    total = sum(share.counted for share in shares)
    is_weighted = any(share.counted != share.size for share in shares)
    is_mixed = len(shares) > 1 and (is_weighted or any(s.size < s.whole for s in shares))
    for share in shares:
        facts = [file_size(share.size)]
        if share.size < share.whole:
            facts = [f"a sample of {share.shown_size}"]
        elif not is_mixed:
            continue
        if share.weight > 1:
            facts.append(f"counted {share.weight:,} times")
        if is_mixed:
            facts.append(f"{percent(share.counted, total)} of the corpus")
        yield f"{share.name}: {', '.join(facts)}."


def percent(part: int, total: int) -> str:
    share = part / max(total, 1)
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
