"""Vocabulary and Measure before and after the timeline is used, and what Export makes of it."""

import pytest

from bpe_viz import load, save, train
from bpe_viz.teaching.lessons.samples import sample


def listed(panel):
    listing = panel.table.listing
    return [listing.table.texts[row] for row in listing.rows]


def test_the_tabs_show_the_final_vocabulary_and_say_so(app):
    final, status = app.workspace.subject.final, app.window.status.size_text
    caption = app.window.tabs.transport.caption
    assert len(listed(app.tab("vocabulary"))) == final.size
    assert app.tab("measure").size_field.value() == final.size
    assert status.text() == f"Final vocabulary: {final.size} tokens"
    assert "shows the end" in caption.text()
    app.tab("train")
    assert status.text() == f"Vocabulary: 256 of {final.size} tokens"
    assert "tokens now" in caption.text()


@pytest.mark.slow
@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize(("key", "size"), [("Home", 256), ("Space", 256), ("Shift+Right", 257)])
def test_playing_or_scrubbing_ends_it_whatever_try_it_uses(app, key, size, pinned):
    if pinned:
        app.click(app.window.try_it.follows)
        app.click(app.window.try_it.follows)  # off again, and now by choice
    panel = app.tab("vocabulary")
    assert len(listed(panel)) == app.workspace.subject.final.size
    app.press(key)
    app.settle()
    assert len(listed(panel)) == size
    assert app.window.status.size_text.text().startswith(f"Vocabulary: {size} of")
    assert "tokens now" in app.window.tabs.transport.caption.text()
    assert app.tab("measure").size_field.value() == size


def test_an_import_and_a_new_corpus_start_at_the_end_again(app, tmp_path, text_file):
    save(train("zig zag " * 9).tokenizer(), tmp_path / "zig.json")
    app.press("Shift+Right")
    app.drop(tmp_path / "zig.json")
    assert b" zag" in listed(app.tab("vocabulary"))
    app.press("Home")
    app.drop(text_file("tic toc " * 9))
    assert b" toc" in listed(app.tab("vocabulary"))


def test_a_search_leads_to_a_later_match(app):
    app.press("Home")
    panel, final = app.tab("vocabulary"), app.workspace.subject.final
    app.enter(panel.search, " sail")
    assert listed(panel) == []
    count = sum(b" sail" in token for token in final.vocabulary.tokens.values())
    assert panel.later.text() == f"Later rounds add {count} matching tokens."
    app.click(panel.to_match)
    app.settle()
    assert listed(panel) == [b" sail"]
    assert panel.later.isVisible()  # " sailor" is still to come
    app.enter(panel.search, "qqq")
    assert not panel.later.isVisible()


def test_nothing_later_shows_while_predicting(app):
    panel = app.tab("vocabulary")
    app.enter(panel.search, "sail")
    assert listed(panel)
    app.press("Ctrl+R", "Ctrl+3")
    assert panel.table.listing is None or not listed(panel)
    app.settle()
    assert listed(panel) == []
    assert not panel.later.isVisible()
    assert app.tab("measure").size_field.value() == 256


@pytest.mark.slow
@pytest.mark.parametrize("keys", [(), ("Home",), ("End",), ("Shift+Right",)])
def test_export_starts_from_the_size_chosen_in_measure(app, tmp_path, keys):
    app.fill(app.tab("measure").size_field, "270")
    app.press("Return", "Esc")
    app.tab("train")
    app.press(*keys, "Ctrl+E")
    app.settle()
    app.click(app.dialog.formats["json"])
    app.answer("Export…")
    app.pick(tmp_path / "out.json")
    assert load(tmp_path / "out.json").vocab_size == 270


def test_a_chosen_size_does_not_outlast_its_run(app):
    app.fill(app.tab("measure").size_field, "270")
    app.press("Return", "Esc")
    app.session.opener.use(sample("prose"))
    app.tab("train")
    app.press("Ctrl+E")
    assert app.dialog.step.value == "final"
