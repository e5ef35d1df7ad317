from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.project.training import train_document
from bpe_viz.story.merging.tally import SeenPair, Swept, Tally


def pairs_of(passage, step):
    return [
        SeenPair((left.id, right.id), max(1, right.weight), right.place)
        for left, right in pairwise(passage.tokens(0, step))
        if right.joined
    ]


@pytest.mark.slow
@settings(max_examples=150, deadline=None)
@given(st.text("aab é\n", min_size=2, max_size=120), st.booleans(), st.data())
def test_each_bar_is_a_recount_of_what_has_been_swept(text, distinct, data):
    timeline = train_document(Document("", text), Settings(), {}, Progress()).timeline
    frame = timeline.frame(data.draw(st.integers(1, max(1, timeline.steps))))
    passage = timeline.passage(distinct)
    pairs = pairs_of(passage, frame.before)
    start, stop = sorted(data.draw(st.integers(0, len(pairs))) for _ in "ab")
    in_view = pairs[start:stop]
    tally = Tally(frame, passage, in_view, sees_all=in_view == pairs)
    positions = passage.positions_of(np.array([seen.place for seen in pairs], np.int64))
    for progress in data.draw(st.lists(st.floats(0, 1), min_size=4, max_size=4)):
        swept, recount = tally.swept(progress), Counter()
        for at, (pair, weight, _) in enumerate(pairs):
            if start <= at < start + swept.in_view or positions[at] < swept.rest:
                recount[pair] += weight
        bars = tally.ranked(swept)
        assert bars == [(pair, recount[pair]) for pair, _ in bars]
        assert [count for _, count in bars] == sorted((count for _, count in bars), reverse=True)
        if not swept.rest:
            assert dict(bars) == recount
        for pair, _ in frame.bars:
            assert dict(bars).get(pair, 0) == recount[pair]


def test_h_and_e_stand_at_two_after_the_first_five_words():
    text = "The sailor sails in the morning. The tailor stitches in the evening."
    timeline = train_document(Document("", text), Settings(), {}, Progress()).timeline
    pairs = pairs_of(timeline.passage(), 0)
    passed = sum(seen.place < len("The sailor sails in the") for seen in pairs)
    tally = Tally(timeline.frame(1), timeline.passage(), pairs, sees_all=True)
    assert dict(tally.ranked(Swept(passed)))[tuple(b"he")] == 2
