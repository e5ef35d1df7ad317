"""Long texts are counted in parts and by distinct words, with the same result."""

from collections import Counter
from itertools import groupby

import pytest

from bpe_viz import Settings, train
from bpe_viz.analysis import held_out, usage
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.support.progress import Progress
from tests.support.data import PROSE


@pytest.mark.parametrize("preset", ["default", "characters", "wordpiece", "unigram"])
def test_uses_spread_and_readout_are_those_of_the_plain_ids(preset):
    size = {"vocab_size": 90} if preset == "unigram" else {"merges": 30}
    tokenizer = train(PROSE[:600], Settings.preset(preset, **size, specials=["<e>"])).tokenizer()
    documents = [PROSE[:900] + "<e><e>Ω " + PROSE[500:700], "", PROSE[900:1500], "<e>ж"]
    separator = tokenizer.encode("<e>")[-1]

    def plain_ids(text):
        return tokenizer.encode_with_spans(text).ids

    runs = (run for text in documents for run in groupby(plain_ids(text), separator.__eq__))
    parts = [list(run) for is_separator, run in runs if not is_separator]
    ids = [id for text in documents for id in plain_ids(text)]
    snapshot = snapshot_of(tokenizer)

    found = usage.usage_in(snapshot, documents, Progress())
    assert +Counter(dict(enumerate(found.uses))) == Counter(id for part in parts for id in part)
    assert +Counter(dict(enumerate(found.spread))) == Counter(i for p in parts for i in set(p))
    assert found.documents == len(parts)
    copies = 3000  # five million characters, which are not taken in one go
    many = usage.usage_in(snapshot, documents * copies, Progress())
    assert many.uses.tolist() == (copies * found.uses).tolist()
    assert many.spread.tolist() == (copies * found.spread).tolist()
    assert many.documents == copies * found.documents
    counted = held_out.readout_of(snapshot, HeldOut("", tuple(documents)), Progress())
    assert (counted.tokens, counted.unknown) == (len(ids), ids.count(snapshot.unknown))
    assert counted.words == sum(len(text.split()) for text in documents)


def test_each_word_of_a_long_text_counts_once():
    snapshot, text = snapshot_of(train("ab ab").tokenizer()), "abcdef " * 100_000
    assert held_out.readout_of(snapshot, HeldOut.of("", text), Progress()).words == 100_000
