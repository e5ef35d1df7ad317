"""The page of a run or of an imported tokenizer."""

from dataclasses import dataclass

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.story.moment import Moment
from bpe_viz.story.timeline import ImportTimeline
from bpe_viz.web.markup import page_html
from bpe_viz.web.samples import sample_data
from bpe_viz.web.timelines import Playable, timeline_data
from bpe_viz.web.vocabularies import Data, Vocabularies

DEFAULT_ROUNDS = 500
MOST_ROUNDS = 2000


@dataclass(frozen=True)
class WebPage:
    title: str
    story: Data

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


def timeline_page(
    title: str, timeline: Playable, wanted: range | None, try_it: str, monitor: Monitor
) -> WebPage:
    rounds, vocabularies = rounds_of(timeline, wanted), Vocabularies()
    if isinstance(timeline, ImportTimeline):
        final = timeline.trace.snapshot
        steps = [rounds.start - 1, *(stop for stop in timeline.stops if stop in rounds)]
    else:
        final, steps = timeline.final, list(range(rounds.start - 1, rounds.stop))
    story = {
        "timeline": timeline_data(timeline, rounds, vocabularies, monitor),
        "start": Moment.after(rounds.start - 1).beats,
        "sample": sample_data(final, try_it, [*steps, final.step]),
    }
    return WebPage(title, story | {"vocabularies": vocabularies.data()})
