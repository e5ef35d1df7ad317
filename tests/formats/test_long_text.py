"""A vocabulary with much token text is written in pieces, to the same files."""

import pytest

from bpe_viz import Settings
from bpe_viz.core.bpe.training import train_corpus
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.formats import long_text, table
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
