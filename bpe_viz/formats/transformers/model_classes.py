"""transformers' tokenizer classes. Each builds its own stages around a folder's vocabulary."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.splitting import KNOWN_PATTERNS, SPACE_MARK
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.added_tokens import AddedToken
from bpe_viz.formats.common.config import MODEL, SETTINGS, Config
from bpe_viz.formats.huggingface.stage_export import (
    Component,
    mark_decoders,
    marker_decoders,
    replacing,
    splitting,
)


class ClassStages(NamedTuple):
    """A class's stages, in the form in which tokenizer.json lists them."""

    normalizers: list[Component]
    splits: list[Component]
    decoders: list[Component]


@dataclass(frozen=True, kw_only=True)
class ModelClass:
    name: str
    model: Component  # its options in tokenizer.json, without the vocabulary
    stages: Callable[[Config], ClassStages]
    roles: Mapping[str, AddedToken]  # where the settings name none
    # What goes around one text, and around two: roles, and A and B for the texts. After a `|`,
    # tokens belong to the second segment.
    layouts: tuple[str, str] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # defaults that an export must state


def _roles(**texts: str) -> dict[str, AddedToken]:
    return {role: AddedToken(text) for role, text in texts.items()}


def _byte_level(config: Config, use_regex: bool = True) -> Component:
    options = {"add_prefix_space": config.flag("add_prefix_space", False), "use_regex": use_regex}
    return {"type": "ByteLevel", "trim_offsets": True, **options}


def metaspace(scheme: str, split: bool) -> Component:
    options = {"replacement": SPACE_MARK, "prepend_scheme": scheme, "split": split}
    return {"type": "Metaspace", **options}


def _gpt2(config: Config) -> ClassStages:
    return ClassStages([], [_byte_level(config)], [_byte_level(config)])


def _neox(config: Config) -> ClassStages:
    return _gpt2(config)._replace(normalizers=[{"type": "NFC"}])


def _qwen2(config: Config) -> ClassStages:
    splits = [splitting(KNOWN_PATTERNS["qwen"]), _byte_level(config, use_regex=False)]
    return _neox(config)._replace(splits=splits)


def _clip(config: Config) -> ClassStages:
    words = (
        r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d"
        r"|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
    )
    return ClassStages(
        [{"type": "NFC"}, replacing({"Regex": r"\s+"}, " "), {"type": "Lowercase"}],
        [splitting(words, "Removed", invert=True), _byte_level(Config())],
        [_byte_level(config), *marker_decoders("</w>")],
    )


def _llama(config: Config) -> ClassStages:
    prefix = config.flag("add_prefix_space", True)
    scheme = "never" if not prefix else "always" if config.flag("legacy", False) else "first"
    return ClassStages([], [metaspace(scheme, split=False)], mark_decoders(True, strips=prefix))


def _gemma(config: Config) -> ClassStages:
    at_spaces = splitting(" ", "MergedWithPrevious") | {"pattern": {"String": " "}}
    marking = replacing({"String": " "}, SPACE_MARK)
    return ClassStages([marking], [at_spaces], mark_decoders(True, strips=False))


def _bert(config: Config) -> ClassStages:
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config.flag("tokenize_chinese_chars", True),
        "strip_accents": optional(config.options, "strip_accents", bool),
        "lowercase": config.flag("do_lower_case", True),
    }
    decoder = {"type": "WordPiece", "prefix": "##", "cleanup": True}
    return ClassStages([normalizer], [{"type": "BertPreTokenizer"}], [decoder])


def _t5(config: Config, prefix: bool = True) -> ClassStages:
    """Return T5's stages. The table of replacements is the file's own."""
    marking = metaspace("always" if prefix else "never", split=True)
    return ClassStages([{"type": "Precompiled"}], [{"type": "WhitespaceSplit"}, marking], [marking])


