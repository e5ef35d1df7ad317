"""The example notebook, run by a real kernel and shown in a real browser."""

import dataclasses
import json

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from bpe_viz import BpeVizError, Encoding, Settings, curve, trace, train
from tests.support.data import AWKWARD, PROSE, ROOT

NO_QT = "import sys\nassert not [name for name in sys.modules if name.startswith('PySide6')]"


@pytest.mark.slow
def test_the_example_runs_without_qt_and_its_two_players_are_independent(open_page, tmp_path):
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(NO_QT))
    NotebookClient(notebook, timeout=200, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [out["data"] for cell in notebook.cells for out in cell.get("outputs", ())]
    page = open_page('<meta charset="utf-8">' + "".join(d.get("text/html", "") for d in outputs))
    first, second = (page.locator("iframe").nth(at).content_frame for at in (0, 1))
    first.get_by_role("button", name="End").click()
    expect(first.get_by_role("slider")).to_have_value("12")
    expect(second.get_by_role("slider")).to_have_value("0")
    second.locator("#try-it textarea").fill("sailsail")
    expect(first.locator("#try-it textarea")).to_have_value("The sailor sails in the morning.")
    shown = page.locator("[data-id] > :first-child").all_inner_texts()
    assert "".join(shown) == "The·tailor·is·sailing"


def test_shown_text_stays_text(open_page):
    tokenizer = train("<b>x</b>" * 9, Settings(split="none", merges=7)).tokenizer()
    text = "<b>x</b></script>\u202e$1$\ud800"
    page = open_page('<meta charset="utf-8">' + tokenizer.show(text)._repr_html_())
    ids = page.locator("[data-id]").evaluate_all("all => all.map((chip) => +chip.dataset.id)")
    assert ids == tokenizer.encode(text)
    assert page.locator("b, script").count() == 0
    assert page.locator("[data-id] > :first-child").first.inner_text() == "<b>x</b>"


@pytest.mark.parametrize("preset", ["default", "sennrich", "llama2", "bert", "unigram"])
def test_tokens_trace_and_curve_agree_with_encode(preset):
    tokenizer = train(PROSE[:900], Settings.preset(preset, merges=40)).tokenizer()
    ids, words = tokenizer.encode(AWKWARD), trace(tokenizer, AWKWARD)
    tokens = [tokenizer.token(id) for id in ids]
    assert tokenizer.encode_with_spans(AWKWARD).tokens == tokens
    assert [id for word in words for id in word["ids"]] == ids
    assert [token for word in words for token in word["tokens"]] == tokens
    assert "".join(word["text"] for word in words) == AWKWARD
    if preset in ("default", "llama2"):
        for word in filter(lambda word: word["word"], words):
            assert len(word["symbols"]) - len(word["merges"]) == len(word["ids"])
    for final in (tokenizer, tokenizer.at_step(1)):
        rows = json.loads(json.dumps(curve(final, PROSE[900:1200])))
        steps = [final.at_step(step) for step in range(final.step + 1)]
        assert [(row["vocab_size"], row["tokens"]) for row in rows] == [
            (each.vocab_size, len(each.encode(PROSE[900:1200]))) for each in steps
        ]


def test_an_encoding_keeps_its_two_fields():
    tokenizer = train("aaab").tokenizer()
    encoding = tokenizer.encode_with_spans("aab")
    assert encoding == Encoding(*dataclasses.astuple(encoding))
    with pytest.raises(BpeVizError, match="Only text"):
        trace(tokenizer, b"aab")
