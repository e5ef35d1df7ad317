"""Where the user is: in which tab, and at which step of the subject's timeline."""

from enum import Enum

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.playback import Playback
from bpe_viz.controller.quiz import Quiz
from bpe_viz.controller.try_it import TryIt
from bpe_viz.core.tokenizer.snapshot import Snapshot


class Tab(Enum):
    """The values are the names by which a lesson's page asks for a tab."""

    TRAIN = "train"
    ENCODE = "encoding"
    VOCABULARY = "vocabulary"
    MEASURE = "measure"
    COMPARE = "compare"


_LISTING_TABS = Tab.VOCABULARY, Tab.MEASURE


class Navigation(QObject):
    changed = Signal()  # another tab, or another view in it
    stepped = Signal()  # another step, or another subject
    tab_snapshot_changed = Signal()  # the Vocabulary and Measure tabs have another step to show

    def __init__(
        self, final: Snapshot, playback: Playback, quiz: Quiz, try_it: TryIt, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._playback, self._quiz, self._try_it = playback, quiz, try_it
        self.tab, self.view = Tab.TRAIN, ""
        self.timeline_used = False  # whether the user has played or scrubbed this subject
        self.measured_step = 0  # the step last chosen in the Measure tab, or 0
        self._announced = final
        self.run_through(final)

    def go_to(self, tab: Tab, view: str = "") -> None:
        self.tab, self.view = tab, view
        if tab is Tab.ENCODE:  # it has a playback of its own
            self._playback.pause()
        self.changed.emit()

    def run_through(self, final: Snapshot) -> None:
        """Make the timeline that of another tokenizer. The caller announces it."""
        self._final = final
        self.snapshot = final.earlier(self._playback.moment.step)

    def follow_playback(self) -> bool:
        """Move `snapshot` to the step that playback is at, and say whether that is a new one."""
        step = self._playback.moment.step
        if self.tab is Tab.MEASURE and self.timeline_used:
            self.measured_step = step
        if step == self.snapshot.step:
            return False
        self.snapshot = self._final.earlier(step)
        return True

    def snapshot_in(self, tab: Tab) -> Snapshot:
        """Return the tokenizer as a tab shows it: at the current step, or at the final one.

        Train follows the timeline. Encode and Compare follow the switch in Try it. Vocabulary and
        Measure would be nearly empty at step 0, so they show the end until the timeline is used.
        """
        if tab is Tab.TRAIN or not self.types_with_final:
            return self.snapshot
        has_moved = self.timeline_used or self._playback.moment.beats
        return self.snapshot if has_moved and tab in _LISTING_TABS else self._final

    @property
    def types_with_final(self) -> bool:
        """Whether the try-it text is encoded at the final step, rather than the current one."""
        return self._try_it.use_final and self._quiz.reveals_later_rounds

    @property
    def tab_is_ahead(self) -> bool:
        """Whether Vocabulary or Measure is open at the final step while the timeline is not."""
        return self.tab in _LISTING_TABS and self.snapshot_in(self.tab).step > self.snapshot.step

    @property
    def last_revealed_step(self) -> int:
        return self._final.step if self._quiz.reveals_later_rounds else self.snapshot.step

    def announce_tab_snapshot(self) -> None:
        if (shown := self.snapshot_in(Tab.VOCABULARY)) is not self._announced:
            self._announced = shown
            self.tab_snapshot_changed.emit()
