"""An audit and a diff, as Python and the command line hand them out."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpe_viz.analysis.comparison import overlap
from bpe_viz.analysis.findings import usage_findings, vocabulary_findings
from bpe_viz.analysis.held_out import HeldOut, Readout, readout_of
from bpe_viz.analysis.usage import usage_in
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.snapshot import Snapshot


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit:
    """What `audit` found. The lists hold ids of ordinary tokens, in rising order.

    Attributes:
        size: All tokens, the special ones included.
        unreachable: Their own text does not encode to them.
        unused: They never stand in the texts. None without texts.
        intermediate: The unused ones that used tokens are built from. None without texts, and
            for WordPiece and Unigram.
        few_documents: Learned tokens that occur 5 times or more, in at most 2 documents. None
            with fewer than 10 documents.
        long: They have over 20 characters.
        partial: They hold part of a character.
        mixed_digits: They hold a digit, and something that is neither digit nor whitespace.
        missing_bytes: The byte values that a byte-level tokenizer has no token for.
        scripts: How many tokens have their first letter in each script, the most first.
        texts: What each text costs.
    """

    size: int
    unreachable: list[int]
    unused: list[int] | None
    intermediate: list[int] | None
    few_documents: list[int] | None
    long: list[int]
    partial: list[int]
    mixed_digits: list[int]
    missing_bytes: list[int]
    scripts: dict[str, int]
    texts: list[Readout]

    def __repr__(self) -> str:
        return f"<Audit: {self.size:,} tokens, {len(self.unreachable):,} unreachable>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Diff:
    r"""What `diff` found. Tokens are matched by what they stand for, so `▁the` is ` the`.

    Attributes:
        shared: How many tokens both have.
        moved: The id in the first and in the second, for each shared token whose id differs.
        only_first: The texts of the tokens that the second lacks, by rising id. A byte that is
            no whole character is spelled `\xNN`.
        only_second: The same for those that the first lacks.
        texts: What each text costs under the first and under the second.
    """

    shared: int
    moved: list[tuple[int, int]]
    only_first: list[str]
    only_second: list[str]
    texts: list[tuple[Readout, Readout]]

    def __repr__(self) -> str:
        first, second = len(self.only_first), len(self.only_second)
        return f"<Diff: {self.shared:,} shared, {first:,} only first, {second:,} only second>"


def audit_of(snapshot: Snapshot, texts: Sequence[HeldOut], progress: Progress) -> Audit:
    progress.report("Auditing")
    findings = vocabulary_findings(snapshot, progress)
    found = findings.found
    if texts:
        documents = (document for text in texts for document in text.documents)
        found = found | usage_findings(snapshot, usage_in(snapshot, documents, progress))
    return Audit(
        size=snapshot.size,
        unreachable=found["unreachable"],
        unused=found.get("unused"),
        intermediate=found.get("intermediate"),
        few_documents=found.get("few_documents"),
        long=found["long"],
        partial=found["partial"],
        mixed_digits=found["mixed_digits"],
        missing_bytes=found["missing_bytes"],
        scripts={name: len(ids) for name, ids in findings.scripts.items()},
        texts=[readout_of(snapshot, text, progress) for text in texts],
    )


def diff_of(
    first: Snapshot, second: Snapshot, texts: Sequence[HeldOut], progress: Progress
) -> Diff:
    found = overlap(first, second)
    return Diff(
        shared=found.shared,
        moved=found.moved,
        only_first=[escaped(first.token(id)) for id in found.only_first],
        only_second=[escaped(second.token(id)) for id in found.only_second],
        texts=[(readout_of(first, t, progress), readout_of(second, t, progress)) for t in texts],
    )
