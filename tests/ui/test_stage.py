"""The stage, on text that is not English prose."""

import random

import pytest

from bpe_viz.story.merging.frame import StageText
from bpe_viz.story.merging.passage import DOCUMENT_END
from bpe_viz.story.moment import Beat, Moment

CODE = "def f(x):\n    if x:\n        return x\n    return 0\n"


def page(app):
    return app.train.stage.stage.page


def rows(layout):
    found = {}
    for token in layout.tokens:
        found.setdefault(token.top, []).append(token)
    return list(found.values())


def text_of(app, tokens):
    return b"".join(app.workspace.final.token(token.id) for token in tokens).decode()


def test_lines_stay_lines_and_keep_their_indentation(app, text_file):
    app.drop(text_file(CODE * 2))
    assert [text_of(app, row) for row in rows(page(app).layout_before)] == (CODE * 2).splitlines(
        keepends=True
    )
    app.playback.to_end()
    starts = [
        next(token.x for token in row if text_of(app, [token]).strip())
        for row in rows(page(app).layout_after)
    ]
    assert starts[0] < starts[1] < starts[2] > starts[3]


@pytest.mark.parametrize("size", [(1280, 720), (1440, 900)])
def test_no_merge_moves_a_word_to_another_line(windows, size):
    app = windows(size)
    for round in range(1, app.workspace.final.step + 1):
        app.playback.go_to_round(round, Beat.PICK)
        assert page(app).moves
        assert all(old[0].top == new.top for old, new in page(app).moves)


def test_arabic_runs_from_right_to_left_and_numbers_do_not(app, text_file):
    app.drop(text_file("في 12 في\n"))
    for step in (0, app.workspace.final.step):
        app.playback.go_to_round(step)
        tokens = app.train.stage.stage.standing
        data = [app.workspace.final.token(token.id) for token in tokens]
        assert tokens[0].x == max(token.x for token in tokens)
        assert tokens[data.index(b"1")].x < tokens[data.index(b"2")].x


def test_a_character_stands_over_its_bytes_until_they_fuse(app, text_file):
    app.drop(text_file("水火水"))
    assert [line.text for line, *_ in page(app).layout_before.overlines] == list("水火水")
    app.playback.go_to_round(2)
    assert [line.text for line, *_ in page(app).layout_after.overlines] == ["火"]


def test_pause_settles_at_the_end_of_a_beat_that_fades(app):
    app.playback.go_to_round(1, Beat.COUNT)
    app.press("Space")
    app.advance(0.3)
    assert 0 < app.playback.moment.progress < 1
    app.press("Space")
    app.advance()
    assert (app.playback.moment, app.playback.moving) == (Moment.after(1, Beat.PICK), False)


def test_a_sparse_winner_is_shown_by_its_occurrences(app, text_file):
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefg", k=6)) for _ in range(6000)]
    app.drop(text_file(" ".join(words)))
    assert app.workspace.stage_text is StageText.IN_ORDER
    app.playback.go_to_round(450, Beat.PICK)
    app.settle()
    assert app.workspace.stage_text is StageText.OCCURRENCES
    assert len(page(app).winners) >= page(app).rows > 3
    app.click(app.train.order.buttons[StageText.IN_ORDER])
    assert len(page(app).winners) < page(app).rows


def test_the_end_of_a_long_corpus_does_not_leave_the_stage_blank(app, text_file):
    app.drop(text_file(" ".join(f"{n}" for n in range(600)) + " zq zq"))
    app.click(app.train.order.buttons[StageText.IN_ORDER])
    full = page(app).rows
    app.playback.to_end()
    app.settle()
    assert page(app).end == app.workspace.passage.length
    assert page(app).rows >= full - 1


def test_the_end_of_a_line_never_has_a_row_to_itself(app, text_file):
    app.choose(app.settings.preset, "llama2")
    app.drop(text_file("\n".join("ab"[n % 2] * n for n in range(1, 130))))
    passage, flow = page(app).flow.passage, page(app).flow
    lines = list(flow.rows(0, 0, 0))
    assert len(lines) > 129  # the longer lines wrap
    assert all(next(passage.tokens(row.start, 0)).id != DOCUMENT_END for row in lines)
