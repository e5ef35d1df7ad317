import random
from itertools import pairwise

import pytest
from PySide6.QtGui import QColor, QImage, QInputMethodEvent, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from bpe_viz.paint.underlay import Utf16Offsets
from bpe_viz.ui.try_it.long_line_editor import LONGEST_PARAGRAPH
from tests.support.waiting import pump

SAMPLE = "The painter is waiting in the kitchen"
HINDI = "नाविक सुबह नाव चलाता है। चित्रकार रसोई में है।\n" * 5
LONG = "".join(random.Random(1).choices(["画", "家", "😀", "A", "कि", "\xa0"], k=4000))


def runs_of(colour, image, y):
    """How many stretches of a row of pixels have this colour."""
    hits = [image.pixelColor(x, y) == QColor(colour) for x in range(image.width())]
    return sum(now and not before for before, now in pairwise([False, *hits]))


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("text", [SAMPLE, "the the the 12345", "किताब", "في كتاب ab", "本 😀"])
def test_every_token_has_an_outline_and_a_gap(app, theme, text):
    app.window.appearance.set_theme(theme)
    field, colours = app.window.try_it.field, app.window.appearance.style.theme
    app.enter(field, text)
    image = field.grab().toImage().copy(field.viewport().geometry())
    boxes = sorted((box.toRect() for box, _ in field.boxes), key=lambda box: box.left())
    assert {index for _, index in field.boxes} == set(range(len(app.ids)))
    ground = image.pixelColor(2, boxes[0].top())
    for left, right in pairwise(boxes):
        assert right.left() - left.right() > 1
        # A vowel sign may cross the gap at its top, or a letter's tail at its bottom.
        assert ground in [
            image.pixelColor(left.right() + 1, y) for y in (left.top(), left.bottom())
        ]
    for box in boxes:
        edge = image.pixelColor(box.center().x(), box.top())
        assert abs(edge.lightness() - ground.lightness()) > 60
        assert box.width() < 9 or edge == QColor(colours.outline)


def test_the_picture_outlines_every_token(app):
    app.enter(app.window.try_it.field, "the the the 12345")
    (picture,) = app.window.try_it.pictures()
    image = QImage(picture.width, picture.height, QImage.Format.Format_RGB32)
    image.fill(QColor(picture.style.theme.card))
    with QPainter(image) as painter:
        picture.paint(painter, picture.style)
    rows = (runs_of(picture.style.theme.outline, image, y) for y in range(image.height()))
    assert next(filter(None, rows)) == len(app.ids)


def put_cursor(field, position):
    cursor = field.textCursor()
    cursor.setPosition(position)
    field.setTextCursor(cursor)


def test_a_long_line_is_copied_and_encoded_as_it_was_pasted(app):
    field = app.window.try_it.field
    app.fill(field, text := f"{LONG}\n\n{LONG}")
    app.settle()
    assert field.blockCount() > 3
    assert app.ids == app.workspace.final.encode(text).ids
    QApplication.clipboard().clear()
    app.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == field.text == text


@pytest.mark.parametrize("side", [0, 1])
def test_keys_pass_over_a_soft_break(app, side):
    field, text = app.window.try_it.field, "ACGT" * 1000
    app.fill(field, text)
    at = field.document().firstBlock().length() - 1
    for keys, expected in {
        ("Backspace",): text[: at - 1] + text[at:],
        ("Del",): text[:at] + text[at + 1 :],
        ("Return",): f"{text[:at]}\n{text[at:]}",
        ("Shift+Right", "Del"): text[:at] + text[at + 1 :],
        ("Left", "Del"): text[: at - 1] + text[at:],
    }.items():
        put_cursor(field, at + side)
        app.press(*keys)
        assert app.workspace.try_it.text == expected
        app.press("Ctrl+Z")
        assert app.workspace.try_it.text == text


