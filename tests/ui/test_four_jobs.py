"""Load a corpus, watch the merges, type text, export."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tokenizers import Tokenizer

from bpe_viz import Settings, load, train
from bpe_viz.story.moment import Beat, Moment
from tests.support.data import AWKWARD, PROSE, cs336


def test_it_opens_on_a_trained_sample_with_colours(app):
    assert app.window.windowTitle() == "harbour.txt[*] – bpe-viz"
    assert app.ids == train(app.corpus.editor.text).tokenizer().encode(app.window.try_it.field.text)
    assert max(app.ids) > 255
    assert app.corpus.editor.verticalScrollBar().value() == 0
    app.press("Space")
    assert app.playback.playing
    assert max(app.ids) < 256  # the field now follows the timeline


def test_a_real_file_from_opening_to_export(app, tmp_path):
    path = cs336("corpus.en")
    app.press("Ctrl+O")
    app.pick(path)
    assert "corpus.en" in app.window.windowTitle()
    expected = train(path)
    assert f"{expected.rounds[0].count:,}" in app.workspace.frame.sentences[Beat.PICK]
    app.press("End")
    app.enter(app.window.try_it.field, "the cement is ready")
    app.press("Ctrl+E")
    app.settle()
    app.answer("Export…")
    app.pick(tmp_path / "tokenizer.json")
    loaded = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    assert (
        loaded.encode("the cement is ready").ids
        == app.ids
        == expected.tokenizer().encode("the cement is ready")
    )


def test_the_three_beats_of_a_round(app):
    app.enter(app.corpus.editor, "aaabdaaabac")
    sentences = []
    for key in ("Right", "PgDown", "Right"):
        app.press(key)
        app.advance()
        sentences.append(app.sentence)
    assert "6 different pairs" in sentences[0]
    assert "4 times" in sentences[1]
    assert "Counted 4 times but replaced twice" in sentences[2]
    assert app.staged == ["aa", "a", "b", "d", "aa", "a", "b", "a", "c"]
    app.press("Shift+Right", "Left")
    assert "tied with 1 other pair and wins because it comes first" in app.sentence
    assert app.train.stage.stage.page.numbers == ["1", "2"]
    app.press("Home")
    assert app.staged == list("aaabdaaabac")


def test_each_beat_moves_on_screen(app):
    app.press("Space")
    pictures = []
    for _ in range(11):
        app.advance(0.3)
        image = app.train.grab().toImage()  # its bits live only as long as it does
        pictures.append(bytes(image.constBits()))
    assert len(set(pictures)) == len(pictures)


def test_reduced_motion_shows_only_the_ends_of_beats(app):
    app.menu("View", "Reduce motion")
    app.press("Space")
    app.advance(0.1)
    assert app.playback.moment == Moment(1)


def test_keys_are_not_stolen_from_a_text_field(app):
    field = app.window.try_it.field
    app.fill(field, "a b]")
    app.press("Left", "Home", "Shift+Right", "PgDown", "End", "Space")
    assert field.text == "a b] "
    assert (app.playback.moment, app.playback.playing, app.playback.speed) == (
        Moment(),
        False,
        "1×",
    )


def test_a_click_on_a_button_or_a_tab_takes_the_keys_back_from_a_field(app):
    for click in (
        lambda: app.tab("measure"),
        lambda: app.click(app.window.tabs.transport.buttons["start"]),
    ):
        app.click(app.corpus.editor)
        click()
        app.press("Space")
        assert app.playback.playing
        app.press("Space")
    assert not app.window.isWindowModified()


def test_space_still_plays_after_the_focused_control_has_gone(app):
    app.press("Ctrl+F")
    app.click(app.window.sidebar.inspector.search)
    app.workspace.inspect(False)
    app.settle()
    app.press("Space")
    assert app.playback.playing
    app.press("Space", "Ctrl+4", "Space")
    assert app.playback.playing


def test_scrubbing_the_merge_list_and_go_to(app):
    timeline = app.window.tabs.transport.timeline
    app.click(timeline.plot, timeline.point_of(20))
    assert app.workspace.snapshot.step == 20
    run = train(app.corpus.editor.text)
    assert app.ids == run.tokenizer(step=20).encode(app.workspace.try_it.text)
    assert f"→ {run.corpus_length(20)} tokens now" in app.window.tabs.transport.caption.text()
    app.click(app.train.merges, app.train.merges.line(17).center())
    assert app.playback.moment.round == 18
    app.press("Ctrl+G")
    QTest.keyClicks(app.dialog.focusWidget(), "7")
    app.answer("Go")
    assert app.playback.moment.round == 7


def test_the_fastest_speed_ends_a_run_at_once(app):
    app.press(*"]" * 9, "Space")
    app.advance(0.1)
    assert (app.workspace.snapshot.is_final, app.playback.playing) == (True, False)


def test_an_edit_retrains_and_keeps_the_place(app):
    app.press(*["Shift+Right"] * 5)
    app.corpus.editor.setFocus()
    QTest.keyClicks(app.corpus.editor, "zz zz ")
    app.settle()
    assert app.workspace.snapshot.step == 5
    assert app.staged[:2] == ["z", "z"]
    assert app.window.isWindowModified()
    app.press("Ctrl+Z")
    app.settle()
    assert app.staged[0] == "T"


def test_a_file_dropped_on_an_editor_is_opened(app, text_file):
    for editor, text in ((app.corpus.editor, "one one"), (app.window.try_it.field, "two two")):
        app.drop(text_file(text), on=editor)
        assert app.corpus.editor.text == text


def test_word_counts(app):
    app.enter(app.corpus.editor, "low low lower")
    app.click(app.corpus.kind.buttons["counts"])
    app.settle()
    assert "ine 1" in app.corpus.problem.text()
    app.click(app.corpus.tabulate)
    app.settle()
    assert app.corpus.editor.text == "low\t2\nlower\t1\n"
    assert app.workspace.frame.facts.count == 3
    assert "2 distinct words" in app.corpus.facts.text()


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("preset", "sennrich", Settings.preset("sennrich")),
        ("alphabet", "gpt2", Settings(byte_order="gpt2")),
        ("split", "none", Settings(split="none")),
        ("tie", "largest", Settings(tie="largest")),
        ("unit", "vocab_size", Settings(vocab_size=500)),
    ],
)
def test_a_setting_retrains(app, name, value, expected):
    app.choose(app.settings.controls.get(name, app.settings.unit), value)
    assert app.workspace.history.settings == expected


def test_bad_settings_are_explained_and_the_last_run_stays(app):
    app.choose(app.settings.split, "pattern")
    good = app.workspace.history
    app.enter(app.settings.pattern, "(a")
    assert "not valid" in app.settings.problems["pattern"].text()
    assert app.workspace.history is good
    app.choose(app.settings.split, "gpt2")
    app.choose(app.settings.unit, "vocab_size")
    good = app.workspace.history
    app.enter(app.settings.amount, "100")
    assert "needs at least 256" in app.settings.problems["merges"].text()
    assert app.workspace.history is good
    app.enter(app.settings.amount, "260")
    assert not app.settings.problems["merges"].isVisible()
    assert app.workspace.final.size == 260


def test_the_stage_turns_to_a_winner_far_down_and_lays_out_one_page(app, text_file):
    app.drop(text_file(PROSE * 3 + " zq" * 900))
    app.press("Right", "Right")
    app.advance()
    page = app.train.stage.stage.page
    assert page.numbers[0] == "1"
    assert page.start > len(PROSE) * 2
    assert len(page.before) < 600
    app.click(app.train.find_next)
    assert int(app.train.stage.stage.page.numbers[0]) > 1
    app.click(app.train.order.buttons["distinct"])
    assert app.train.stage.stage.page.numbers == ["+900"]


@pytest.mark.parametrize("text", ["किताब 🦊 كتاب 本", AWKWARD.replace("\r", "")])
def test_typed_text_is_encoded_exactly_and_every_token_is_coloured(app, text):
    field = app.window.try_it.field
    app.enter(field, text)
    assert app.ids == train(app.corpus.editor.text).tokenizer().encode(text)
    app.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text().split() == [str(id) for id in app.ids]
    field.verticalScrollBar().setValue(0)
    field.viewport().repaint()
    assert {index for _, index in field.boxes} >= set(range(28))


def test_the_field_grows_with_its_text_and_gives_the_room_back(app):
    field = app.window.try_it.field
    height = app.train.height()
    app.enter(field, "one\ntwo\nthree")
    assert field.verticalScrollBar().maximum() == 0
    app.enter(field, "one")
    assert app.train.height() == height


def test_hovering_links_the_field_and_the_strip(app):
    field, strip = app.window.try_it.field, app.window.try_it.strip
    app.window.grab()
    QTest.mouseMove(strip.viewport(), strip.boxes[4].center().toPoint())
    assert field.marked == 4
    assert strip.tip_at(strip.boxes[4].center()) == "in\nid 258\nbytes 69 6E\nmade in round 3"
    QTest.mouseMove(field.viewport(), field.boxes[0][0].center().toPoint())
    assert strip.marked == 0


def test_export_at_a_step_with_unfit_formats_greyed(app, tmp_path):
    app.choose(app.settings.preset, "textbook")
    app.press("Shift+Right", "Shift+Right", "Ctrl+E")
    dialog = app.dialog
    app.click(dialog.step.buttons["step"])
    app.settle()
    assert not dialog.formats["tiktoken"].isEnabled()
    assert "byte-level" in dialog.reasons["tiktoken"].text()
    app.click(dialog.formats["json"])
    assert "load(" in dialog.loader.text
    app.answer("Export…")
    app.pick(tmp_path / "small.json")
    assert load(tmp_path / "small.json").step == 2


def test_export_into_a_folder(app, tmp_path):
    app.press("Ctrl+E")
    app.settle()
    app.click(app.dialog.formats["gpt2"])
    assert ".bpe-viz.json with it" in app.dialog.caveats.text()
    app.answer("Export…")
    app.pick(tmp_path)
    assert load(tmp_path).encode(app.workspace.try_it.text) == app.ids


def test_an_empty_corpus_and_an_empty_field(app):
    app.press("Ctrl+N")
    app.settle()
    app.enter(app.window.try_it.field, "")
    app.press("Space", "End")
    app.click(app.train.stage, QPointF(30, 30))
    assert "The corpus is empty" in app.sentence
    assert app.ids == []


def test_quit(app):
    app.press("Ctrl+Q")
    assert not app.window.isVisible()
