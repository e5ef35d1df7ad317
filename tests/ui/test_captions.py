"""A caption speaks only of what is on show. This holds for every page of every built-in lesson.

Each page's picture is painted as a slide and in a small window, and what is written is kept.
"""

from dataclasses import replace

import pytest
import regex
from PySide6.QtGui import QImage, QPainter

from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import Style
from bpe_viz.paint.theme import theme
from bpe_viz.story.pruning.timeline import PruneFrame
from bpe_viz.teaching.lessons import lessons, showing
from bpe_viz.teaching.lessons.page import TokenGroup
from bpe_viz.ui.teaching.figures import figure_of
from bpe_viz.ui.teaching.head import Head
from bpe_viz.ui.teaching.slides import paint_slide
from bpe_viz.ui.widgets.view import View
from tests.support.course import built_in

QUOTED = regex.compile("“([^”]*)”")


class ReadingPainter(QPainter):
    """Keeps every text that is drawn with it, the labels of chips included."""

    def __init__(self):
        self._image = QImage(1, 1, QImage.Format.Format_RGB32)
        super().__init__(self._image)
        self._placed = []

    def drawText(self, box, *arguments):
        box = self.transform().mapRect(box)
        self._placed.append((round(box.center().y()), box.left(), arguments[-1]))

    def read(self):
        """Return what was drawn since the last call, in the order of reading."""
        placed, self._placed = self._placed, []
        return [text for _, _, text in sorted(placed)]


def written_in_picture(lesson, index, run, answered):
    style, page = Style(theme("light"), vector=True), lesson.pages[index]
    figure = figure_of(page, run, "", (), Progress())

    def without_the_caption(canvas):
        painter.read()
        figure(canvas)

    with ReadingPainter() as painter:
        head = Head.of(lesson, index, answered)
        paint_slide(painter, style, head, without_the_caption, page.is_stage)
    return painter.read()


def labels_of(group):
    chips = Chips(Style(theme("light")), group.tokenizer)
    return [run.text for id in group.ids for run in chips[id].runs]


def spoken_of(caption):
    """List the rows of chips and the quoted words in a caption, in their order."""
    found = []
    for part in caption:
        found += [labels_of(part)] if isinstance(part, TokenGroup) else QUOTED.findall(part)
    return found


def is_among(spoken, written):
    """A row of chips must be there in its order. A word may be there in several tokens."""
    if isinstance(spoken, str):
        return spoken.replace(" ", "") in regex.sub(r"##|[ ·▁]", "", "".join(written))
    # Where a row of chips wraps, the ids of its first part come between.
    between = r"\n(?:\d+\n)*"
    row = between.join(map(regex.escape, spoken))
    return bool(regex.search(f"(?m)^{row}$", "\n".join(written)))


def not_on_show(lesson):
    """List (page number, what its caption or answer speaks of but its picture lacks)."""
    missing = []
    for index, run in enumerate(showing.runs_of(lesson, Progress())):
        page = lesson.pages[index]
        for answered in (False, True) if page.answer else (False,):
            spoken = spoken_of((page.heading, *page.caption, *page.answer_caption * answered))
            written = written_in_picture(lesson, index, run, answered) if spoken else []
            missing += [(index + 1, each) for each in spoken if not is_among(each, written)]
            frame = run.timeline.frame(page.project.moment.round) if page.is_stage else None
            # Unigram's stage lists every word, but its picture is the lattice of one.
            if spoken and isinstance(frame, PruneFrame):
                first = "".join(spoken[0])
                missing += [(index + 1, first)] if first not in frame.focus.word.text else []
    return missing


@pytest.mark.parametrize("name", lessons.catalogue())
def test_a_captions_tokens_and_quoted_words_are_in_its_picture(qapp, name):
    assert not_on_show(built_in(name)) == []


def written_in_window(panel):
    written, views = [], (view for view in panel.findChildren(View) if view.isVisible())
    with ReadingPainter() as painter:
        for view in views:
            if view is not panel.caption:
                with view.drawing_in(replace(view.paint_style, vector=True)):
                    view.draw(painter)
                written += painter.read()
    return written


@pytest.mark.slow
def test_a_small_window_leaves_out_nothing_that_a_caption_speaks_of(windows, monkeypatch):
    app, missing = windows(), []
    player, panel = app.session.lessons, app.window.lesson
    monkeypatch.setattr(app.session.importer, "would_download", lambda _: True)
    for name in lessons.catalogue():
        for index, page in enumerate(built_in(name).pages):
            if not (spoken := spoken_of((*page.caption, *page.answer_caption))):
                continue
            if player.lesson is built_in(name):
                player.turn_to(index)
            else:
                player.show(built_in(name), index)
            if page.answer:
                player.go_on()
            app.window.resize(1024, 640)
            app.settle()
            app.advance()
            written = written_in_window(panel)
            missing += [(name, index + 1, each) for each in spoken if not is_among(each, written)]
            assert not panel.to_caption.isVisible(), (name, index + 1)
    assert missing == []
    assert app.window.size().toTuple() == (1024, 640)


HUGS = """
title = "Hugs"
counts = { hug = 10, pug = 5, pun = 12, bun = 4, hugs = 5 }
try_it = "hugs"
"""
UNIGRAM = HUGS + 'settings = { preset = "characters", algorithm = "unigram", vocab_size = 10 }\n'
WORDPIECE = HUGS + 'settings = { preset = "wordpiece", merges = 3 }\n'


@pytest.mark.parametrize(
    ("top", "page", "missing", "remedy"),
    [
        (UNIGRAM, 'round = 3, text = "{dearest} goes."', "pug", 'focus = "pug"'),
        (UNIGRAM, 'round = 1, beat = "split", text = "Why “hu”?"', "hu", 'focus = "hu"'),
        (WORDPIECE, 'show = "text", text = "“bum”?", answer = "No."', "bum", 'ask = "bum"'),
        (
            WORDPIECE,
            'show = "text", text = "{pieces:hug}", round = 3',
            ["hu", "##g"],
            'try_it = "hug"',
        ),
    ],
)
def test_a_caption_that_speaks_of_something_else_is_found(qapp, top, page, missing, remedy):
    def faults(keys):
        return not_on_show(lessons.from_source(f"{top}pages = [{{ {keys} }}]", "a", Progress()))

    assert faults(page)[0] == (1, missing)
    assert faults(f"{page}, {remedy}") == []


@pytest.mark.parametrize("name", ["wordpiece", "unigram", "sennrich"])
def test_what_a_question_asks_for_is_withheld_until_its_answer(qapp, name):
    lesson = built_in(name)
    *_, run = showing.runs_of(lesson, Progress())
    asked, answered = (written_in_picture(lesson, -1, run, each) for each in (False, True))
    tokens = spoken_of(lesson.pages[-1].answer_caption)[0]
    assert is_among(lesson.pages[-1].ask, asked)
    assert answered.count(tokens[0]) > asked.count(tokens[0])
