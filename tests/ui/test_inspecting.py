"""Every figure of the inspectors and tabs, against a recount or the real library."""

import json
from collections import Counter
from itertools import combinations, pairwise

import pytest
from pyqtgraph import ViewBox
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsSimpleTextItem
from tokenizers import Tokenizer

from bpe_viz import Settings, load, save, train
from bpe_viz.analysis.token_table import COLUMNS
from bpe_viz.story.encoding.stages import Stage
from bpe_viz.ui.compare.two_vocabularies import TwoVocabularies
from bpe_viz.ui.widgets.controls import Choice
from tests.support.data import LANGUAGES, PROSE, hub_file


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
        f"occurs {text.count('th')} times in 4 distinct words: rank 4 of 65"
        in inspector.summary.text()
    )
    assert "never merged" in inspector.summary.text()
    run = train(text)
    recount = [Counter(pairwise(run.tokenizer(step=k).encode(text)))[116, 104] for k in range(39)]
    assert inspector.chart.curves[0][1].tolist() == recount
    app.click(inspector.views.buttons["eaten"])
    app.click(inspector.rows, inspector.rows.line(0).center())
    assert app.workspace.frame.pair == tuple(b"he")


def test_two_neighbouring_chips_choose_a_pair(app):
    for at in (4, 5):
        stage = app.train.stage.stage
        app.click(app.train.stage, stage.box_of(stage.standing[at]).center())
    assert app.workspace.pair == tuple(b"sa")


def test_searching_all_pairs(app):
    app.press("Ctrl+F")
    inspector = app.window.sidebar.inspector
    app.settle()
    assert inspector.rows.count == 65
    app.fill(inspector.search, "ai")
    app.settle()
    app.click(inspector.rows, inspector.rows.line(0).center())
    assert (inspector.rows.count, app.workspace.pair) == (1, tuple(b"ai"))


def test_the_encoding_ends_in_the_ids_of_encode(app):
    app.click(app.window.try_it.explain)
    app.settle()
    panel = app.window.tabs.panel("encoding")
    assert [column.word for column in panel.view.stages.columns][:3] == ["The", " painter", " is"]
    app.press("Right", "Right")
    app.advance()
    assert "round 1 of training" in panel.sentence.text()
    assert panel.options.count == 8
    app.press("Space")
    app.advance(600)
    assert panel.ids.text() == "ids: " + " ".join(map(str, app.ids))
    assert panel.view.stages.timeline.ids(panel.view.moment) == app.ids
    assert app.playback.moment.beats == 0  # the training's place is left alone


def test_longest_match_beside_rank(gpt2):
    gpt2.enter(gpt2.window.try_it.field, "teapots")
    gpt2.press("Ctrl+2")
    gpt2.settle()
    panel = gpt2.window.tabs.panel("encoding")
    gpt2.click(panel.longest)
    (word,) = panel.view.stages.columns
    assert [token.id for token in word.tokens] == [660, 499, 1747]
    assert [token.id for token in word.by_longest_match] == [660, 41817, 912]
    assert Stage.LONGEST_MATCH in panel.view.rows()


def test_an_import_is_scrubbed_and_the_run_is_one_click_away(gpt2):
    real = load("hf:openai-community/gpt2")
    text = gpt2.workspace.try_it.text
    assert gpt2.ids == real.encode(text)
    assert "no counts" in gpt2.sentence
    gpt2.press(*["Shift+Right"] * 4)
    assert gpt2.ids == real.at_step(gpt2.workspace.snapshot.step).encode(text)
    assert len(gpt2.staged) == len(gpt2.ids) < len(text) - 3
    gpt2.click(gpt2.window.tabs.subject.buttons["run"])
    assert gpt2.workspace.final.step == 38


def test_a_dropped_rank_file_opens_once_its_split_has_been_asked_for(app, tmp_path):
    ours = train(PROSE, Settings(split="gpt4")).tokenizer()
    save(ours, tmp_path / "a.tiktoken")
    (tmp_path / "a.tiktoken.bpe-viz.json").unlink()
    app.drop(tmp_path / "a.tiktoken")
    assert "does not store these" in app.dialog_text and not app.workspace.library.entries
    app.choose(app.dialog.findChild(Choice), "gpt4")
    app.answer("Open")
    assert app.workspace.final.vocabulary.splitter.name == "gpt4"
    assert len(app.workspace.library.entries) == 1


