"""BERT's vocab.txt: one WordPiece token a line, numbered from 0."""

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.normalizers import BertNormalizer
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.settings import BERT_SPECIALS
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary, bert_template
from bpe_viz.formats.common import companion
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile, python_literal
from bpe_viz.formats.common.errors import CannotExport
from bpe_viz.formats.common.huggingface_decoders import decoder_of
from bpe_viz.formats.common.token_names import ids_by_name
from bpe_viz.formats.huggingface.tokenizer_json import COMPILE, TOKENIZERS
from bpe_viz.formats.transformers.model_classes import BERT

_UNKNOWN_LINE = regex.compile(r"(?<![^\r\n])\[UNK\][ \t]*(?![^\r\n])")
_SPACE_AT_END = regex.compile(r"(?r)\s+\Z")
_UNFIT_FOR_A_LINE = regex.compile(r"[\r\n]|\s\Z|\A\Z")
_LOADER = """\
import pathlib
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

lines = pathlib.Path(PATH).read_bytes().decode().split("\\n")[:-1]
vocab = {{token: id for id, token in enumerate(lines)}}
tokenizer = Tokenizer(models.WordPiece(vocab, unk_token="[UNK]", max_input_chars_per_word=100))
tokenizer.normalizer = {normalizer}
tokenizer.pre_tokenizer = pre_tokenizers.{split}()
tokenizer.add_special_tokens({specials})
"""


def recognise(file: TokenizerFile) -> Match:
    if file.name == FORMAT.filename and file.config.is_for_transformers and not file.is_json:
        return Match.SURE  # whatever its unknown token is called
    start = file.text[:20_000]
    if file.is_json or not _UNKNOWN_LINE.search(file.text):
        return Match.NO
    return Match.POSSIBLE if regex.search(r"\S \S", start) else Match.SURE


def ids_of(file: TokenizerFile) -> dict[str, int]:
    lines = file.lines()
    lines = lines if lines[-1] else lines[:-1]
    check_size(len(lines), 0)
    return {
        _SPACE_AT_END.sub("", line) if line[-1:].isspace() else line: id
        for id, line in enumerate(lines)
    }


def _normalizer(file: TokenizerFile, words: list[str]) -> BertNormalizer:
    """A vocabulary has capitals, or accents, only if its normalizer leaves them alone."""
    text, config = " ".join(word for word in words if word[0] not in "[<"), file.config
    lowercase = config.flag("do_lower_case", text == text.lower())
    strips_accents = lowercase
    if "do_lower_case" not in config.options:
        strips_accents = lowercase and BertNormalizer(False, False).normalized(text) == text
        case = "lower-cased" if lowercase else "not lower-cased"
        file.notices.append(f"As its tokens show, text is {case}.")
    return BertNormalizer(
        chinese=config.flag("tokenize_chinese_chars", True),
        strip_accents=config.flag("strip_accents", strips_accents),
        lowercase=lowercase,
    )


def read(file: TokenizerFile) -> Vocabulary:
    file.read_companion()
    ids = {text: id for text, id in ids_of(file).items() if text}
    model = WordPieceModel(tokens={id: strict_utf8(text) for text, id in ids.items()})
    splitter = file.splitter() or Splitter.of("bert")
    if file.companion:
        return Vocabulary(splitter=splitter, model=model)
    unknown = file.config.roles(BERT.roles).get("unk", BERT.roles["unk"]).content
    if unknown not in ids:
        raise BpeVizError(f"It has no unknown token {unknown}.")
    named = sorted({*BERT_SPECIALS, unknown}.intersection(ids), key=ids.__getitem__)
    return Vocabulary(
        specials=tuple(Special(text, ids[text], text == unknown) for text in named),
        normalizer=Normalizers((_normalizer(file, list(ids)),)),
        splitter=splitter,
        model=model,
        template=bert_template(ids),
        decoder=decoder_of({"type": "WordPiece", "prefix": "##", "cleanup": True}),
    )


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
    if model.kind != "wordpiece":
        raise CannotExport(f"It holds WordPiece only, and this is {model.title}.")
    names = {id: data.decode() for id, data in snapshot.ordinary().items()}
    names |= {special.id: special.text for special in snapshot.specials}
    lines, longest = list(ids_by_name(names)), model.options["longest_word"]
    if (model.prefix, longest, names.get(snapshot.unknown)) != ("##", 100, "[UNK]"):
        raise CannotExport("It implies ##, [UNK] and words of up to 100 characters.")
    if max(names) >= len(names) or any(map(_UNFIT_FOR_A_LINE.search, lines)):
        raise CannotExport("It needs ids without gaps, and tokens that can each stand on a line.")
    splits = {"bert": "BertPreTokenizer", "whitespace": "WhitespaceSplit"}
    if vocabulary.splitter.name not in splits:
        raise CannotExport("It goes with a split at whitespace, or with BERT's.")
    loader = _LOADER.format(
        normalizer=_normalizer_source(vocabulary),
        split=splits[str(vocabulary.splitter.name)],
        specials=python_literal([special.text for special in snapshot.specials if special.matched]),
    )
    text = "".join(f"{line}\n" for line in lines)
    return Export(text.encode(), loader + COMPILE, lacking=companion.stages_of(snapshot))


FORMAT = Format(
    name="bert",
    title="BERT vocab.txt",
    purpose="One WordPiece token a line, as BERT and its relatives read it.",
    filename="vocab.txt",
    holds=frozenset({Feature.CHARACTERS, Feature.WORDPIECE, Feature.NORMALIZER}),
    refusals={Feature.BYTES: "It holds WordPiece only, and this is BPE."},
    stores_split=False,
    library=TOKENIZERS,
    needs_its_name=True,
    main_files=("vocab.txt",),
    signature=rb"(?:\[\w+\]\r?\n)*\[UNK\]\r?\n(?:\S+\r?\n)",
    write=write,
    recognise=recognise,
    read=read,
)
