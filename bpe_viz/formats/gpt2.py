"""vocab.json and merges.txt, as GPT-2 was published."""

import json
from dataclasses import replace
from itertools import chain

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizers import Metaspace
from bpe_viz.core.text.normalizing import Normalizers, PrefixSpace
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.spelling import GPT2_BYTE_ORDER, from_gpt2, to_gpt2
from bpe_viz.core.text.splitting import SPACE_MARK, Splitter
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.model import Alphabet
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats import clip
from bpe_viz.formats.common import base, companion
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile
from bpe_viz.formats.common.errors import CannotExport, NeedsSplit
from bpe_viz.formats.common.patterns import portable
from bpe_viz.formats.common.token_names import checked_ids, ids_by_name, merges_by_id, named_merges
from bpe_viz.formats.huggingface.tokenizer_json import COMPILE, TOKENIZERS
from bpe_viz.formats.merge_files import (
    CODES_MARKER,
    MERGES_NAMES,
    SIGNATURE,
    VOCAB_NAMES,
    are_codes,
    match_merge_lines,
    merge_lines,
    partner_of,
)

_LOOKS_SPECIAL = regex.compile(r"<.+>|\[.+\]")
_MOST_UNMADE = 100
_UNKNOWN_NAMES = ("<unk>", "[UNK]", "<UNK>")
# A byte that starts a character, before one that cannot go on with it.
_IMPOSSIBLE_UTF8 = regex.compile(rb"[\xc2-\xf4][^\x80-\xbf]|[\x00-\x7f][\x80-\xbf]")
_LOADER = """\
from tokenizers import Regex, Tokenizer, models, pre_tokenizers as pre

files = PATH + "/vocab.json", PATH + "/merges.txt"
split = pre.Split(Regex({pattern}), {behavior})
if hasattr(pre, "ByteLevel"):  # tokenizers 0.23
    tokenizer = Tokenizer(models.BPE.from_file(*files))
    split = pre.Sequence([split, pre.ByteLevel(add_prefix_space=False, use_regex=False)])
else:
    tokenizer = Tokenizer(models.BPE(*files, byte_level=True))
tokenizer.pre_tokenizer = split
tokenizer.add_special_tokens({specials})
"""


def write(snapshot: Snapshot) -> Export:
    rule = snapshot.vocabulary.splitter.rules[0]
    if snapshot.unknown >= 0 and not snapshot.model.spells_everything:
        raise CannotExport("It cannot name the token that stands for missing bytes.")
    pattern = portable(rule.pattern)
    names = {id: to_gpt2(data) for id, data in snapshot.ordinary().items()}
    names |= {special.id: special.text for special in snapshot.specials}
    ids = ids_by_name(names)
    lines = [f"{left} {right}\n" for left, right in named_merges(snapshot, names)]
    if any(line.startswith("#version") for line in lines):
        raise CannotExport(
            "A merge starts with '#version', and tokenizers would drop it as a header."
        )
    loader = _LOADER.format(
        pattern=base.python_literal(pattern),
        behavior='"isolated"' if rule.keeps_gaps else '"removed", invert=True',
        specials=base.python_literal([s.text for s in snapshot.specials if s.matched]),
    )
    files = {
        "vocab.json": json.dumps(ids).encode() + b"\n",
        "merges.txt": "".join(["#version: 0.2\n", *lines]).encode(),
    }
    return Export(files, loader + COMPILE, lacking=companion.stages_of(snapshot))


def recognise(file: TokenizerFile) -> Match:
    if file.is_json:
        is_half = file.name.endswith(VOCAB_NAMES) or partner_of(file, VOCAB_NAMES, MERGES_NAMES)
        return Match.SURE if is_half else Match.POSSIBLE
    if clip.is_merge_list(file):
        return Match.SURE
    match = match_merge_lines(file)
    return match if match and not are_codes(file) else Match.NO


def parts_of(file: TokenizerFile) -> tuple[list[tuple[str, str]], dict[str, int]]:
    """Read the merges and the ids, starting from either of the two files."""
    if clip.is_merge_list(file):
        pairs = merge_lines(["", *file.lines()[1 : clip.MERGES + 1]])
        return pairs, clip.numbered(pairs)
    if file.is_json:
        ids = _by_token(file.document)
        if not isinstance(ids, dict) or any(type(id) is not int for id in ids.values()):
            raise BpeVizError("It is JSON, but no tokenizer.")
        if not (path := partner_of(file, VOCAB_NAMES, MERGES_NAMES)):
            raise BpeVizError(
                "It lists tokens, but the merges.txt that belongs beside it is missing."
            )
        merges, vocab = file.neighbour(path), file
    elif path := partner_of(file, MERGES_NAMES, VOCAB_NAMES):
        merges, vocab = file, file.neighbour(path)
    else:
        file.read_companion()  # an export of ours that has lost its vocab.json
        pairs = merge_lines(file.lines())
        return pairs, _numbered(pairs, file)
    file.read_companion(merges, vocab)
    pairs, ids = merge_lines(merges.lines()), checked_ids(_by_token(vocab.document))
    if not file.companion:
        _check_complete(pairs, ids)
    return pairs, ids


def _by_token(vocab: object) -> object:
    """Some courses store the table the other way round, from id to token."""
    if not isinstance(vocab, dict) or not all(
        isinstance(name, str) and regex.fullmatch(r"[0-9]{1,10}", id) for id, name in vocab.items()
    ):
        return vocab
    if len(set(vocab.values())) < len(vocab):
        raise BpeVizError("Two ids share one token.")
    return {name: int(id) for id, name in vocab.items()}


