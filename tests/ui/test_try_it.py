"""The Try it panel: colours under the text, and editing a very long line."""

import random
from itertools import pairwise

import pytest
from PySide6.QtGui import QColor, QImage, QInputMethodEvent, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpe_viz.paint.underlay import Utf16Offsets, tint_of
from bpe_viz.ui.try_it.long_line_editor import LONGEST_PARAGRAPH
from bpe_viz.ui.try_it.panel import TryItPanel

SAMPLE = "The painter is waiting in the kitchen"
LONG = "".join(random.Random(1).choices(["画", "家", "😀", "A", "कि", "\xa0"], k=4000))


@pytest.fixture
def try_it(alone):
    return alone(lambda session, look: TryItPanel(session.workspace, look), (1100, 190))


def runs_off(ground, image, y):
    """How many stretches of a row of pixels differ from the ground."""
    hits = [image.pixelColor(x, y) != QColor(ground) for x in range(image.width())]
    return sum(now and not before for before, now in pairwise([False, *hits]))


def put_cursor(field, position):
    cursor = field.textCursor()
    cursor.setPosition(position)
    field.setTextCursor(cursor)


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("text", [SAMPLE, "the the the 12345", "किताब", "في كتاب ab", "本 😀"])
def test_every_token_has_a_tint_without_a_border_and_a_gap(try_it, theme, text):
    try_it.appearance.set_theme(theme)
    field, colours = try_it.panel.field, try_it.appearance.style.theme
    try_it.enter(field, text)
    image = field.grab().toImage().copy(field.viewport().geometry())
    boxes = sorted((box.toRect() for box, _ in field.boxes), key=lambda box: box.left())
    assert {index for _, index in field.boxes} == set(range(len(try_it.panel.strip.ids)))
    ground = image.pixelColor(2, boxes[0].top())
    for left, right in pairwise(boxes):
        assert right.left() - left.right() >= 2
        # A vowel sign may cross the gap at its top, or a letter's tail at its bottom.
        assert ground in [
            image.pixelColor(left.right() + 1, y) for y in (left.top(), left.bottom())
        ]
    result = try_it.workspace.try_it.result
    for box, index in field.boxes:
        tint = QColor(tint_of(colours, result.tokenizer, result.ids[index]))
        assert abs(tint.lightness() - ground.lightness()) >= 18
        box = box.toRect()
        if box.width() >= 9:  # a narrower one is round at its ends
            assert tint in [
                image.pixelColor(box.center().x(), y) for y in (box.top(), box.bottom())
            ]


def test_the_picture_has_a_gap_between_any_two_tokens(try_it):
    try_it.enter(try_it.panel.field, "the the the 12345")
    (picture,) = try_it.panel.pictures()
    image = QImage(picture.width, picture.height, QImage.Format.Format_RGB32)
    image.fill(QColor(picture.style.theme.card))
    with QPainter(image) as painter:
        picture.paint(painter, picture.style)
    rows = (runs_off(picture.style.theme.card, image, y) for y in range(image.height()))
    assert next(filter(None, rows)) == len(try_it.panel.strip.ids)


def test_a_long_line_is_copied_and_encoded_as_it_was_pasted(try_it):
    field = try_it.panel.field
    try_it.fill(field, text := f"{LONG}\n\n{LONG}")
    try_it.settle()
    assert field.blockCount() > 3
    assert list(try_it.panel.strip.ids) == try_it.workspace.subject.final.encode(text).ids
    QApplication.clipboard().clear()
    try_it.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == field.text == text


@pytest.mark.parametrize("side", [0, 1])
def test_keys_pass_over_a_soft_break(try_it, side):
    field, text = try_it.panel.field, "ACGT" * 1000
    try_it.fill(field, text)
    at = field.document().firstBlock().length() - 1
    for keys, expected in {
        ("Backspace",): text[: at - 1] + text[at:],
        ("Del",): text[:at] + text[at + 1 :],
        ("Return",): f"{text[:at]}\n{text[at:]}",
        ("Shift+Right", "Del"): text[:at] + text[at + 1 :],
        ("Left", "Del"): text[: at - 1] + text[at:],
    }.items():
        put_cursor(field, at + side)
        try_it.press(*keys)
        assert try_it.workspace.try_it.text == expected
        try_it.press("Ctrl+Z")
        assert try_it.workspace.try_it.text == text


@pytest.mark.slow
def test_random_edits_of_a_long_line_are_exact_and_can_be_undone(try_it):
    field, draw, text = try_it.panel.field, random.Random(2), LONG
    try_it.fill(field, text)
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
            try_it.press("Return")
        else:
            QApplication.clipboard().setText(typed)
            try_it.press("Ctrl+V")
        text = text[:start] + typed + text[end:]
        assert try_it.workspace.try_it.text == text
    while field.document().isUndoAvailable():
        try_it.press("Ctrl+Z")
    assert field.text == SAMPLE
    while field.document().isRedoAvailable():
        field.redo()
    assert field.text == text


def test_a_line_that_grows_by_an_input_method_is_kept_in_short_paragraphs(try_it):
    field = try_it.panel.field
    try_it.fill(field, text := "画" * LONGEST_PARAGRAPH)
    event = QInputMethodEvent()
    event.setCommitString("家")
    QApplication.sendEvent(field, event)
    assert (field.blockCount(), try_it.workspace.try_it.text) == (2, text + "家")
    try_it.press("Ctrl+Z")
    assert "家" not in field.text


def test_colours_that_wait_for_a_job_stay_under_their_own_characters(try_it):
    field = try_it.panel.field
    try_it.fill(field, "ACGT" * 5000)
    try_it.settle()
    try_it.press("Ctrl+Home")
    field.grab()
    before = field.boxes[0][0].left()
    field.insert("xyz")
    field.grab()
    assert try_it.workspace.try_it.result.text != field.text
    box, index = field.boxes[0]
    assert index == 0
    assert box.left() - before == pytest.approx(field.fontMetrics().horizontalAdvance("xyz"), abs=2)


def test_the_spans_of_a_very_long_text_stay_exact_after_an_edit(try_it):
    field = try_it.panel.field
    try_it.fill(field, "किताब 本 " * 4000)
    try_it.settle()
    put_cursor(field, 5000)
    QTest.keyClicks(field, "the ")
    try_it.settle()
    result, whole = (
        try_it.workspace.try_it.result,
        try_it.workspace.subject.final.encode(field.text),
    )
    assert (result.ids, list(result.spans)) == (whole.ids, whole.spans)
    assert (result.spans[-1], result.spans[7:99]) == (whole.spans[-1], whole.spans[7:99])


def test_hovering_links_the_field_and_the_strip(try_it):
    field, strip = try_it.panel.field, try_it.panel.strip
    try_it.window.grab()
    QTest.mouseMove(strip.viewport(), strip.boxes[4].center().toPoint())
    assert field.marked == 4
    assert (
        strip.tip_at(strip.boxes[4].center())
        == "in\nid 258, its number in the vocabulary\nbytes 69 6E\nmade by merge 3"
    )
    QTest.mouseMove(field.viewport(), field.boxes[0][0].center().toPoint())
    assert strip.marked == 0
