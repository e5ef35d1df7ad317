"""Random tokenizer files, drawn from a seed, to compare us with the libraries on."""

import base64
import io
import json
import os
from functools import cache

import sentencepiece

from bpe_viz import Settings, train
from bpe_viz.core.text.charsmap import nmt_nfkc_table
from bpe_viz.core.text.spelling import BYTE_NAMES, to_gpt2
from tests.support.data import PROSE

# Each test draws this many, or a share of them.
DRAWS = int(os.environ.get("BPE_VIZ_EXAMPLES", 150))
CORPUS = PROSE[:2500] + " The Cat's café 12 123 <b> [x] 中文 привет  a   b\n\n" * 3
NAMES = ("<s>", "</s>", "<unk>", "<pad>", "<mask>", "<|endoftext|>", "[UNK]", "[CLS]", "[SEP]")
ADDED = (*NAMES, "<e>", "<e>x", "the", "Cat", "ing", " a", "  ", "é", "\n", "[E1]")
_PARTS = (
    *ADDED,
    *"   \n\t.,'-abstI1İ中水🦊▁é\u0301Ａﬁ\xa0\u200b",
    *(" the", " cat", "Cats", "CAT", "123", "'s", " do", " not", "##s", "<0x41>", "＜/s＞", "<E>"),
    *("<extra_id_0>", "<extra_id_2>", "[MASK]", "<|startoftext|>", "привет", "\r\n", "ｶﾞ"),
)


def texts(draw, count=40):
    return ["".join(draw.choices(_PARTS, k=draw.randrange(1, 9))) for _ in range(count)]


def step(kind, **options):
    return {"type": kind, **options}


def sequence(steps, key):
    return step("Sequence", **{key: steps}) if steps[1:] else next(iter(steps), None)


def replacing(content, **pattern):
    return step("Replace", pattern=pattern, content=content)


def byte_level(prefix=False, use_regex=True):
    return step("ByteLevel", add_prefix_space=prefix, trim_offsets=True, use_regex=use_regex)


def metaspace(scheme="always", split=True):
    return step("Metaspace", replacement="▁", prepend_scheme=scheme, split=split)


def bert_normalizer(lowercase):
    options = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
    return step("BertNormalizer", lowercase=lowercase, **options)


def table():
    return step("Precompiled", precompiled_charsmap=base64.b64encode(nmt_nfkc_table()).decode())


@cache
def _tokens(kind):
    """The tokens of a small training, without special ones, and its merges."""
    settings = {
        "bytes": Settings(split="none", merges=150),
        "marks": Settings.preset("llama2", merges=150, byte_fallback=False, coverage=1.0),
        "wordpiece": Settings.preset("wordpiece", score="count", merges=150),
        "unigram": Settings.preset("unigram", merges=150),
    }[kind]
    tokenizer, spell = (
        train(CORPUS, settings).tokenizer(),
        to_gpt2 if kind == "bytes" else bytes.decode,
    )
    ids = (id for id in range(tokenizer.vocab_size) if id not in tokenizer.specials.values())
    return [spell(tokenizer.token(id)) for id in ids], [
        list(map(spell, m)) for m in tokenizer.merges
    ]


def model(draw, kind, first=("<pad>", "</s>", "<s>", "<unk>")):
    tokens, merges = _tokens(kind)
    extra = ("[UNK]", *draw.sample(NAMES, 3))
    fallback = kind in ("marks", "unigram") and draw.random() < 0.4
    names = list(dict.fromkeys([*first, *extra, *(BYTE_NAMES if fallback else ()), *tokens]))
    ids = {name: id for id, name in enumerate(names)}
    if kind == "unigram":
        scored = [[name, -draw.uniform(1, 12) if name in tokens else 0.0] for name in names]
        return step("Unigram", vocab=scored, unk_id=ids["<unk>"], byte_fallback=fallback)
    if kind == "wordpiece":
        options = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
        return step("WordPiece", vocab=ids, unk_token="[UNK]", **options)
    return step(
        "BPE",
        vocab=ids,
        merges=merges,
        unk_token=draw.choice([None, "<unk>"]),
        fuse_unk=draw.random() < 0.5,
        byte_fallback=fallback,
        ignore_merges=draw.random() < 0.2,
    )


def flags(draw):
    chances = {"lstrip": 0.2, "rstrip": 0.2, "normalized": 0.3, "special": 0.7, "single_word": 0}
    return {flag: draw.random() < chance for flag, chance in chances.items()}


