"""One moment on the stage: all that its painters need."""

from dataclasses import dataclass
from enum import StrEnum

from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.moment import Beat, Moment


class StageText(StrEnum):
    IN_ORDER = "order"
    DISTINCT_WORDS = "distinct"
    OCCURRENCES = "occurrences"


@dataclass(frozen=True, eq=False)
class StageState:
    frame: MergeFrame
    moment: Moment
    passage: Passage
    only_occurrences: bool = False  # of the winner, each with a little context
    at_rest: bool = False  # paused, so nothing may be half way
    predicting: bool = False
    hidden: bool = False  # the winner has yet to be guessed
    hide_counts: bool = False
    remark: str | None = None  # in place of the frame's sentence
    token: bytes | None = None  # the selected one
    pair: Pair | None = None  # the inspected one, or a wrong guess

    @property
    def sentence(self) -> str:
        return self.remark or self.frame.sentences[self.moment.beat]

    def through(self, beat: Beat) -> float:
        return self.moment.through(beat)
