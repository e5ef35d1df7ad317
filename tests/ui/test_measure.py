"""The Measure tab: held-out texts, the hint about the split, and its charts."""

import json
from itertools import combinations

import pytest
from pyqtgraph import ViewBox
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from bpe_viz import train
from bpe_viz.controller.navigation import Tab
from tests.support.data import PROSE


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
