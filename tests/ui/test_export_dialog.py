import json

import pytest

from bpe_viz import Settings, load, save, train


def test_a_continued_tokenizer_goes_to_transformers_with_its_new_tokens(app, tmp_path):
    base = train("ab ab", Settings(merges=1)).tokenizer()
    grown = train("abc abc", Settings(base=base, merges=1, eos="<e>")).tokenizer()
    save(grown, tmp_path / "grown.json")
    app.press("Ctrl+O")
    app.pick(tmp_path / "grown.json")
    app.press("Ctrl+E")
    app.settle()
    app.click(app.dialog.formats["transformers"])
    assert "<e> as pad" in app.dialog.caveats.text()
    assert "new_tokens.json lists the old ids" in app.dialog.caveats.text()
    assert "AutoTokenizer" in app.dialog.loader.text and "initialize" in app.dialog.loader.text
    (folder := tmp_path / "out").mkdir()
    app.answer("Export…")
    app.pick(folder)
    assert load(folder).encode("abc<e>") == [258, 257]
    listed = json.loads((folder / "new_tokens.json").read_bytes())["tokens"]
    assert [token["replaces"] for token in listed] == [[], [256, ord("c")]]


def test_a_folder_can_be_named_that_does_not_exist_yet(app, tmp_path):
    app.press("Ctrl+E")
    app.settle()
    assert not app.button("Into a new folder…").isVisible()
    app.click(app.dialog.formats["transformers"])
    app.answer("Into a new folder…")
    app.pick(tmp_path / "mine")
    assert (tmp_path / "mine" / "tokenizer_config.json").is_file()
    assert load(tmp_path / "mine").encode(app.workspace.try_it.text) == app.ids


@pytest.mark.slow
def test_another_programs_files_are_replaced_only_after_a_yes(app, tmp_path):
    settings = tmp_path / "tokenizer_config.json"
    settings.write_text('{"tokenizer_class": "BertTokenizer"}')
    for answer in ("Cancel", "Replace"):
        assert "Bert" in settings.read_text()
        app.press("Ctrl+E")
        app.settle()
        app.click(app.dialog.formats["gpt2"])
        app.answer("Export…")
        app.pick(tmp_path)
        assert "another program's tokenizer: tokenizer_config.json" in app.dialog_text
        app.answer(answer)
    assert "were removed: tokenizer_config.json" in app.notice
    assert load(tmp_path).encode(app.workspace.try_it.text) == app.ids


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
