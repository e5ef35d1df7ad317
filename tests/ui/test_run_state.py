"""What is shown or exported is the run that was asked for, or says that it is not."""

import threading

import pytest

from bpe_viz import Settings, load, train
from bpe_viz.core.support.progress import ProgressReport
from bpe_viz.core.training.merging import training
from bpe_viz.corpus.document import Document
from tests.support.data import PROSE


@pytest.fixture
def hold(monkeypatch, round_by_round):
    """Makes training wait before a round until the event is set."""
    go_on, advance = threading.Event(), training.Trainer.advance

    def at(round):
        def held(trainer):
            if trainer.rounds + 1 >= round:
                go_on.wait(60)
            return advance(trainer)

        monkeypatch.setattr(training.Trainer, "advance", held)
        monkeypatch.setattr(training, "FIRST_PREVIEW_SECONDS", -1)
        return go_on

    yield at
    go_on.set()


def exported(app, path):
    app.answer("Export…")
    app.pick(path)
    return load(path).merges


@pytest.mark.slow
@pytest.mark.parametrize("round", [1, 6])
def test_the_dialog_waits_for_the_run_and_follows_it(app, hold, tmp_path, round):
    go_on = hold(round)
    app.workspace.training.ask(settings=Settings(split="none"))
    app.until(lambda: round == 1 or app.workspace.subject.history.stop is None)
    app.press("Ctrl+E")
    dialog = app.dialog
    assert dialog.step.buttons["final"].text() == "Still training…"
    assert not app.button("Export…").isEnabled()
    go_on.set()
    app.settle()
    expected = train(app.corpus.editor.text, Settings(split="none")).tokenizer()
    assert dialog.step.buttons["final"].text() == f"Final: {expected.vocab_size} tokens"
    assert exported(app, tmp_path / "tokenizer.json") == expected.merges


def test_a_setting_that_is_still_being_typed_is_exported_and_saved(app, tmp_path):
    app.click(app.settings.more)
    app.fill(app.settings.specials, "<s>")
    app.press("Ctrl+E")
    assert app.workspace.training.settings.specials == ("<s>",)
    app.settle()
    exported(app, tmp_path / "tokenizer.json")
    assert list(load(tmp_path / "tokenizer.json").specials) == ["<s>"]


def test_a_run_that_changes_while_the_file_is_chosen_is_the_one_written(app, tmp_path):
    app.press("Ctrl+E")
    app.settle()
    app.answer("Export…")
    app.workspace.training.ask(settings=Settings(merges=3))
    app.pick(tmp_path / "tokenizer.json")
    assert load(tmp_path / "tokenizer.json").step == 3


def test_after_an_early_cancel_the_stage_and_the_dialog_name_the_earlier_run(app, text_file):
    app.session.opener.use(Document("new.txt", PROSE))
    app.workspace.cancel()
    app.settle()
    warning = app.window.tabs.warning
    assert warning.isVisible()
    assert "earlier run on harbour.txt" in warning.text.text()
    app.press("Ctrl+E")
    assert "earlier run on harbour.txt" in app.dialog_text
    assert app.dialog.step.buttons["final"].text() == "Earlier run: 294 tokens"
    app.click(app.dialog.warning.again)
    app.settle()
    assert not warning.isVisible()
    assert app.dialog.step.buttons["final"].text().startswith("Final: ")


def test_a_run_that_was_cut_short_says_so(app, hold, tmp_path):
    go_on = hold(6)
    app.session.opener.use(Document("new.txt", PROSE))
    app.until(lambda: app.workspace.subject.history.stop is None)
    app.press("Ctrl+E")
    app.click(app.dialog.stop)
    go_on.set()
    app.settle()
    assert app.dialog.step.buttons["final"].text().startswith("Cancelled at")
    merges = exported(app, tmp_path / "tokenizer.json")
    assert f"cancelled after {len(merges)} merge" in app.notice.replace("merges", "merge")


def test_settings_that_cannot_work_mark_the_run_as_an_earlier_one(app):
    app.choose(app.settings.split, "pattern")
    app.enter(app.settings.pattern, "(a")
    assert app.window.tabs.warning.isVisible()
    app.choose(app.settings.split, "gpt2")
    assert not app.window.tabs.warning.isVisible()


def test_a_preset_that_clashes_with_a_special_token_is_explained(app):
    app.click(app.settings.more)
    app.enter(app.settings.specials, "<unk>")
    app.choose(app.settings.preset, "characters")
    assert "<unk> already stands for" in app.notice
    assert app.settings.preset.value == "default"


def test_thousands_of_special_tokens_are_taken_and_too_many_refused_aloud(app):
    app.click(app.settings.more)
    app.enter(app.settings.specials, "\n".join(f"<|reserved_{n}|>" for n in range(5000)))
    assert len(app.workspace.subject.final.specials) == 5000
    app.enter(app.settings.specials, "x" * 20_001)
    assert "Nothing was pasted" in app.notice


def test_progress_paints_nothing_while_a_change_is_being_announced(app, hold):
    go_on = hold(3)
    app.session.opener.use(Document("new.txt", PROSE))
    app.until(app.window.status.progress.isVisible)
    painted = []
    app.train.merges.show_rows(1, lambda *_: painted.append(True))
    app.workspace.jobs.shown.progress = ProgressReport("Merging", 9, 10)
    app.window.status.refresh()
    assert not painted
    app.until(lambda: app.window.status.progress.value() > 0)
    go_on.set()