_END = "<|endoftext|>"
_MARKED_BPE = {"type": "BPE", "fuse_unk": True, "byte_fallback": True}
_SEPARATED = ("cls A sep", "cls A sep sep B sep")
_ROBERTA_ROLES = _roles(
    bos="<s>", eos="</s>", sep="</s>", cls="<s>", unk="<unk>", pad="<pad>", mask="<mask>"
)
_NO_SEGMENTS = {"model_input_names": ["input_ids", "attention_mask"]}

GPT2 = ModelClass(
    name="GPT2", model={"type": "BPE"}, stages=_gpt2, roles=_roles(bos=_END, eos=_END, unk=_END)
)
QWEN2 = replace(GPT2, name="Qwen2", stages=_qwen2, roles=_roles(eos=_END, unk=_END, pad=_END))
ROBERTA = replace(GPT2, name="Roberta", roles=_ROBERTA_ROLES, layouts=_SEPARATED)
WHISPER = replace(GPT2, name="Whisper")
NEOX = replace(
    GPT2,
    name="GPTNeoX",
    stages=_neox,
    roles=_roles(bos=_END, eos=_END, unk=_END, pad="<|padding|>"),
    layouts=("A", "A | B"),
)
CLIP = ModelClass(
    name="CLIP",
    model={"type": "BPE", "end_of_word_suffix": "</w>", "unk_token": None},
    stages=_clip,
    roles=_roles(bos="<|startoftext|>", eos=_END, unk=_END, pad=_END),
    layouts=("bos A eos", "bos A eos eos B eos"),
)
LLAMA = ModelClass(
    name="Llama",
    model=_MARKED_BPE,
    stages=_llama,
    roles=_roles(bos="<s>", eos="</s>", unk="<unk>"),
    settings={"padding_side": "left"},
)
GEMMA = replace(
    LLAMA,
    name="Gemma",
    model=_MARKED_BPE | {"unk_token": None},
    stages=_gemma,
    roles=_roles(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>", mask="<mask>"),
)
BERT = ModelClass(
    name="Bert",
    model={
        "type": "WordPiece",
        "unk_token": None,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
    stages=_bert,
    roles=_roles(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]"),
    layouts=("cls A sep", "cls A sep | B sep"),
)
MPNET = replace(
    BERT,
    name="MPNet",
    roles=_ROBERTA_ROLES | _roles(unk="[UNK]"),
    layouts=_SEPARATED,
    settings=_NO_SEGMENTS,
)
T5 = ModelClass(
    name="T5",
    model={"type": "Unigram", "unk_id": 2},
    stages=_t5,
    roles=_roles(eos="</s>", unk="<unk>", pad="<pad>"),
    layouts=("A eos", "A eos B eos"),
)
XLM_R = ModelClass(
    name="XLMRoberta",
    model={"type": "Unigram", "unk_id": 3},
    stages=lambda config: _t5(config, config.flag("add_prefix_space", True)),
    roles=_ROBERTA_ROLES,
    layouts=("bos A eos", "bos A eos eos B eos"),
)

_CLASSES = {
    **{
        each.name: each
        for each in (
            GPT2,
            QWEN2,
            ROBERTA,
            WHISPER,
            NEOX,
            CLIP,
            LLAMA,
            GEMMA,
            BERT,
            MPNET,
            T5,
            XLM_R,
        )
    },
    **dict.fromkeys(("Bart", "Longformer", "LED", "Mvp"), ROBERTA),
    **dict.fromkeys(("Electra", "MobileBert", "SqueezeBert", "Lxmert"), BERT),
    "DistilBert": replace(BERT, settings=_NO_SEGMENTS),
}
_GENERIC = ("PreTrained", "TokenizersBackend", "PythonBackend", "Bloom")

# The class of each `model_type`, for a folder whose settings name none.
_TYPES = {
    "GPT2": "gpt2 gpt_neo gptj opt phi codegen starcoder2 dbrx blip-2 instructblip emu3 jais2",
    "Qwen2": "qwen2 qwen2_moe qwen2_vl qwen2_5_vl qwen2_5_omni qwen2_audio qwen3 qwen3_moe "
    "qwen3_next qwen3_vl qwen3_vl_moe qwen3_omni_moe internvl ovis2",
    "Roberta": "roberta roberta-prelayernorm bart longformer led mvp clap data2vec-text ibert lilt",
    "Whisper": "whisper",
    "GPTNeoX": "gpt_neox mamba mamba2 falcon_mamba mpt olmo olmoe rwkv xlstm",
    "CLIP": "clip clipseg owlvit owlv2 xclip groupvit",
    "Llama": "idefics idefics2",
    "Gemma": "gemma gemma2 gemma3 gemma3_text gemma3n gemma3n_text recurrent_gemma t5gemma",
    "Bert": "bert distilbert electra convbert ernie mobilebert squeezebert lxmert megatron-bert "
    "nomic_bert layoutlm blip chinese_clip git vilt visual_bert bark",
    "MPNet": "mpnet",
    "T5": "t5 mt5 switch_transformers musicgen",
    "XLMRoberta": "xlm-roberta xmod trocr gte jina_embeddings_v3",
    "PreTrained": "llama bloom falcon",
}
# For these types, transformers does not believe the class that the settings name.
_OVERRULING_TYPES = {
    "Qwen2": "qwen2",
    "GPT2": "hyperclovax_vision_v2",
    "Qwen3_5": "qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen4_exp",
    "Siglip2": "siglip2",
    "PreTrained": """
        EvollaModel arctic aria beam bigbird_pegasus canary chatlm cohere_asr ernie4_5 ernie4_5_moe
        flex_olmo fuyu glm glm4 glm4_moe glm4_moe_lite glm4v glm4v_moe glm_image glmasr got_ocr2
        gpt_bigcode gradium_phonon_tts granite granitemoe granitemoehybrid granitemoeshared
        h2ovl_chat hyperclovax hyperclovax_vlm internlm2 internlm3 iquestcoder jamba kimi_k25
        kimi_linear kosmos-2 llava llava_next mimo_v2_flash minicpm3 minicpm_ocr minicpmv
        minicpmv4_6 minicpmv4_7 minimax_m2 ministral ministral3 mistral mistral3 mistral_large4
        mixtral modernbert modernbert-decoder molmo molmo2 nemo_speechlm nemotron nvfp4
        nystromformer olmo2 olmo3 olmo_hybrid omniasr opencua openvla paddleocr_vl pegasus_x
        persimmon phi3 phi3_v phimoe pix2struct pixtral pocket_tts smolvlm stablelm step3_vl umt5
        vipllava voxtral voxtral_realtime xlm-roberta-xl""",
}
_UNFOLLOWED_KEYS = ("fix_mistral_regex", "fast_tokenizer_files", "gguf_file", "init_inputs")


class CannotFollow(BpeVizError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Its ids in transformers depend on {what}, which bpe-viz cannot follow. To get the "
            "ids of one of its files by itself, name that file, such as tokenizer.json."
        )


def _class_for(model_type: str, table: Mapping[str, str]) -> str | None:
    return next((name for name, types in table.items() if model_type in types.split()), None)


def class_of(config: Config) -> ModelClass | None:
    """Return the class that AutoTokenizer picks, or None for the generic one without stages."""
    options, model_type = config.options, config.model.get("model_type", "")
    code = options.get("auto_map")
    if code and (isinstance(code, list) or "AutoTokenizer" in take(options, "auto_map", dict)):
        raise CannotFollow(f"the code that auto_map names in {SETTINGS}")
    if key := next((key for key in _UNFOLLOWED_KEYS if options.get(key)), None):
        raise CannotFollow(f"{key} in {SETTINGS}")
    named = take(options, "tokenizer_class", str, "") or config.model.get("tokenizer_class", "")
    name = (
        _class_for(model_type, _OVERRULING_TYPES)
        or named.removesuffix("Fast").removesuffix("Tokenizer")
        or _class_for(model_type, _TYPES)
    )
    if not name and model_type:
        raise CannotFollow(f"the class of the model_type {model_type!r} in {MODEL}")
    if not name or name in _GENERIC:
        return None
    if name not in _CLASSES:
        raise CannotFollow(f"the class {name}Tokenizer")
    return _CLASSES[name]
