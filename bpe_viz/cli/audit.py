"""Find the tokens that are wasted or risky."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from textwrap import wrap

from bpe_viz.analysis.findings import FINDINGS
from bpe_viz.analysis.reports import Audit, audit_of
from bpe_viz.cli import corpus_options, tokenizer_options
from bpe_viz.cli.corpus_options import held_out_from, readout_row
from bpe_viz.cli.terminal import progress_shown, write_json, write_lines, write_table
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.snapshot import Snapshot

_EXAMPLES = 6


def add_arguments(parser: ArgumentParser) -> None:
    tokenizer_options.add_tokenizer(parser)
    add = parser.add_argument
    add("--file", nargs="+", action="extend", metavar="F", help="texts to count uses in")
    add("--json", action="store_true", help="print one object, with every id")
    corpus_options.add_reading(parser)


def run(args: Namespace) -> int:
    snapshot = tokenizer_options.snapshot_at_step(
        args, tokenizer_options.imported_from(args, args.tokenizer)
    )
    names = list(dict.fromkeys(args.file or ()))
    texts = [held_out_from(name, args) for name in names]
    with progress_shown() as progress:
        audit = audit_of(snapshot, texts, progress)
    found = {key: ids for key in FINDINGS if (ids := getattr(audit, key)) is not None}
    rows = list(map(readout_row, names, audit.texts))
    if args.json:
        write_json([{"size": audit.size, **found, "scripts": audit.scripts, "texts": rows}])
        return 0
    write_lines([f"{args.tokenizer}: {plural(audit.size, 'token')}", ""])
    for key, ids in found.items():
        write_lines(_finding(snapshot, key, ids))
    write_lines(["", *_scripts(audit)])
    if rows:
        write_lines([""])
        write_table(rows)
    return 0


def _finding(snapshot: Snapshot, key: str, ids: list[int]) -> Iterator[str]:
    yield f"{FINDINGS[key].title}: {len(ids):,}"
    if not ids:
        return
    yield from wrap(FINDINGS[key].why, 96, initial_indent="  ", subsequent_indent="  ")
    if key == "missing_bytes":
        yield "  " + " ".join(f"{value:02X}" for value in ids)
    else:  # the highest ids, since learned tokens say more than base symbols
        examples = "  ".join(shortened(visible(snapshot.token(id)), 24) for id in ids[-_EXAMPLES:])
        yield f"  … {examples}" if len(ids) > _EXAMPLES else f"  {examples}"


def _scripts(audit: Audit) -> Iterator[str]:
    total = sum(audit.scripts.values())
    for name, count in audit.scripts.items():
        yield f"{name:14}{count:9,}{count / total:8.1%}"
