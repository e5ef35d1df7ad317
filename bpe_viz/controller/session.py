"""The controllers of one window, made and wired together."""

from bpe_viz.controller.encoding_stepper import Walk
from bpe_viz.controller.lesson_player import LessonPlayer
from bpe_viz.controller.opener import Opening
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.project_store import Keeping
from bpe_viz.controller.workspace import Workspace
from bpe_viz.project.lessons import opening_project


class Desk:
    def __init__(self) -> None:
        self.workspace = Workspace(opening_project())
        self.opening = Opening(self.workspace)
        self.keeping = Keeping(self.workspace)
        self.lessons = LessonPlayer(self.workspace, self.keeping)
        self.walk = Walk(self.workspace)
        self.opening.corpus_replaced.connect(self.keeping.corpus_is_safe)

    @property
    def mover(self) -> Playback | Walk:
        """What the transport's keys drive."""
        return self.walk if self.workspace.tab == "encoding" else self.workspace.playback

    def set_reduced_motion(self, reduced: bool) -> None:
        self.workspace.playback.reduced_motion = self.walk.playback.reduced_motion = reduced

    def close(self) -> None:
        self.walk.playback.clock.stop()
        self.workspace.close()
        self.keeping.release()
