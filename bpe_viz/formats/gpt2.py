"""vocab.json and merges.txt, as GPT-2 was published."""

from dataclasses import replace

import regex

from bpe_viz.core import limits
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.model import Alphabet
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import GPT2_BYTE_ORDER, from_gpt2, to_gpt2
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.normalizers import Metaspace
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import KNOWN_PATTERNS, SPACE_MARK, SplitRule, Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats import base, clip
from bpe_viz.formats.base import CannotExport, Export, Format, Match, TokenizerFile
from bpe_viz.formats.huggingface import COMPILE
from bpe_viz.formats.long_text import json_file, text_file
from bpe_viz.formats.merge_files import (
    CODES_MARKER,
    MERGES_NAMES,
    VOCAB_NAMES,
    are_codes,
    match_merge_lines,
    merge_lines,
    partner_of,
)
from bpe_viz.formats.naming import checked_ids, ids_by_name, merges_by_id, named_merges
from bpe_viz.formats.patterns import portable

_LOOKS_SPECIAL = regex.compile(r"<.+>|\[.+\]")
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
    ids = ids_by_name(names | {special.id: special.text for special in snapshot.specials})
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
        "vocab.json": json_file(ids, snapshot, ensure_ascii=True),
        "merges.txt": text_file(["#version: 0.2\n", *lines], snapshot),
    }
    caveat = "This format leaves out the split pattern, and which tokens are special."
    return Export(files, loader + COMPILE, (caveat,))


def recognise(file: TokenizerFile) -> Match:
    if file.is_json:
        is_half = file.name.endswith(VOCAB_NAMES) or partner_of(file, VOCAB_NAMES, MERGES_NAMES)
        return Match.SURE if is_half else Match.POSSIBLE
    if clip.is_merge_list(file):
        return Match.SURE
    match = match_merge_lines(file)
    return match if match and not are_codes(file) else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    """From either of the two files."""
    if clip.is_merge_list(file):
        pairs = merge_lines(["", *file.lines()[1 : clip.MERGES + 1]])
        return _from_parts(pairs, clip.numbered(pairs), file)
    if not file.is_json:
        pairs, vocab = merge_lines(file.lines()), partner_of(file, MERGES_NAMES, VOCAB_NAMES)
        ids = _by_token(file.companion(vocab).document) if vocab else _numbered(pairs, file)
        return _from_parts(pairs, ids, file)
    ids = _by_token(file.document)
    if not isinstance(ids, dict) or any(type(id) is not int for id in ids.values()):
        raise BpeVizError("It is JSON, but no tokenizer.")
    merges = partner_of(file, VOCAB_NAMES, MERGES_NAMES)
    if merges is None:
        raise BpeVizError("It lists tokens, but the merges.txt that belongs beside it is missing.")
    return _from_parts(merge_lines(file.companion(merges).lines()), ids, file)


def _by_token(vocab: object) -> object:
    """Some courses store the table the other way round, from id to token."""
    if not isinstance(vocab, dict) or not all(
        isinstance(name, str) and regex.fullmatch(r"[0-9]{1,10}", id) for id, name in vocab.items()
    ):
        return vocab
    if len(set(vocab.values())) < len(vocab):
        raise BpeVizError("Two ids share one token.")
    return {name: int(id) for id, name in vocab.items()}


def _numbered(pairs: list[tuple[str, str]], file: TokenizerFile) -> object:
    file.notices.append(
        "No vocab.json lies beside it, so ids are numbered as GPT-2's: bytes, then merges."
    )
    names = [to_gpt2(bytes([value])) for value in GPT2_BYTE_ORDER]
    names += dict.fromkeys(left + right for left, right in pairs)
    return {name: id for id, name in enumerate(names)}


def _are_characters(ids: dict[str, int], pairs: list[tuple[str, str]]) -> bool:
    """The files do not say whether `é` is that letter or the byte E9."""
    singles = [from_gpt2(name) for name in ids if len(name) == 1]
    if "Ġ" in ids or "Ċ" in ids:  # a space or a line end as a byte, unless among other alphabets
        return None in singles and "Ā" not in ids
    high = [data[0] for data in singles if data and data[0] >= 0x80]
    return (
        None in singles
        or (bool(high) and min(high) >= 0xC0)  # nothing could follow these as bytes
        or any(_IMPOSSIBLE_UTF8.search(from_gpt2(left + right) or b"") for left, right in pairs)
    )


