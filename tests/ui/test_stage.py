"""The stage, on text that is not English prose."""

import random

import pytest

from bpe_viz import Settings
from bpe_viz.controller.navigation import Tab
from bpe_viz.corpus.document import Document
from bpe_viz.paint.style import LEFT, WRAPPED, Style
from bpe_viz.story.merging.frame import StageText
from bpe_viz.story.merging.passage import DOCUMENT_END
from bpe_viz.story.moment import Beat

CODE = "def f(x):\n    if x:\n        return x\n    return 0\n"


@pytest.fixture
def tab(alone):
    return alone(Tab.TRAIN)


def page(tab):
    return tab.panel.stage.stage.page


def rows(layout):
    found = {}
    for token in layout.tokens:
        found.setdefault(token.top, []).append(token)
    return list(found.values())


def text_of(tab, tokens):
    return b"".join(tab.workspace.subject.final.token(token.id) for token in tokens).decode()


def test_lines_stay_lines_and_keep_their_indentation(tab):
    tab.train(CODE * 2)
    assert [text_of(tab, row) for row in rows(page(tab).layout_before)] == (CODE * 2).splitlines(
        keepends=True
    )
    tab.playback.to_end()
    starts = [
        next(token.x for token in row if text_of(tab, [token]).strip())
        for row in rows(page(tab).layout_after)
    ]
    assert starts[0] < starts[1] < starts[2] > starts[3]


def test_arabic_runs_from_right_to_left_and_numbers_do_not(tab):
    tab.train("في 12 في\n")
    for step in (0, tab.workspace.subject.final.step):
        tab.playback.go_to_round(step)
        tokens = tab.panel.stage.stage.standing
        data = [tab.workspace.subject.final.token(token.id) for token in tokens]
        assert tokens[0].x == max(token.x for token in tokens)
        assert tokens[data.index(b"1")].x < tokens[data.index(b"2")].x


def test_a_character_stands_over_its_bytes_until_they_fuse(tab):
    tab.train("水火水")
    assert [line.text for line, *_ in page(tab).layout_before.overlines] == list("水火水")
    tab.playback.go_to_round(2)
    assert [line.text for line, *_ in page(tab).layout_after.overlines] == ["火"]


def test_a_sparse_winner_is_shown_by_its_occurrences(tab):
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefg", k=6)) for _ in range(6000)]
    tab.train(" ".join(words))
    assert tab.workspace.stage.text is StageText.IN_ORDER
    tab.playback.go_to_round(450, Beat.PICK)
    tab.settle()
    assert tab.workspace.stage.text is StageText.OCCURRENCES
    assert len(page(tab).winners) >= page(tab).rows > 3
    tab.choose(tab.panel.order, "order")
    assert len(page(tab).winners) < page(tab).rows


def test_the_end_of_a_long_corpus_does_not_leave_the_stage_blank(tab):
    tab.train(" ".join(f"{n}" for n in range(600)) + " zq zq")
    tab.choose(tab.panel.order, "order")
    full = page(tab).rows
    tab.playback.to_end()
    tab.settle()
    assert page(tab).end == tab.workspace.stage.passage.length
    assert page(tab).rows >= full - 1


def test_the_end_of_a_line_never_has_a_row_to_itself(tab):
    tab.train(settings=Settings.preset("llama2"))
    tab.train("\n".join("ab"[n % 2] * n for n in range(1, 130)))
    passage, flow = page(tab).flow.passage, page(tab).flow
    lines = list(flow.rows(0, 0, 0))
    assert len(lines) > 129  # the longer lines wrap
    assert all(next(passage.tokens(row.start, 0)).id != DOCUMENT_END for row in lines)


@pytest.mark.parametrize(
    ("text", "backwards"), [("في في", True), ("של של", True), ("ab ab", False)]
)
def test_a_pair_runs_one_way_in_the_heading_the_stage_and_the_merge_list(tab, text, backwards):
    tab.train(text)
    for round in range(1, tab.workspace.subject.final.step + 1):
        tab.playback.go_to_round(round)
        tab.window.grab()
        first, second = tab.workspace.stage.frame.pair
        in_heading = [id for _, _, id in sorted(tab.panel.heading.painted[0].drawn)]
        in_list = [id for _, _, id in sorted(tab.panel.merges.painted[-1].drawn)]
        on_stage = [token.id for token in sorted(page(tab).winners[0], key=lambda token: token.x)]
        expected = [second, first] if backwards else [first, second]
        assert in_heading[:2] == in_list[:2] == on_stage == expected


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["default", "wordpiece", "unigram"])
def test_no_heading_or_note_is_cut_in_a_small_window(windows, monkeypatch, preset):
    app, draw, written = windows((1024, 640)), random.Random(1), Style.text
    cut = set()

    def text(style, painter, box, text, size=13, colour=None, align=LEFT, weight=400, mono=False):
        if align != WRAPPED and style.width(text, size, weight, mono) > max(0, box.width()) + 1:
            cut.add(text)
        written(style, painter, box, text, size, colour, align, weight, mono)

    words = ["".join(draw.choices("abcdefghijk水火", k=5)) for _ in range(2500)]
    settings = Settings.preset(preset, vocab_size=1400)
    app.workspace.training.ask(Document("words", " ".join(words * 2)), settings)
    app.settle()
    monkeypatch.setattr(Style, "text", text)
    for round in (1, app.playback.rounds):
        for beat in Beat:
            app.playback.go_to_round(round, beat)
            app.settle()
            app.train.grab()
    assert not cut