def _numbered(pairs: list[tuple[str, str]], file: TokenizerFile) -> dict[str, int]:
    file.notices.append(
        "No vocab.json lies beside it, so ids are numbered as GPT-2's: bytes, then merges."
    )
    names = [to_gpt2(bytes([value])) for value in GPT2_BYTE_ORDER]
    names += dict.fromkeys(left + right for left, right in pairs)
    return {name: id for id, name in enumerate(names)}


def _are_characters(ids: dict[str, int], pairs: list[tuple[str, str]]) -> bool:
    """Decide from the tokens whether `é` is that letter or the byte E9. The files do not say."""
    singles = [from_gpt2(name) for name in ids if len(name) == 1]
    if "Ġ" in ids or "Ċ" in ids:  # a space or a line end as a byte, unless among other alphabets
        return None in singles and "Ā" not in ids
    high = [data[0] for data in singles if data and data[0] >= 0x80]
    return (
        None in singles
        or (bool(high) and min(high) >= 0xC0)  # nothing could follow these as bytes
        or any(_IMPOSSIBLE_UTF8.search(from_gpt2(left + right) or b"") for left, right in pairs)
    )


def read(file: TokenizerFile) -> Vocabulary:
    pairs, ids = parts_of(file)
    merges = merges_by_id(pairs, ids)
    merged = set(chain.from_iterable(merges))
    made = {merge[2] for merge in merges}
    unmade = {name for name, id in ids.items() if id not in made}
    finals = {name for name in unmade if name[1:] == CODES_MARKER and not file.companion}
    in_characters = not file.companion and (
        _are_characters(ids, pairs) or (bool(finals) and "Ġ" not in ids)
    )
    tokens, specials = {}, []
    for name, id in sorted(ids.items(), key=lambda item: item[1]):
        data = strict_utf8(name) if in_characters else from_gpt2(name)
        is_spare = id not in merged and name not in finals
        if is_spare and (data is None or (_LOOKS_SPECIAL.fullmatch(name) and not file.companion)):
            # The files do not say which tokens are special, but this one is in GPT-2's own code.
            specials.append(Special(name, id, matched=name == clip.END))
        elif data is None:
            raise BpeVizError(f"The token {shortened(name)!r} is not in GPT-2's byte spelling.")
        else:
            tokens[id] = data
    ends = {ids[name] for name in finals}
    for _, right, id in merges if finals else ():
        if right in ends:
            ends.add(id)
    alphabet = Alphabet(
        "chars" if in_characters else "bytes", CODES_MARKER if finals else None, bool(finals)
    )
    vocabulary = Vocabulary(
        specials=tuple(specials),
        normalizer=Normalizers((PrefixSpace(),) * file.config.flag("add_prefix_space", False)),
        splitter=file.splitter() or Splitter.of("gpt2"),
        model=BpeModel(tokens=tokens, merges=merges, alphabet=alphabet, word_ends=frozenset(ends)),
    )
    if in_characters:
        return _with_character_stages(vocabulary, file)
    is_clip = finals and {clip.START, clip.END} <= unmade
    return clip.with_stages(vocabulary, file) if is_clip else vocabulary


def _with_character_stages(vocabulary: Vocabulary, file: TokenizerFile) -> Vocabulary:
    """The tokens show how words were cut, unless whitespace is among them."""
    texts = [special.text for special in vocabulary.specials]
    named = [token.content for role, token in file.config.roles({}).items() if role == "unk"]
    unknown = next((name for name in (*named, *_UNKNOWN_NAMES) if name in texts), None)
    marks_spaces = SPACE_MARK.encode() in vocabulary.tokens.values()
    splitter = file.hints.splitter or Splitter.of("marks" if marks_spaces else "whitespace")
    if b" " in vocabulary.tokens.values() and not file.hints.splitter:
        raise NeedsSplit(
            "Its tokens are characters, and it does not say how text is cut into words."
        )
    return replace(
        vocabulary,
        specials=tuple(replace(s, unknown=s.text == unknown) for s in vocabulary.specials),
        normalizer=Normalizers((Metaspace(),) if marks_spaces else ()),
        splitter=splitter,
    )


def _check_complete(pairs: list[tuple[str, str]], ids: dict[str, int]) -> None:
    """A cut-off merges.txt still parses, but leaves many tokens that lost merges would make."""
    unmade = ids.keys() - {left + right for left, right in pairs}
    lost = [
        name
        for name in unmade
        if len(name) < limits.EDITABLE_LINE
        and any(name[:at] in ids and name[at:] in ids for at in range(1, len(name)))
    ]
    if len(lost) > _MOST_UNMADE:
        raise BpeVizError(
            f"No merge makes {len(lost):,} of its tokens, such as "
            f"{shortened(min(lost, key=ids.__getitem__))!r}, so merges.txt seems to be cut off."
        )


FORMAT = Format(
    name="gpt2",
    title="vocab.json + merges.txt",
    purpose="A folder with GPT-2's two files, which older code and many courses expect.",
    filename="gpt2-files",
    holds=frozenset({Feature.BYTES, Feature.MISSING_BYTES}),
    main_files=MERGES_NAMES,
    signature=SIGNATURE,
    is_folder=True,
    stores_split=False,
    library=TOKENIZERS,
    write=write,
    recognise=recognise,
    read=read,
)
