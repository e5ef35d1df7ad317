"""Each limit is met with a message, in a process whose memory and processor time are capped."""

import gzip
import json
import sys

import pytest

from bpe_viz import Settings, save, train
from bpe_viz.core.support import limits
from tests.support.data import translated_text
from tests.support.peers import process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


@pytest.fixture
def capped(tmp_path):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    def run(content, *arguments, status=2):
        with (tmp_path / "f").open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
        done = process(*arguments, cwd=tmp_path, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})
        assert done.returncode == status, done.stderr
        assert b"Traceback" not in done.stderr
        return done.stderr.decode()

    return run


DOUBLING = b"minbpe v1\n\n0\n97 97\n" + b"".join(b"%d %d\n" % (n, n) for n in range(256, 296))


def test_a_corpus_over_4_gb(capped):
    assert "limit of 4 GB" in capped((4 << 30) + 1, "train", "f")


def test_too_many_symbols_in_distinct_words(capped):
    assert "50,000,000 symbols" in capped(b"ab" * 25_000_001, "train", "f", "--split", "none")


@pytest.mark.slow
def test_one_endless_word_in_a_small_gzip_file(capped):
    assert "in one piece" in capped(gzip.compress(b"a" * 10**7) * 30, "train", "f")


@pytest.mark.slow
def test_a_tokenizer_over_256_mb(capped):
    assert "limit of 256 MB" in capped((256 << 20) + 1, "encode", "f", "x")
    assert "limit of 256 MB" in capped(gzip.compress(b" " * 10**7) * 30, "encode", "f", "x")


def test_more_than_500_000_tokens(capped):
    assert "500,000 tokens" in capped(b"IQ== 0\n" * 500_001, "encode", "f", "x")


def test_unsplit_text_stops_at_the_token_text_limit(capped):
    flags = ("--preset", "minbpe-basic", "--merges", 400_000)
    said = capped(translated_text().encode(), "train", "f", *flags, status=0)
    assert "limit of 64 MB of token text" in said


def test_a_merge_list_that_doubles_forty_times(capped):
    assert "64 MB" in capped(DOUBLING, "encode", "f", "x")
    assert "64 MB" in capped(DOUBLING, "check", "f", "--against", "f")


def test_deeply_nested_json(capped):
    assert "nested too deeply" in capped(b'{"a":' * 200_000, "encode", "f", "x")
    assert "nested" in capped(b"[" * 200_000, "check", "f", "--against", "f")


@pytest.mark.slow
def test_a_backtracking_pattern(capped):
    assert "more than 5 s" in capped(b"a" * 60 + b"!", "train", "f", "--pattern", "(a|aa)+$")


def with_last_id(id, folder):
    """A tokenizer.json whose one learned token, `aa`, has this id."""
    save(train("aaa", Settings(merges=1)).tokenizer(), path := folder / "tokenizer.json")
    document = json.loads(path.read_bytes())
    document["model"]["vocab"]["aa"] = id
    return json.dumps(document).encode()


def test_the_highest_id_can_be_measured(capped, tmp_path):
    (tmp_path / "text").write_text("aaa")
    capped(with_last_id(limits.HIGHEST_ID, tmp_path), "compare", "f", "--file", "text", status=0)


def test_no_table_is_made_up_to_a_very_high_id_and_shrinking_is_the_way_out(cli, tmp_path):
    (tmp_path / "f").write_bytes(with_last_id(limits.HIGHEST_LISTED_ID + 1, tmp_path))
    (tmp_path / "text").write_text("aaa")
    assert cli("shrink", "f", "--file", "text", "-o", "dense.json").status == 0
    for command, *options in (
        ("audit", "--file", "text"),
        ("render", "-o", "page.html"),
        ("convert", "--format", "huggingface", "-o", "other.json"),
    ):
        assert "the limit is 10,000,000" in cli(command, "f", *options).err
        assert cli(command, "dense.json", *options).status == 0


def test_a_higher_id_never_reaches_the_tokenizers_library(capped, tmp_path):
    higher = with_last_id(limits.HIGHEST_ID + 1, tmp_path)
    assert "Ids must be from 0 to 2,147,483,646" in capped(higher, "encode", "f", "aa")


def test_a_special_token_counts_once_towards_the_limit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 4)
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\na\n")
    assert cli("encode", "vocab.txt", "a").out == "3\n"
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\na\nb\n")
    assert "more than 4 tokens" in cli("encode", "vocab.txt", "a").err


def test_a_small_table_is_not_called_large_when_its_counts_are(cli, tmp_path):
    save(train("aaa").tokenizer(), tmp_path / "mine.json")
    (tmp_path / "table").write_text("word 1000000000\n")
    said = cli("compare", "mine.json", "--counts", "--file", "table").err
    assert "The text that table counts is larger than the limit of 256 MB" in said