def test_a_damaged_tokenizer_changes_nothing(app, tmp_path):
    save(train(PROSE).tokenizer(), path := tmp_path / "tokenizer.json")
    path.write_bytes(path.read_bytes()[:900])
    before = app.workspace.final
    app.drop(path)
    assert "tokenizer.json cannot be opened" in app.dialog_text
    assert app.workspace.final is before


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


def test_the_vocabulary_table(app):
    text = app.corpus.editor.text
    run = train(text)
    app.playback.go_to_round(20)
    panel = app.tab("vocabulary")
    assert panel.sum.text() == "256 base + 20 merges + 0 special = 276 tokens"
    uses, listing = Counter(run.tokenizer(step=20).encode(text)), panel.table.listing
    for row, round in enumerate(reversed(run.rounds[:20])):
        cells = [listing.cell(row, name) for name in ("id", "round", "count", "uses")]
        assert cells == [str(n) for n in (round.id, round.number, round.count, uses[round.id])]
    header = panel.table.horizontalHeader()
    app.click(header, QPointF(header.sectionViewportPosition(COLUMNS.index("uses")) + 20, 8))
    app.settle()
    assert panel.table.listing.id(0) == uses.most_common(1)[0][0]
    app.choose(panel.sorting, "token")
    listing = panel.table.listing
    assert [run.tokenizer().token(listing.id(row)) for row in range(276)] == sorted(
        map(run.tokenizer().token, range(276))
    )
    app.choose(panel.filter, "unused")
    assert set(map(panel.table.listing.id, range(len(panel.table.listing.rows)))) == set(
        range(256, 276)
    ) - set(uses)


def test_a_token_selected_anywhere_is_selected_everywhere(app):
    app.press("End")
    strip = app.window.try_it.strip
    app.window.grab()
    app.click(strip, strip.boxes[4].center())
    panel = app.tab("vocabulary")
    assert panel.table.listing.id(panel.table.currentIndex().row()) == 258
    assert panel.details.facts.text() == "id 258 · made in round 3"
    assert panel.details.rows.count == sum(
        258 in r.pair for r in train(app.corpus.editor.text).rounds
    )
    app.fill(panel.search, "sailor")
    app.settle()
    app.click(panel.table, QPointF(20, 10))
    assert b"sailor" in app.workspace.stage_state.token


def test_measuring_a_held_out_text(app, text_file):
    run, panel = train(app.corpus.editor.text), app.tab("measure")
    app.menu(panel.texts, "From a file")
    app.pick(text_file(PROSE, "held.txt"))
    sizes, ratios = panel.compression.curves[1]
    lengths = [len(run.tokenizer(step=k).encode(PROSE)) for k in range(39)]
    assert ratios.tolist() == pytest.approx([len(PROSE) / length for length in lengths])
    assert sizes.tolist() == list(range(256, 295))
    assert (10 ** panel.counts.curves[0][1]).round().tolist() == [r.count for r in run.rounds]
    app.click(panel.compression.plot, panel.compression.point_of(276))
    assert app.workspace.snapshot.step == 20
    cells = {column.title: cell for column, cell in panel.readout.cells[1].items()}
    assert (cells["Text"], cells["Tokens"]) == ("held.txt", f"{lengths[20]:,}")
    assert f"held.txt: {len(PROSE) / lengths[20]:.2f}" in panel.compression.read(276)
    sizes = Counter(len(r.left + r.right) for r in run.rounds[:20])
    assert {n: h for n, h in zip(*panel.lengths.curves[0], strict=True) if h} == sizes
    app.enter(panel.width_field, "100")
    assert "27,600 parameters" in panel.parameters.text()


def test_held_out_records_are_read_as_text_and_namesakes_both_stay(app, tmp_path):
    texts = {"a": ["the sailor", "the  ", " é"], "b": ["waiting"]}
    for folder, documents in texts.items():
        (tmp_path / folder).mkdir()
        lines = (json.dumps({"id": "x" * 50, "text": text}) for text in documents)
        (tmp_path / folder / "held.jsonl").write_text("\n".join(lines))
    for folder in "abb":
        app.session.opener.texts([tmp_path / folder / "held.jsonl"])
        app.settle()
    encode = train(app.corpus.editor.text).tokenizer().encode
    assert [(c.name, c.lengths[-1]) for c in app.tab("measure").measures.curves[1:]] == [
        (name, sum(len(encode(text)) for text in texts[folder]))
        for folder, name in (("a", "held.jsonl"), ("b", "b/held.jsonl"))
    ]