def _from_parts(pairs: list[tuple[str, str]], vocab: object, file: TokenizerFile) -> Vocabulary:
    ids = checked_ids(vocab)
    merges = merges_by_id(pairs, ids)
    made = {merge[2] for merge in merges}
    unmerged = {name for name, id in ids.items() if id not in made}
    finals = {name for name in unmerged if name[1:] == CODES_MARKER}
    symbols = finals | {name for name in unmerged if len(name) <= 1}
    if any(name in unmerged and name not in symbols for pair in pairs for name in pair):
        raise BpeVizError("A merge uses a token that no merge makes: merges.txt is incomplete.")
    in_characters = _are_characters(ids, pairs) or (bool(finals) and "Ġ" not in ids)
    is_clip = bool(finals) and not in_characters and {clip.START, clip.END} <= unmerged
    named = {*file.hints.specials, *file.config.token_texts}
    if is_clip:
        named |= {clip.START, clip.END}

    tokens, specials = {}, []
    for name, id in sorted(ids.items(), key=lambda item: item[1]):
        data = strict_utf8(name) if in_characters else from_gpt2(name)
        is_spare = name in unmerged and (name not in symbols or data is None)
        if is_spare and (name in named or _LOOKS_SPECIAL.fullmatch(name)):
            specials.append(Special(name, id))
        elif data is None:
            raise BpeVizError(f"The token {shortened(name)!r} is not in GPT-2's byte spelling.")
        else:
            tokens[id] = data
    _check_complete(tokens, made | {ids[name] for name in finals})
    if guessed := [special.text for special in specials if special.text not in named]:
        file.notices.append(f"Taken as special tokens: {shortened(', '.join(guessed), 120)}.")
    ends = {ids[name] for name in finals}
    for _, right, id in merges if finals else ():
        if right in ends:
            ends.add(id)
    alphabet = Alphabet(
        "chars" if in_characters else "bytes", CODES_MARKER if finals else None, bool(finals)
    )
    model = BpeModel(tokens=tokens, merges=merges, alphabet=alphabet, word_ends=frozenset(ends))
    vocabulary = Vocabulary(specials=tuple(specials), splitter=Splitter.of("gpt2"), model=model)
    if is_clip:
        vocabulary = clip.with_stages(vocabulary, file)
    elif in_characters:
        vocabulary = _with_character_stages(vocabulary, file)
    else:
        vocabulary = replace(vocabulary, splitter=file.splitter())
    return file.with_hinted_specials(vocabulary)


def _with_character_stages(vocabulary: Vocabulary, file: TokenizerFile) -> Vocabulary:
    texts = [special.text for special in vocabulary.specials]
    candidates = (file.config.roles.get("unk"), *_UNKNOWN_NAMES)
    unknown = next((name for name in candidates if name in texts), None)
    marks_spaces = SPACE_MARK.encode() in vocabulary.tokens.values()
    assumed = Splitter.of("whitespace")
    if marks_spaces:
        assumed = Splitter((SplitRule(KNOWN_PATTERNS["marks"]),))
    if file.hints.splitter is None:
        file.split_assumed = True
        file.notices.append(
            "Its tokens are characters, not bytes. The files store no split, so words were "
            "assumed to end at whitespace."
        )
    return replace(
        vocabulary,
        specials=tuple(replace(s, unknown=s.text == unknown) for s in vocabulary.specials),
        normalizer=Normalizers((Metaspace(),) if marks_spaces else ()),
        splitter=file.hints.splitter or assumed,
    )


def _check_complete(tokens: dict[int, bytes], made: set[int]) -> None:
    """A cut-off merges.txt still parses, but leaves tokens that a lost merge would have made."""
    known = set(tokens.values())
    for id, data in tokens.items():
        if id not in made and 1 < len(data) < limits.EDITABLE_LINE:
            halves = (data[:at] in known and data[at:] in known for at in range(1, len(data)))
            if any(halves):
                raise BpeVizError(
                    f"No merge makes token {id}, {shortened(to_gpt2(data))!r}. Either merges.txt "
                    "is cut off, or this is a special token that must be named."
                )


FORMAT = Format(
    name="gpt2",
    title="vocab.json + merges.txt",
    purpose="A folder with GPT-2's two files, which older code and many courses expect.",
    filename="gpt2-files",
    holds=frozenset({Feature.BYTES, Feature.MISSING_BYTES}),
    write=write,
    recognise=recognise,
    read=read,
)
