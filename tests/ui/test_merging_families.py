"""WordPiece and SentencePiece BPE in the window, and the form that chooses them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from bpe_viz import Settings
from bpe_viz.analysis.inspection import search_pairs
from bpe_viz.core.tokenizer.settings import BERT_SPECIALS, PRESETS
from bpe_viz.corpus.document import Document
from bpe_viz.paint.merging.bar_motion import bars_of
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.pictures.still import stage_picture
from bpe_viz.story.merging.standings import pair_name
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.ui.sidebar.families import under_preset
from bpe_viz.ui.vocabulary.token_details import TokenDetails

HUGS = "hug " * 10 + "pug " * 5 + "pun " * 12 + "bun " * 4 + "hugs " * 5
DIGITS = "a1 a1 a1 a1 hi hi é\nb. b. b. hi"


def train(app, text, preset, **changes):
    app.workspace.training.ask(Document("Test", text), Settings.preset(preset, **changes))
    app.settle()


def go(app, round, beat):
    app.playback.go_to_round(round, beat)
    app.settle()


def bars(app):
    found = bars_of(app.workspace.stage.state, app.train.stage.stage.page.tally, 9)
    return {pair_name(app.workspace.subject.final, bar.pair): bar for bar in found}


def test_algorithm_switches_on_the_same_corpus_and_the_form_fits(windows):
    app = windows((1280, 720))
    form, training = app.settings, app.workspace.training
    document = training.document
    app.enter(form.amount, "7")
    for name, preset in (("wordpiece",) * 2, ("sentencepiece",) * 2, ("bpe", "default")):
        app.choose(form.algorithm, name)
        assert training.result.history.settings == Settings.preset(preset, merges=7)
        assert training.result.document is document
        assert form.controls["score"].isVisible() == (name == "wordpiece")
        assert not form.controls["coverage"].isVisible()
        assert form.area.verticalScrollBar().maximum() == 0
    app.choose(form.preset, "bert")
    assert (form.algorithm.value, training.settings.specials) == ("wordpiece", BERT_SPECIALS)
    app.choose(form.algorithm, "unigram")
    assert training.settings == Settings.preset("unigram", merges=7)
    app.click(form.more)
    assert form.controls["coverage"].isVisible()
    assert not form.controls["tie"].isVisible()
    assert not form.controls["min_count"].isVisible()


def test_a_size_that_cannot_work_under_another_algorithm_is_dropped():
    small = Settings.preset("wordpiece", vocab_size=30)
    assert under_preset("default", small, False) == Settings()
    assert under_preset("unigram", small, False).vocab_size == 30
    assert under_preset("unigram", Settings(merges=500), False).merges is None


@pytest.mark.slow
def test_editing_one_setting_keeps_all_the_others(app):
    form, training = app.settings, app.workspace.training
    app.click(form.more)
    odd = Settings(
        alphabet="chars", byte_order="gpt2", split="bert", pattern=r"\w+", specials=("a\nb",)
    )
    training.ask(Document("Test", "ab ab"))
    for settings in (*map(Settings.preset, PRESETS), odd):
        training.ask(settings=settings)
        app.settle()
        app.click(form.controls["split_digits"])
        assert training.settings == replace(settings, split_digits=not settings.split_digits)
    app.enter(form.controls["normalize"], "nfc, lowercase")
    app.enter(form.controls["max_token_length"], "4")
    app.enter(form.controls["coverage"], "most")
    assert "above 0" in form.problems["coverage"].text()
    app.enter(form.controls["coverage"], "0.99")
    app.click(form.controls["byte_fallback"])
    assert training.settings == replace(
        odd,
        split_digits=True,
        normalize=("nfc", "lowercase"),
        max_token_length=4,
        coverage=0.99,
        byte_fallback=True,
    )


def test_wordpiece_counts_and_then_ranks_by_score(app):
    train(app, HUGS, "wordpiece")
    go(app, 1, Beat.COUNT)
    assert [bar.count for bar in bars(app).values()] == [20, 17, 16, 15, 5, 4]
    go(app, 1, Beat.PICK)
    assert "only 5 times" in app.sentence
    assert bars(app)["##g + ##s"].score == (5, 20, 5)
    assert [bar.score.value for bar in bars(app).values()] == [
        Fraction(1, 20),
        *[Fraction(1, 36)] * 5,
    ]
    go(app, 2, Beat.PICK)
    assert "1/36 it is tied with 5 other pairs" in app.sentence
    assert [bar.note for bar in bars(app).values()] == ["tied"] * 6
    app.click_bar(b"##u", b"##gs")
    assert "5/(36 × 5) = 1/36" in app.window.sidebar.inspector.summary.text()
    app.click(app.window.sidebar.inspector.force)
    app.settle()
    assert app.workspace.subject.history.round(2).right == b"##gs"
    train(app, HUGS, "wordpiece", score="count")
    go(app, 1, Beat.PICK)
    assert app.sentence == "This pair occurs 20 times, more than any other, so it wins."


def test_predict_goes_by_the_score(app):
    train(app, HUGS, "wordpiece")
    app.workspace.predict(True)
    for round, guess, said in (
        (1, (b"##u", b"##g"), "Not quite: ##u + ##g scores 20/(36 × 20) = 1/36"),
        (2, (b"b", b"##u"), "Right! b + ##u is one of 6 pairs that score 1/36"),
    ):
        go(app, round, Beat.COUNT)
        app.click_bar(*guess)
        app.advance()
        assert app.sentence.startswith(said)
    assert app.workspace.quiz.score == (1, 2)


def test_a_pair_that_may_not_merge_is_passed_over_with_its_reason(app):
    train(app, DIGITS, "llama2")
    go(app, 2, Beat.PICK)
    assert "(4 times) is passed over: a digit." in app.sentence
    assert app.staged.count("¶") == 2
    app.click_bar(b"b", b".")
    inspector = app.window.sidebar.inspector
    assert "do not let it merge: two scripts" in inspector.summary.text()
    assert not inspector.force.isEnabled()
    app.workspace.predict(True)
    go(app, 2, Beat.COUNT)
    app.click_bar(b"b", b".")
    assert app.workspace.quiz.score == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("wordpiece", {"min_count": 2, "coverage": 0.9, "max_token_length": 2}),
        ("sentencepiece", {"coverage": 0.9}),
        ("llama2", {"coverage": 0.9}),
    ],
)
def test_every_view_draws_with_characters_that_have_no_token(app, preset, changes):
    train(app, DIGITS + " hiß high", preset, **changes)
    workspace = app.workspace
    for predicting in (True, False):
        workspace.predict(predicting)
        for tick in range(1, 16):
            state = replace(workspace.stage.state, moment=Moment(tick / 5))
            assert (
                not stage_picture(app.window.appearance.style, state, Pager()).image(0.3).isNull()
            )
    ranks, entries = search_pairs(workspace.subject.history, 0, "")
    assert len(entries) == workspace.stage.timeline.frame(1).pairs
    assert ranks[-1] == -1
    assert len(search_pairs(workspace.subject.history, 0, "hi")[1]) == 1
    for pair, _ in workspace.subject.history.pairs_of(entries[[0, -1]]):
        workspace.selection.inspect(True, pair)
        app.settle()
        assert "occurs" in app.window.sidebar.inspector.summary.text()
    workspace.selection.select_token(workspace.subject.history.round(1).id)
    for tab in ("vocabulary", "measure", "compare", "encode"):
        assert not app.tab(tab).grab().isNull()


def test_a_trained_wordpiece_token_has_its_tree_and_its_words(app):
    train(app, HUGS, "wordpiece")
    go(app, 2, Beat.MERGE)
    app.workspace.selection.select_token(app.workspace.subject.history.round(2).id)  # hu
    panel = app.tab("vocabulary")
    assert panel.sum.text() == "7 base symbols + 2 merges + 1 special = 10 tokens"
    details = panel.findChild(TokenDetails)
    assert details.title.text() == "How it was built"
    app.click(details.views.buttons["words"])
    app.settle()
    assert details.rows.count == 2  # hug and hugs


def test_a_line_limit_is_on_show_and_can_be_lifted(app):
    train(app, "ab ab\n" + "x " * 3000, "sentencepiece")
    assert not app.corpus.note.isVisible()
    app.workspace.training.ask(settings=Settings.preset("sentencepiece", max_line_bytes=4192))
    app.settle()
    assert app.settings.controls["max_line_bytes"].isVisible()
    assert app.corpus.note.isVisible()
    assert "skipped 1 line" in app.corpus.note.text()
    app.enter(app.settings.controls["max_line_bytes"], "0")
    assert app.workspace.training.settings == Settings.preset("sentencepiece")
