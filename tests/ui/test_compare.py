"""The Compare tab, against what the tokenizers give by themselves."""

import pytest

from bpe_viz import Settings, save, train
from bpe_viz.controller.navigation import Tab
from tests.support.data import LANGUAGES


@pytest.fixture
def tab(alone):
    return alone(Tab.COMPARE)


def test_comparing_with_a_pinned_run(tab):
    text, sentence = tab.workspace.training.document.raw, tab.workspace.try_it.text
    panel = tab.panel
    tab.click(panel.pin)
    tab.train(settings=Settings(split="none"))
    old, new = train(text).tokenizer(), train(text, Settings(split="none")).tokenizer()
    aligned = panel.same_text.view.aligned
    rows = [[id for column in aligned.columns for id in column.ids[row]] for row in (0, 1)]
    assert rows == [new.encode(sentence), old.encode(sentence)]
    tab.click(panel.views.buttons["texts"])
    tab.settle()
    assert panel.per_text.token_counts.texts == [
        (name, len(words.encode()), [len(new.encode(words)), len(old.encode(words))])
        for name, words in LANGUAGES.items()
    ]
    tab.click(panel.views.buttons["vocabularies"])
    tab.settle()
    shared = set(map(new.token, range(new.vocab_size))) & set(map(old.token, range(old.vocab_size)))
    assert f"They share {len(shared)} tokens" in panel.vocabularies.summary.text()


def test_two_vocabularies_never_pair_old_ids_with_a_new_step(tab, tmp_path):
    save(train("zzz qqq zq").tokenizer(), tmp_path / "other.json")
    tab.open(tmp_path / "other.json", show=False)
    tab.playback.to_end()
    tab.workspace.navigation.go_to(Tab.COMPARE, "vocabularies")
    tab.settle()
    view = tab.panel.vocabularies
    at_end, lists = view.summary.text(), (view.only_first, view.only_second, view.moved)
    for move in (tab.playback.to_start, tab.playback.to_end, tab.playback.to_start):
        move()
        tab.until(
            lambda: [rows.viewport().repaint() for rows in lists] and not tab.workspace.jobs.busy
        )
    assert at_end != view.summary.text()
    assert " 0 are only in the first" in view.summary.text()


def test_the_verdict_follows_the_pair_and_a_click_puts_its_example_in_try_it(tab, tmp_path):
    verdict, run = tab.panel.verdict, train(tab.workspace.training.document.raw)
    assert not verdict.isVisible()
    save(run.tokenizer(), tmp_path / "copy.tiktoken")
    tab.open(tmp_path / "copy.tiktoken", show=False)
    assert "and copy.tiktoken agree" in verdict.text.text()
    assert not verdict.try_it.isVisible()
    shorter = run.tokenizer(step=len(run.rounds) - 1)
    save(shorter, tmp_path / "shorter.json")
    tab.open(tmp_path / "shorter.json", show=False)
    tab.type("mine")
    assert "and shorter.json differ on" in verdict.text.text()
    tab.click(verdict.try_it)
    example = tab.workspace.try_it.text
    assert shorter.encode(example) != run.tokenizer().encode(example) == [256 + shorter.step]
    assert tab.workspace.typing.replaced[-1].text == "mine"
    tab.click(tab.panel.views.buttons["vocabularies"])
    tab.choose(tab.panel.vocabularies.second, "1")
    assert "and copy.tiktoken agree" in verdict.text.text()


def test_a_run_pinned_at_its_end_stays_there_while_the_run_is_played(tab):
    last = tab.workspace.subject.final.step
    tab.click(tab.panel.pin)
    tab.playback.go_to_round(3)
    tab.settle()
    assert [each.step for _, each in tab.panel.verdict.compared()[0]] == [3, last]
