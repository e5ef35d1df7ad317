"""The Vocabulary tab: its table, its search and its findings."""

from collections import Counter

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from bpe_viz import audit, save, train
from bpe_viz.analysis.token_table import COLUMNS
from bpe_viz.api.tokenizer import Tokenizer
from bpe_viz.controller.navigation import Tab


@pytest.fixture
def tab(alone):
    return alone(Tab.VOCABULARY)


def listed(panel):
    listing = panel.table.listing
    return sorted(listing.lasting_id(row) for row in range(len(listing.rows)))


def click_row(tab, rows, at):
    QTest.mouseClick(
        rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.line(at).center().toPoint()
    )
    tab.settle()


def test_the_vocabulary_table(tab):
    text = tab.workspace.training.document.raw
    run = train(text)
    tab.playback.go_to_round(20)
    tab.settle()
    panel = tab.panel
    assert panel.sum.text() == "256 base symbols + 20 merges + 0 special = 276 tokens"
    uses, listing = Counter(run.tokenizer(step=20).encode(text)), panel.table.listing
    for row, round in enumerate(reversed(run.rounds[:20])):
        cells = [listing.cell(row, name) for name in ("id", "round", "count", "uses")]
        assert cells == [str(n) for n in (round.id, round.number, round.count, uses[round.id])]
    header = panel.table.horizontalHeader()
    tab.click(header, QPointF(header.sectionViewportPosition(COLUMNS.index("uses")) + 20, 8))
    tab.settle()
    assert panel.table.listing.id(0) == uses.most_common(1)[0][0]
    tab.choose(panel.sorting, "token")
    listing = panel.table.listing
    assert [run.tokenizer().token(listing.id(row)) for row in range(276)] == sorted(
        map(run.tokenizer().token, range(276))
    )
    tab.choose(panel.filter, "unused")
    assert set(map(panel.table.listing.id, range(len(panel.table.listing.rows)))) == set(
        range(256, 276)
    ) - set(uses)


@pytest.mark.slow
def test_a_finding_filters_the_table_and_says_why(tab):
    panel, workspace = tab.panel, tab.workspace
    tab.click(panel.sides.buttons["findings"])
    tab.settle()
    found = audit(Tokenizer(workspace.subject.final), workspace.training.document.raw)
    at = list(panel.findings.counts).index("intermediate")
    click_row(tab, panel.findings.findings, at)
    assert listed(panel) == found.intermediate != []
    assert "the merges need them" in panel.why.text()
    assert panel.findings.shares == found.scripts
    click_row(tab, panel.findings.findings, at)
    assert len(listed(panel)) == workspace.subject.final.size


@pytest.mark.slow
def test_regex_search_finds_tokens_and_names_a_bad_pattern(tab):
    panel = tab.panel
    panel.regex.click()
    tab.enter(panel.search, "^[a-c]$")
    assert listed(panel) == [97, 98, 99]
    tab.enter(panel.search, "(")
    assert panel.table.listing is None
    assert "not valid" in panel.table.empty


@pytest.mark.slow
def test_an_import_s_uses_come_from_the_corpus(tab, tmp_path):
    save(train("zig zig").tokenizer(), tmp_path / "zig.json")
    tab.train("zig zig zig zip")
    tab.open(tmp_path / "zig.json")
    listing = tab.panel.table.listing
    assert [(listing.cell(row, "token"), listing.cell(row, "uses")) for row in (0, 1)] == [
        ("zig", "3"),
        ("zi", "1"),
    ]
