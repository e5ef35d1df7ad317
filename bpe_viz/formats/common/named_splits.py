r"""The splits that llama.cpp knows by name. A GGUF file stores only the name.

Each pattern says what llama.cpp does, which is not always what the model's makers wrote. Its regex
engine cannot tell upper from lower case beyond ASCII, for one, and it hides other whitespace than
ASCII's from a range such as [\u0800-\u4e00].
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.text.normalizers import Lowercase, Prepend, Replace
from bpe_viz.core.text.normalizing import Normalizer
from bpe_viz.core.text.splitting import (
    ASCII_CONTRACTION,
    DIGIT,
    DIGITS,
    KNOWN_PATTERNS,
    SPACE_MARK,
    SplitRule,
    Splitter,
)


@dataclass(frozen=True)
class NamedSplit:
    """A split, and the other habits that llama.cpp ties to its name."""

    splitter: Splitter
    whole_words: bool = False  # a word that is a token skips the merges
    adds_bos: bool = False  # unless the file says otherwise
    alphabet: str = "bytes"
    normalizers: tuple[Normalizer, ...] = ()
    has_unknown: bool = False  # an unseen character becomes the unknown token, and is not dropped


def _chain(*patterns: str) -> NamedSplit:
    return NamedSplit(Splitter(tuple(map(SplitRule, patterns))))


def _whole(split: NamedSplit, adds_bos: bool = False) -> NamedSplit:
    return replace(split, whole_words=True, adds_bos=adds_bos)


_GPT2, _LLAMA3, _QWEN = (KNOWN_PATTERNS[name] for name in ("gpt2", "llama3-ascii", "qwen-ascii"))
_CONTRACTION = ASCII_CONTRACTION
_PREFIX = r"[^\r\n\p{L}\p{N}]?"
_WORD = _PREFIX + r"\p{L}+"
_OTHER = r" ?[^\s\p{L}\p{N}]+"
_OTHER_LINE, _OTHER_PATH = _OTHER + r"[\r\n]*", _OTHER + r"[\r\n/]*"
_SIGNS = r" ?[\p{P}\p{S}]+"
_SPACES = r"\s+(?!\S)|\s+"
_LINE_END, _WHITESPACE = rf"\s*[\r\n]|{_SPACES}", rf"\s*[\r\n]+|{_SPACES}"
_HALVED_SPACES = "|".join(rf"\s{{{1 << power}}}(?!\S)" for power in range(9, 1, -1))
_LINES = r"[^\n]+|\n+"

_UPPER, _LOWER = r"(?:(?![a-z])[\p{L}\p{M}])", r"(?:(?![A-Z])[\p{L}\p{M}])"
_BY_CASE = f"{_PREFIX}(?:{_UPPER}*{_LOWER}+|{_UPPER}+{_LOWER}*)"
_ANY_CASE = rf"{_PREFIX}[\p{{L}}\p{{M}}]+"
_SUFFIX = f"(?:{_CONTRACTION})?"
_AFTER_A_SIGN = r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"
_BLOOM = " ?[^(\\s|.,!?…。，、।۔،)]+"

_THREE = r"\p{N}{1,3}"
_THREE_FROM_RIGHT = _THREE + r"(?=(?:\p{N}{3})*(?!\p{N}))"
_THOUSANDS = rf"\P{{N}}*+{_THREE_FROM_RIGHT}|\P{{N}}+"
_ASCII_THOUSAND = "[0-9]{3}(?=(?:[0-9]{3})*(?![0-9]))"

_KANA_AND_HAN = r"[\u4e00-\u9fa5\u3040-\u30ff]+"
_BEYOND_ARABIC = r"(?:(?!\s)[\u0800-\u9fa5\uac00-\ud7ff])+"
_HAN = (
    r"[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ebef"
    r"\U0002f800-\U0002fa1f]"
)
_YOUTU_SCRIPTS = (
    r"[\uac00-\ud7a3\u3131-\u318e]+|[\uff01\u2026\u201c\u201d\u2018\u2019\u2014\uff1a\uff1b\uff0c"
    r"\u3001-\u303f\ufe30-\ufe4f]+|[\u3105-\u312f]+|[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+"
)
_AFMOE_SCRIPTS = (
    r"[\u4e00-\u9fff\u3400-\u4dbf\u8c48-\ufaff\u3040-\u309f\u30a0-\u30ff\uff65-\uff9f\u2f00-\u2fdf"
    r"\u0e40-\u0e7f\u0e80-\u0eff\u1780-\u17ff\u1000-\u109f\uaa60-\uaa7f\ua9e0-\ua9ff\uac00-\ud7af"
    r"\u1100-\u11ff]+"
)
_CASED_LETTERS = (
    r"A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af"
    r"\u0370-\u0373\u0376\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-"
    r"\u03f5\u03f7-\u0481\u048a-\u052f\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-"
    r"\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-"
    r"\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d\u1f80-\u1fb4\u1fb6-\u1fbc"
    r"\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ff4\u1ff6-"
    r"\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128\u212a-\u212d\u212f-"
    r"\u2134\u2139\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4\u2ceb-"
    r"\u2cee\u2cf2\u2cf3\ua640-\ua66d\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-"
    r"\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a\uff41-\uff5a\U00010400-\U0001044f\U000104b0-"
    r"\U000104d3\U000104d8-\U000104fb\U00010c80-\U00010cb2\U00010cc0-\U00010cf2\U000118a0-"
    r"\U000118df\U0001e900-\U0001e943"
)

_GPT4O = _chain(f"{_BY_CASE}{_SUFFIX}|{_THREE}|{_OTHER_PATH}|{_WHITESPACE}")
_TEKKEN = _whole(_chain(f"{_BY_CASE}|{DIGIT}|{_OTHER_PATH}|{_WHITESPACE}"), adds_bos=True)
# llama.cpp gives each letter one lower-case letter, where Unicode gives İ two.
LOWERCASE = Replace("İ", "i"), Lowercase()
_MARKS = Replace(" ", SPACE_MARK)
_MARKED_LINES = replace(_chain(_LINES), alphabet="chars", normalizers=(_MARKS,))

_BY_NAMES = {
    "gpt-2 phi-2 mpt olmo jais trillion granite-docling gigachat a.x-4.0 mellum modern-bert "
    "exaone4 roberta-bpe jina-es jina-de jina-v1-en jina-v2-es jina-v2-de jina-v2-code": _chain(
        _GPT2
    ),
    "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2": _chain(DIGIT, _GPT2),
    "llama-bpe llama3 llama-v3 falcon3 falcon-h1 midm-2.0 jina-v5-nano lfm2": _whole(
        _chain(_LLAMA3), adds_bos=True
    ),
    "dbrx smaug-bpe chatglm-bpe": _chain(_LLAMA3),
    "glm4 glm5": _whole(_chain(_LLAMA3)),
    "qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge stablelm2 megrez hunyuan solar-open grok-2": (
        _chain(_QWEN)
    ),
    "qwen35": _chain(
        rf"{_CONTRACTION}|{_ANY_CASE}|{DIGIT}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{_WHITESPACE}"
    ),
    "laguna": _chain(_LINES, _QWEN),
    "ufakzeka": _chain(f"{_WORD}|{DIGIT}|{_OTHER_LINE}|{_WHITESPACE}"),
    "seed-coder": _chain(f"{_CONTRACTION}|{_WORD}|{DIGIT}|{_OTHER}|{_WHITESPACE}"),
    "bailingmoe bailingmoe2 llada-moe": _chain(
        f"{_CONTRACTION}|{_WORD}|{DIGIT}|{_OTHER_LINE}|{_LINE_END}"
    ),
    "minicpm5": _whole(_chain(_THREE, _LLAMA3)),
    "jais-2": _chain(
        rf"{_CONTRACTION}|{_WORD}|{_THREE}|{_OTHER_LINE}|\s*[\r\n]+|{_HALVED_SPACES}"
        r"|\s{1,2}(?!\S)|\s"
    ),
    "k2-horizon": _chain(
        rf"{_CONTRACTION}|'ſ|{_PREFIX}[\p{{L}}\p{{M}}\u200c\u200d]+|{_THREE}|{_OTHER_LINE}"
        f"|{_WHITESPACE}"
    ),
    "exaone-moe": _chain(
        rf"{_CONTRACTION}|{_PREFIX}\p{{L}}\p{{M}}*(?: ?\p{{L}}\p{{M}}*)*|{DIGIT}|{_OTHER}[\r\n/]?"
        f"|{_LINE_END}"
    ),
    "kimi-k2": _chain(
        rf"{_HAN}+|{_PREFIX}(?:(?!{_HAN})\p{{L}})+{_SUFFIX}|{_THREE}|{_OTHER_LINE}|{_WHITESPACE}"
    ),
    "gpt-4o llama4 kanana2 talkie minimax-m2": _GPT4O,
    "inkling2 granite-embed-multi-97m": _whole(_GPT4O),
    "tekken pixtral": _TEKKEN,
    "tekken-num3": _whole(
        _chain(rf"{_BY_CASE}|{_THREE_FROM_RIGHT}|{_OTHER_PATH}|{_WHITESPACE}"), adds_bos=True
    ),
    "nemotron-3.5-embed": replace(
        _TEKKEN, normalizers=(Replace("[\u200c", "["), Replace("<\u200c", "<"))
    ),
    "tiny_aya cohere2moe": _chain(
        _THOUSANDS, f"{_ANY_CASE}{_SUFFIX}|{_THREE}|{_OTHER_PATH}|{_WHITESPACE}"
    ),
    "youtu": _whole(
        _chain(_YOUTU_SCRIPTS, f"{_ANY_CASE}{_SUFFIX}|{DIGIT}|{_OTHER_PATH}|{_WHITESPACE}")
    ),
    "flint": _chain(_THREE, _KANA_AND_HAN, rf"{_ANY_CASE}{_SUFFIX}|{_SIGNS}[\r\n]*|{_WHITESPACE}"),
    "deepseek-v3 hunyuan-dense joyai-llm hy_v4": _chain(
        _THREE, _KANA_AND_HAN, rf"{_AFTER_A_SIGN}|{_SIGNS}[\r\n]*|{_WHITESPACE}"
    ),
    "spark2_5": _chain(_THREE, _KANA_AND_HAN, rf"{_AFTER_A_SIGN}|{_SIGNS}|[\r\n]|{_SPACES}", DIGIT),
    "afmoe": _chain(_THOUSANDS, _AFMOE_SCRIPTS, rf"{_AFTER_A_SIGN}|{_SIGNS}[\r\n]*|{_WHITESPACE}"),
    "deepseek-llm": _chain(
        r"[\r\n]",
        rf"\s?[{_CASED_LETTERS}]+",
        r"\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3001\u3002]+",
        r"\s+(?![\s\S])",
        _BEYOND_ARABIC,
        DIGITS,
    ),
    "deepseek-coder": _chain(r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _BEYOND_ARABIC, DIGIT),
    "falcon": _chain(r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}"),
    "default": _chain(r"[\p{P}$+<=>^~|]+", _GPT2, DIGITS, "[0-9]{3}"),
    "bloom poro-chat gpt3-finnish": _chain(_BLOOM),
    "viking": _chain(_BLOOM, DIGIT),
    "chameleon": replace(
        _chain(
            "<sentinel:[0-9]+>",
            "IMGIMG[A-I]{1,4}Z",
            r"[\t\n]| {4}| {2}",
            DIGIT,
            r"[\p{P}!-/:-@\[-`{-~]",
            _GPT2,
        ),
        adds_bos=True,
    ),
    "superbpe": _chain(DIGITS, rf"{_ASCII_THOUSAND}(?:(?!{_ASCII_THOUSAND})[\s\S])*"),
    "zonos3": _chain(rf"{_THREE}| ?[^\s\p{{L}}\p{{N}}]{{2,}}[\r\n/]*| +(?!\S)"),
    "gemma4 granite-embed-multi-311m sarvam-moe domyn-small": _MARKED_LINES,
    # Each line that is not empty starts with one mark.
    "mmbert": replace(
        _chain(_LINES, KNOWN_PATTERNS["marks"]),
        alphabet="chars",
        normalizers=(
            _MARKS,
            Replace(r"\n(?=[^\n▁])", "\n▁", is_regex=True),
            Prepend(SPACE_MARK),
            Replace(r"\A▁(?=[\n▁])", "", is_regex=True),
        ),
    ),
    "soprano": replace(
        _chain(DIGIT, r"\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+"),
        alphabet="chars",
        normalizers=(Lowercase(), Replace(r"\s+", " ", is_regex=True)),
        has_unknown=True,
    ),
    "whitespace": NamedSplit(Splitter.of("whitespace"), alphabet="chars"),
}
NAMED_SPLITS = {name: split for names, split in _BY_NAMES.items() for name in names.split()}


def named_split(name: str, others: Iterable[str]) -> NamedSplit:
    """Find a split by llama.cpp's name. An error lists the `others` that could be given too."""
    if name not in NAMED_SPLITS:
        raise SettingsError(
            "split",
            f"Unknown split {name!r}: choose from {', '.join(others)}, or from llama.cpp's names: "
            f"{', '.join(sorted(NAMED_SPLITS))}.",
        )
    return NAMED_SPLITS[name]
