"""minbpe's .model: a pattern, special tokens, then the two ids of each merge."""

from dataclasses import replace

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.building import base_vocabulary, extended
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common import base
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.patterns import matching_everything

HEADER = "minbpe v1"
_LOADER = """\
from minbpe import RegexTokenizer

tokenizer = RegexTokenizer({pattern})  # load() does not compile the file's pattern
tokenizer.load(PATH)
ids = tokenizer.encode(text, allowed_special="all")
"""


def write(snapshot: Snapshot) -> Export:
    model = snapshot.model
    if any(id != value for value, id in model.symbol_ids.inner.items()):
        raise CannotExport("It numbers each byte by its value, which would change this one's ids.")
    made = [merge[2] for merge in snapshot.merges]
    in_order = all(max(left, right) < id for left, right, id in snapshot.merges)
    if made != list(range(256, 256 + len(made))) or len(model.unmerged) > 256 or not in_order:
        raise CannotExport(
            "It numbers merges from 256 in order, which would change this one's ids."
        )
    pattern = matching_everything(snapshot.vocabulary.splitter.rules[0])
    # minbpe strips the line.
    pattern = regex.sub(r"\A[\s\x1c-\x1f]|[\s\x1c-\x1f]\Z", r"[\g<0>]", pattern)
    specials = sorted(snapshot.specials, key=lambda special: -len(special.text))  # the first wins
    for special in specials:
        if special.text.split() != [special.text]:
            raise CannotExport(f"It cannot hold whitespace in the special token {special.text!r}.")
    lines = [HEADER, pattern, str(len(specials)), *(f"{s.text} {s.id}" for s in specials)]
    lines += (f"{left} {right}" for left, right, _ in snapshot.merges)
    loader = _LOADER.format(pattern=base.python_literal(pattern))
    lacking: dict[str, object] | None = {} if snapshot.vocabulary.template else None
    return Export("\n".join([*lines, ""]).encode(), loader, lacking=lacking)


def recognise(file: TokenizerFile) -> Match:
    if file.text.startswith(HEADER):
        return Match.SURE
    return Match.POSSIBLE if file.text.startswith("minbpe v") else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    lines = [line.strip() for line in file.lines()]
    if lines[0] != HEADER:
        raise BpeVizError(f"Only {HEADER} is known.")
    file.read_companion()
    if len(lines) < 3 or not regex.fullmatch(r"[0-9]{1,9}", lines[2]):
        raise BpeVizError("Line 3 must be the number of special tokens.")
    first_merge = 3 + int(lines[2])
    if first_merge > len(lines):
        raise BpeVizError("It ends before its special tokens do; it may be cut off.")
    specials, pairs = [], []
    for number, line in enumerate(lines[3:], 4):
        is_special = number <= first_merge
        match = regex.fullmatch(
            (r"(\S+)" if is_special else r"([0-9]{1,10})") + r"\s+([0-9]{1,10})", line
        )
        if match and is_special:
            specials.append(Special(match[1], int(match[2])))
        elif match:
            pairs.append((int(match[1]), int(match[2])))
        elif line or is_special:
            wanted = "a special token and its id" if is_special else "two ids"
            raise BpeVizError(f"Line {number}, {shortened(line)!r}, is not {wanted}.")
    return replace(
        extended(base_vocabulary(Settings()), pairs),
        splitter=Splitter.custom(lines[1], keeps_gaps=False) if lines[1] else Splitter.of("none"),
        specials=tuple(sorted(specials, key=lambda special: special.id)),
        specials_follow=False,
        settings=None,
    )


FORMAT = Format(
    name="minbpe",
    title="minbpe model",
    purpose="For minbpe, the small Python tokenizer that many courses build on.",
    filename="vocabulary.model",
    holds=frozenset({Feature.BYTES}),
    signature=rb"minbpe v1\r?\n[^\n]*\n\d+\r?\n",
    write=write,
    recognise=recognise,
    read=read,
)
