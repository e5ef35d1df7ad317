"""Every long loop stops at Cancel or Ctrl+C, even inside one word."""

import _thread
import operator
import signal
import threading
from functools import cache
from itertools import starmap

import numpy as np
import pytest

from bpe_viz import Settings, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.counting.word_counts import count_words
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.training.merging.record import Task
from bpe_viz.core.training.merging.trainer import Trainer

SIZE = 1 << 20
TEXT, WHOLE, ONCE = b"a" * SIZE, np.array([0, SIZE]), np.ones(1, np.int64)
IDS, EACH = np.zeros(SIZE, np.int32), np.arange(SIZE + 1, dtype=np.int32)
CLASSES = compiled.CharacterClasses(lambda start, stop: b"\1" * (stop - start))
MERGES = compiled.MergeTable([(0, 0, 1)], None)
TRIE = compiled.Trie(b"a", np.array([0, 1]), IDS[:1], None)
SPELLER = compiled.Speller(
    is_bytes=True, first={}, inner={}, last=None, marker=-1, fallback=(), fuses_unknowns=False
)
CODED = compiled.CodedWords(np.append(IDS + 1, np.int32(0)), ONCE, 2)
SEED = np.array([(0, 1, 1), (0, 2, 1)], compiled.SUBSTRING)
SUMS = np.zeros(SIZE + 1)


@cache
def chains(starting):
    made = compiled.Chains(CODED, SEED, starting, None)
    made.keep(EACH[:2], np.array([-1, -1]))
    return made


KERNELS = {
    "split": lambda r: compiled.split_words(TEXT * 4, CLASSES, "gpt2", None, False, r),
    "mark lines": lambda r: compiled.mark_lines(TEXT * 4, False, r),
    "count": lambda r: compiled.WordTable().add(TEXT, EACH[:-1], EACH[1:], None, r),
    "characters": lambda r: compiled.count_characters(TEXT, WHOLE, ONCE, r),
    "clusters": lambda r: compiled.find_clusters(TEXT * 4, CLASSES, r),
    "rewrite": lambda r: compiled.Rewriter(TEXT * 8).rewrite(b"", IDS[:1], IDS[:1], None, r),
    "list ids": lambda r: compiled.as_list(EACH, r),
    "spell": lambda r: SPELLER.spell(TEXT, WHOLE, 0, r),
    "list merges": lambda r: compiled.MergeTable([(0, 0, 1)] * SIZE, r),
    "merge": lambda r: MERGES.merge_words(IDS, WHOLE, 1, r),
    "seams": lambda r: compiled.cut_at_seams(TEXT, EACH.astype(np.int64), bytes(1 << 16), r),
    "join pieces": lambda r: compiled.join_pieces(IDS, WHOLE, IDS[:1], np.arange(2), r),
    "savings": lambda r: MERGES.savings(IDS, WHOLE, ONCE, 1, r),
    "recover merges": lambda r: compiled.recover_merges(TEXT, WHOLE, r),
    "last halves": lambda r: compiled.last_halves(TEXT, WHOLE, SUMS[:1], r),
    "trie": lambda r: compiled.Trie(TEXT, WHOLE, IDS[:1], r),
    "longest match": lambda r: TRIE.longest_matches(TEXT, WHOLE, b"", SIZE, 0, r),
    "best path": lambda r: compiled.BestPaths(TRIE, SUMS[:1], 0, "sentencepiece", ()).encode(
        TEXT, WHOLE, 0, r
    ),
    "substrings": lambda r: compiled.SubstringCounter(CODED, IDS[:2], IDS[:2], 4, r),
    "chains": lambda r: compiled.Chains(CODED, SEED, True, r),
    "sums": lambda r: chains(True).sum_paths(r),
    "expected counts": lambda r: chains(True).expected_counts(SUMS, SUMS, True, r),
    "removal losses": lambda r: compiled.removal_losses(chains(False), False, r),
}


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_stops_when_its_report_raises(name):
    reports = []

    def cancel_at_the_third(done, total):
        reports.append(done)
        if len(reports) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        KERNELS[name](cancel_at_the_third)
    assert len(reports) == 3


def test_ctrl_c_is_raised_inside_a_kernel():
    """No Python code runs from the signal to the last call, so only the kernel can notice it."""
    reached = []
    merge = MERGES.merge_words, IDS, WHOLE, 1, None
    calls = starmap(operator.call, [(_thread.interrupt_main,), merge, (reached.append, 1)])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(calls)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not reached


def test_a_cancel_in_the_middle_of_a_round_keeps_the_earlier_rounds():
    class Impatient(Progress):
        patience = 10**9

        def checkpoint(self, done, total):
            self.patience -= 1
            if not self.patience:
                raise Cancelled

    task = Task(Symbols(IDS, WHOLE, ONCE), [b"a"], "first", 3, 1, 99, {})
    progress = Impatient()
    trainer = Trainer(task, progress)
    assert (trainer.advance(), trainer.rounds) == (None, 1)
    before, progress.patience = trainer.record(), 8
    with pytest.raises(Cancelled):
        trainer.advance()
    after = trainer.record()
    assert (after.joined_at == 2).any(), "round 2 should have begun"
    assert after.rounds.tolist() == before.rounds.tolist() == [[0, 0, SIZE - 1, SIZE // 2, 1, 0]]
    assert after.log.count[after.log.holding(1)].tolist() == [SIZE // 2 - 1]
    with pytest.raises(ValueError, match="middle of a round"):
        trainer.advance()


@pytest.mark.parametrize("error", [Cancelled, KeyboardInterrupt])
def test_stopping_the_counting_ends_its_threads(error):
    def read():
        yield from [b"to be " * 200_000] * 4
        raise error

    with pytest.raises(error):
        count_words(Corpus(SIZE, read), Splitter.of("gpt2"), (), Progress())
    assert not [thread for thread in threading.enumerate() if "bpe-viz-helper" in thread.name]


@pytest.mark.parametrize("preset", ["default", "bert", "unigram"])
def test_encoding_a_long_text_reports_how_far_it_is(preset):
    told, text = [], " ".join(map(str, range(300_000)))
    snapshot = snapshot_of(train(text[:999], Settings.preset(preset, merges=9)).tokenizer())
    snapshot.encode_ids(text, progress=Progress(told.append))
    shares = [now.done / now.total for now in told if now.label == "Encoding"]
    assert len(shares) > 1
    assert shares == sorted(shares)
    assert 0 < shares[-1] <= 1
