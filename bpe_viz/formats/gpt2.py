"""vocab.json and merges.txt, as GPT-2 was published."""

import json

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import GPT2_BYTE_ORDER, from_gpt2, to_gpt2
from bpe_viz.core.vocabulary import Special, Vocabulary
from bpe_viz.core.wording import shortened
from bpe_viz.formats import base
from bpe_viz.formats.base import CannotExport, Export, Format, TokenizerFile
from bpe_viz.formats.huggingface import COMPILE
from bpe_viz.formats.naming import checked_ids, ids_by_name, merges_by_id, named_merges
from bpe_viz.formats.patterns import NotPortable, portable

VOCAB_NAMES = ("vocab.json", "encoder.json")
MERGES_NAMES = ("merges.txt", "vocab.bpe")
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
    base.need_bytes(snapshot, all_256=False)
    base.need_plain_merging(snapshot)
    rule = base.single_rule(snapshot)
    if snapshot.unknown >= 0 and len(snapshot.vocabulary.base.inner) < 256:
        raise CannotExport("It cannot name the token that stands for missing bytes.")
    try:
        pattern = portable(rule.pattern)
    except NotPortable as error:
        raise CannotExport(f"It would split differently: {error}.") from None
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


def read(pairs: list[tuple[str, str]], vocab: object | None, reading: TokenizerFile) -> Vocabulary:
    if vocab is None:
        reading.notices.append(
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
        if is_spare and (name in reading.hints.specials or _LOOKS_SPECIAL.fullmatch(name)):
            specials.append(Special(name, id))
        elif data is None:
            raise BpeVizError(f"The token {shortened(name)!r} is not in GPT-2's byte spelling.")
        else:
            tokens[id] = data
    _check_complete(tokens, made)
    if guessed := [s.text for s in specials if s.text not in reading.hints.specials]:
        reading.notices.append(f"Taken as special tokens: {shortened(', '.join(guessed), 120)}.")
    vocabulary = Vocabulary(
        splitter=reading.splitter(), tokens=tokens, merges=merges, specials=tuple(specials)
    )
    return base.with_hinted_specials(vocabulary, reading)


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
    "gpt2",
    "vocab.json + merges.txt",
    "A folder with GPT-2's two files, which older code and many courses expect.",
    "gpt2-files",
    write,
)
