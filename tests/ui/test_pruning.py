"""A Unigram run as the user's own run."""

import io

import pytest
from PIL import Image
from tokenizers import Tokenizer

from bpe_viz import Settings, train
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.paint.chips import colour_of
from bpe_viz.paint.pictures.headless import render
from tests.support.data import PROSE

TOY = " ".join(["hug"] * 10 + ["pug"] * 5 + ["pun"] * 12 + ["bun"] * 4 + ["hugs"] * 5)
SETTINGS = Settings.preset("characters", algorithm="unigram", vocab_size=10)


@pytest.fixture
def toy(app):
    app.workspace.training.ask(Document("toy", TOY), SETTINGS)
    app.settle()
    return app


def click_loss(app, text):
    losses, step = app.train.pruning.losses, app.workspace.stage.pruning.frame.before
    losses.viewport().repaint()
    app.click(losses, next(line for line, id in losses.hits if step.text(id) == text).center())


@pytest.mark.slow
def test_every_beat_plays_and_try_it_follows(toy):
    run, workspace, stage = train(TOY, SETTINGS), toy.workspace, toy.train.pruning.stage
    assert stage.isVisible()
    assert not toy.train.stage.isVisible()
    assert not workspace.can_inspect
    toy.enter(toy.window.try_it.field, "hugs bun")
    for round in run.rounds:
        for said in ("best path", "goes", "cheapest"):
            toy.press("Right")
            for _ in range(4):
                toy.advance(0.2)
            toy.advance()
            assert said in stage.accessibleDescription()
        toy.settle()
        assert toy.ids == run.tokenizer(round.number).encode("hugs bun")
    assert [slot.staged.word.times for slot in stage.slots] == [10, 5, 12, 4, 5]
    workspace.pin_run()
    assert workspace.library.entries[-1].name == f"toy, {len(run.rounds)} rounds"


@pytest.mark.slow
def test_a_click_on_a_bar_or_a_word_shows_its_lattice(toy):
    pruning, stage = toy.workspace.stage.pruning, toy.train.pruning.stage
    toy.press("End")
    click_loss(toy, "pun")
    assert pruning.state.focus.word.text == "pun"
    assert "so it stays" in stage.accessibleDescription()
    toy.click(stage, stage.slots[0].box.center())
    focus = pruning.state.focus
    assert (focus.word.text, pruning.frame.before.text(focus.token)) == ("hug", "hug")
    assert len(focus.second) > 1
    stage.setFocus()
    toy.press("Down")
    assert pruning.state.focus.word.text == "pug"


def test_predicting_the_cheapest_token(toy):
    pruning, panel = toy.workspace.stage.pruning, toy.train.pruning
    toy.press("End", "Shift+Left", "Ctrl+R", "Right")
    toy.advance()
    assert pruning.state.hidden
    assert panel.predicting.score.text() == "Predict the cheapest token"
    click_loss(toy, "pun")
    toy.advance()
    assert panel.stage.accessibleDescription().startswith("Not quite")
    assert toy.workspace.quiz.score == (0, 1)


@pytest.mark.slow
def test_vocabulary_and_measure_are_of_the_step(toy):
    run, workspace, theme = train(TOY, SETTINGS), toy.workspace, toy.window.appearance.style.theme
    toy.press("Home")
    panel, colours = toy.tab("vocabulary"), set()
    assert panel.table.columns == ("id", "token", "bytes", "uses", "score")
    workspace.selection.select_token(workspace.navigation.snapshot.model.ids[b"pun", False])
    for step in range(len(run.rounds) + 1):
        toy.playback.go_to_round(step)
        toy.settle()
        listing = panel.table.listing
        assert len(listing.rows) == run.tokenizer(step).vocab_size
        assert listing.uses.sum() == run.corpus_length(step)
        assert workspace.navigation.snapshot.token(workspace.selection.token) == b"pun"
        colours.add(colour_of(theme, workspace.navigation.snapshot, workspace.selection.token))
    assert len(colours) == 1
    workspace.selection.select_token(workspace.navigation.snapshot.model.ids[b"hug", False])
    toy.click(panel.details.views.buttons["words"])
    toy.settle()
    assert panel.details.rows.count == 2  # hug, and hugs once it has fallen apart
    measure = toy.tab("measure")
    assert not measure.counts.isVisible()
    sizes = [run.tokenizer(step).vocab_size for step in range(len(run.rounds) + 1)]
    assert measure.measures.sizes.tolist() == sizes
    measure.size_field.stepUp()
    assert workspace.navigation.snapshot.size == measure.size_field.value() == sizes[-2]


@pytest.mark.slow
def test_a_project_returns_to_its_round_and_bpe_comes_back(toy):
    workspace = toy.workspace
    toy.press("Shift+Right")
    project = workspace.capture()
    workspace.pin_run()
    workspace.library.activate(workspace.library.entries[-1])
    toy.settle()
    assert workspace.subject.run is None
    workspace.library.activate(None)
    assert workspace.navigation.snapshot.step == 1
    workspace.training.ask(settings=Settings())
    toy.settle()
    assert toy.train.stage.isVisible()
    workspace.restore(project)
    toy.settle()
    assert (workspace.navigation.snapshot.step, toy.train.pruning.isVisible()) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "abc", "ab" * 200, PROSE[:600]], ids=len)
def test_every_tab_and_picture_copes_with_any_corpus(app, text):
    app.workspace.training.ask(Document("any", text), Settings.preset("unigram"))
    app.settle()
    assert app.workspace.stage.pruning
    for key in ("End", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Home", "Ctrl+1", "Ctrl+R", "F11"):
        app.press(key)
        app.settle()
    assert app.window.presentation.pruning.stage.isVisible()
    app.press("Esc", "Ctrl+R", "Ctrl+P")
    assert not app.dialog.preview.pixmap().isNull()


def test_export_and_compare_take_the_step_on_show(toy, tmp_path):
    toy.press("Shift+Right", "Ctrl+E")
    dialog, wanted = toy.dialog, train(TOY, SETTINGS).tokenizer(1)
    toy.click(dialog.step.buttons["step"])
    toy.click(dialog.formats["huggingface"])
    toy.settle()
    toy.answer("Export…")
    toy.pick(tmp_path / "tokenizer.json")
    real = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    real = real.compile() if hasattr(real, "compile") else real
    assert real.encode("hugs pugs bun").ids == wanted.encode("hugs pugs bun")
    toy.workspace.pin_run()
    toy.press("End")
    toy.tab("compare")
    pinned = toy.workspace.library.entries[-1]
    assert (pinned.name, pinned.tokenizer.size) == ("toy, 1 round", wanted.vocab_size)


def test_render_draws_a_unigram_run(qapp):
    def drawn(kind):
        return render(Document("toy", TOY), SETTINGS, kind, range(3, 4), "light", Progress())[0]

    assert "5 × 3.64 = 18.2" in drawn("svg").decode()
    assert drawn("pdf").startswith(b"%PDF")
    assert Image.open(io.BytesIO(drawn("gif"))).n_frames > 50