def test_random_edits_of_a_long_line_are_exact_and_can_be_undone(app):
    field, draw, text = app.window.try_it.field, random.Random(2), LONG
    app.fill(field, text)
    for _ in range(60):
        cursor, document = field.textCursor(), field.document()
        for mode in (cursor.MoveMode.MoveAnchor, cursor.MoveMode.KeepAnchor):
            block = document.findBlockByNumber(draw.randrange(field.blockCount()))
            cursor.setPosition(block.position() + draw.choice([0, block.length() - 1]), mode)
        field.setTextCursor(cursor)
        units = map(field.unit_at, (cursor.selectionStart(), cursor.selectionEnd()))
        start, end = map(Utf16Offsets(text).point, units)
        typed = draw.choice(["x", "\n", "a\nb", LONG, LONG[:1400]])
        if typed == "x":
            QTest.keyClicks(field, typed)
        elif typed == "\n":
            app.press("Return")
        else:
            QApplication.clipboard().setText(typed)
            app.press("Ctrl+V")
        text = text[:start] + typed + text[end:]
        assert app.workspace.try_it.text == text
    while field.document().isUndoAvailable():
        app.press("Ctrl+Z")
    assert field.text == SAMPLE
    while field.document().isRedoAvailable():
        field.redo()
    assert field.text == text


def test_a_line_that_grows_by_an_input_method_is_kept_in_short_paragraphs(app):
    field = app.window.try_it.field
    app.fill(field, text := "画" * LONGEST_PARAGRAPH)
    event = QInputMethodEvent()
    event.setCommitString("家")
    QApplication.sendEvent(field, event)
    assert (field.blockCount(), app.workspace.try_it.text) == (2, text + "家")
    app.press("Ctrl+Z")
    assert "家" not in field.text


def test_colours_that_wait_for_a_job_stay_under_their_own_characters(app):
    field = app.window.try_it.field
    app.fill(field, "ACGT" * 5000)
    app.settle()
    app.press("Ctrl+Home")
    field.grab()
    before = field.boxes[0][0].left()
    field.insert("xyz")
    field.grab()
    assert app.workspace.try_it.result.text != field.text
    box, index = field.boxes[0]
    assert index == 0
    assert box.left() - before == pytest.approx(field.fontMetrics().horizontalAdvance("xyz"), abs=2)


def test_the_spans_of_a_very_long_text_stay_exact_after_an_edit(app):
    field = app.window.try_it.field
    app.fill(field, "किताब 本 " * 4000)
    app.settle()
    put_cursor(field, 5000)
    QTest.keyClicks(field, "the ")
    app.settle()
    result, whole = app.workspace.try_it.result, app.workspace.final.encode(field.text)
    assert (result.ids, list(result.spans)) == (whole.ids, whole.spans)
    assert (result.spans[-1], result.spans[7:99]) == (whole.spans[-1], whole.spans[7:99])


def test_dragging_the_splitter_gives_the_room_to_the_field(app):
    panel = app.window.try_it
    splitter = panel.parent()
    assert isinstance(splitter, QSplitter)
    field, strip = panel.field.height(), panel.strip.height()
    splitter.moveSplitter(splitter.sizes()[0] - 200, 1)
    pump()
    for text in ("a\n" * 30, "a"):
        app.enter(panel.field, text)
        assert (panel.field.height(), panel.strip.height()) == (field + 200, strip)


def test_the_sample_follows_the_language_of_the_corpus(app, text_file):
    field, work = app.window.try_it.field, app.session.work
    for corpus, sample in (
        (HINDI, "नाविक सुबह नाव चलाता है।"),
        ("水手早上出海，画家在厨房里等着。他们", "水手早上出海，画家在厨房里等着。"),
        ("The cat and the dog sat in a café.", SAMPLE),
    ):
        app.drop(text_file(corpus))
        assert field.text == sample
        assert not work.modified
        assert not work.needs_autosave


def test_a_typed_text_stays_when_another_language_is_loaded(app, text_file):
    app.enter(app.window.try_it.field, SAMPLE)
    app.drop(text_file(HINDI))
    assert app.window.try_it.field.text == SAMPLE


def test_the_text_of_a_project_stays_when_another_language_is_loaded(app, text_file):
    app.session.work.replace_with(app.workspace.capture(), None, saved=True)
    app.drop(text_file(HINDI))
    assert app.window.try_it.field.text == SAMPLE
