"""The Vocabulary tab: every token in a table, and the selected one's details."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from bpe_viz.analysis.findings import FINDINGS, Findings, vocabulary_findings
from bpe_viz.analysis.token_table import LaterMatches, TokenListing, columns_of
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.vocabulary.auditing import CorpusUse, corpus_use, findings_at
from bpe_viz.ui.vocabulary.findings_view import FindingsView
from bpe_viz.ui.vocabulary.token_details import TokenDetails
from bpe_viz.ui.vocabulary.token_table import TITLES, Listing, TokenTableView
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Choice, Segments, button, checkbox, field
from bpe_viz.ui.widgets.labels import Line, label
from bpe_viz.ui.widgets.layouts import STRETCH, banner, column, row, rule
from bpe_viz.ui.widgets.panel import Panel, Placeholder

_FINDING = "finding"  # the filter that lists the chosen finding or script
_FILTERS = {
    "all": "All tokens",
    "new": "New tokens",
    "merged": "Merged tokens",
    "mergeless": "Not made by a merge",
    "fallback": "Fallback bytes",
    "unused": "Unused in the corpus",
    "partial": "Parts of characters",
    "special": "Special tokens",
}


def _filters(workspace: Workspace, table: TokenListing | None) -> dict[str, str]:
    """Return the filters that can find something in this tokenizer."""
    subject, pruning = workspace.subject, workspace.stage.pruning
    model = subject.final.model
    useful = {
        "new": subject.final.vocabulary.first_new,
        "merged": subject.has_timeline and not pruning,
        "mergeless": pruning or (table and table.mergeless.any()),
        "fallback": model.fallback,
        "unused": subject.run,
        "partial": subject.history or model.alphabet.is_bytes or model.fallback,
    }
    titles = _FILTERS if model.merges_apply else _FILTERS | {"mergeless": "Learned tokens"}
    return {key: title for key, title in titles.items() if useful.get(key, True)}


def _sum(snapshot: Snapshot, mergeless: int) -> str:
    model, merged = snapshot.model, snapshot.merged_count
    unmerged = [id for id in model.unmerged if id not in snapshot.special_by_id]
    merged -= sum(snapshot.has(id) and id in model.rounds for id in snapshot.special_by_id)
    parts = [f"{len(unmerged) - len(model.fallback) - mergeless:,} base symbols"]
    settings, first_new = snapshot.vocabulary.settings, snapshot.vocabulary.first_new
    if snapshot.inherited and settings and first_new:
        added = sum(id >= first_new for id in model.unmerged)
        parts = [f"{len(unmerged) - added:,} from {settings.base}"]
        if added:
            parts.append(plural(added, "character"))
    elif model.fallback:
        parts.append(plural(len(model.fallback), "byte"))
    if model.merges_apply or model.merges:  # several merges may make one token
        parts.append(plural(merged, "merge") if merged == snapshot.step else f"{merged:,} merged")
    if mergeless:
        parts.append(f"{mergeless:,} {'without a merge' if model.merges_apply else 'learned'}")
    parts.append(f"{len(snapshot.specials):,} special")
    total = f"{' + '.join(parts)} = {plural(snapshot.size, 'token')}"
    reserved = len(snapshot.reserved)
    return f"{total}, and {reserved:,} reserved on export" if reserved else total


def _explained(key: str, findings: Findings) -> str:
    if key not in FINDINGS:
        return "A token counts for its first letter's script. A script with few tokens is costly."
    values = findings.found[key] if key == "missing_bytes" else ()
    return " ".join([FINDINGS[key].why, *(f"{value:02X}" for value in values)])


class VocabularyPanel(Panel):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self._table, self._listing = self.derived("token-table"), self.derived("token-rows")
        self._findings, self._use = self.derived("findings"), self.derived("token-uses")
        self._findings_now = self.derived("findings-at-step")
        self._finding = ""  # a key of `FINDINGS`, or a script's name
        self.search = field("Search tokens", "Search text or id")
        self.search.setToolTip("An id is a token's number in the vocabulary")
        self.regex = checkbox("Regex", lambda _: self.outdate(), "Search by a regular expression")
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
        self._later_banner = banner(self.later, self.to_match, padding=3)
        self.details = TokenDetails(workspace, appearance)
        self.findings = FindingsView(workspace, appearance)
        self.findings.chosen.connect(self._choose_finding)
        self.why = label(role="note", wrap=True)
        self._why_banner = banner(self.why, padding=5)
        self.sides = Segments({"token": "Token", "findings": "Audit"})
        self.with_base = checkbox(
            "Old tokens too",
            lambda _: self.outdate(),
            "Also audit the tokens that the run started from",
        )
        self._side = QStackedWidget()
        self._side.addWidget(self.details)
        self._side.addWidget(self.findings)
        head = row(self.sides, STRETCH, self.with_base, margins=(14, 10, 14, 0))
        side = column(head, (self._side, 1), spacing=0)
        main = column(
            row((self.search, 1), self.regex, self.filter, self.sorting),
            banner(self.sum, self.to_end, padding=3),
            self._why_banner,
            self._later_banner,
            (self.table, 1),
            spacing=6,
            margins=(18, 10, 12, 6),
        )
        content = row((main, 8), rule(vertical=True), (side, 5), spacing=0)
        self.placeholder = Placeholder(workspace, content)
        self.setLayout(column(self.placeholder))
        self.follow(
            workspace.library.switched,
            workspace.navigation.tab_snapshot_changed,
            workspace.quiz.changed,
            self.search.textChanged,
            self.table.resorted,
            self.sides.chosen,
            workspace.training.trained,
        )
        workspace.selection.changed.connect(self._show_token_side)

    def _show_token_side(self) -> None:
        """Show the details of a token that was clicked in another tab."""
        if not self.isVisible():
            self.sides.show_value("token")
            self.outdate()

    def _choose_finding(self, key: str) -> None:
        """List a finding's tokens, or all tokens again if it was already chosen."""
        is_on_show = self.filter.value == _FINDING and key == self._finding
        self._finding = key
        self._offer_filters(self._filters | {_FINDING: self._finding_title})
        self.filter.show_value("all" if is_on_show else _FINDING)
        self.outdate()

    @property
    def _finding_title(self) -> str:
        return FINDINGS[self._finding].title if self._finding in FINDINGS else self._finding

    def _offer_filters(self, filters: dict[str, str]) -> None:
        if filters != self._filters:
            self._filters = filters
            self.filter.offer(filters)

    def _audit(self) -> tuple[Findings | None, CorpusUse | None]:
        """Return the findings and the uses, each None if it is out of sight or not ready."""
        workspace = self.workspace
        final, run = workspace.selection.numbering, workspace.subject.run
        snapshot = workspace.navigation.snapshot_in(Tab.VOCABULARY)
        is_wanted = self.sides.value == "findings" or self.filter.value == _FINDING
        use = findings = None
        first_new = final.vocabulary.first_new or 0
        self.with_base.setVisible(first_new > 0 and self.sides.value == "findings")
        lowest_id = 0 if self.with_base.isChecked() else first_new
        if is_wanted or run is None:
            document = workspace.training.result.document
            work = partial(corpus_use, snapshot, document, run)
            use = self._use.get((final, document), snapshot.step, work)
        if is_wanted and (
            whole := self._findings.get(final, None, partial(vocabulary_findings, final))
        ):
            findings = self._findings_now.latest(
                (final, workspace.quiz.reveals_later_rounds),
                (snapshot.step, use, lowest_id),
                lambda _: findings_at(snapshot, whole, use, lowest_id),
            )
        return findings, use

    def _show_findings(self, findings: Findings | None, use: CorpusUse | None) -> list[int] | None:
        """Show the findings, and return the ids of the chosen one, or None if none is chosen."""
        self._side.setCurrentWidget(self.details if self.sides.value == "token" else self.findings)
        key = self._finding if self.filter.value == _FINDING else ""
        found, scripts = (findings.found, findings.scripts) if findings else ({}, {})
        self.findings.show_counts(
            {name: len(ids) for name, ids in found.items()},
            {name: len(ids) for name, ids in scripts.items()},
            key,
            self._findings.problem or "Auditing…",
        )
        self.findings.source.setText(use.source if use else self._use.problem or "Counting uses…")
        self.why.setText(_explained(key, findings) if key and findings else "")
        self._why_banner.setVisible(bool(self.why.text()))
        if not key:
            return None
        return [] if key == "missing_bytes" else (found | scripts).get(key, [])

    def refresh(self) -> None:
        workspace = self.workspace
        if self.placeholder.take_over():
            return
        final, history = workspace.selection.numbering, workspace.subject.history
        snapshot = workspace.navigation.snapshot_in(Tab.VOCABULARY)
        record = workspace.subject.run.history if workspace.subject.run else None
        table = self._table.get(final, None, lambda _: TokenListing.of(final))
        mergeless = int(table.mergeless.sum()) if table else 0
        self.sum.setText(_sum(snapshot, mergeless) if table or history else "")
        if (columns := columns_of(final, record is not None)) != self.table.columns:
            self.table.show_columns(columns)
            self.sorting.offer({name: f"By {TITLES[name].lower()}" for name in columns})
        chosen = {_FINDING: self._finding_title} if self.filter.value == _FINDING else {}
        self._offer_filters(_filters(workspace, table) | chosen)
        findings, use = self._audit()
        among = self._show_findings(findings, use)
        self.sorting.show_value(self.table.order[0])
        self.to_end.setText("Go to the end" if workspace.stage.pruning else "Show all merges")
        self.to_end.setVisible(snapshot.step < workspace.navigation.last_revealed_step)
        listing, only = None, "all" if chosen else self.filter.value
        if table:
            query, order = self.search.text(), self.table.order
            step, reveals = snapshot.step, workspace.quiz.reveals_later_rounds
            by_pattern, counted = self.regex.isChecked(), None if record else use

            def listed(job: Progress) -> Listing:
                uses = table.by_row(counted.usage.uses) if counted else table.uses(record, step)
                matching = (
                    table.matching_pattern(query, job) if by_pattern else table.matching(query)
                )
                if among is not None:
                    matching &= np.isin(table.ids, among)
                rows = table.rows(step, uses, matching, only, *order)
                later = table.later_matches(step, query, matching, only, history)
                return Listing(table, snapshot, rows, uses, later if reveals else None)

            # With `reveals` in the source, no earlier listing lingers once predicting begins.
            detail = step, query, by_pattern, only, order, counted, among
            listing = self._listing.latest((table, reveals), detail, listed)
        self._show_later(listing.later if listing else None)
        empty = "No token matches." if snapshot.is_final else "No token matches in this round."
        self.table.show_listing(
            listing, empty if listing else self._listing.problem or "Listing the tokens…"
        )

    def _show_later(self, later: LaterMatches | None) -> None:
        self._later_banner.setVisible(later is not None)
        if later:
            self.later.setText(f"Later rounds add {plural(later.count, 'matching token')}.")
            self.to_match.setText(f"Go to round {later.step:,}")

    def _go_to_match(self) -> None:
        if (listing := self.table.listing) and listing.later:
            self.workspace.playback.go_to_round(listing.later.step)

    def pictures(self) -> list[Picture]:
        return [] if self.placeholder.active else self.details.pictures()
