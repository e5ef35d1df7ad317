"""The tutorial, followed in the window, shows what it says."""

import pytest
import regex

from bpe_viz import load
from tests.support.data import ROOT


@pytest.mark.slow
def test_the_tutorial_can_be_followed(app, tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    said = " ".join(page.split())
    app.menu("File", "New corpus")
    assert app.corpus.editor.hasFocus()
    app.enter(app.corpus.editor, regex.search(r"(?s)```text\n(.*?)\n```", page)[1])

    for _ in range(2):
        app.press("Right")
        app.advance()
    assert "occurs 11 times" in app.sentence and "occurs 11 times" in said

    app.press("End")
    assert f"After {app.playback.rounds} rounds" in said
    app.enter(app.window.try_it.field, regex.search(r"type `(.*?)`", said)[1])
    ids = app.ids

    app.press("Ctrl+E")
    app.settle()
    app.answer("Export…")
    app.pick(tmp_path / "tokenizer.json")
    exported = load(tmp_path / "tokenizer.json")
    assert exported.encode("the cat chats") == ids
    assert [exported.token(id) for id in ids] == [b"the", b" cat", b" c", b"hat", b"s"]
    assert f"holds {exported.vocab_size} tokens" in said
