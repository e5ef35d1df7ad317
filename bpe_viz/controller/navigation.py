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
        self._announced: tuple[Snapshot, ...] = ()
        self.run_through(final)
        self.announce_tab_snapshot()

    def go_to(self, tab: Tab, view: str = "") -> None:
        self.tab, self.view = tab, view
        if not self.has_playback(tab):
            self._playback.pause()
        self.changed.emit()

    def has_playback(self, tab: Tab) -> bool:
        """Whether the timeline plays in this tab. Encode has a playback of its own."""
        return tab is Tab.TRAIN or not (tab is Tab.ENCODE or self.is_whole)

    def run_through(self, final: Snapshot, is_whole: bool = False) -> None:
        """Make the timeline that of another tokenizer. The caller announces it.

        An opened tokenizer `is_whole`: the timeline replays its merges in one tab, the Merges tab
        that takes the place of Train, and the other tabs never lose any.
        """
        self._final = self._measured = final
        self.is_whole = is_whole
        self.snapshot = final.earlier(self._playback.moment.step)

    def follow_playback(self) -> bool:
        """Move `snapshot` to the step that playback is at, and say whether that is a new one."""
        step = self._playback.moment.step
        if self.tab is Tab.MEASURE and self.timeline_used and not self.is_whole:
            self.measured_step = step
        if step == self.snapshot.step:
            return False
        self.snapshot = self._final.earlier(step)
        return True

    def measure_at(self, step: int) -> None:
        """Show a step in Measure. A run goes there in every tab, and a whole tokenizer in none."""
        if not self.is_whole:
            self._playback.go_to_round(step)
            return
        self.measured_step = min(max(step, 0), self._final.step)
        self._measured = self._final.earlier(self.measured_step)
        self.announce_tab_snapshot()

    def snapshot_in(self, tab: Tab) -> Snapshot:
        """Return the tokenizer as a tab shows it: at the current step, or at the final one.

        Train follows the timeline. Encode and Compare follow the switch in Try it. Vocabulary and
        Measure would be nearly empty at step 0, so they show the end until the timeline is used.
        """
        if self.is_whole and tab is not Tab.TRAIN:
            return self._measured if tab is Tab.MEASURE else self._final
        if tab is Tab.TRAIN or not self.types_with_final:
            return self.snapshot
        has_moved = self.timeline_used or self._playback.moment.beats
        return self.snapshot if has_moved and tab in _LISTING_TABS else self._final

    @property
    def types_with_final(self) -> bool:
        """Whether the try-it text is encoded at the final step, rather than the current one."""
        return self.is_whole or (self._try_it.use_final and self._quiz.reveals_later_rounds)

    @property
    def tab_is_ahead(self) -> bool:
        """Whether Vocabulary or Measure is open at the final step while the timeline is not."""
        return self.tab in _LISTING_TABS and self.snapshot_in(self.tab).step > self.snapshot.step

    @property
    def last_revealed_step(self) -> int:
        return self._final.step if self._quiz.reveals_later_rounds else self.snapshot.step

    def announce_tab_snapshot(self) -> None:
        if (shown := tuple(map(self.snapshot_in, _LISTING_TABS))) != self._announced:
            self._announced = shown
            self.tab_snapshot_changed.emit()
