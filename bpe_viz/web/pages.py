"""The page of a run or of an imported tokenizer."""

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.merging.sample_line import SAMPLE_SENTENCE, opening_line
from bpe_viz.story.merging.timeline import ImportTimeline
from bpe_viz.story.merging.trace import STAGED_CHARACTERS, trace
from bpe_viz.story.moment import Moment
from bpe_viz.web.markup import page_html
from bpe_viz.web.samples import sample_data
from bpe_viz.web.timelines import Playable, timeline_data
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
        """Which of the user's text the file gives away."""
        if "lesson" in self.story:
            shown = "the lesson's captions and texts, its corpus as far as the pages show it"
        elif "stops" in self.story["timeline"]:  # an import, which has no corpus
            return "the Try it text and the vocabulary"
        else:
            [text] = self._corpus_texts
            part = "the whole corpus" if text["whole"] else "an excerpt of the corpus"
            shown = f"{part} ({plural(text['characters'], 'character')}), the Try it text"
        return f"{shown}, and the tokens and pairs, which are pieces of the corpus too"

    def html(self, theme: str | None = None) -> str:
        return page_html(self.title, {"title": self.title, **self.story}, theme)


def rounds_of(timeline: Playable, wanted: range | None) -> range:
    """An import's rounds cost nothing, so all of them go in."""
    is_import = isinstance(timeline, ImportTimeline)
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


def _sample_of(timeline: Playable) -> str:
    if isinstance(timeline, ImportTimeline):
        return timeline.trace.text or SAMPLE_SENTENCE
    spaces_dropped = not timeline.final.vocabulary.splitter.keeps_all_text
    return opening_line(timeline.history.words, spaces_dropped)


def timeline_page(
    title: str, timeline: Playable, wanted: range | None, try_it: str | None, progress: Progress
) -> WebPage:
    try_it = _sample_of(timeline) if try_it is None else try_it[:STAGED_CHARACTERS]
    rounds, vocabularies = rounds_of(timeline, wanted), Vocabularies()
    if isinstance(timeline, ImportTimeline):
        final = timeline.trace.snapshot
        steps = [rounds.start - 1, *(stop for stop in timeline.stops if stop in rounds)]
    else:
        final, steps = timeline.final, list(range(rounds.start - 1, rounds.stop))
    story = {
        "timeline": timeline_data(timeline, rounds, vocabularies, progress),
        "start": Moment.after(rounds.start - 1).beats,
        "sample": sample_data(final, try_it, [*steps, final.step]),
    }
    return WebPage(title, story | {"vocabularies": vocabularies.data()})
