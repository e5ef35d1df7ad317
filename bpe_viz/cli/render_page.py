"""`render` to a web page, from a corpus, a lesson or a tokenizer. It loads no Qt."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from bpe_viz.cli import corpus_options, settings_options, tokenizer_options
from bpe_viz.cli.terminal import progress_shown, say
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.corpus.document import Document
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.project.importing.opening import is_remote, kind_of
from bpe_viz.project.training import train_document
from bpe_viz.teaching.lessons import lessons
from bpe_viz.web.lesson_pages import lesson_page
from bpe_viz.web.pages import WebPage, import_timeline, timeline_page

_HINTS = ("split", "pattern", "specials")  # what a tokenizer's format may not store


def write_page(args: Namespace, output: Path, rounds: range | None) -> None:
    if args.lesson:
        page = _of_lesson(args, rounds)
    elif len(args.corpus) == 1 and _is_a_tokenizer(args.corpus[0]):
        page = _of_tokenizer(args, output, rounds)
    else:
        settings, document = (
            settings_options.settings_from(args),
            corpus_options.document_from(args, args.corpus),
        )
        refuse_overwriting([output], (*document.files, *map(Path, args.corpus)))
        page = _of_run(args, document, settings, rounds)
    data = page.html(args.page_theme).encode()
    write_file(output, data)
    say(f"Wrote {output}: {file_size(len(data))}. It contains {page.contents}.")


def _is_a_tokenizer(name: str) -> bool:
    path = Path(name)
    return kind_of(path) == "tokenizer" if path.exists() else is_remote(name)


def _of_run(
    args: Namespace, document: Document, settings: Settings, rounds: range | None
) -> WebPage:
    with progress_shown() as progress:
        run = train_document(document, settings, {}, progress)
        page = timeline_page(document.name, run.timeline, rounds, args.try_it, progress)
    say(*run.notices)
    return page


def _of_lesson(args: Namespace, rounds: range | None) -> WebPage:
    """Captions hold only under the lesson's own settings. Under others, it lends its corpus."""
    document, start = lessons.setup_of(args.lesson)
    settings = settings_options.settings_from(args, start)
    if rounds or settings != start or args.try_it is not None:
        return _of_run(args, document, settings, rounds)
    with progress_shown() as progress:
        return lesson_page(lessons.load(args.lesson, progress), progress)


def _of_tokenizer(args: Namespace, output: Path, rounds: range | None) -> WebPage:
    names = ["preset", *(field.name for field in fields(Settings) if field.name not in _HINTS)]
    if any(getattr(args, name) is not None for name in names):
        raise BpeVizError(f"{args.corpus[0]} is a tokenizer, so training's settings do not apply.")
    imported = tokenizer_options.imported_from(args, args.corpus[0])
    refuse_overwriting([output], imported.files)
    with progress_shown() as progress:
        timeline = import_timeline(imported.exact(), args.try_it)
        return timeline_page(imported.name, timeline, rounds, args.try_it, progress)
