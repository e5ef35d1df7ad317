"""The page of a run or of an imported tokenizer."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.merging.parity import ParityTimeline
from bpe_viz.story.merging.timeline import ImportTimeline, MergeTimeline
from bpe_viz.story.merging.trace import STAGED_CHARACTERS, trace
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.story.sample_line import SAMPLE_SENTENCE
from bpe_viz.story.timeline import Timeline
from bpe_viz.web.encoders import encoder_data
from bpe_viz.web.encoding import saved_text_encoding
from bpe_viz.web.markup import story_html
from bpe_viz.web.merge_rounds import imported_rounds, trained_rounds
from bpe_viz.web.parity_rounds import parity_rounds
from bpe_viz.web.prune_rounds import prune_rounds
from bpe_viz.web.vocabularies import Data, Vocabularies

DEFAULT_ROUNDS = 500
MOST_ROUNDS = 2000


class WebPage:
    def __init__(self, title: str, story: Data) -> None:
        self.title, self.story = title, story
        timelines = story["lesson"]["timelines"] if "lesson" in story else [story["timeline"]]
        self._corpus_texts: list[Data] = [timeline.pop("corpusText") for timeline in timelines]

    @property
    def corpus_preview(self) -> str:
        return "\n\n".join(dict.fromkeys(text["preview"] for text in self._corpus_texts))

    @property
    def contents(self) -> str:
        """Say which of the user's text the file gives away."""
        if "lesson" in self.story:
            shown = "the lesson's captions and texts, its corpus as far as the pages show it"
        elif "stops" in self.story["timeline"]:  # an import, which has no corpus
            return "the Try it text and the vocabulary"
        else:
            [text] = self._corpus_texts
            part = "the whole corpus" if text["whole"] else "an excerpt of the corpus"
            shown = f"{part} ({plural(text['characters'], 'character')}), the Try it text"
        tokens = "the tokens and pairs up to its last round"
        return f"{shown}, and {tokens}, which are pieces of the corpus too"

    def html(self, theme: str | None = None) -> str:
        return story_html(self.title, {"title": self.title, **self.story}, theme)


def rounds_of(timeline: Timeline, wanted: range | None) -> range:
    """Choose the rounds to store. An import's take no room, so all of them go in."""
    is_import = timeline.history is None
    if wanted is None:
        return range(1, (timeline.steps if is_import else min(timeline.steps, DEFAULT_ROUNDS)) + 1)
    if wanted.start > timeline.steps:
        raise BpeVizError(f"There is no round {wanted.start:,}: the last is {timeline.steps:,}.")
    rounds = range(wanted.start, min(wanted.stop, timeline.steps + 1))
    if len(rounds) > MOST_ROUNDS and not is_import:
        raise BpeVizError(f"A web page holds up to {MOST_ROUNDS:,} rounds, not {len(rounds):,}.")
    return rounds


def import_timeline(final: Snapshot, text: str | None) -> ImportTimeline:
    text = SAMPLE_SENTENCE if text is None else text
    return ImportTimeline(trace(final, text[:STAGED_CHARACTERS] if final.step else ""))


def timeline_page(
    title: str, timeline: Timeline, wanted: range | None, try_it: str | None, progress: Progress
) -> WebPage:
    try_it = timeline.sample if try_it is None else try_it[:STAGED_CHARACTERS]
    rounds, vocabularies = rounds_of(timeline, wanted), Vocabularies()
    stops = rounds if timeline.stops is None else timeline.stops
    last = timeline.final.earlier(rounds.stop - 1)
    steps = [rounds.start - 1, *(stop for stop in stops if stop in rounds)]
    story = {
        "timeline": timeline_data(timeline, rounds, vocabularies, progress),
        "start": Moment.after(rounds.start - 1).beats,
        "sample": sample_data(last, try_it, steps),
        "encoding": saved_text_encoding(last, try_it) if try_it else None,
    }
    return WebPage(title, story | {"vocabularies": vocabularies.data()})


_ROUNDS_DATA: dict[type, Callable[[Any, range, Progress], Data]] = {
    MergeTimeline: trained_rounds,
    ParityTimeline: parity_rounds,
    ImportTimeline: imported_rounds,
    PruneTimeline: prune_rounds,
}


def timeline_data(
    timeline: Timeline, rounds: range, vocabularies: Vocabularies, progress: Progress
) -> Data:
    """Describe some rounds for player.js. `corpusText` tells how much text they give away."""
    steps = range(rounds.start - 1, rounds.stop)
    data: Data = {
        "first": rounds.start,
        "last": rounds.stop - 1,
        "steps": timeline.steps,
        "beats": timeline.beats,
    }
    if timeline.stops is not None:
        data["stops"] = [round for round in timeline.stops if round in rounds]
    if timeline.history:
        lengths = timeline.history.lengths
        data["lengths"] = lengths[steps.start : steps.stop].tolist()
        data["corpusLengths"] = [int(lengths[0]), int(lengths[-1])]
    data |= _ROUNDS_DATA[type(timeline)](timeline, rounds, progress)
    return data | {"vocabulary": vocabularies.number(timeline.final, steps)}


MOST_RECORDED = 500  # characters


def sample_data(final: Snapshot, text: str, steps: Sequence[int]) -> Data:
    """Store Try it's text and, if the page cannot encode, how its tokens change at each step."""
    if "limitation" not in encoder_data(final, [final.step]):
        return {"text": text}
    # A field would turn \r\n into \n, and the spans would no longer fit.
    text = text.replace("\r\n", "\n").replace("\r", "\n")[:MOST_RECORDED]
    if final.model.merges_apply:
        steps = [0, *trace(final, text).rounds]
    return {"text": text, "recorded": list(_changes(final, text, sorted({*steps, final.step})))}


def _changes(final: Snapshot, text: str, steps: list[int]) -> Iterator[Data]:
    """Yield each step's edits as [place, how many go, new tokens]; a token is [id, start, end]."""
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
