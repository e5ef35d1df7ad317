"""The Vocabulary tab: every token in a table, and the selected one's family."""

from bpe_viz.analysis.token_table import COLUMNS, TokenTable
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.wording import plural
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.vocabulary.token_details import TokenDetails
from bpe_viz.ui.vocabulary.token_table import Listing, TokenTableView
from bpe_viz.ui.widgets.controls import Choice, button, field
from bpe_viz.ui.widgets.labels import Line
from bpe_viz.ui.widgets.layouts import column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel

_FILTERS = {
    "all": "All tokens",
    "merged": "Merged tokens",
    "unused": "No longer used",
    "partial": "Partial characters",
    "special": "Special tokens",
}


class VocabularyPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._table, self._listing = self.derived("token-table"), self.derived("token-rows")
        self.search = field("Search tokens", "Search text or id")
        self.filter = Choice("Filter", _FILTERS, lambda _: self.outdate())
        self.table = TokenTableView(workspace, appearance)
        orders = {column: f"By {column}" for column in COLUMNS}  # the head cannot take the keyboard
        self.sorting = Choice("Sort", orders, self.table.sort_by)
        self.sum = Line("note")
        self.sum.setMinimumHeight(appearance.style.px(23))
        self.to_end = button("Show all merges", workspace.playback.to_end, "link")
        self.details = TokenDetails(workspace, appearance)
        main = column(
            row((self.search, 1), self.filter, self.sorting),
            frame(row((self.sum, 1), self.to_end, margins=(10, 3, 6, 3)), "banner"),
            (self.table, 1),
            spacing=6,
            margins=(18, 10, 12, 6),
        )
        self.setLayout(row((main, 8), rule(vertical=True), (self.details, 5), spacing=0))
        self.follow(
            workspace.stepped, workspace.revealed, self.search.textChanged, self.table.resorted
        )

    def refresh(self) -> None:
        workspace = self.workspace
        final, snapshot, history = workspace.final, workspace.snapshot, workspace.history
        base, specials = len(final.model.unmerged), len(final.specials)
        self.sum.setText(
            f"{base:,} base + {plural(snapshot.merged_count, 'merge')} + {specials:,} special "
            f"= {plural(snapshot.size, 'token')}"
        )
        self.sorting.show_value(self.table.order[0])
        self.to_end.setVisible(snapshot.step < workspace.last_revealed_step)
        table = self._table.get(final, None, lambda _: TokenTable.of(final))
        listing, only = None, self.filter.value
        if table:
            query, order = self.search.text(), self.table.order

            def listed(_: object) -> Listing:
                uses = table.uses(history, snapshot.step)
                rows = table.rows(snapshot.step, uses, table.matching(query), only, *order)
                return Listing(table, snapshot, rows, uses)

            listing = self._listing.get(table, (snapshot.step, query, only, order), listed)
        unknown = "Uses are unknown: an imported tokenizer has no corpus."
        empty = unknown if only == "unused" and not history else "No token matches at this step."
        self.table.show_listing(listing, empty if listing else "Listing the tokens…")

    def pictures(self) -> list[Picture]:
        return self.details.pictures()
