"""Spelling and merging words, and training at the edges, against the plain Python."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.counting.word_counts import words_of_table
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.merging import merge_in_place
from bpe_viz.core.tokenizer.models.model import Alphabet
from bpe_viz.core.tokenizer.models.symbols import Symbols, spell_out
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.core.training.merging.record import FORCED, Task
from bpe_viz.core.training.merging.trainer import Trainer
from tests.support.readings import merge_word
from tests.support.textbook_trainer import TextbookTrainer

IDS = st.integers(0, 4)


def symbols_of(words):
    return Symbols(
        ids=np.array([symbol for word in words for symbol in word], np.int32),
        offsets=np.cumsum([0, *map(len, words)], dtype=np.int64),
        counts=np.array([1 + index % 3 for index in range(len(words))], np.int64),
    )


def by_word(ids, offsets):
    return [ids[start:stop].tolist() for start, stop in pairwise(offsets)]


@given(st.lists(st.tuples(IDS, IDS, IDS)), st.lists(st.lists(IDS, max_size=40)), st.data())
def test_any_list_of_merges_is_applied_as_in_plain_python(merges, words, data):
    """Even one that repeats a pair, or uses a token before it is made."""
    step, symbols = data.draw(st.integers(0, len(merges))), symbols_of(words)
    ranks = {merge[:2]: rank for rank, merge in enumerate(merges)}
    expected = [merge_word(word, ranks, merges, step) for word in words]
    table = compiled.MergeTable(merges, None)
    assert [table.merge_word(word, step) for word in words] == expected
    merged = table.merge_words(symbols.ids, symbols.offsets, step, None)
    assert by_word(*merged) == [ids for ids, _ in expected]

    saved = [0] * (step + 1)
    for word, count in zip(words, symbols.counts, strict=True):
        needed = 0
        for rank, _ in merge_in_place(list(word), ranks, merges, step):
            needed = max(needed, rank + 1)
            saved[needed] += count
    assert table.savings(symbols.ids, symbols.offsets, symbols.counts, step, None).tolist() == saved


@given(
    st.lists(st.text("abé水🙂", min_size=1, max_size=6), unique=True),
    st.sampled_from([Alphabet(), Alphabet("chars"), *(Alphabet("chars", "_", a) for a in (0, 1))]),
    st.booleans(),
    st.booleans(),
    st.sampled_from([-1, 999]),
)
def test_many_words_are_spelled_as_each_is_alone(texts, alphabet, falls_back, fuses, unknown):
    symbols = [b"a", b"\xc3", b"\x9f"] if alphabet.is_bytes else [b"a", "水".encode()]
    ends = [b"b_", b"a_"] if alphabet.attached else [b"_"] if alphabet.marker else []
    names = [name.encode() for name in BYTE_NAMES] if falls_back else []
    model = BpeModel(
        tokens=dict(enumerate([*names, *symbols, *ends])),
        alphabet=alphabet,
        word_ends=frozenset(len(names) + len(symbols) + at for at in range(len(ends))),
        fallback=range(len(names)),
        fuses_unknowns=fuses,
    )
    spelled = spell_out(words_of_table([(text, 1) for text in texts], (), 999), model, unknown)
    expected = [model.base_symbols(text, unknown)[0] for text in texts]
    assert by_word(spelled.ids, spelled.offsets) == expected


@given(st.lists(st.one_of(st.text("ab", max_size=most) for most in (2, 3, 4, 7)), unique=True))
def test_merges_are_recovered_from_ranks_as_in_plain_python(texts):
    ranks, merges = {}, [[-1, -1, -1] for _ in texts]
    for rank, text in sorted(enumerate(texts), key=lambda item: len(item[1])):
        parts = merge_word(text.encode(), ranks, merges, len(texts))[0]
        if len(parts) == 2:
            ranks[tuple(parts)], merges[rank] = rank, [*parts, 256 + rank]
    offsets = np.cumsum([0, *map(len, texts)])
    assert compiled.recover_merges("".join(texts).encode(), offsets, None).tolist() == merges


def task_of(words, base, tie, merges, forced=None, most_text=10**6):
    texts = [chr(ord("a") + symbol).encode() for symbol in range(base)]
    return Task(symbols_of(words), texts, tie, merges, 1, most_text, forced or {})


def finished(trainer_class, task):
    trainer = trainer_class(task, Progress())
    while not (stop := trainer.advance()):
        pass
    record = trainer.record()
    return stop, record.rounds.tolist(), record.joined_at.tolist()


@pytest.mark.parametrize("tie", TIE_RULES)
def test_training_at_the_edges_equals_the_textbooks(tie):
    choose = random.Random(0)

    def words(base, how_many):
        return [choose.choices(range(base), k=choose.randint(0, 12)) for _ in range(how_many)]

    # Forced pairs that occur, that do not, and whose tokens do not exist.
    forced = {1: (2, 2), 2: (2, 2), 3: (99, 0), 4: (3, 3), 5: (-1, 0), 6: (10**30, 0), 999: (0, 1)}
    with_forced = task_of([[0, 1, 0, 1, 0, 1], [2, 2, 2, 2, 2]], 3, tie, 50, forced)
    for task in [
        with_forced,
        task_of([], 0, tie, 5),
        task_of([[0]], 1, tie, 5),
        task_of([[0] * 65], 1, tie, 100),  # overlapping occurrences, until no pair is left
        task_of([[0] * 65], 1, tie, 100, most_text=15),  # fills the tokens' texts exactly
        task_of(words(600, 60), 600, tie, 40),  # nearly every pair is new, so the arrays grow
        task_of(words(8, 300), 8, tie, 60),
    ]:
        expected = finished(TextbookTrainer, task)
        assert finished(Trainer, task) == expected
        assert finished(Trainer, replace(task, keeps_steps=False))[:2] == expected[:2]
    assert finished(Trainer, with_forced)[1][0][FORCED]


@given(st.lists(st.integers(-(2**31), 2**31 - 1) | st.integers(300, 320)))
def test_ids_become_a_list_of_the_same_numbers(ids):
    assert compiled.as_list(np.array(ids, np.int32), None) == ids