def added_tokens(draw, model):
    vocab = model["vocab"]
    ids = vocab if isinstance(vocab, dict) else {name: id for id, (name, _) in enumerate(vocab)}
    new_ids = iter(range(len(ids), len(ids) + len(ADDED)))
    return [
        {"id": ids[text] if text in ids else next(new_ids), "content": text, **flags(draw)}
        for text in draw.sample(ADDED, draw.randrange(6))
    ]


def document(model, normalizers, splits, decoders, added, post_processor=None):
    return {
        "version": "1.0",
        "added_tokens": added,
        "normalizer": sequence(normalizers, "normalizers"),
        "pre_tokenizer": sequence(splits, "pretokenizers"),
        "post_processor": post_processor,
        "decoder": sequence(decoders, "decoders"),
        "model": model,
    }


def tokenizer_json(draw):
    kind = draw.choice(["bytes", "marks", "wordpiece", "unigram"])
    normalizers = [
        *map(step, ("NFC", "NFKC", "NFD", "Lowercase", "StripAccents", "Nmt")),
        step("Strip", strip_left=True, strip_right=draw.random() < 0.5),
        step("Prepend", prepend="▁"),
        replacing(" ", Regex=" {2,}"),
        replacing("", String="."),
        replacing("t", String="the"),
        bert_normalizer(draw.random() < 0.5),
        table(),
    ]
    behavior = draw.choice(["Isolated", "Removed", "MergedWithNext", "MergedWithPrevious"])
    pattern = draw.choice([r"\s+", r"\p{L}+", r"[\p{L}&&[^\p{Han}]]+", "(?i:[a-h])+", r"\d{1,2}"])
    cuts = [
        *map(step, ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")),
        step("Digits", individual_digits=draw.random() < 0.5),
        step("Punctuation", behavior=behavior),
        step("Split", pattern={"Regex": pattern}, behavior=behavior, invert=False),
    ]
    splits = draw.sample(cuts, draw.choice([0, 0, 1, 2]))
    marking = metaspace(draw.choice(["always", "first", "never"]), draw.random() < 0.5)
    if kind == "bytes":
        splits.append(byte_level(not splits and draw.random() < 0.5, draw.random() < 0.7))
        decoders = [byte_level()]
    elif kind == "wordpiece":
        decoders = [step("WordPiece", prefix="##", cleanup=draw.random() < 0.7)]
    else:
        splits.insert(0, marking)
        strip = step("Strip", content=" ", start=1, stop=0)
        by_steps = [replacing(" ", String="▁"), step("ByteFallback"), step("Fuse"), strip]
        decoders = draw.choice([[marking], by_steps, by_steps[:2], []])
    made = model(draw, kind)
    chosen = draw.sample(normalizers, draw.choice([0, 1, 1, 2]))
    return document(made, chosen, splits, decoders, added_tokens(draw, made))


@cache
def _trained_model(options):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS.splitlines()),
        model_writer=written,
        hard_vocab_limit=False,
        minloglevel=2,
        num_threads=1,
        **json.loads(options),
    )
    return written.getvalue()


def sentencepiece_model(draw, **fixed):
    fallback = draw.random() < 0.4
    options = {
        "model_type": draw.choice(["bpe", "unigram"]),
        "vocab_size": 420 if fallback else 160,
        "byte_fallback": fallback,
        "normalization_rule_name": draw.choice(["identity", "identity", "identity", "nmt_nfkc"]),
        "add_dummy_prefix": draw.random() < 0.8,
        "remove_extra_whitespaces": draw.random() < 0.5,
        "user_defined_symbols": draw.choice([[], [], ["<e>"], ["<e>", "<e>x", "ing"]]),
        "control_symbols": draw.choice([[], ["[CLS]", "<mask>"]]),
        "split_by_whitespace": draw.random() < 0.8,
    }
    return _trained_model(json.dumps(options | fixed))


# Each class, its model_type, and the kind of its vocabulary.
CLASSES = (
    ("GPT2", "gpt2", "bytes"),
    ("Roberta", "roberta", "bytes"),
    ("Bart", "bart", "bytes"),
    ("Qwen2", "qwen2", "bytes"),
    ("GPTNeoX", "gpt_neox", "bytes"),
    ("Whisper", "whisper", "bytes"),
    ("Llama", "llama", "marks"),
    ("Llama", "mistral", "marks"),
    ("Gemma", "gemma", "marks"),
    ("Bert", "bert", "wordpiece"),
    ("DistilBert", "distilbert", "wordpiece"),
    ("MPNet", "mpnet", "wordpiece"),
    ("T5", "t5", "unigram"),
    ("XLMRoberta", "xlm-roberta", "unigram"),
)
_WHISPERS = ("<|startoftranscript|>", "<|en|>", "<|zh|>", "<|transcribe|>", "<|notimestamps|>")


