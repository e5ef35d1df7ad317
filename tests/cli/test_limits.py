"""Each limit is met with a message, in a process whose memory and processor time are capped."""

import gzip
import sys

import pytest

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
