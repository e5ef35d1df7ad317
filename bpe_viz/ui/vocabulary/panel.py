"""The Vocabulary tab: every token in a table, and the selected one's family."""

from bpe_viz.analysis.token_table import COLUMNS, LaterMatches, TokenTable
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
        self.later = Line("note")
        self.to_match = button("", self._go_to_match, "link")
        self._later_banner = frame(
            row((self.later, 1), self.to_match, margins=(10, 3, 6, 3)), "banner"
        )
        self.details = TokenDetails(workspace, appearance)
        main = column(
            row((self.search, 1), self.filter, self.sorting),
            frame(row((self.sum, 1), self.to_end, margins=(10, 3, 6, 3)), "banner"),
            self._later_banner,
            (self.table, 1),
            spacing=6,
            margins=(18, 10, 12, 6),
        )
        self.setLayout(row((main, 8), rule(vertical=True), (self.details, 5), spacing=0))
        self.follow(
            workspace.tab_snapshot_changed,
            workspace.revealed,
            self.search.textChanged,
            self.table.resorted,
        )

    def refresh(self) -> None:
        workspace = self.workspace
        final, snapshot, history = workspace.final, workspace.tab_snapshot, workspace.history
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
            step, reveals = snapshot.step, workspace.reveals_later_rounds

            def listed(_: object) -> Listing:
                uses, matching = table.uses(history, step), table.matching(query)
                rows = table.rows(step, uses, matching, only, *order)
                later = table.later_matches(step, query, matching, only, history)
                return Listing(table, snapshot, rows, uses, later if reveals else None)

            # With `reveals` in the subject, no earlier listing lingers once predicting begins.
            listing = self._listing.get((table, reveals), (step, query, only, order), listed)
        self._show_later(listing.later if listing else None)
        unknown = "Uses are unknown: an imported tokenizer has no corpus."
        none = "No token matches." if snapshot.is_final else "No token matches at this step."
        empty = unknown if only == "unused" and not history else none
        self.table.show_listing(listing, empty if listing else "Listing the tokens…")

    def _show_later(self, later: LaterMatches | None) -> None:
        self._later_banner.setVisible(later is not None)
        if later:
            self.later.setText(f"Later steps add {plural(later.count, 'matching token')}.")
            self.to_match.setText(f"Go to step {later.step:,}")

    def _go_to_match(self) -> None:
        if (listing := self.table.listing) and listing.later:
            self.workspace.playback.go_to_round(listing.later.step)

    def pictures(self) -> list[Picture]:
        return self.details.pictures()
