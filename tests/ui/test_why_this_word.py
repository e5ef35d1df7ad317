"""A click on a word tells its story: in Try it, in Encode and on the stage."""

import pytest

from bpe_viz.controller.navigation import Tab
from tests.support.data import PROSE


def title_in(panel):
    assert panel.isVisible()
    panel.view.viewport().repaint()
    return panel.view.explanation.title.replace("\u200e", "")


def click_on_stage(app, at):
    stage = app.train.stage.stage
    app.click(app.train.stage, stage.box_of(stage.standing[at]).center())
    app.settle()


def test_a_word_in_try_it_opens_a_card_that_typing_closes(app):
    field, card = app.window.try_it.field, app.window.word_cards[0]
    field.viewport().repaint()
    app.click(field, field.boxes[0][0].center())
    app.settle()
    assert title_in(card).startswith("Why “The” is")
    assert (app.workspace.navigation.tab, field.hasFocus()) == (Tab.TRAIN, True)
    app.press("x")
    assert not card.isVisible()


def test_a_word_far_into_a_long_text_has_its_story_too(app):
    app.enter(app.window.try_it.field, PROSE[:1000] * 4 + " zebra")
    strip = app.window.try_it.strip
    strip.mark(len(strip.ids) - 1)
    strip.setFocus()
    app.press("Return")
    app.settle()
    assert title_in(app.window.word_cards[0]).startswith("Why “·zebra”")


def test_the_stage_tells_the_whole_story_and_two_clicks_still_choose_a_pair(app):
    card = app.window.word_cards[0]
    click_on_stage(app, 4)
    assert title_in(card) == "Why “·sailor” is one token after the last round"
    click_on_stage(app, 5)
    assert (app.workspace.selection.pair, card.isVisible()) == (tuple(b"sa"), False)


def test_no_story_gives_a_guess_away(app):
    app.press("Ctrl+R")
    click_on_stage(app, 4)
    assert app.workspace.selection.word is None
    strip = app.window.try_it.strip
    app.click(strip, strip.boxes[1].center())
    app.settle()
    told = app.window.word_cards[0].view.accessibleDescription()
    assert "before round 1" in told
    assert "will join" not in told


def test_in_encode_it_takes_the_stages_place_by_pointer_or_by_key(app):
    panel = app.tab("encode")
    app.click(panel.view, panel.view.word_box(1).center())
    app.settle()
    assert title_in(panel.word).startswith("Why “·painter”")
    assert not (panel.view.isVisible() or app.window.word_cards[0].isVisible())
    app.click(panel.word.dismiss)
    panel.view.setFocus()
    app.press("Up", "Up", "Down", "Down", "Return")
    app.settle()
    assert title_in(panel.word).startswith("Why “·is”")
    app.press("Esc")
    assert panel.view.isVisible()


@pytest.mark.slow
def test_on_unigrams_stage_a_second_click_goes_from_the_lattice_to_the_story(app):
    app.choose(app.settings.preset, "unigram")
    stage, card = app.train.pruning.stage, app.window.word_cards[0]
    stage.viewport().repaint()
    word = stage.slots[2].staged.word
    for is_told in (False, True):
        stage.viewport().repaint()
        app.click(stage, next(s.box for s in stage.slots if s.staged.word == word).center())
        app.settle()
        assert card.isVisible() == is_told
    assert "runner-up" in card.view.accessibleDescription()


def test_enter_on_the_stage_tells_a_story_and_the_arrows_go_from_word_to_word(app):
    card, stage = app.window.word_cards[0], app.train.stage
    stage.setFocus()
    for keys, word in ((["Return"], "The"), (["Down", "Down"], "·sails"), (["Up"], "·sailor")):
        app.press(*keys)
        app.settle()
        assert title_in(card).startswith(f"Why “{word}”")
        assert not card.geometry().contains(app.window.mapFromGlobal(stage.asked_point))
    app.press("Esc")
    assert (card.isVisible(), stage.asked_point) == (False, None)
    app.press("Ctrl+R")
    stage.setFocus()
    app.press("Return")
    assert app.workspace.selection.word is None


def test_enter_tells_the_story_of_the_word_in_a_lattice(app):
    app.choose(app.settings.algorithm, "unigram")
    app.settle()
    app.train.pruning.stage.viewport().repaint()
    app.train.pruning.stage.setFocus()
    app.press("Down", "Return")
    app.settle()
    word = app.workspace.stage.pruning.state.focus.word.text
    assert app.workspace.selection.word.text == word
    assert title_in(app.window.word_cards[0]).startswith("Why “")
