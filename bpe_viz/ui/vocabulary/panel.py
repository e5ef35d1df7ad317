"""The Vocabulary tab: every token in a table, and the selected one's family."""

from bpe_viz.analysis.token_table import LaterMatches, TokenTable, columns_of
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.wording import plural
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.vocabulary.token_details import TokenDetails
from bpe_viz.ui.vocabulary.token_table import Listing, TokenTableView
from bpe_viz.ui.widgets.controls import Choice, button, field
from bpe_viz.ui.widgets.labels import Line
from bpe_viz.ui.widgets.layouts import column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel
from bpe_viz.ui.widgets.stand_in import StandIn

_FILTERS = {
    "all": "All tokens",
    "merged": "Merged tokens",
    "mergeless": "Made by no merge",
    "fallback": "Fallback bytes",
    "unused": "No longer used",
    "partial": "Partial characters",
    "special": "Special tokens",
}


def _filters(workspace: Workspace, table: TokenTable | None) -> dict[str, str]:
    """Those that can find something in this tokenizer."""
    model = workspace.final.model
    useful = {
        "merged": workspace.has_timeline and not workspace.pruning,
        "mergeless": workspace.pruning or (table and table.mergeless.any()),
        "fallback": model.fallback,
        "unused": workspace.run,
        "partial": workspace.history or model.alphabet.is_bytes or model.fallback,
    }
    titles = _FILTERS if model.merges_apply else _FILTERS | {"mergeless": "Learned tokens"}
    if workspace.pruning:
        titles = titles | {"unused": "On no best path"}
    return {key: title for key, title in titles.items() if useful.get(key, True)}


def _sum(snapshot: Snapshot, mergeless: int) -> str:
    model, merged = snapshot.model, snapshot.merged_count
    parts = [f"{len(model.unmerged) - len(model.fallback) - mergeless:,} base"]
    if model.fallback:
        parts.append(plural(len(model.fallback), "byte"))
    if model.merges_apply or model.merges:  # several merges may make one token
        parts.append(plural(merged, "merge") if merged == snapshot.step else f"{merged:,} merged")
    if mergeless:
        parts.append(f"{mergeless:,} {'without a merge' if model.merges_apply else 'learned'}")
    parts.append(f"{len(snapshot.specials):,} special")
    return f"{' + '.join(parts)} = {plural(snapshot.size, 'token')}"


class VocabularyPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._table, self._listing = self.derived("token-table"), self.derived("token-rows")
        self.search = field("Search tokens", "Search text or id")
        self.filter = Choice("Filter", _FILTERS, lambda _: self.outdate())
        self.table = TokenTableView(workspace, appearance)
        self._filters = _FILTERS
        self.sorting = Choice("Sort", {}, self.table.sort_by)  # the head cannot take the keyboard
        for choice in (self.filter, self.sorting):
            choice.setSizeAdjustPolicy(choice.SizeAdjustPolicy.AdjustToContents)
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
        content = row((main, 8), rule(vertical=True), (self.details, 5), spacing=0)
        self.stand_in = StandIn(workspace, content)
        self.setLayout(column(self.stand_in))
        self.follow(
            workspace.library.switched,
            workspace.tab_snapshot_changed,
            workspace.revealed,
            self.search.textChanged,
            self.table.resorted,
        )

    def refresh(self) -> None:
        workspace = self.workspace
        if self.stand_in.take_over():
            return
        final, snapshot, history = workspace.naming, workspace.tab_snapshot, workspace.history
        record = workspace.run.history if workspace.run else None
        table = self._table.get(final, None, lambda _: TokenTable.of(final))
        mergeless = int(table.mergeless.sum()) if table else 0
        self.sum.setText(_sum(snapshot, mergeless) if table or history else "")
        if (columns := columns_of(final, record is not None)) != self.table.columns:
            self.table.show_columns(columns)
            self.sorting.offer({column: f"By {column}" for column in columns})
        if (filters := _filters(workspace, table)) != self._filters:
            self._filters = filters
            self.filter.offer(filters)
        self.sorting.show_value(self.table.order[0])
        self.to_end.setText("Go to the end" if workspace.pruning else "Show all merges")
        self.to_end.setVisible(snapshot.step < workspace.last_revealed_step)
        listing, only = None, self.filter.value
        if table:
            query, order = self.search.text(), self.table.order
            step, reveals = snapshot.step, workspace.reveals_later_rounds

            def listed(_: object) -> Listing:
                uses, matching = table.uses(record, step), table.matching(query)
                rows = table.rows(step, uses, matching, only, *order)
                later = table.later_matches(step, query, matching, only, history)
                return Listing(table, snapshot, rows, uses, later if reveals else None)

            # With `reveals` in the subject, no earlier listing lingers once predicting begins.
            listing = self._listing.get((table, reveals), (step, query, only, order), listed)
        self._show_later(listing.later if listing else None)
        empty = "No token matches." if snapshot.is_final else "No token matches at this step."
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
        return [] if self.stand_in.active else self.details.pictures()
