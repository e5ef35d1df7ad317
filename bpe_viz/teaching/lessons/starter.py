"""A lesson file to start from, made of what is on show."""

import json
from collections import Counter
from dataclasses import replace

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.tokenizer.settings import SETTINGS, Settings, preset_of
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.corpus.document import Document
from bpe_viz.project.project_file import Project
from bpe_viz.project.training import train_document
from bpe_viz.story.moment import Beat
from bpe_viz.teaching.lessons import building, samples
from bpe_viz.teaching.lessons.lesson_file import (
    MERGING_BEATS,
    MOST_CHARACTERS,
    PRUNING_BEATS,
    RunTable,
)
from bpe_viz.teaching.lessons.views import SHOWS, STAGE, Show

_MOST_TEXT = 250_000  # characters; even if all are escaped, the file stays under its limit
_MOST_ROWS = 5_000


def _value(value: object) -> str:
    """Write a value as TOML. That is its JSON, except that TOML forbids a bare DEL character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _long_text(text: str) -> str:
    return '"""\n' + "\n".join(_value(line)[1:-1] for line in text.split("\n")) + '"""'


def _lines(**values: object) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in values.items())


def _without_surrogates(text: str) -> str:
    return regex.sub(r"\p{Cs}", "\ufffd", text)


def _corpus(document: Document, left_out: list[str]) -> tuple[dict[str, int], str]:
    """Return the document's word counts or its text, whichever it has, cut to fit a lesson."""
    corpus, _ = document.corpus()
    if corpus.table is not None:
        if len(corpus.table) > _MOST_ROWS:
            left_out.append(f"all but the first {_MOST_ROWS:,} words")
        counts = Counter[str]()
        for word, count in corpus.table[:_MOST_ROWS]:
            counts[word] += count
        return counts, ""
    data = b""
    for block in corpus.read():
        if len(data := data + block) > 4 * _MOST_TEXT:
            break
    text = data.replace(SEPARATOR, b"\n").decode(errors="ignore")
    if len(text) > _MOST_TEXT:
        left_out.append(f"all but the corpus's first {_MOST_TEXT:,} characters")
    if "\r" in text:
        left_out.append("carriage returns")
    return {}, regex.sub(r"\r\n?", "\n", text[:_MOST_TEXT])


def _settings(settings: Settings) -> str:
    """Write the name of the preset, and the settings that differ from it."""
    name = preset_of(settings) or "default"
    usual = Settings.preset(name)
    changed = [key for key in SETTINGS if getattr(settings, key) != getattr(usual, key)]
    return _lines(preset=name, **{SETTINGS[k].stored_as: getattr(settings, k) for k in changed})


def _wording(settings: Settings) -> tuple[str, str]:
    """Return a caption for a round of this algorithm, and the placeholders that suit it."""
    if not algorithm_of(settings).makes_merges:
        caption = "This round removes {removed} of {before} tokens, those with the lowest loss."
        return caption, "{removed}, {cheapest}, {loss}"
    if settings.algorithm == "wordpiece" and settings.score == "ratio":
        return "{pair} wins this round, with a score of {ratio}.", "{pair}, {score}, {ratio}"
    return "{pair} wins this round, with a count of {count}.", "{pair}, {token}, {count}"


def _introduction(settings: Settings) -> str:
    *others, last = dict.fromkeys(
        s.name
        for s in SHOWS
        if s.algorithm in ("", settings.algorithm)
        and (algorithm_of(settings).makes_merges or not s.needs_token)
    )
    return (
        "# A lesson for bpe-viz. While it is open there, it reloads whenever you save it.\n"
        "# Each [[pages]] is a page, and keeps what it does not set from the page before.\n"
        f"# show is {', '.join(others)} or {last}.\n"
        "# Braces are filled in from what the page shows:\n"
        f"# {_wording(settings)[1]}, {{size}}, {{pieces:a word}}.\n"
    )


def _pages(project: Project, show: Show, steps: int, try_it: str) -> list[str]:
    moment, settings = project.moment, project.settings
    merges = algorithm_of(settings).makes_merges
    round = min(moment.round, steps)
    beat = moment.beat if moment.beats and round == moment.round else Beat.MERGE
    if show.needs_token and merges and round:
        beat = Beat.MERGE
    elif (
        show.needs_token
        or (show.needs_text and not try_it)
        or show.algorithm not in ("", settings.algorithm)
    ):
        show = STAGE
    text = "The vocabulary has {size} tokens."
    if show is STAGE and round:
        text = _wording(settings)[0]
    name = (MERGING_BEATS if merges else PRUNING_BEATS)[beat]
    pages = [_lines(heading="A first look", show=show.name, round=round, beat=name, text=text)]
    if try_it:
        text = "After the last round, the first line is {tokens#1} tokens long."
        pages.append(_lines(heading="At the end", show="text", round="last", text=text))
    return [f"[[pages]]\n{page}" for page in pages]


def starter(project: Project, show: Show, title: str, progress: Progress) -> tuple[str, str]:
    """Return the lesson's TOML, and a sentence on what had to be left out, if anything was."""
    left_out: list[str] = []
    counts, text = _corpus(project.document, left_out)
    if not (counts or text):
        raise BpeVizError("The corpus is empty, and a lesson needs one.")
    for is_there, what in (
        (project.settings.base, "the tokenizer that the run continues"),
        (project.document.corpus()[0].languages, "the parallel texts"),
        (project.forced, "forced rounds"),
        (project.tokenizers, "other tokenizers"),
        (project.texts, "held-out texts"),
        (len(project.try_it) > MOST_CHARACTERS, "the end of the try-it text"),
    ):
        if is_there:
            left_out.append(what)
    settings, try_it = replace(project.settings, base=None), project.try_it[:MOST_CHARACTERS]
    document = building.document_of(RunTable(counts=counts, corpus=text), "lesson")
    steps = train_document(document, settings, {}, progress).history.steps
    head = _lines(title=title or "A lesson", try_it=try_it)
    head += _lines(question="How large is the vocabulary?", answer="It has {size} tokens.")
    tables = [f"[settings]\n{_settings(settings)}"]
    if counts:
        tables.append("[counts]\n" + "".join(f"{_value(w)} = {n}\n" for w, n in counts.items()))
    elif name := next((name for name in samples.SAMPLES if samples.sample(name).raw == text), None):
        head += _lines(sample=name)
    else:
        head += f"corpus = {_long_text(text)}\n"
    source = "\n".join(
        [_introduction(settings), head, *tables, *_pages(project, show, steps, try_it)]
    )
    return _without_surrogates(source), f"Left out: {', '.join(left_out)}." if left_out else ""
