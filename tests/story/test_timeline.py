import subprocess
import sys

import pytest

from bpe_viz import train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.story.encoding.stages import stages_of
from bpe_viz.story.merging.timeline import ImportTimeline
from bpe_viz.story.merging.trace import trace
from bpe_viz.story.moment import Beat, Moment

WITHOUT_QT = """
import sys
sys.modules["PySide6"] = None
from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.project.training import train_document
from bpe_viz.corpus.document import Document

timeline = train_document(Document("", "aaabdaaabac"), Settings(), {}, Progress()).timeline
print(timeline.beats[1], timeline.frame(1).sentences[1], timeline.final.earlier(1).size)
"""


@pytest.mark.slow
def test_a_frame_is_made_from_a_corpus_without_qt():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_QT], text=True)
    assert printed == "Pick This pair occurs 4 times, more than any other, so it wins. 257\n"


def test_an_import_counts_all_its_merges_and_an_encoding_only_those_that_apply():
    traced = trace(snapshot_of(train({"ab": 9, "xy": 8, "cd": 7}).tokenizer()), "cd ab")
    imported, encoding = ImportTimeline(traced), stages_of(traced.snapshot, "cd ab").timeline
    assert (imported.steps, imported.stops, encoding.steps) == (3, [1, 3], 2)
    picked = encoding.options(Moment.after(2, Beat.PICK))[0]
    assert imported.frame(3).pair == tuple(symbol.id for symbol in picked.symbols) == tuple(b"cd")
    assert "does not apply" in imported.frame(2).sentences[Beat.PICK]
    assert imported.beats[0] == "Count"
    assert encoding.sentence(Moment()).startswith("Look up each pair")
