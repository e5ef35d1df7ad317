"""Whisper's special tokens, which its files leave to its code."""

from collections.abc import Mapping
from typing import Any

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.structs import optional, take

START = "<|startoftranscript|>"
# In the order of their tokens: each language's code, and its names.
_LANGUAGES = """\
en:english zh:chinese,mandarin de:german es:spanish,castilian ru:russian ko:korean fr:french
ja:japanese pt:portuguese tr:turkish pl:polish ca:catalan,valencian nl:dutch,flemish ar:arabic
sv:swedish it:italian id:indonesian hi:hindi fi:finnish vi:vietnamese he:hebrew uk:ukrainian
el:greek ms:malay cs:czech ro:romanian,moldavian,moldovan da:danish hu:hungarian ta:tamil
no:norwegian th:thai ur:urdu hr:croatian bg:bulgarian lt:lithuanian la:latin mi:maori ml:malayalam
cy:welsh sk:slovak te:telugu fa:persian lv:latvian bn:bengali sr:serbian az:azerbaijani
sl:slovenian kn:kannada et:estonian mk:macedonian br:breton eu:basque is:icelandic hy:armenian
ne:nepali mn:mongolian bs:bosnian kk:kazakh sq:albanian sw:swahili gl:galician mr:marathi
pa:punjabi,panjabi si:sinhala,sinhalese km:khmer sn:shona yo:yoruba so:somali af:afrikaans
oc:occitan ka:georgian be:belarusian tg:tajik sd:sindhi gu:gujarati am:amharic yi:yiddish lo:lao
uz:uzbek fo:faroese ht:haitian,haitian_creole ps:pashto,pushto tk:turkmen nn:nynorsk mt:maltese
sa:sanskrit lb:luxembourgish,letzeburgesch my:myanmar,burmese bo:tibetan tl:tagalog mg:malagasy
as:assamese tt:tatar haw:hawaiian ln:lingala ha:hausa ba:bashkir jw:javanese su:sundanese
yue:cantonese"""
_NAMES = [entry.replace(":", ",").replace("_", " ").split(",") for entry in _LANGUAGES.split()]


def special_names() -> list[str]:
    """Return the tokens' names without brackets. Only large-v3 has Cantonese, so it is left out."""
    tasks = ("translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps")
    times = (f"{fiftieths / 50:.2f}" for fiftieths in range(1501))
    return ["endoftext", START[2:-2], *(names[0] for names in _NAMES[:-1]), *tasks, *times]


def prompt(options: Mapping[str, Any], ids: Mapping[str, int]) -> list[int]:
    """Return the ids that go before a text, for the language and task that the settings name."""
    try:
        found = [ids[START]]
        if language := optional(options, "language", str):
            place = next((at for at, names in enumerate(_NAMES) if language.lower() in names), None)
            if place is None:
                raise BpeVizError(f"Whisper has no language {language!r}.")
            found.append(ids[START] + 1 + place)
        if task := optional(options, "task", str):
            found.append(ids[f"<|{task}|>"])
        if not take(options, "predict_timestamps", bool, False):
            found.append(ids["<|notimestamps|>"])
    except KeyError as error:
        raise BpeVizError(f"WhisperTokenizer needs the token {error.args[0]}.") from None
    return found
