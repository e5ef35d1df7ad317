"""Presets give the whole merge lists of the tools that they name."""

import io
import sys

import pytest
import regex
from subword_nmt.learn_bpe import learn_bpe

from bpe_viz import Settings, train
from bpe_viz.core.text.spelling import to_gpt2
from tests.support.data import translated_text
from tests.support.peers import with_tokenizers

MERGES = 4000


def merges(text, preset):
    found = train(text, Settings.preset(preset, merges=MERGES)).tokenizer().merges
    assert len(found) == MERGES
    return found


def test_rustbpe():
    if sys.version_info >= (3, 15):
        pytest.skip("rustbpe has no wheels for this Python")
    import rustbpe

    peer = rustbpe.Tokenizer()
    peer.train_from_iterator(iter([translated_text()]), 256 + MERGES)
    theirs = [bytes(token) for token, _ in sorted(peer.get_mergeable_ranks(), key=lambda x: x[1])]
    assert [a + b for a, b in merges(translated_text(), "rustbpe")] == theirs[256:]


def test_huggingface():
    code = f"""
from tokenizers import Tokenizer, models, pre_tokenizers as pre, trainers
peer = Tokenizer(models.BPE())
peer.pre_tokenizer = pre.ByteLevel(add_prefix_space=False)
options = dict(initial_alphabet=pre.ByteLevel.alphabet(), show_progress=False)
peer.train_from_iterator([given], trainers.BpeTrainer(vocab_size={256 + MERGES}, **options))
result = json.loads(peer.to_str())["model"]["merges"]
"""
    ours = [[to_gpt2(a), to_gpt2(b)] for a, b in merges(translated_text(), "huggingface")]
    assert ours == with_tokenizers("0.23", code, translated_text())


@pytest.mark.slow
def test_subword_nmt():
    text = regex.sub(r"[^\S\n]", " ", translated_text())  # it keeps other spaces inside words
    codes = io.StringIO()
    learn_bpe(io.StringIO(text), codes, MERGES)
    ours = [f"{a.decode()} {b.decode()}" for a, b in merges(text, "subword-nmt")]
    assert ours == codes.getvalue().split("\n")[1:-1]
