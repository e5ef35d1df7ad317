"""Kernels do not check their indices, so here they run once in a process where numba does.

This file is also that process's program. It compares the kernels with plain Python, and prints how
often each was called.
"""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import bpe_viz
from bpe_viz import Settings
from bpe_viz.core import kernels
from bpe_viz.core.bpe.compiled.trainer import CompiledTrainer
from bpe_viz.core.bpe.record import FORCED, Task
from bpe_viz.core.bpe.recorder import TextbookTrainer
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.compiled.clusters import ClusterRewriter
from bpe_viz.core.text.compiled.counting import count_blocks
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.text.splitting import KnownSplit, Splitter
from bpe_viz.core.tokenizer import snapshot_of
from bpe_viz.core.unigram.compiled.estimator import CompiledEstimator
from bpe_viz.core.unigram.estimator import TextbookEstimator
from bpe_viz.core.unigram.training import scores_from
from bpe_viz.core.unigram.training import task_of as prune_task_of

ROOT = Path(bpe_viz.__file__).parents[1]
ENDINGS = ["a", "A", "é", "日", "🙂", "e\u0301", "'", "'l", "'ll", "'ſ", "1", "1234", "٣", "!", "/"]
ENDINGS += [" ", "  ", "\u3000", "\n", "\r\n", "long" * 3]


@kernel
def read_in_kernel(array, index):
    return array[index]


@helper
def read_in_helper(array, index):
    return array[index]


@kernel
def read_through_helper(array, index):
    return read_in_helper(array, index)


def check_overrun_is_caught(read):
    array = np.arange(8)[:4]  # without the check, index 4 would still be our own memory
    assert read(array, 3) == 3
    with pytest.raises(IndexError):
        read(array, 4)


def check_counting(split):
    texts = [first + second for first in ["", *ENDINGS] for second in ENDINGS]
    blocks = [text.encode() for text in texts]
    blocks += [b"", WALL, WALL * 3, WALL.join(blocks), WALL + "🙂".encode() + WALL]
    # So many distinct words that a block's own table has to grow, as well as the whole one.
    letters = str.maketrans("0123456789", "abcdefghij")
    blocks.append(" ".join(map(str, range(70_000))).translate(letters).encode())
    expected = []
    for block in blocks:
        for index, document in enumerate(block.split(WALL)):
            if index:
                expected.append(None)
            expected += [word.encode() for word in Splitter.of(split).words(document.decode())]

    words = count_blocks(blocks, KnownSplit(split), len(expected), 10**9, threads=2)
    assert [words[number] if number >= 0 else None for number in words.order] == expected
    counts = [(words[number], count) for number, count in enumerate(words.counts)]
    assert counts == list(Counter(filter(None, expected)).items())


def task_of(words, base, tie, merges, forced=None, most_text=10**6):
    symbols = Symbols(
        ids=np.array([symbol for word in words for symbol in word], np.int32),
        offsets=np.cumsum([0, *map(len, words)], dtype=np.int64),
        counts=np.array([1 + index % 3 for index in range(len(words))], np.int64),
    )
    texts = [chr(ord("a") + symbol).encode() for symbol in range(base)]
    return Task(symbols, texts, tie, merges, 1, most_text, forced or {})


def finished(trainer):
    while not (stop := trainer.advance()):
        pass
    record = trainer.record()
    return stop, record.rounds.tolist(), record.joined_at.tolist()


def check_rewriting():
    def change(cluster):  # longer than the first guess at the room
        return cluster.decode().upper().encode() * 3 if cluster != WALL else cluster

    rewriter = ClusterRewriter(change, r"[\s\S]", r"[\u200d]")
    for parts in (["a"], ["日"], ["a", "é", "🙂", " "] * 3000, ["\u200da", "b", "\u200d"]):
        assert rewriter.rewritten("".join(parts).encode()) == b"".join(
            change(part.encode()) for part in parts
        )
    assert rewriter.rewritten(b"a" + WALL) == b"AAA" + WALL


def check_training(tie):
    choose = random.Random(0)

    def words(base, how_many):
        return [choose.choices(range(base), k=choose.randint(1, 12)) for _ in range(how_many)]

    # Forced pairs that occur, that do not, and whose tokens do not exist.
    forced = {1: (2, 2), 2: (2, 2), 3: (99, 0), 4: (3, 3)}
    with_forced = task_of([[0, 1, 0, 1, 0, 1], [2, 2, 2, 2, 2]], 3, tie, 50, forced)
    for task in [
        with_forced,
        task_of([[0]], 1, tie, 5),
        task_of([[0] * 65], 1, tie, 100),  # overlapping occurrences, until no pair is left
        task_of([[0] * 65], 1, tie, 100, most_text=15),  # fills the tokens' texts exactly
        task_of(words(600, 60), 600, tie, 40),  # too many symbols to list every pair
    ]:
        expected = finished(TextbookTrainer(task))
        assert finished(CompiledTrainer(task)) == expected
        assert finished(CompiledTrainer(replace(task, keeps_steps=False)))[:2] == expected[:2]
    assert finished(CompiledTrainer(with_forced))[1][0][FORCED]

    growing = task_of(words(8, 1000), 8, tie, 60)
    assert CompiledTrainer(growing).advance() is None, "it should pause for larger arrays"
    assert finished(CompiledTrainer(growing)) == finished(TextbookTrainer(growing))


