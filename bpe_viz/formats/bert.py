"""BERT's vocab.txt: one WordPiece token a line, numbered from 0."""

import regex

from bpe_viz.core.features import Feature
from bpe_viz.core.model import check_size
from bpe_viz.core.settings import BERT_SPECIALS
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.template import bert_template
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.normalizers import BertNormalizer
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wordpiece.model import WordPieceModel
from bpe_viz.formats.base import CannotExport, Export, Format, Match, TokenizerFile, python_literal
from bpe_viz.formats.huggingface import COMPILE
from bpe_viz.formats.naming import ids_by_name

_UNKNOWN_LINE = regex.compile(r"(?<![^\r\n])\[UNK\][ \t]*(?![^\r\n])")
_LOADER = """\
import pathlib
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

lines = pathlib.Path(PATH).read_bytes().decode().split("\\n")[:-1]
vocab = {{token: id for id, token in enumerate(lines)}}
tokenizer = Tokenizer(models.WordPiece(vocab, unk_token="[UNK]"))
tokenizer.normalizer = {normalizer}
tokenizer.pre_tokenizer = pre_tokenizers.{split}()
tokenizer.add_special_tokens({specials})
"""


def recognise(file: TokenizerFile) -> Match:
    start = file.text[:20_000]
    if file.is_json or not _UNKNOWN_LINE.search(file.text):
        return Match.NO
    return Match.POSSIBLE if regex.search(r"\S \S", start) else Match.SURE


def read(file: TokenizerFile) -> Vocabulary:
    lines = file.lines()
    check_size(len(lines), 0)
    ids = {token: id for id, line in enumerate(lines) if (token := line.rstrip(" \t"))}
    specials = [Special(text, ids[text], text == "[UNK]") for text in BERT_SPECIALS if text in ids]
    tokens = {id: strict_utf8(text) for text, id in ids.items() if text not in BERT_SPECIALS}
    uncased = not any(regex.search(rb"^[^\[]*[A-Z]", token) for token in tokens.values())
    if "do_lower_case" not in file.config.flags:
        file.notices.append(
            f"The file stores no normalizer. By its tokens it is {'un' if uncased else ''}cased."
        )
    vocabulary = Vocabulary(
        specials=tuple(sorted(specials, key=lambda special: special.id)),
        normalizer=Normalizers((BertNormalizer(strip_accents=uncased, lowercase=uncased),)),
        splitter=file.hints.splitter or Splitter.of("bert"),
        model=WordPieceModel(tokens=tokens),
        template=bert_template(ids),
    )
    return file.with_hinted_specials(vocabulary)


def _normalizer_source(vocabulary: Vocabulary) -> str:
    match vocabulary.normalizer.steps:
        case ():
            return "None"
        case (BertNormalizer(clean, chinese, strip_accents, lowercase),):
            options = f"clean_text={clean}, handle_chinese_chars={chinese}"
            return f"normalizers.BertNormalizer({options}, {strip_accents=}, {lowercase=})"
    raise CannotExport("It goes with BERT's normalizer, and this tokenizer has another.")


def write(snapshot: Snapshot) -> Export:
    model, vocabulary = snapshot.model, snapshot.vocabulary
    if not isinstance(model, WordPieceModel):
        raise CannotExport(f"It holds WordPiece only, and this is {model.title}.")
    names = {id: data.decode() for id, data in snapshot.ordinary().items()}
    names |= {special.id: special.text for special in snapshot.specials}
    lines = list(ids_by_name(names))
    if (model.prefix, model.longest_word, names.get(snapshot.unknown)) != ("##", 100, "[UNK]"):
        raise CannotExport("It implies ##, [UNK] and words of up to 100 characters.")
    if max(names) >= len(names) or any(regex.search(r"[\r\n]|\s\Z|\A\Z", line) for line in lines):
        raise CannotExport("It needs ids without gaps, and tokens that can each stand on a line.")
    splits = {"bert": "BertPreTokenizer", "whitespace": "WhitespaceSplit"}
    if vocabulary.splitter.name not in splits:
        raise CannotExport("It goes with a split at whitespace, or with BERT's.")
    loader = _LOADER.format(
        normalizer=_normalizer_source(vocabulary),
        split=splits[str(vocabulary.splitter.name)],
        specials=python_literal([special.text for special in snapshot.specials if special.matched]),
    )
    caveat = "This format leaves out the normalizer and the split: supply those when you load it."
    return Export({"": "".join(f"{line}\n" for line in lines)}, loader + COMPILE, (caveat,))


FORMAT = Format(
    name="bert",
    title="BERT vocab.txt",
    purpose="One WordPiece token a line, as BERT and its relatives read it.",
    filename="vocab.txt",
    holds=frozenset({Feature.CHARACTERS, Feature.WORDPIECE, Feature.NORMALIZER}),
    refusals={Feature.BYTES: "It holds WordPiece only, and this is BPE."},
    write=write,
    recognise=recognise,
    read=read,
)
