from collections import Counter
from itertools import pairwise

import pytest

from bpe_viz import BpeVizError, Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.teaching.lessons.samples import languages, sample
from bpe_viz.teaching.worksheet import OWN_WORDS, exercises, short_words


def made(words=OWN_WORDS, copies=3, seed=1, avoid_ties=True, preset="characters", **settings):
    return exercises(
        words, Settings.preset(preset, **settings), copies, seed, avoid_ties, Progress()
    )


def table_of(sheet):
    words = sheet.history.words
    return {words[at].decode(): int(words.counts[at]) for at in range(len(words))}


def merged(tokens, pair):
    result = []
    for token in tokens:
        if result and (result[-1], token) == pair:
            result[-1] += token
        else:
            result.append(token)
    return result


def by_hand(sheet, spell, pick):
    """As a student does it, with none of the trainer's code."""
    words = [(spell(word), count) for word, count in table_of(sheet).items()]
    unseen, rounds = spell(sheet.unseen), []
    for _ in range(sheet.history.steps):
        counts = Counter()
        for tokens, count in words:
            for pair in pairwise(tokens):
                counts[pair] += count
        tied = [pair for pair in counts if counts[pair] == max(counts.values())]
        pair = pick(tied)
        words, unseen = [(merged(w, pair), count) for w, count in words], merged(unseen, pair)
        rounds.append((*pair, counts[pair], len(tied), sum(len(w) * n for w, n in words)))
    return rounds, [tokens for tokens, _ in words], unseen


RULES = {
    "characters": (lambda word: [c.encode() for c in word], lambda tied: tied[0]),
    "textbook": (lambda word: [c.encode() for c in word + "_"], lambda tied: tied[0]),
    "cs336": (lambda word: [bytes([byte]) for byte in word.encode()], max),
}


@pytest.mark.parametrize("preset", RULES)
@pytest.mark.parametrize("source", ["own", "Russian", "dna"])
def test_keys_equal_a_recount(preset, source):
    text = sample("dna").raw if source == "dna" else languages().get(source)
    words = OWN_WORDS if source == "own" else short_words(Corpus.of_text(text), Progress())
    for sheet in made(words, 8, avoid_ties=False, preset=preset, merges=8):
        history, final = sheet.history, Snapshot.final(sheet.history.vocabulary)
        rounds, cuts, unseen = by_hand(sheet, *RULES[preset])
        keyed = map(history.round, range(1, 9))
        assert [(r.left, r.right, r.count, r.tied, r.tokens) for r in keyed] == rounds
        for at, cut in enumerate(cuts):
            assert [final.token(id) for _, id in history.segmentation.word(at, 8)] == cut
        assert list(map(final.token, final.encode_ids(sheet.unseen))) == unseen
        assert sheet.unseen not in table_of(sheet)
        assert len(unseen) < len(RULES[preset][0](sheet.unseen))


@pytest.mark.slow
def test_sheets_differ_have_no_ties_and_repeat_for_their_seed():
    sheets = made(copies=12)
    answers = [by_hand(sheet, *RULES["characters"])[0] for sheet in sheets]
    assert len(set(map(tuple, answers))) == 12
    assert {tied for rounds in answers for *_, tied, _ in rounds} == {1}
    first = list(map(table_of, sheets[:3]))
    assert first == list(map(table_of, made())) != list(map(table_of, made(seed=2)))


def test_too_few_words_or_pairs_are_named():
    with pytest.raises(BpeVizError, match="needs three words"):
        made(["one", "two"])
    with pytest.raises(BpeVizError, match="run out of pairs before 9 rounds"):
        made(["one", "two", "ten"], merges=9)


def test_stray_english_is_left_out_of_a_corpus_in_another_script():
    corpus = Corpus.of_text("Кошка, кошка и мошка: linux; окошко")
    assert short_words(corpus, Progress()) == ["Кошка", "мошка", "окошко"]