def _settings(draw, name, added):
    def sometimes(chance, **choices):
        return {key: draw.choice(among) for key, among in choices.items() if draw.random() < chance}

    def token(text):
        return (
            text
            if draw.random() < 0.7
            else {"__type": "AddedToken", "content": text, **flags(draw)}
        )

    either = [True, False]
    settings = sometimes(
        0.25,
        **dict.fromkeys(("add_bos_token", "add_eos_token", "add_prefix_space", "legacy"), either),
        **dict.fromkeys(("do_lower_case", "strip_accents", "tokenize_chinese_chars"), either),
        bos_token=[token("<s>")],
        pad_token=[token("<pad>"), token("<e>")],
        mask_token=[token("<mask>")],
        image_token=["<e>x"],
        model_max_length=[512],
    )
    settings |= sometimes(0.1, split_special_tokens=[True])
    if name == "Whisper":
        settings |= sometimes(0.5, language=["zh", "English"], task=["transcribe"])
    if name == "T5":
        settings |= sometimes(0.7, extra_ids=[0, 3])
    listed = [draw.sample(ADDED, 2)]
    settings |= sometimes(0.2, extra_special_tokens=listed, additional_special_tokens=listed)
    if draw.random() < 0.5:
        table = {t["id"]: t | (flags(draw) if draw.random() < 0.3 else {}) for t in added}
        settings["added_tokens_decoder"] = {
            id: {key: value for key, value in entry.items() if key != "id"}
            for id, entry in table.items()
        }
    return settings


def _stages(draw, name, kind):
    """As the class would write them, so that it throws none away."""
    if kind == "bytes":
        return [], [byte_level(draw.random() < 0.3)], [byte_level()]
    if kind == "wordpiece":
        decoder = step("WordPiece", prefix="##", cleanup=True)
        return [bert_normalizer(draw.random() < 0.5)], [step("BertPreTokenizer")], [decoder]
    if kind == "unigram":
        return (
            draw.choice([[], [table(), replacing(" ", Regex=" {2,}")]]),
            [metaspace()],
            [metaspace()],
        )
    prefix = [] if name == "Gemma" else [step("Prepend", prepend="▁")]
    return [*prefix, replacing("▁", String=" ")], [], [step("Fuse")]


def model_folder(draw, folder):
    name, model_type, kind = draw.choice(CLASSES)
    first = ("<pad>", "</s>", "<unk>", "<s>") if name == "T5" else ("<pad>", "</s>", "<s>", "<unk>")
    made = model(draw, kind, (*first, *(_WHISPERS if name == "Whisper" else ())))
    added, files = added_tokens(draw, made), {}
    if is_complete := draw.random() < 0.5:
        processor = draw.choice([None, step("BertProcessing", cls=["<pad>", 0], sep=["</s>", 1])])
        files["tokenizer.json"] = document(made, *_stages(draw, name, kind), added, processor)
    elif kind == "bytes":
        files["vocab.json"] = made["vocab"]
        files["merges.txt"] = "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in made["merges"])
    elif kind == "wordpiece":
        files["vocab.txt"] = "".join(f"{token}\n" for token in made["vocab"])
    else:
        file = {"T5": "spiece.model", "XLMRoberta": "sentencepiece.bpe.model"}
        algorithm = "unigram" if kind == "unigram" else "bpe"
        files[file.get(name, "tokenizer.model")] = sentencepiece_model(draw, model_type=algorithm)
        added = [token for token in added if token["id"] >= len(made["vocab"])]
        added = [token | {"id": 1000 + at} for at, token in enumerate(added)]
    settings = _settings(draw, name, added)
    named = draw.choice(["class", "class", "type", "both", "generic"])
    if named == "generic" and is_complete:
        settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    elif named != "type" or name in ("Llama", "Gemma"):
        settings["tokenizer_class"] = f"{name}Tokenizer{draw.choice(['', 'Fast'])}"
    if named in ("type", "both"):
        files["config.json"] = {"model_type": model_type}
    files["tokenizer_config.json"] = settings
    if draw.random() < 0.3:
        files["added_tokens.json"] = {token["content"]: token["id"] for token in added}
    if draw.random() < 0.3:
        mask = {"content": "<mask>", "lstrip": True, "normalized": draw.random() < 0.5}
        files["special_tokens_map.json"] = {"mask_token": mask, "eos_token": "</s>"}
    folder.mkdir()
    for file, content in files.items():
        data = json.dumps(content) if isinstance(content, dict) else content
        (folder / file).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder
