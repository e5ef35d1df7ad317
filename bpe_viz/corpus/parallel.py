"""Pairing each source of a corpus with its side of a parallel text, for parity-aware BPE."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, Language, separators_in, strict_utf8
from bpe_viz.corpus.document import Document, LanguageTexts, preview_of
from bpe_viz.files.options import ReadOptions, Side, normal_path
from bpe_viz.files.source import shown_name

_MOST_LOPSIDED = 10  # translations differ in bytes too, but by about five times at the most


def check_pairing(paths: Sequence[Path], options: ReadOptions) -> None:
    """Refuse a side without a source, and a source without a side if any other has one."""
    sides, sources = dict(options.parallel), set(map(normal_path, paths))
    for source, side in sides.items():
        if source not in sources:
            name = side.name if isinstance(side, Side) else shown_name(side)
            raise side_without_source(name, shown_name(source))
    for path, name in zip(paths, language_names(paths), strict=True) if sides else ():
        if normal_path(path) not in sides:
            raise source_without_side(name)


def lopsided_notices(sides: Collection[Side]) -> list[str]:
    """Point out a side that is far too long to be a translation, such as a corpus given by slip."""
    sizes = sorted((sum(map(len, map(strict_utf8, side.documents))), side.name) for side in sides)
    if not (sizes and 0 < _MOST_LOPSIDED * sizes[0][0] < sizes[-1][0]):
        return []
    (least, shortest), (most, longest) = sizes[0], sizes[-1]
    return [
        f"The parallel text {longest} is {most // least:,} times as long as {shortest}, so its "
        "language will take nearly every round. They should say the same."
    ]


def side_without_source(side: str, source: str) -> BpeVizError:
    return BpeVizError(
        f"{side} is given as the parallel text of {source}, which is not a source of the corpus."
    )


def source_without_side(source: str) -> BpeVizError:
    return BpeVizError(
        f"{source} has no parallel text. Parity-aware BPE needs the same text in the language "
        "of every source."
    )


def language_names(paths: Sequence[Path]) -> list[str]:
    """Name each source by as few of its path's last parts as tell all of them apart."""
    parts = [normal_path(path).parts for path in paths]
    depth = 1
    while len({each[-depth:] for each in parts}) < len(set(parts)):
        depth += 1
    return [shown_name("/".join(each[-depth:])) for each in parts]


def corpus_of_documents(documents: Iterable[str]) -> Corpus:
    data = SEPARATOR.join(map(strict_utf8, documents))
    return Corpus(len(data) - separators_in(data), lambda: (data,))


def parallel_document(name: str, languages: Sequence[LanguageTexts]) -> Document:
    """Make a corpus of several languages from texts that are in no file."""
    texts = [language.text for language in languages]
    parts = tuple(
        Language(each.name, Corpus.of_text(each.text), Corpus.of_text(each.side))
        for each in languages
    )
    stream, held = replace(corpus_of_documents(texts), languages=parts), "\n\n".join(texts)
    return Document(name, preview_of(held), stream=stream, held=held, languages=tuple(languages))
