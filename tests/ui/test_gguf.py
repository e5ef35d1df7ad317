from bpe_viz import train
from bpe_viz.ui.widgets.controls import Choice
from tests.support.gguf import gguf, keys_of


def test_the_window_asks_for_a_missing_split_by_name_and_guesses_none(app, text_file):
    app.drop(text_file(gguf(keys_of(train("123 123").tokenizer(), pre=None)), "old.gguf"))
    assert "old.gguf: Its header does not name its split" in app.dialog_text
    app.click(app.button("Open"))
    assert "Choose a split first" in app.dialog_text
    app.choose(app.dialog.findChild(Choice), "qwen2")
    app.answer("Open")
    assert app.workspace.subject.final.encode_ids("123") == list(b"123")
