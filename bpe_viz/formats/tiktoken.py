"""tiktoken's rank files: one `base64(bytes) rank` line a token."""

import base64
import binascii
from itertools import pairwise

import regex

from bpe_viz.core import limits
from bpe_viz.core.bpe.merging import merge_word
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.model import check_size
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Merge, Pair
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats import base
from bpe_viz.formats.base import CannotExport, Export, Format, Match, TokenizerFile
from bpe_viz.formats.patterns import matching_everything
from bpe_viz.formats.published import published_as

_RANK_LINES = regex.compile(r"\s*(?:(?:[A-Za-z0-9+/=]{4})+[ \t]+\d+\s*(?:[\r\n]|\Z)\s*){2}")
_MOST_TEXT = 4 * limits.MB  # the check merges every token, at seconds a megabyte
_LOADER = """\
import base64, pathlib, tiktoken

# Read here because load_tiktoken_bpe caches by path, and would miss a newer export.
lines = map(bytes.split, pathlib.Path(PATH).read_bytes().splitlines())
tokenizer = tiktoken.Encoding(
    "mine",
    pat_str={pattern},
    mergeable_ranks={{base64.b64decode(token): int(rank) for token, rank in lines}},
    special_tokens={specials},
)
ids = tokenizer.encode(text, allowed_special="all")
"""


def recover_merges(tokens: dict[int, bytes], monitor: Monitor) -> list[Merge]:
    """Encoded with only the lower ranks, each token must fall into exactly two parts."""
    byte_ids = {data[0]: id for id, data in tokens.items() if len(data) == 1}
    if len(byte_ids) < 256:
        raise BpeVizError(f"It has only {len(byte_ids)} of the 256 bytes; it may be cut off.")
    merges: list[Merge] = []
    ranks: dict[Pair, int] = {}
    for id in sorted(tokens):
        if len(tokens[id]) > 1:
            if len(merges) % 1024 == 0:
                monitor.report("Recovering merges", len(merges), len(tokens))
            symbols = [byte_ids[value] for value in tokens[id]]
            parts = merge_word(symbols, ranks, merges, len(merges))[0]
            if len(parts) != 2:
                raise BpeVizError(f"Token {id} is not the merge of two tokens of lower rank.")
            ranks[parts[0], parts[1]] = len(merges)
            merges.append((parts[0], parts[1], id))
    return merges


def write(snapshot: Snapshot) -> Export:
    tokens = snapshot.ordinary()
    if sum(map(len, tokens.values())) > _MOST_TEXT:
        raise CannotExport(
            "Its ids cannot be verified for more than 4 MB of token text, the limit."
        )
    specials = {special.text: special.id for special in snapshot.specials if special.matched}
    pattern = matching_everything(snapshot.vocabulary.splitter.rules[0])
    try:
        same = recover_merges(tokens, Monitor()) == list(snapshot.merges)
    except BpeVizError:
        same = False
    if not same:
        raise CannotExport(
            "tiktoken merges in the order of ids, which would encode these differently."
        )
    for short, long in pairwise(sorted(specials)):
        if long.startswith(short):
            raise CannotExport(f"tiktoken cannot tell the special token {short!r} from {long!r}.")
    text = "".join(f"{base64.b64encode(data).decode()} {id}\n" for id, data in tokens.items())
    loader = _LOADER.format(
        pattern=base.python_literal(pattern), specials=base.python_literal(specials)
    )
    return Export({"": text}, loader, base.left_out(snapshot))


def recognise(file: TokenizerFile) -> Match:
    if not _RANK_LINES.match(file.text):
        return Match.NO
    # A rank file starts with single bytes, which base64 pads. A word-count table has no padding.
    return Match.SURE if "== " in file.text[:40] else Match.POSSIBLE


def read(file: TokenizerFile) -> Vocabulary:
    tokens: dict[int, bytes] = {}
    lines = file.lines()
    check_size(len(lines) - lines.count(""), 0)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            encoded, rank = line.split()
            id, data = int(rank), base64.b64decode(encoded, validate=True)
        except (ValueError, binascii.Error):
            raise BpeVizError(
                f"Line {number}, {shortened(line)!r}, is not base64 and a rank."
            ) from None
        if id in tokens:
            raise BpeVizError(f"Line {number} repeats the rank {id}.")
        tokens[id] = data
    check_size(len(tokens), sum(map(len, tokens.values())))
    if len(set(tokens.values())) < len(tokens):
        raise BpeVizError("A token is listed under two ranks.")

    specials: tuple[Special, ...] = ()
    if known := published_as("".join(line + "\n" for line in lines if line).encode()):
        file.notices.append(f"Recognised as {known.name}, with its pattern and special tokens.")
        splitter = file.hints.splitter or Splitter.of(known.split)
        specials = tuple(Special(text, id) for text, id in known.specials.items())
    else:
        splitter = file.splitter()
        if not file.hints.specials:
            file.notices.append("The file stores no special tokens, so none were assumed.")
    model = BpeModel(tokens=tokens, merges=recover_merges(tokens, file.monitor))
    return file.with_hinted_specials(Vocabulary(specials=specials, splitter=splitter, model=model))


FORMAT = Format(
    name="tiktoken",
    title="tiktoken ranks",
    purpose="For OpenAI's tiktoken library, a fast encoder for byte-level vocabularies.",
    filename="vocabulary.tiktoken",
    owns_suffix=True,
    holds=frozenset({Feature.BYTES, Feature.WHOLE_WORDS}),
    write=write,
    recognise=recognise,
    read=read,
)
