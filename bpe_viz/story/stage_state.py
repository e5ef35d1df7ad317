"""One moment on the stage: all that its painters need."""

from dataclasses import dataclass

from bpe_viz.core.pairs import Pair
from bpe_viz.story.frame import Frame
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.passage import Passage


@dataclass(frozen=True, eq=False)
class StageState:
    frame: Frame
    moment: Moment
    passage: Passage
    predicting: bool = False
    hidden: bool = False  # the winner has yet to be guessed
    hide_counts: bool = False
    remark: str | None = None  # in place of the frame's sentence
    token: bytes | None = None  # the selected one
    pair: Pair | None = None  # the inspected one

    @property
    def sentence(self) -> str:
        return self.remark or self.frame.sentences[self.moment.beat]

    def through(self, beat: Beat) -> float:
        """How far a beat has come: 0 before it, 1 after it."""
        if beat == self.moment.beat:
            return self.moment.progress
        return float(beat < self.moment.beat)
