"""A vocabulary with much token text is written in pieces, to the same files."""

import json

import pytest

from bpe_viz import Settings
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.training import train_corpus
from bpe_viz.formats import table
from bpe_viz.formats.common import long_text
from tests.support.data import LANGUAGES, PROSE


@pytest.mark.parametrize("name", ["huggingface", "transformers", "json", "gpt2", "csv"])
def test_a_file_written_in_pieces_has_the_same_bytes(name, monkeypatch):
    corpus = Corpus.of_text(PROSE[:500] + LANGUAGES["Hindi"])
    final = Snapshot.final(train_corpus(corpus, Settings(merges=40, specials=["<é>"])).vocabulary)
    whole = table.write(final, table.FORMATS[name]).files
    monkeypatch.setattr(long_text, "_MANY_BYTES", 0)
    pieced = table.write(final, table.FORMATS[name]).files
    assert any(isinstance(content, bytes) for content in pieced.values())
    assert {
        file: content.decode() if isinstance(content, bytes) else content
        for file, content in pieced.items()
    } == whole


@pytest.mark.parametrize("size", [0, 1, 2000, 2001, 4000])
def test_json_in_pieces_is_what_dumps_gives(size):
    final = Snapshot.final(train_corpus(Corpus.of_text("abab"), Settings()).vocabulary)
    rows = [[f"é{number}", None] for number in range(size)]
    document = {"empty": {}, "model": {"vocab": dict(rows), "merges": rows}, '"': [1.5]}
    for ensure_ascii in (False, True):
        expected = json.dumps(document, ensure_ascii=ensure_ascii) + "\n"
        assert long_text.json_file(document, final, ensure_ascii) == expected
