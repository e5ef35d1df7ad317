"""The text that a page's Try it starts with, and its tokens where the page cannot encode it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.merging.trace import trace
from bpe_viz.web.encoders import encoder_data
from bpe_viz.web.vocabularies import Data

MOST_RECORDED = 500  # characters


def sample_data(final: Snapshot, text: str, steps: Sequence[int]) -> Data:
    """`recorded` lists the steps at which the tokens change, each with its edits."""
    if "limitation" not in encoder_data(final, [final.step]):
        return {"text": text}
    # A field would turn \r\n into \n, and the spans would no longer fit.
    text = text.replace("\r\n", "\n").replace("\r", "\n")[:MOST_RECORDED]
    if final.model.merges_apply:
        steps = [0, *trace(final, text).rounds]
    return {"text": text, "recorded": list(_changes(final, text, sorted({*steps, final.step})))}


def _changes(final: Snapshot, text: str, steps: list[int]) -> Iterator[Data]:
    """An edit is [place, how many go, the new tokens], and a token [final id, start, end]."""
    widths = (2 if character > "\uffff" else 1 for character in text)  # JavaScript counts UTF-16
    units = list(accumulate(widths, initial=0))
    before: list[tuple[int, int, int]] = []
    for step in steps:
        snapshot = final.earlier(step)
        encoded = snapshot.encode(text)
        ids = (
            encoded.ids
            if final.vocabulary.earlier_models
            else map(snapshot.lasting_id, encoded.ids)
        )
        tokens = [(id, units[a], units[b]) for id, (a, b) in zip(ids, encoded.spans, strict=True)]
        if tokens != before:
            changes = SequenceMatcher(None, before, tokens, autojunk=False).get_opcodes()
            edits = [[c, b - a, tokens[c:d]] for tag, a, b, c, d in changes if tag != "equal"]
            yield {"step": step, "edits": edits}
        before = tokens
