import csv

import pytest

from bpe_viz import Settings, train
from tests.support.merge_files import FORMS, lossy


@pytest.mark.slow
def test_the_spelling_the_loss_and_the_evidence_are_told(app):
    text = "café café cafés xy xy q qz qz yz"
    app.enter(app.corpus.editor, text)
    right = train(text, Settings()).tokenizer().merges
    app.press("Ctrl+K")
    dialog = app.dialog

    def told(saved):
        app.fill(dialog.editor, saved)
        app.answer("Check")
        return dialog.verdict.text()

    assert "as far as can be told" in told(lossy(right))
    assert "than for the other pair: ·xy +2" in told("x y\nz z")
    said = told(FORMS["hex-tab"](right[:2])) + dialog.remarks.text()
    assert f"{len(right) - 2} merges remain" in said
    assert "were read as hex." in said


@pytest.mark.slow
def test_a_bug_comes_first_with_its_line_and_another_tie_rule_can_be_adopted(app):
    text = app.corpus.editor.text
    app.press("Ctrl+K")
    dialog = app.dialog
    app.fill(dialog.editor, repr(train(text.lower(), Settings()).tokenizer().merges))
    app.answer("Check")
    assert dialog.verdict.text().startswith("Likely bug: the text is put into lower case")
    assert dialog.code.isVisible()
    assert dialog.code.lit_text.startswith("return re.findall")
    assert not dialog.adopt.isVisible()
    app.fill(dialog.editor, repr(train(text, Settings(tie="largest")).tokenizer().merges))
    app.answer("Check")
    assert not {"wrong", "bug"} & set(app.dialog_text.replace(":", " ").split())
    app.click(dialog.adopt)
    app.settle()
    assert app.workspace.training.settings.tie == "largest"
    assert dialog.verdict.text().startswith("Right: all")
    assert not (dialog.adopt.isVisible() or dialog.code.isVisible())


@pytest.mark.slow
def test_a_folder_is_graded_and_saved(app, tmp_path):
    folder = tmp_path / "class"
    folder.mkdir()
    for tie in ("first", "largest"):
        merges = train(app.corpus.editor.text, Settings(tie=tie)).tokenizer().merges
        (folder / f"{tie}.txt").write_text(repr(merges))
    (folder / "notes.txt").write_text("I ran out of time")
    app.press("Ctrl+K")
    app.answer("Grade a folder…")
    app.pick(folder)
    grades = app.dialog
    assert grades.summary.text().startswith(
        "3 files: 1 right; 1 right, with another tie rule; 1 unreadable."
    )
    grades.table.selectRow(1)
    assert "the largest pair of bytes" in grades.report.text()
    app.answer("Save as CSV…")
    app.pick(tmp_path / "grades.csv")
    rows = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert [row["result"] for row in rows] == ["right", "wrong", "unreadable"]
    assert grades.saved.text() == "Saved grades.csv."


@pytest.mark.slow
def test_grades_replace_neither_the_corpus_nor_a_graded_list(app, tmp_path):
    corpus, listed = tmp_path / "corpus.txt", tmp_path / "class" / "first.txt"
    listed.parent.mkdir()
    texts = {corpus: "low low lower", listed: "l o\nlo w\n"}
    for path, text in texts.items():
        path.write_text(text)
    app.drop(corpus)
    app.press("Ctrl+K")
    app.answer("Grade a folder…")
    app.pick(listed.parent)
    grades = app.dialog
    for path, text in texts.items():
        app.answer("Save as CSV…")
        app.pick(path)
        assert path.read_text("utf-8") == text
        assert f"{path.name} is one of the inputs" in grades.saved.text()


@pytest.mark.slow
def test_a_student_is_led_to_the_settings_and_keeps_the_list(app):
    app.enter(app.corpus.editor, "the cat sat on the mat. the other cat ate the rat. banana and")
    app.press("Ctrl+K")
    dialog = app.dialog
    assert dialog.x() > app.settings.mapToGlobal(app.settings.rect().topRight()).x()
    listed = "a t\nt h\nth e\nat .\nr at."
    app.fill(dialog.editor, listed)
    app.answer("Check")
    assert "None of the usual mistakes" in dialog.verdict.text()
    assert "split the text" in dialog.remarks.text()
    app.answer("Close")
    app.press("Ctrl+K")
    assert (app.dialog.editor.text, app.dialog.verdict.text()) == (listed, "")
    app.activate()
    app.press("Ctrl+K")
    assert len(app.dialogs) == 1
