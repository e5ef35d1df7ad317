"""Every figure of the inspectors and tabs, against a recount or the real library."""

import json
from collections import Counter
from itertools import pairwise

import pytest
from PySide6.QtCore import QPointF
from tokenizers import Tokenizer

from bpe_viz import Settings, load, save, train
from bpe_viz.controller.navigation import Tab
from bpe_viz.story.encoding.stages import Stage
from bpe_viz.ui.widgets.controls import Choice
from tests.support.data import LANGUAGES, PROSE, hub_file
from tests.support.readings import row_ids


@pytest.fixture
def gpt2(app):
    hub_file("openai-community/gpt2")
    app.menu("File", "Open tokenizer", "GPT-2")
    return app


def test_a_bar_opens_the_pairs_story(app):
    text = app.corpus.editor.text
    app.click_bar(b"t", b"h")
    inspector = app.window.sidebar.inspector
    assert (
        f"occurs {text.count('th')} times in 4 distinct words. That is place 4 of 65"
        in inspector.summary.text()
    )
    assert "never merged" in inspector.summary.text()
    run = train(text)
    recount = [Counter(pairwise(run.tokenizer(step=k).encode(text)))[116, 104] for k in range(39)]
    assert inspector.chart.curves[0][1].tolist() == recount
    app.click(inspector.views.buttons["eaten"])
    app.click(inspector.rows, inspector.rows.line(0).center())
    assert app.workspace.stage.frame.pair == tuple(b"he")


def test_two_neighbouring_chips_choose_a_pair(app):
    for at in (4, 5):
        stage = app.train.stage.stage
        app.click(app.train.stage, stage.box_of(stage.standing[at]).center())
    assert app.workspace.selection.pair == tuple(b"sa")


def test_searching_all_pairs(app):
    app.press("Ctrl+F")
    inspector = app.window.sidebar.inspector
    app.settle()
    assert inspector.rows.count == 65
    app.fill(inspector.search, "ai")
    app.settle()
    app.click(inspector.rows, inspector.rows.line(0).center())
    assert (inspector.rows.count, app.workspace.selection.pair) == (1, tuple(b"ai"))


def test_the_encoding_ends_in_the_ids_of_encode(app):
    app.tab("encode")
    app.settle()
    panel = app.window.tabs.panel(Tab.ENCODE)
    assert [column.word for column in panel.view.stages.columns][:3] == ["The", " painter", " is"]
    app.press("Right", "Right")
    app.advance()
    assert "Merge 1 has the lowest rank" in panel.sentence.text()
    assert panel.options.count == 8
    app.press("Space")
    app.advance(600)
    assert panel.ids.text() == "ids: " + " ".join(map(str, app.ids))
    assert row_ids(panel.view.stages.timeline, panel.view.moment) == app.ids
    assert app.playback.moment.beats == 0  # the training's place is left alone


@pytest.mark.network
def test_longest_match_beside_rank(gpt2):
    gpt2.enter(gpt2.window.try_it.field, "teapots")
    gpt2.press("Ctrl+2")
    gpt2.settle()
    panel = gpt2.window.tabs.panel(Tab.ENCODE)
    gpt2.click(panel.longest)
    (word,) = panel.view.stages.columns
    assert [token.id for token in word.tokens] == [660, 499, 1747]
    assert [token.id for token in word.by_longest_match] == [660, 41817, 912]
    assert Stage.LONGEST_MATCH in panel.view.bands[0].rows


@pytest.mark.network
def test_an_import_is_scrubbed_and_the_run_is_one_click_away(gpt2):
    real = load("hf:openai-community/gpt2")
    text = gpt2.workspace.try_it.text
    assert gpt2.ids == real.encode(text)
    gpt2.tab("merges")
    gpt2.press(*["Shift+Right"] * 4)
    replayed = real.at_step(gpt2.workspace.navigation.snapshot.step).encode(text)
    assert len(gpt2.staged) == len(replayed) < len(text) - 3
    assert gpt2.ids == real.encode(text)
    gpt2.click(gpt2.window.tabs.subject.buttons["run"])
    assert gpt2.workspace.subject.final.step == 38


def test_a_dropped_rank_file_opens_once_its_split_has_been_asked_for(app, tmp_path):
    ours = train(PROSE, Settings(split="gpt4")).tokenizer()
    save(ours, tmp_path / "a.tiktoken")
    (tmp_path / "a.tiktoken.bpe-viz.json").unlink()
    app.drop(tmp_path / "a.tiktoken")
    assert "does not store these" in app.dialog_text and not app.workspace.library.entries
    app.choose(app.dialog.findChild(Choice), "gpt4")
    app.answer("Open")
    assert app.workspace.subject.final.vocabulary.splitter.name == "gpt4"
    assert len(app.workspace.library.entries) == 1


def test_a_damaged_tokenizer_changes_nothing(app, tmp_path):
    save(train(PROSE).tokenizer(), path := tmp_path / "tokenizer.json")
    path.write_bytes(path.read_bytes()[:900])
    before = app.workspace.subject.final
    app.drop(path)
    assert "tokenizer.json cannot be opened" in app.dialog_text
    assert app.workspace.subject.final is before