def test_the_split_hint_and_its_one_click(app):
    app.enter(app.window.try_it.field, "किताब")
    panel = app.tab("measure")
    assert "5 words" in panel.hint.text()
    app.click(panel.change)
    app.settle()
    assert app.workspace.history.settings.split == "gpt4o"
    assert not panel.banner.isVisible()


def test_comparing_with_a_pinned_run(app):
    text, sentence = app.corpus.editor.text, app.workspace.try_it.text
    panel = app.tab("compare")
    app.click(panel.pin)
    app.choose(app.settings.split, "none")
    old, new = train(text).tokenizer(), train(text, Settings(split="none")).tokenizer()
    aligned = panel.same_text.view.aligned
    rows = [[id for column in aligned.columns for id in column.ids[row]] for row in (0, 1)]
    assert rows == [new.encode(sentence), old.encode(sentence)]
    app.click(panel.views.buttons["texts"])
    app.settle()
    assert panel.per_text.token_counts.texts == [
        (name, len(words.encode()), [len(new.encode(words)), len(old.encode(words))])
        for name, words in LANGUAGES.items()
    ]
    app.click(panel.views.buttons["vocabularies"])
    app.settle()
    shared = set(map(new.token, range(new.vocab_size))) & set(map(old.token, range(old.vocab_size)))
    assert f"They share {len(shared)} tokens" in panel.vocabularies.summary.text()


def test_unknown_tokens_are_counted_apart_and_dropped_spaces_count_as_bytes(app):
    app.choose(app.settings.preset, "characters")
    text = app.corpus.editor.text
    assert app.tab("measure").compression.curves[0][1][0] == len(text) / len("".join(text.split()))
    app.workspace.navigate("compare", "texts")
    app.settle()
    unknown = [[sum(c not in text for c in "".join(words.split()))] for words in LANGUAGES.values()]
    assert app.window.tabs.panel("compare").per_text.token_counts.unknown == unknown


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
    assert app.workspace.library.encode_only.unknown == real.token_to_id("[UNK]")
    app.press("Ctrl+E")
    assert "encode-only" in app.notice


def test_the_legend_stands_above_the_curves_and_inside_the_chart(app, text_file):
    names = [f"a held-out text with a long name {number}.txt" for number in range(4)]
    app.session.opener.texts([text_file(PROSE[: 200 + len(names)], name) for name in names])
    app.settle()
    chart = app.tab("measure").compression
    items = chart.plot.scene().items()
    legend = [i.sceneBoundingRect() for i in items if isinstance(i, QGraphicsSimpleTextItem)]
    (plot,) = (i.sceneBoundingRect() for i in items if isinstance(i, ViewBox))
    assert len(legend) == len(chart.curves) > 1
    assert all(box.bottom() <= plot.top() and box.right() <= chart.width() for box in legend)
    assert not any(a.intersects(b) for a, b in combinations(legend, 2))


def test_an_axis_of_counts_has_no_fractions(app):
    app.press("Shift+Right", "Shift+Right")
    items = app.tab("measure").lengths.plot.scene().items()
    (axis,) = (item for item in items if getattr(item, "orientation", "") == "left")
    assert [text for _, text in axis._tickLevels[0]] == ["0", "1", "2"]


def test_two_vocabularies_never_pair_old_ids_with_a_new_step(app, tmp_path):
    save(train("zzz qqq zq").tokenizer(), tmp_path / "other.json")
    app.session.importer.open(tmp_path / "other.json", show=False)
    app.settle()
    app.press("End")
    app.workspace.navigate("compare", "vocabularies")
    app.settle()
    view = app.window.findChild(TwoVocabularies)
    at_end, lists = view.summary.text(), (view.only_first, view.only_second, view.moved)
    for key in ("Home", "End", "Home"):
        app.press(key)
        app.until(
            lambda: [rows.viewport().repaint() for rows in lists] and not app.workspace.jobs.busy
        )
    assert at_end != view.summary.text()
    assert " 0 are only in the first" in view.summary.text()
