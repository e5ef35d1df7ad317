"""The figures that the inspectors and tabs show, against recounts."""

from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given

from bpe_viz import Settings
from bpe_viz.analysis import comparison, curves, inspection
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.analysis.token_table import TokenListing
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.story.merging.occurrences import Occurrences
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.timeline import MergeTimeline
from tests.support.data import LANGUAGES, PROSE
from tests.support.strategies import all_settings, awkward, corpora


def trained(corpus, settings):
    corpus = Corpus.of_text(corpus) if isinstance(corpus, str) else Corpus.of_counts(corpus.items())
    history = train_words(words_of(corpus, settings, Progress(), 10**6), settings, Progress())
    return history, Snapshot.final(history.vocabulary)


@given(corpora, all_settings())
def test_the_stage_reads_the_corpus_in_order_and_numbers_each_occurrence(text, settings):
    history, final = trained(text, settings)
    specials = [special.id for special in final.specials if special.matched]
    passage = Passage.in_order(history.segmentation, history.words.order, specials)
    assert [token.id for token in passage.tokens(0, final.step)] == final.encode_ids(text)
    for round in range(1, history.steps + 1):
        frame = MergeTimeline.of(history).frame(round)
        neighbours = pairwise(passage.tokens(0, round - 1))
        places = [a.place for a, b in neighbours if b.joined and (a.id, b.id) == frame.pair]
        found = Occurrences(passage, frame.positions_below(passage.length)[0])
        assert len(places) == frame.facts.count
        assert [found.count_before(place) for place in places] == list(range(len(places)))
        assert [found.after(place + 1) for place in places] == [*places[1:], places[0]]
        for pair, counts in frame.next_bars[0].items():
            assert counts == (history.count(pair, round - 1), history.count(pair, round))


def test_a_pair_story_names_its_words_and_what_ate_it():
    history, _ = trained({"pq": 5, "pqr": 3, "qr": 2, "xy": 1}, Settings.preset("cs336"))
    report = inspection.pair_report(history, (ord("q"), ord("r")), 0)
    assert (report.count, report.rank, report.pairs, report.merged) == (5, 2, 3, 3)
    assert [(history.words[e.word], e.share) for e in report.examples] == [(b"pqr", 3), (b"qr", 2)]
    assert report.counts.tolist() == [5, 2, 2, 0, 0]
    assert report.losses == [(1, 3)]


def test_token_table_filters_and_sorts():
    text = PROSE + LANGUAGES["Hindi"]
    history, final = trained(text, Settings(merges=200, specials=["<s>"]))
    table, step = TokenListing.of(final), 150
    uses, seen = table.uses(history, step), Counter(final.earlier(step).encode_ids(text))

    def ids(only="all", query="", by="id", descending=False):
        return table.ids[
            table.rows(step, uses, table.matching(query), only, by, descending)
        ].tolist()

    assert ids() == [*range(256 + step), 456]
    assert ids("unused") == [id for id in range(256, 256 + step) if id not in seen]
    assert ids("special") == [456]
    assert ids("partial") == [
        id for id in ids() if "\ufffd" in final.token(id).decode(errors="replace")
    ]
    assert ids(by="uses", descending=True)[0] == seen.most_common(1)[0][0]
    assert ids(query="·th") == ids(query="Ġth") == [id for id in ids() if b" th" in final.token(id)]


def test_the_split_hint_knows_what_holds_hindi_back():
    counts = [len(Splitter.of(name).words("किताब")) for name in ("gpt2", "gpt4", "gpt4o")]
    assert counts == [5, 3, 1]
    assert curves.split_hint(Splitter.of("gpt2"), "किताब") == curves.SplitHint(5, "gpt4o", 1)
    assert curves.split_hint(Splitter.of("gpt2"), PROSE) is None


def test_curves_and_sizes():
    history, final = trained(PROSE, Settings(merges=50, specials=["<s>"]))
    curve = curves.corpus_curve(history)
    assert curve.bytes_per_token[20] == len(PROSE) / len(final.earlier(20).encode_ids(PROSE))
    assert np.array_equal(
        curve.lengths, curves.text_curve(HeldOut.of("", PROSE), final, Progress()).lengths
    )
    assert curves.vocabulary_sizes(final).tolist() == list(range(257, 308))


@given(corpora, all_settings(), awkward)
def test_aligned_columns_hold_every_token_once(corpus, settings, text):
    finals = [trained(corpus, settings)[1], trained(corpus, Settings(min_count=1))[1]]
    encodings = [final.encode(text) for final in finals]
    columns = comparison.align(encodings)
    for row, encoded in enumerate(encodings):
        assert [id for column in columns for id in column.ids[row]] == encoded.ids
    assert not any(column.differs for column in comparison.align(encodings[:1] * 2))


def test_two_vocabularies_side_by_side():
    first = trained("ab ab ab cd cd", Settings(merges=2, split="whitespace"))[1]
    second = trained("cd cd cd xy xy", Settings(merges=2, split="whitespace"))[1]
    assert comparison.overlap(first, second) == comparison.Overlap(
        257, 256, [256], [257], [(257, 256)]
    )
    assert comparison.misread([256, 257, 999], second) == "cdxy⟨999⟩"
    columns = comparison.align([final.encode("abcd") for final in (first, second)])
    assert [(c.ids, c.differs) for c in columns] == [
        (([256], [97, 98]), True),
        (([257], [256]), False),
    ]
