"""The Measure tab: held-out texts, the hint about the split, and its charts."""

import json
from itertools import combinations

import pytest
from pyqtgraph import ViewBox
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from bpe_viz import Settings, compare, train
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.analysis.scorecard import FIGURES
from bpe_viz.controller.navigation import Tab
from bpe_viz.core.support.progress import Progress
from bpe_viz.project import project_file
from bpe_viz.teaching.lessons.samples import translation
from tests.support.data import LANGUAGES, PROSE


@pytest.fixture
def tab(alone):
    return alone(Tab.MEASURE)


def test_held_out_records_are_read_as_text_and_namesakes_both_stay(tab, tmp_path):
    texts = {"a": ["the sailor", "the  ", " é"], "b": ["waiting"]}
    for folder, documents in texts.items():
        (tmp_path / folder).mkdir()
        lines = (json.dumps({"id": "x" * 50, "text": text}) for text in documents)
        (tmp_path / folder / "held.jsonl").write_text("\n".join(lines))
    for folder in "abb":
        tab.session.opener.texts([tmp_path / folder / "held.jsonl"])
        tab.settle()
    encode = train(tab.workspace.training.document.raw).tokenizer().encode
    assert [(c.name, c.lengths[-1]) for c in tab.panel.measures.curves[1:]] == [
        (name, sum(len(encode(text)) for text in texts[folder]))
        for folder, name in (("a", "held.jsonl"), ("b", "b/held.jsonl"))
    ]


def test_the_split_hint_and_its_one_click(tab):
    tab.type("किताब")
    panel = tab.panel
    assert "5 words" in panel.hint.text()
    tab.click(panel.change)
    tab.settle()
    assert tab.workspace.subject.history.settings.split == "gpt4o"
    assert not panel.banner.isVisible()


def test_the_legend_stands_above_the_curves_and_inside_the_chart(tab, text_file):
    names = [f"a held-out text with a long name {number}.txt" for number in range(4)]
    tab.session.opener.texts([text_file(PROSE[: 200 + len(names)], name) for name in names])
    tab.settle()
    chart = tab.panel.compression
    items = chart.plot.scene().items()
    legend = [i.sceneBoundingRect() for i in items if isinstance(i, QGraphicsSimpleTextItem)]
    (plot,) = (i.sceneBoundingRect() for i in items if isinstance(i, ViewBox))
    assert len(legend) == len(chart.curves) > 1
    assert all(box.bottom() <= plot.top() and box.right() <= chart.width() for box in legend)
    assert not any(a.intersects(b) for a, b in combinations(legend, 2))


def test_an_axis_of_counts_has_no_fractions(tab):
    tab.playback.go_to_round(2)
    tab.settle()
    items = tab.panel.lengths.plot.scene().items()
    (axis,) = (item for item in items if getattr(item, "orientation", "") == "left")
    canvas = QPixmap(1, 1)
    with QPainter(canvas) as painter:
        *_, labels = axis.generateDrawSpecs(painter)
    assert [text for *_, text in labels] == ["0", "1", "2"]


def legend_of(chart):
    items = chart.plot.scene().items()
    return [item.text() for item in items if isinstance(item, QGraphicsSimpleTextItem)]


def test_a_low_window_shows_the_charts_or_the_scorecard(alone):
    tab = alone(Tab.MEASURE, (1000, 300))
    assert tab.panel.compression.isVisible() and not tab.panel.readout.isVisible()
    tab.click(tab.panel.parts.buttons["scorecard"])
    assert tab.panel.readout.isVisible() and not tab.panel.compression.isVisible()
    tab.window.resize(1000, 600)
    tab.settle()
    assert tab.panel.readout.isVisible() and tab.panel.compression.isVisible()


def cells(panel):
    return [{key.title: cell for key, cell in row.items()} for row in panel.readout.cells]


def test_the_scorecard_follows_the_step_and_is_that_of_python(tab):
    tab.workspace.library.set_texts([translation("English"), translation("Hindi")])
    tab.playback.go_to_round(20)
    tab.settle()
    tokenizer = train(tab.workspace.training.document.raw).tokenizer(step=20)
    _, row = compare(tokenizer, [LANGUAGES["English"], LANGUAGES["Hindi"]], parallel=True)
    wanted = {FIGURES[key].title: format(row[key], FIGURES[key].style) for key in FIGURES}
    del wanted["Bytes/token"]
    assert wanted.items() <= cells(tab.panel)[2].items()
    assert "Cost" not in cells(tab.panel)[0]
    head = tab.panel.readout.head
    for key, left, right in head.columns:
        assert head.tip_at(QPointF((left + right) / 2, 5)).split() == key.meaning.split()
    tab.click(tab.panel.explain)
    assert FIGURES["renyi"].meaning in tab.dialog_text


def test_a_pinned_run_is_drawn_and_scored_and_a_lossy_one_is_never_best(tab):
    corpus, text = tab.workspace.training.document.raw, "the\n\n\nthe\n\n\nthe"
    tab.workspace.library.set_texts([HeldOut.of("lines", text)])
    tab.workspace.pin_run()
    tab.train(settings=Settings(split="whitespace"))
    pinned, rows = train(corpus).tokenizer(), tab.panel.readout.rows
    own, rival = cells(tab.panel)[2:]
    assert (own["Lost"], rival["Lost"]) == ("6", "0")
    assert int(own["Tokens"]) < int(rival["Tokens"]) == len(pinned.encode(text))
    assert [row.is_best for row in rows[2:]] == [False, True]
    assert "lines (loses text)" in legend_of(tab.panel.compression)
    for row, measured in ((2, text), (0, corpus)):
        tab.click(tab.panel.readout, tab.panel.readout.line(row).center())
        tab.settle()
        sizes, ratios = tab.panel.compression.curves[-1]
        steps = [pinned.at_step(step) for step in range(pinned.step + 1)]
        assert sizes.tolist() == [each.vocab_size for each in steps]
        assert ratios.tolist() == [len(measured) / len(each.encode(measured)) for each in steps]


def test_own_texts_have_a_cost_once_they_are_said_to_be_parallel(app, tmp_path):
    app.workspace.library.set_texts([HeldOut.of("a", "qq"), HeldOut.of("b", "qqq")])
    panel = app.tab("measure")
    assert "Cost" not in cells(panel)[2]
    app.menu(panel.texts, "These say the same")
    assert [row.get("Cost") for row in cells(panel)] == [None, "1.00", "1.50"]
    path = tmp_path / "work.bpeviz"
    path.write_bytes(project_file.to_bytes(app.workspace.capture(), path))
    assert [text.parallel for text in project_file.load(path, Progress())[0].texts] == [True, True]
