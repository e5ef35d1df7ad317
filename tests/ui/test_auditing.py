"""Findings in Vocabulary, and the three tabs under a run that continues a base."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bpe_viz import Settings, audit, save, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.api.tokenizer import Tokenizer, snapshot_of
from bpe_viz.core.tokenizer.base import Base


def listed(panel):
    listing = panel.table.listing
    return sorted(listing.lasting_id(row) for row in range(len(listing.rows)))


def click_row(app, rows, at):
    QTest.mouseClick(
        rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.line(at).center().toPoint()
    )
    app.settle()


def test_a_finding_filters_the_table_and_says_why(app):
    panel, workspace = app.tab("vocabulary"), app.workspace
    app.click(panel.sides.buttons["findings"])
    app.settle()
    found = audit(Tokenizer(workspace.subject.final), workspace.training.document.raw)
    at = list(panel.findings.counts).index("intermediate")
    click_row(app, panel.findings.findings, at)
    assert listed(panel) == found.intermediate != []
    assert "the merges need them" in panel.why.text()
    assert panel.findings.shares == found.scripts
    click_row(app, panel.findings.findings, at)
    assert len(listed(panel)) == workspace.subject.final.size


def test_regex_search_finds_tokens_and_names_a_bad_pattern(app):
    panel = app.tab("vocabulary")
    panel.regex.click()
    app.enter(panel.search, "^[a-c]$")
    assert listed(panel) == [97, 98, 99]
    app.enter(panel.search, "(")
    assert panel.table.listing is None
    assert "not valid" in panel.table._empty


def test_an_import_s_uses_come_from_the_corpus(app, tmp_path, text_file):
    save(train("zig zig").tokenizer(), tmp_path / "zig.json")
    app.drop(text_file("zig zig zig zip"))
    app.drop(tmp_path / "zig.json")
    listing = app.tab("vocabulary").table.listing
    assert [(listing.cell(row, "token"), listing.cell(row, "uses")) for row in (0, 1)] == [
        ("zig", "3"),
        ("zi", "1"),
    ]


def test_the_tabs_set_a_continued_run_against_its_base(app, text_file):
    base = train("low low", Settings(specials=["<s>"])).tokenizer()
    app.drop(text_file("zip\nzip\nlow"))
    training = app.workspace.training
    training.ask(
        settings=replace(training.settings, base=Base.of("old", snapshot_of(base)), pad_to=8)
    )
    app.workspace.library.texts.append(HeldOut.of("held", "zip low"))
    app.settle()
    panel = app.tab("vocabulary")
    assert (
        panel.sum.text()
        == "258 from old + 2 merges + 1 special = 261 tokens, and 3 reserved on export"
    )
    assert [panel.table.listing.cell(row, "uses") for row in (0, 1)] == ["2", "0"]
    app.click(panel.sides.buttons["findings"])
    app.settle()
    assert (panel.findings.counts["unused"], panel.findings.shares) == (1, {"Latin": 2})
    app.click(panel.with_base)
    app.settle()
    assert panel.findings.counts["unused"] > 250
    app.choose(panel.filter, "new")
    assert listed(panel) == [259, 260]
    cells = app.tab("measure").readout.cells[1]
    assert {column.title: cell for column, cell in cells.items()} == {
        "Text": "held",
        "Before": "5",
        "Tokens": "3",
        "Change": "−40.0%",
        "Chars/token": "2.33",
        "Tokens/word": "1.50",
        "Unknown": "0",
    }
    compare = app.tab("compare")
    app.click(compare.views.buttons["vocabularies"])
    app.settle()
    assert (compare.vocabularies.only_first.count, compare.vocabularies.only_second.count) == (0, 2)
