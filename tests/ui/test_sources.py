"""Several sources in the window: their weights, a sample and the files included."""

from PySide6.QtWidgets import QPushButton

from bpe_viz.core.support import limits


def shown(app):
    rows = app.corpus.sources.rows
    return [[cell.text() for cell in row] for row in rows if row[0].isVisible()]


def test_a_weight_changes_the_shares_and_the_run(app, text_file):
    assert not app.corpus.mix.isVisible()
    assert not shown(app)
    app.drop(text_file("ab\n" * 30, "en.txt"), text_file("xy\n" * 10, "ru.txt"))
    assert shown(app) == [["en.txt", "90 bytes", "×1", "75%"], ["ru.txt", "30 bytes", "×1", "25%"]]
    app.click(app.corpus.mix)
    app.dialog.weights[1].setValue(9)
    assert [share.text() for share in app.dialog.shares] == ["25%", "75%"]
    app.fill(app.dialog.sample, "much")
    app.answer("Apply")
    assert "not a size" in app.dialog.problem.text()
    app.fill(app.dialog.sample, "30")
    app.answer("Apply")
    assert shown(app) == [["en.txt", "30 bytes", "×1", "10%"], ["ru.txt", "30 bytes", "×9", "90%"]]
    assert app.workspace.subject.history.round(1).count == 90


def test_a_corpus_past_the_limit_is_offered_as_a_sample(app, text_file, monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 1000)
    app.drop(text_file("some text\n" * 500))
    assert "larger than the limit" in app.dialog_text
    app.fill(app.dialog.sample, "0.5 kB")
    app.answer("Apply")
    assert app.workspace.training.document.stream.size == 500
    assert "a sample" in app.corpus.note.text()


def test_a_source_can_be_added_to_a_single_file(app, text_file):
    app.drop(text_file("ab\n" * 30, "en.txt"))
    app.window.files.mix_sources()
    links = app.dialog.findChildren(QPushButton)
    app.click(next(link for link in links if link.text() == "Add files…"))
    app.pick(text_file("xy\n" * 10, "ru.txt"))
    assert [row[0] for row in shown(app)] == ["en.txt", "ru.txt"]
