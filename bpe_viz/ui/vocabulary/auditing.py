"""The work behind Vocabulary's uses and findings. All of it runs in jobs."""

from dataclasses import dataclass

import numpy as np

from bpe_viz.analysis.findings import FINDINGS, Findings, usage_findings
from bpe_viz.analysis.usage import (
    SAMPLE_BYTES,
    Usage,
    first_documents,
    id_count,
    usage_in,
    usage_in_table,
)
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.corpus.document import Document
from bpe_viz.project.training import TrainedRun


@dataclass(frozen=True, eq=False)
class CorpusUse:
    step: int
    usage: Usage
    found: dict[str, list[int]]
    source: str  # a sentence that says where the uses were counted


def corpus_use(
    snapshot: Snapshot, document: Document, run: TrainedRun | None, progress: Progress
) -> CorpusUse:
    """Count each token's uses. A run has them on record, and is reread only at its last step."""
    source, usage = document.name or "the corpus", None
    if run is None or snapshot.is_final:
        corpus = document.corpus()[0]
        if corpus.table is not None:
            usage = None if run else usage_in_table(snapshot, corpus.table, progress)
        elif run is None or corpus.size <= SAMPLE_BYTES:
            documents, is_all = first_documents(corpus, progress)
            usage = usage_in(snapshot, documents, progress) if is_all or not run else None
            if usage and not is_all:
                source = f"the first {file_size(SAMPLE_BYTES)} of {source}"
    if run:
        uses = np.pad(run.history.uses(snapshot.step), (0, id_count(snapshot)))
        usage = Usage(uses, usage.spread, usage.documents) if usage else Usage(uses, 0 * uses, 0)
    assert usage
    found = usage_findings(snapshot, usage)
    return CorpusUse(snapshot.step, usage, found, f"Uses are counted in {source}.")


def findings_at(
    snapshot: Snapshot, findings: Findings, use: CorpusUse | None, lowest_id: int
) -> Findings:
    """Narrow the findings to the tokens that exist at this step, from `lowest_id` on."""

    def present(ids: list[int]) -> list[int]:
        ids = [id for id in ids if id >= lowest_id] if lowest_id else ids
        return ids if snapshot.is_final else list(filter(snapshot.has, ids))

    known = findings.found | (use.found if use else {})
    found = {
        key: known[key] if key == "missing_bytes" else present(known[key])
        for key in FINDINGS
        if key in known
    }
    scripts = {name: now for name, ids in findings.scripts.items() if (now := present(ids))}
    return Findings(found, dict(sorted(scripts.items(), key=lambda each: -len(each[1]))))
