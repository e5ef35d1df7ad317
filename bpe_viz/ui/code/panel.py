"""The code over its variables, in the side column, in presentation mode and on a lesson's page."""

from bpe_viz.controller.session import Session
from bpe_viz.paint.style import Style
from bpe_viz.story.merging.tally import Tally
from bpe_viz.ui.code.views import ListingView, VariablesView
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.round_views import StageView


class CodePanel(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance)
        self._session = session
        self._stage: StageView | None = None
        self.listing = ListingView(workspace, appearance, "Code")
        self.variables = VariablesView(workspace, appearance)
        self.setLayout(column((self.listing, 99), (self.variables, 1), spacing=6))
        self.listing.toggled.connect(session.code.toggle)
        self.follow(workspace.stage.changed, workspace.navigation.changed, session.code.changed)
        self.follow(session.stepper.changed, workspace.library.switched)

    def project(self, style: Style) -> None:
        """Draw in presentation mode's larger style."""
        for view in (self.listing, self.variables):
            if view.projected != style:
                view.projected = style
                view.restyle()

    def _sweep(self) -> Tally | None:
        """Return the tally of the stage beside this panel, so that the two count in step."""
        if self._stage is None:
            host = self.parentWidget()
            while host and not (stage := host.findChild(StageView)):
                host = host.parentWidget()
            if not (host and stage):
                return None
            self._stage, bar = stage, stage.verticalScrollBar()
            self.follow(bar.valueChanged, bar.rangeChanged)
        return self._stage.stage.page.tally if self._stage.isVisible() else None

    def refresh(self) -> None:
        code = self._session.code
        state = code.state(self._sweep)
        opened = code.opened(state) if state else frozenset[str]()
        self.listing.setVisible(state is not None)
        if state:
            at_work = [call.function for call in state.calls]
            self.listing.show_code(state.functions, state.lines, opened, at_work)
        self.variables.show_state(state, opened)
        if not self._session.active_player.moving:
            self.variables.describe()