def check_encoding():
    choose = random.Random(0)
    piece = "".join(choose.choices([*ENDINGS, " low", "est", "a" * 33], k=2000)) + "🙂<|end|>"
    tokenizer = bpe_viz.train(piece, Settings(merges=80, specials=["<|end|>"])).tokenizer()
    copies = 400_000 // len(piece) + 1
    expected = (
        tokenizer.encode_with_spans(piece).ids * copies + tokenizer.encode_with_spans("a日").ids
    )
    assert tokenizer.encode(piece * copies + "a日") == expected


def estimates(estimator, most):
    pieces, counts = estimator.seed(most)
    tokens, scores = np.arange(len(pieces)), scores_from(counts)
    weighing = estimator.weigh(tokens, scores)
    sums = estimator.expected_counts(tokens, scores), weighing.uses, weighing.costs
    return pieces, [column.tolist() for column in sums]


def check_estimating(split):
    rules = Settings.preset("characters", algorithm="unigram", split=split)
    mixed = "".join(random.Random(0).choices(ENDINGS, k=150))
    for text, most in [("", 5), ("a", 5), ("a" * 65, 0), ("a" * 65, 99), (mixed, 9), (mixed, 999)]:
        task = prune_task_of(words_of(Corpus.of_text(text), rules, Monitor()), rules, Monitor())
        compiled, plain = CompiledEstimator(task, Monitor()), TextbookEstimator(task, Monitor())
        assert estimates(compiled, most) == estimates(plain, most)


def check_matching(rules):
    choose = random.Random(0)
    tokenizer = bpe_viz.train("".join(choose.choices(ENDINGS[::2], k=200)), rules).tokenizer()
    model = snapshot_of(tokenizer).vocabulary.model
    texts = [*ENDINGS, *("".join(choose.choices(ENDINGS, k=k)) for k in (2, 5, 9, 400)), "a" * 700]
    words = words_of(Corpus.of_counts((text, 1) for text in texts), Settings(), Monitor())
    ids, offsets = model.segment_all(words, tokenizer.step, 0, Monitor())
    for index in range(len(words)):
        expected = model.segment(words[index].decode(), tokenizer.step, 0).ids
        assert ids[offsets[index] : offsets[index + 1]].tolist() == expected


CHECKS = [
    partial(check_overrun_is_caught, read_in_kernel),
    partial(check_overrun_is_caught, read_through_helper),
    *(
        partial(check_counting, split)
        for split in ("gpt2", "gpt4", "gpt4o", "whitespace", "spaces")
    ),
    *(partial(check_training, tie) for tie in ("first", "lowest-id", "smallest", "largest")),
    check_rewriting,
    check_encoding,
    *(partial(check_estimating, split) for split in ("none", "whitespace")),
    partial(check_matching, Settings.preset("wordpiece", merges=20)),
    partial(check_matching, Settings.preset("unigram", merges=20)),
    partial(check_matching, Settings.preset("llama2", algorithm="unigram", merges=20)),
]


def watch_kernels():
    """Count the calls of every kernel in the package, by name."""
    calls = {}

    def counted(name, function, *args, **keywords):
        calls[name] += 1
        return function(*args, **keywords)

    for path in [*ROOT.glob("bpe_viz/**/compiled/[!_]*.py"), ROOT / "bpe_viz/core/matching.py"]:
        module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for name, value in list(vars(module).items()):
            if isinstance(value, Dispatcher) and value.targetoptions.get("nogil"):
                calls[name] = 0
                setattr(module, name, partial(counted, name, value))
    return calls


def main():
    calls = watch_kernels()
    # Compiles in this process. Otherwise the first large input would start another to do it.
    for group in kernels.GROUPS:
        import_module(group).warm_up()
        kernels.load(group, Monitor())
    calls.update(dict.fromkeys(calls, 0))  # warming up does not count
    for check in CHECKS:
        check()
    print(json.dumps(calls))


def test_no_kernel_reads_or_writes_outside_an_array(tmp_path):
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    child = subprocess.run(
        [sys.executable, "-P", __file__], env=os.environ | checked, capture_output=True, text=True
    )
    assert child.returncode == 0, child.stderr
    calls = json.loads(child.stdout)
    assert len(calls) >= 6, "some kernels were not found"
    assert [name for name, count in calls.items() if not count] == []


if __name__ == "__main__":
    main()
