"""The panels under imports that are not GPT-2's relatives."""

import json
from collections import Counter

import pytest
from tokenizers import Tokenizer

from bpe_viz import Settings, train
from bpe_viz.analysis.comparison import align, overlap
from bpe_viz.analysis.inspection import parents
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.cli.main import main
from bpe_viz.formats.huggingface.encode_only import EncodeOnlyTokenizer
from bpe_viz.paint.chips import described
from bpe_viz.project.importing.opening import open_tokenizer
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.story.moment import Beat
from tests.support.data import LANGUAGES, PROSE, hub_file, makers_file

TEXT = "Héllo,  the teapots\nПривет 中文 🦊"


def mistral():
    return makers_file("mistral_common/data/tokenizer.model.v1")


def bert():
    return hub_file("google-bert/bert-base-uncased")


def t5():
    return hub_file("google-t5/t5-small")


def library_of(path):
    real = Tokenizer.from_file(str(path))
    return real.compile() if hasattr(real, "compile") else real


@pytest.mark.network
def test_unigram_has_scores_and_no_timeline(app):
    app.drop(t5())
    app.press("Ctrl+1")
    assert "Unigram" in app.train.placeholder.reason.text()
    assert not app.train.stage.isVisible()
    assert not app.window.tabs.transport.controls.buttons["play"].isVisible()
    assert not app.window.try_it.follows.isVisible()
    panel = app.tab("vocabulary")
    assert panel.table.columns == ("id", "token", "bytes", "uses", "score")
    app.enter(panel.search, " the")
    listing, pieces = panel.table.listing, json.loads(t5().read_bytes())["model"]["vocab"]
    name, score = pieces[listing.id(0)]
    assert (name, listing.cell(0, "bytes")) == ("▁the", "20 74 68 65")
    assert listing.cell(0, "score") == f"−{-score:.3f}"
    app.workspace.selection.select_token(listing.id(0))
    app.settle()
    assert panel.details.rows.count == sum("▁the" in name for name, _ in pieces) - 1

    measure = app.tab("measure")
    assert measure.scores.isVisible()
    assert not measure.counts.isVisible()
    for curve in measure.by_text.curves:
        ids = library_of(t5()).encode(LANGUAGES[curve.name], add_special_tokens=False).ids
        assert (curve.lengths[0], curve.unknown) == (len(ids), ids.count(2))
    assert len(measure.by_text.curves) == len(LANGUAGES)
    app.window.grab()
    app.click(app.window.tabs.subject.buttons["run"])
    assert app.tab("vocabulary").table.order == ("round", True)


@pytest.mark.network
def test_template_tokens_are_added_only_when_asked_and_a_project_keeps_them(app, tmp_path):
    panel, real = app.window.try_it, library_of(bert())
    assert not panel.template.isVisible()
    app.drop(bert())
    app.enter(panel.field, TEXT)
    assert app.ids == real.encode(TEXT, add_special_tokens=False).ids
    assert "decode to: hello, the teapots" in panel.note.text()
    app.click(panel.template)
    app.settle()
    assert app.ids == real.encode(TEXT).ids
    assert "(1 unknown, 2 added)" in panel.facts.text()

    app.session.store.save(tmp_path / "a.bpeviz", overwrite=True)
    app.settle()
    app.workspace.library.remove(app.workspace.library.active)
    app.session.store.save(tmp_path / "b.bpeviz", overwrite=True)
    app.settle()
    app.drop(tmp_path / "a.bpeviz")
    app.workspace.library.activate(app.workspace.library.entries[0])
    app.settle()
    assert app.ids == real.encode(TEXT).ids


@pytest.mark.network
def test_sentencepiece_merges_play_without_a_count(app):
    app.drop(mistral())
    app.tab("merges")
    final = app.workspace.subject.final
    assert not app.train.bars.isVisible()
    assert not app.train.beats.buttons["COUNT"].isVisible()
    beats = []
    for key in ("Right", "Right", "Right", "Left", "Left"):
        app.press(key)
        app.advance()
        beats.append(app.playback.moment.beat)
    assert beats == [Beat.PICK, Beat.MERGE, Beat.PICK, Beat.MERGE, Beat.PICK]
    assert "fallback byte" in described(final, final.model.fallback[0x41])

    round_of = final.round_of
    early = next(
        id for id in final.model.rounds if max(map(round_of, parents(final, id))) > round_of(id)
    )
    app.playback.go_to_round(round_of(early))
    panel = app.tab("vocabulary")
    app.workspace.selection.select_token(early)
    app.window.grab()
    at = panel.table.currentIndex().row()
    assert panel.table.listing.id(at) == early
    assert panel.table.listing.cell(at, "parents").replace(" ", "") == final.token(early).decode()

    app.playback.to_end()
    lengths = Counter(
        min(len(final.token(id).replace("▁".encode(), b" ")), 24) for id in final.model.rounds
    )
    drawn = app.tab("measure").lengths.curves[0]
    assert {length: count for length, count in zip(*drawn, strict=True) if count} == lengths


@pytest.mark.network
def test_families_meet_by_meaning_and_by_spans(capsys, text_file):
    ours = snapshot_of(train(PROSE).tokenizer())
    others = [open_tokenizer(path()).tokenizer for path in (mistral, bert, t5)]
    for other in others:
        found = overlap(ours, other)
        assert (ours.encode(" the").ids[0], other.encode("the").ids[0]) in found.moved
        assert found.shared + len(found.only_second) == other.size
    encodings = [each.encode("the  sea\nis") for each in (ours, *others)]
    columns = align(encodings)
    assert [column.ids[2] for column in columns if column.ids[2]] == [
        [id] for id in encodings[2].ids
    ]
    for row, encoded in enumerate(encodings):
        assert [id for column in columns for id in column.ids[row]] == encoded.ids

    assert main(["compare", str(bert()), "--file", str(text_file(TEXT)), "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert (row["tokens"], row["unknown"]) == (len(others[1].encode(TEXT).ids), 1)


@pytest.mark.network
@pytest.mark.parametrize("tab", ["train", "vocabulary", "measure"])
def test_the_run_is_never_shown_under_an_encode_only_name(app, tab):
    opaque = EncodeOnlyTokenizer(json.loads(bert().read_bytes()), "it has a strange stage")
    library, panel = app.workspace.library, app.tab(tab)
    library.activate(library.add(NamedTokenizer("odd", opaque)))
    assert panel.placeholder.title.isVisible()
    assert "a strange stage" in panel.placeholder.reason.text()
    assert not app.window.tabs.pictures()
    assert app.window.status.size_text.text() == "Vocabulary: 30,522 tokens"
    app.click(panel.placeholder.back)
    assert not panel.placeholder.title.isVisible()


def test_a_fifth_tokenizer_waits_for_room(app):
    library = app.workspace.library
    for merges in range(4):
        library.add(
            NamedTokenizer(
                str(merges), snapshot_of(train(PROSE, Settings(merges=merges)).tokenizer())
            )
        )
    assert library.compared == [None, *library.entries[:3]]
    assert "3 is not among them" in app.notice
    app.click(app.window.toolbar.action)
    assert library.compared == [None, *library.entries[1:]]
