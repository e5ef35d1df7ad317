"""tiktoken's rank files: one `base64(bytes) rank` line a token."""

import base64
import binascii
from itertools import pairwise

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizers import UnicodeForm
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter, compile_pattern
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common import base, companion
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile
from bpe_viz.formats.common.errors import CannotExport, NeedsSplit
from bpe_viz.formats.common.patterns import NotPortable, as_tiktoken_splits, matching_everything
from bpe_viz.formats.published import published_as
from bpe_viz.formats.tiktoken.ranks import model_of_ranks

_RANK_LINES = regex.compile(r"\s*(?:(?:[A-Za-z0-9+/=]{4})+[ \t]+\d+\s*(?:[\r\n]|\Z)\s*){2}")
_EMPTY = "="  # how Whisper's file spells its empty token
_MOST_TEXT = 4 * limits.MB  # the check merges every token, at seconds a megabyte
_LOADER = """\
import base64, pathlib, tiktoken{imports}

# Read here because load_tiktoken_bpe caches by path, and would miss a newer export.
lines = map(bytes.split, pathlib.Path(PATH).read_bytes().splitlines())
tokenizer = tiktoken.Encoding(
    "mine",
    pat_str={pattern},
    mergeable_ranks={{base64.b64decode(token): int(rank) for token, rank in lines}},
    special_tokens={specials},
)
{normalizing}ids = tokenizer.encode(text, allowed_special="all")
"""


def _check_same_ids(snapshot: Snapshot, tokens: dict[int, bytes]) -> None:
    """Merges beyond those that the ranks imply do no harm: their pairs never meet."""
    implied, listed = model_of_ranks(tokens, Progress()), iter(snapshot.merges)
    if not all(merge in listed for merge in implied.merges):  # consumes, so it checks the order
        raise CannotExport(
            "tiktoken merges in the order of ids, which would encode these differently."
        )
    if implied.whole_words and Feature.WHOLE_WORDS not in snapshot.features:
        raise CannotExport(
            "tiktoken takes a word that is a token whole, even if no merge makes it, "
            "which would encode these differently."
        )


def _unicode_forms(snapshot: Snapshot) -> list[str]:
    steps = snapshot.vocabulary.normalizer.steps
    forms: list[str] = [step.form for step in steps if isinstance(step, UnicodeForm)]
    if len(forms) < len(steps):
        raise CannotExport("It has no place for a normalizer other than a Unicode form.")
    return forms


def write(snapshot: Snapshot) -> Export:
    tokens = snapshot.model.tokens_at(snapshot.step)
    if sum(map(len, tokens.values())) > _MOST_TEXT:
        raise CannotExport(
            "Its ids cannot be verified for more than 4 MB of token text, the limit."
        )
    specials = {special.text: special.id for special in snapshot.specials if special.matched}
    pattern = matching_everything(snapshot.vocabulary.splitter.rules[0])
    forms = _unicode_forms(snapshot)
    if len(set(tokens.values())) < len(tokens):
        raise CannotExport("Two of its tokens have the same bytes.")
    _check_same_ids(snapshot, tokens)
    for short, long in pairwise(sorted(specials)):
        if long.startswith(short):
            raise CannotExport(f"tiktoken cannot tell the special token {short!r} from {long!r}.")
    text = "".join(
        f"{base64.b64encode(data).decode() or _EMPTY} {id}\n" for id, data in tokens.items()
    )
    loader = _LOADER.format(
        imports=", unicodedata" if forms else "",
        pattern=base.python_literal(pattern),
        specials=base.python_literal(specials),
        normalizing="".join(f'text = unicodedata.normalize("{form}", text)\n' for form in forms),
    )
    return Export(text.encode(), loader, lacking=companion.stages_of(snapshot))


def recognise(file: TokenizerFile) -> Match:
    if not _RANK_LINES.match(file.text):
        return Match.NO
    # A rank file starts with single bytes, which base64 pads. A word-count table has no padding.
    return Match.SURE if "== " in file.text[:40] else Match.POSSIBLE


def splitter_for(pattern: str) -> Splitter:
    compile_pattern(pattern)
    try:
        return as_tiktoken_splits(pattern)
    except NotPortable as error:
        raise BpeVizError(f"Its ids could differ from tiktoken's, since {error}.") from None


def _tokens(lines: list[str], file: TokenizerFile) -> dict[int, bytes]:
    tokens: dict[int, bytes] = {}
    check_size(len(lines) - lines.count(""), 0)
    for number, line in enumerate(lines, 1):
        if number % 8192 == 0:
            file.progress.report("Reading ranks", number, len(lines))
        if not (fields := line.split()):
            continue
        try:
            encoded, rank = fields
            id = int(rank)
            data = b"" if encoded == _EMPTY else binascii.a2b_base64(encoded, strict_mode=True)
        except (ValueError, binascii.Error):
            raise BpeVizError(
                f"Line {number}, {shortened(line)!r}, is not base64 and a rank."
            ) from None
        if id in tokens:
            raise BpeVizError(f"Line {number} repeats the rank {id}.")
        tokens[id] = data
    return tokens


def read(file: TokenizerFile) -> Vocabulary:
    lines = file.lines()
    model = model_of_ranks(_tokens(lines, file), file.progress)
    file.read_companion()
    splitter = file.splitter()
    if file.companion and splitter:
        return Vocabulary(splitter=splitter, model=model)
    if file.hints.pattern:
        splitter = splitter_for(file.hints.pattern)
    known = published_as("".join(line + "\n" for line in lines if line).encode(), file.name)
    if not known:
        if not splitter:
            raise NeedsSplit("A rank file does not say how text is cut into words.")
        return Vocabulary(splitter=splitter, model=model)
    file.notices.append(f"Recognised as {known.name}, with its pattern and special tokens.")
    return Vocabulary(
        specials=tuple(Special(text, id) for text, id in known.specials.items()),
        normalizer=Normalizers(known.normalizers),
        splitter=splitter or Splitter.of(known.split),
        model=model,
        template=known.template,
    )


FORMAT = Format(
    name="tiktoken",
    title="tiktoken ranks",
    purpose="For OpenAI's tiktoken library, a fast encoder for byte-level vocabularies.",
    filename="vocabulary.tiktoken",
    owns_suffix=True,
    holds=frozenset({Feature.BYTES, Feature.WHOLE_WORDS, Feature.EMPTY_TOKEN, Feature.NORMALIZER}),
    stores_split=False,
    signature=rb"(?:[A-Za-z0-9+/]{2}== \d+\r?\n){16}",  # it starts with single bytes
    write=write,
    recognise=recognise,
    read=read,
)