def test_decoding_ids(app):
    ids = app.ids
    app.press("Ctrl+D")
    dialog = app.dialog
    app.fill(dialog.ids, str(ids))
    assert dialog.text.text == app.workspace.try_it.text
    app.fill(dialog.ids, "9999")
    assert "No token has the id 9999" in dialog.problem.text()


def test_lost_text_is_marked_and_specials_can_be_ordinary(app):
    app.choose(app.settings.preset, "characters")
    app.enter(app.window.try_it.field, "the Ω")
    assert app.workspace.try_it.result.lost == [(3, 4), (4, 5)]
    assert app.window.try_it.note.isVisible()
    app.choose(app.settings.preset, "default")
    app.click(app.settings.more)
    app.enter(app.settings.specials, "<b>")
    app.enter(app.window.try_it.field, "<b>")
    assert app.ids == [294]
    app.click(app.window.try_it.ordinary)
    assert app.ids == list(b"<b>")


@pytest.mark.parametrize(
    ("title", "chip"), [("Hex", "20 74 68 65"), ("GPT-2", "Ġthe"), ("Ids", "260")]
)
def test_the_spelling_changes_everywhere(app, title, chip):
    app.press("End")
    app.menu("View", "Show tokens as", title)
    app.window.grab()
    assert chip in app.staged
    assert app.window.try_it.strip.painted[0][260].label == chip


def test_a_token_selected_anywhere_is_selected_everywhere(app):
    app.press("End")
    strip = app.window.try_it.strip
    app.window.grab()
    app.click(strip, strip.boxes[4].center())
    panel = app.tab("vocabulary")
    assert panel.table.listing.id(panel.table.currentIndex().row()) == 258
    assert panel.details.facts.text() == "id 258 · made by merge 3"
    assert panel.details.rows.count == sum(
        258 in r.pair for r in train(app.corpus.editor.text).rounds
    )
    app.fill(panel.search, "sailor")
    app.settle()
    app.click(panel.table, QPointF(20, 10))
    assert b"sailor" in app.workspace.stage.state.token


def test_measuring_a_held_out_text(app, text_file):
    run, panel = train(app.corpus.editor.text), app.tab("measure")
    app.menu(panel.texts, "From a file")
    app.pick(text_file(PROSE, "held.txt"))
    sizes, ratios = panel.compression.curves[1]
    lengths = [len(run.tokenizer(step=k).encode(PROSE)) for k in range(39)]
    assert ratios.tolist() == pytest.approx([len(PROSE) / length for length in lengths])
    assert sizes.tolist() == list(range(256, 295))
    assert (10 ** panel.counts.curves[0][1]).round().tolist() == [r.count for r in run.rounds]
    app.click_chart(panel.compression, 276)
    assert app.workspace.navigation.snapshot.step == 20
    cells = {column.title: cell for column, cell in panel.readout.cells[1].items()}
    assert (cells["Text"], cells["Tokens"]) == ("held.txt", f"{lengths[20]:,}")
    assert f"held.txt: {len(PROSE) / lengths[20]:.2f}" in panel.compression.read(276)
    sizes = Counter(len(r.left + r.right) for r in run.rounds[:20])
    assert {n: h for n, h in zip(*panel.lengths.curves[0], strict=True) if h} == sizes
    app.enter(panel.width_field, "100")
    assert "27,600 parameters" in panel.parameters.text()


def test_unknown_tokens_are_counted_apart_and_dropped_spaces_count_as_bytes(app):
    app.choose(app.settings.preset, "characters")
    text = app.corpus.editor.text
    assert app.tab("measure").compression.curves[0][1][0] == len(text) / len("".join(text.split()))
    app.workspace.navigation.go_to(Tab.COMPARE, "texts")
    app.settle()
    lost = [[sum(c.isspace() or c not in text for c in words)] for words in LANGUAGES.values()]
    assert app.window.tabs.panel(Tab.COMPARE).per_text.token_counts.lost == lost


@pytest.mark.network
def test_an_encode_only_tokenizer_joins_the_strip_and_the_comparison(app, text_file):
    document = json.loads(hub_file("google-bert/bert-base-uncased").read_bytes())
    vocab = document["model"]["vocab"]
    document["model"] = {"type": "WordLevel", "vocab": vocab, "unk_token": "[UNK]"}
    path = text_file(json.dumps(document), "words.json")
    app.drop(path)
    real = Tokenizer.from_file(str(path))
    real = real.compile() if hasattr(real, "compile") else real
    assert app.ids == real.encode(app.workspace.try_it.text, add_special_tokens=False).ids
    assert "Encode-only" in app.window.try_it.note.text()
    aligned = app.tab("compare").same_text.view.aligned
    assert (aligned.names[1], aligned.counts[1]) == ("words.json (encode-only)", len(app.ids))
    assert app.workspace.subject.tokenizer.unknown == real.token_to_id("[UNK]")
    app.press("Ctrl+E")
    assert "encode-only" in app.notice
