"""Whatever a file holds, a reader gives a usable result or our own error."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.formats.table import FORMATS
from bpe_viz.project.importing.opening import kind_of
from bpe_viz.teaching.grading.checker import Checker
from bpe_viz.teaching.grading.merge_lists import read_merge_list
from tests.support.damage import damaged

TEXT = "low lower lowest größe größe"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "preset", "file"),
    [
        ("json", "default", ""),
        ("json", "sennrich", ""),
        ("huggingface", "default", ""),
        ("huggingface", "textbook", ""),
        ("huggingface", "subword-nmt", ""),
        ("gpt2", "default", "merges.txt"),
        ("gpt2", "default", "vocab.json"),
        ("tiktoken", "default", ""),
        ("minbpe", "default", ""),
        ("subword-nmt", "subword-nmt", ""),
    ],
)
def test_tokenizers(tmp_path, name, preset, file):
    save(train(TEXT, Settings.preset(preset, specials=["<s>"])).tokenizer(), tmp_path / "t", name)
    path = tmp_path / "t" / file

    single_files = [name for name in FORMATS if name not in ("gpt2", "transformers")]

    @given(damaged(path.read_bytes()), st.sampled_from(single_files))
    def attempt(data, other):
        path.write_bytes(data)
        try:
            assert kind_of(path) in ("corpus", "tokenizer")
            tokenizer = load(path)
        except BpeVizError as error:
            assert path.name in str(error)
            return
        assert isinstance(tokenizer.decode(tokenizer.encode(TEXT + "<s>")), str)
        with suppress(BpeVizError):
            save(tokenizer.at_step(tokenizer.step // 2), tmp_path / "again", other)

    attempt()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "data", "counts"),
    [
        ("f.txt", TEXT.encode(), False),
        ("f.txt", TEXT.encode("utf-16"), False),
        ("f.txt", TEXT.encode("cp1252"), False),
        ("f.gz", gzip.compress(TEXT.encode(), mtime=0), False),
        ("f.jsonl", b'{"text": "low low"}\n{"text": "lower"}\n', False),
        ("f.csv", b'id,text\n1,"low, low"\n2,lower\n', False),
        ("f.tsv", b'1\t"low\nlow"\n2\t"lower\n3\tnew\n', False),
        ("f.json", b'[{"messages": [{"role": "user", "content": [{"text": "low"}]}]}]', False),
        ("f.txt", "低い low".encode("iso2022_jp"), False),
        ("f.csv", b'word,count\nlow,"1,000"\nlower,2\n', True),
        ("f.txt", b"{'low': 5, 'lower': 2}", True),
        ("f.txt", b'{\n"low": 5, "lower": 2}', True),
    ],
    ids=range(12),
)
def test_corpora(tmp_path, name, data, counts):
    @given(damaged(data))
    def attempt(data):
        (tmp_path / name).write_bytes(data)
        try:
            run = train(tmp_path / name, Settings(merges=2), counts=counts)
        except BpeVizError as error:
            assert str(error)
        else:
            assert run.corpus_length(0) >= len(run.rounds)

    attempt()


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        b"l o\nlo w\n",
        b"[(b'l', b'o'), (b'lo', b'w')]",
        b'{\n"merges": [["l", "o"], ["lo", "w"]]}',
        b"minbpe v1\n\n0\n108 111\n256 119\n",
    ],
)
def test_merge_lists(data):
    @given(damaged(data))
    def attempt(data):
        try:
            readings = read_merge_list(data.decode(errors="replace"))
        except BpeVizError as error:
            assert str(error)
        else:
            assert Checker(Corpus.of_text(TEXT), Settings(), Progress()).check(readings).report()

    attempt()
