"""What the Encode tab shows, against the tokenizer's own encoding."""

from dataclasses import replace
from functools import cache

import pytest

from bpe_viz import Settings, load, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.text.splitting import SplitRule, Splitter
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.branches import alternatives, branches
from bpe_viz.story.encoding.columns import Mark
from bpe_viz.story.encoding.stages import Stage, stages_of
from bpe_viz.story.moment import Beat, Moment
from tests.support.data import AWKWARD, PROSE, UNSEEN, awkward_strings, hub_file, makers_file
from tests.support.readings import row_ids

SOURCES = {
    "gpt2": lambda: load(hub_file("openai-community/gpt2")),
    "mistral": lambda: load(makers_file("mistral_common/data/tokenizer.model.v1")),
    "bert": lambda: load(hub_file("google-bert/bert-base-uncased")),
    "t5": lambda: load(hub_file("google-t5/t5-small")),
    "characters": lambda: train(
        PROSE[:900], Settings(alphabet="chars", split="whitespace", end_of_word="</w>")
    ).tokenizer(),
}


@cache
def opened(name):
    return snapshot_of(SOURCES[name]())


def marked(stretches, mark):
    return [stretch.text for stretch in stretches if stretch.mark is mark]


def spelled(stages, symbols):
    return [(s.text if s.id < 0 else stages.snapshot.token(s.id)).decode() for s in symbols]


@pytest.mark.network
@pytest.mark.parametrize("name", SOURCES)
def test_the_models_row_ends_in_the_ids_of_encode_and_no_text_is_left_out(name):
    snapshot = opened(name)
    specials = " a".join(special.text for special in snapshot.specials[:3])
    for text in (AWKWARD, UNSEEN, specials, "x" * 120, " ", "\0", *awkward_strings(80)):
        stages = stages_of(snapshot, text)
        timeline = stages.timeline
        assert (
            row_ids(timeline, Moment.after(timeline.steps))
            == stages.ids
            == snapshot.encode(text).ids
        )
        assert "".join(s.text for column in stages.columns for s in column.typed) == text
        normalized = "".join(s.text for column in stages.columns for s in column.normalized)
        assert normalized == "".join(part.text for part in snapshot.pipeline.parts(text))


@pytest.mark.network
@pytest.mark.parametrize("name", SOURCES)
def test_every_round_says_what_it_does_and_where(name):
    stages = stages_of(opened(name), "unaffable tokenizers नमस्ते a🦊 " + "x" * 101)
    timeline = stages.timeline
    for round in range(1, timeline.steps + 1):
        assert all(timeline.sentence(Moment.after(round, beat)) for beat in Beat)
        picked = Moment.after(round, Beat.PICK)
        column, along = timeline.focus(picked)
        assert stages.columns[column].word
        assert 0 <= along <= 1
        assert sum(option.is_chosen for option in timeline.options(picked)) <= 1


@pytest.mark.network
def test_wordpiece_tries_ever_shorter_matches_and_gives_up_on_a_whole_word():
    stages = stages_of(opened("bert"), "hugs🦊")
    timeline = stages.timeline
    tried = [option.symbols[0] for option in timeline.options(Moment.after(1, Beat.COUNT))]
    assert spelled(stages, tried) == ["hugs🦊", "hugs"]
    (group,) = timeline.row(0, Moment.after(2, Beat.PICK))
    assert spelled(stages, group.symbols) == ["hugs", "##🦊"]
    assert spelled(stages, group.becomes) == ["[UNK]"]
    assert "gives up" in timeline.sentence(Moment.after(2))


@pytest.mark.network
def test_the_normalizers_changes_are_marked():
    first, second = stages_of(opened("bert"), "Café a\0b").columns
    assert marked(first.normalized, Mark.CHANGED) == ["c", "e"]
    assert marked(first.normalized, Mark.DROPPED) == [" "]
    assert marked(second.typed, Mark.DROPPED) == ["\0"]


def test_a_missing_byte_is_marked_where_it_is_dropped():
    vocabulary = snapshot_of(train("aaab").tokenizer()).vocabulary
    tokens = {id: data for id, data in vocabulary.tokens.items() if data != b"\xa9"}
    snapshot = Snapshot.final(replace(vocabulary, model=replace(vocabulary.model, tokens=tokens)))
    stages = stages_of(snapshot, "aé")
    assert marked(stages.columns[0].symbols, Mark.DROPPED) == [b"\xa9"]
    assert stages.heading(Stage.SYMBOLS, Moment())[1] == "3 bytes, 1 dropped"
    assert stages.ids == snapshot.encode("aé").ids


def test_each_word_names_the_branch_that_matched_it():
    def titles(splitter, text):
        return [branch.title for _, branch in branches(splitter, text)]

    expected = ["letters", "contraction", "spaces", "space + digits", "symbols"]
    assert titles(Splitter.of("gpt2"), "It's  42!") == expected
    chain = Splitter((SplitRule(r"\p{N}"), SplitRule("a+|[|(]")))
    assert titles(chain, "aa1|z") == ["a+", "one digit", "[|(]", "between matches"]
    assert alternatives(r"(?i)a|(b|c)\|") == ("(?i)a", r"(?i)(b|c)\|")
    assert alternatives(r"(a)|b\1") == (r"(a)|b\1",)
