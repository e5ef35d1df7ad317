"""vocab.json and merges.txt, as GPT-2 was published."""

import json

import regex

from bpe_viz.core import limits
from bpe_viz.core.bpe.model import BpeModel
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.features import Feature
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import GPT2_BYTE_ORDER, from_gpt2, to_gpt2
from bpe_viz.core.text.specials import Special
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats import base
from bpe_viz.formats.base import CannotExport, Export, Format, Match, TokenizerFile
from bpe_viz.formats.huggingface import COMPILE
from bpe_viz.formats.merge_files import (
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
        "vocab.json": json.dumps(ids) + "\n",
        "merges.txt": "".join(["#version: 0.2\n", *lines]),
    }
    caveat = "This format leaves out the split pattern, and which tokens are special."
    return Export(files, loader + COMPILE, (caveat,))


def recognise(file: TokenizerFile) -> Match:
    if file.is_json:
        return Match.SURE if file.name.endswith(VOCAB_NAMES) else Match.POSSIBLE
    match = match_merge_lines(file)
    return match if match and not are_codes(file) else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    """From either of the two files."""
    if not file.is_json:
        vocab = _partner(file, VOCAB_NAMES)
        return _from_parts(merge_lines(file.lines()), vocab.document if vocab else None, file)
    document = file.document
    if not isinstance(document, dict) or any(type(id) is not int for id in document.values()):
        raise BpeVizError("It is JSON, but no tokenizer.")
    merges = _partner(file, MERGES_NAMES)
    if merges is None:
        raise BpeVizError("It lists tokens, but the merges.txt that belongs beside it is missing.")
    return _from_parts(merge_lines(merges.lines()), document, file)


def _partner(file: TokenizerFile, names: tuple[str, ...]) -> TokenizerFile | None:
    path = partner_of(file, names)
    return file.companion(path) if path else None


def _from_parts(
    pairs: list[tuple[str, str]], vocab: object | None, file: TokenizerFile
) -> Vocabulary:
    if vocab is None:
        file.notices.append(
            "No vocab.json lies beside it, so ids are numbered as GPT-2's: bytes, then merges."
        )
        names = [to_gpt2(bytes([value])) for value in GPT2_BYTE_ORDER]
        names += dict.fromkeys(left + right for left, right in pairs)
        vocab = {name: id for id, name in enumerate(names)}
    ids = checked_ids(vocab)
    if any(name.endswith("</w>") and len(name) == 5 and name[0] != "<" for name in ids) and (
        "</w" not in ids and "w>" not in ids and "/w>" not in ids and "</w>" not in ids
    ):
        raise BpeVizError("It marks word ends with </w>. Open the model's tokenizer.json instead.")
    merges = merges_by_id(pairs, ids)
    made = {merge[2] for merge in merges}
    if not made.issuperset(ids[name] for pair in pairs for name in pair if len(name) > 1):
        raise BpeVizError("A merge uses a token that no merge makes: merges.txt is incomplete.")

    tokens, specials = {}, []
    for name, id in sorted(ids.items(), key=lambda item: item[1]):
        data = from_gpt2(name)
        is_spare = id not in made and (len(name) > 1 or data is None)
        if is_spare and (name in file.hints.specials or _LOOKS_SPECIAL.fullmatch(name)):
            specials.append(Special(name, id))
        elif data is None:
            raise BpeVizError(f"The token {shortened(name)!r} is not in GPT-2's byte spelling.")
        else:
            tokens[id] = data
    _check_complete(tokens, made)
    if guessed := [s.text for s in specials if s.text not in file.hints.specials]:
        file.notices.append(f"Taken as special tokens: {shortened(', '.join(guessed), 120)}.")
    model = BpeModel(tokens=tokens, merges=merges)
    vocabulary = Vocabulary(specials=tuple(specials), splitter=file.splitter(), model=model)
    return file.with_hinted_specials(vocabulary)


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
