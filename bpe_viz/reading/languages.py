"""What text in each language looks like, as far as telling its encoding needs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    encodings: tuple[str, ...]  # the commonest first
    letters: str  # those outside ASCII, in lower case, roughly from frequent to rare
    misspelt: str = ""  # a pattern for places where the language never has one of them
    is_latin: bool = True


_WESTERN = ("cp1252", "mac-roman", "cp850", "iso8859-15")
_CENTRAL = ("cp1250", "iso8859-2", "cp852")
_CONSONANT = "[bcdfghmnpqstvxz]"
_CARON_AMID_CONSONANTS = f"{_CONSONANT}č(?:{_CONSONANT}|r)"  # where è is at home
_BALTIC = ("cp1257", "iso8859-13", "iso8859-4")
_CYRILLIC = ("cp1251", "koi8-r", "cp866", "iso8859-5", "mac-cyrillic")

# Of two readings that fit alike, the earlier language's is taken.
LANGUAGES = {
    "French": Language(_WESTERN, "éàèêçôîùâûœïëü", r"[èêîô]\b|\bè[^r]|à\w|ù\w|[^o]ù|è[aeiouyí]"),
    "German": Language(_WESTERN, "üäößé"),
    "Spanish": Language(_WESTERN, "óíáéñúü", r"ñ(?![aeiouáéíóú])"),
    "Portuguese": Language(_WESTERN, "ãçéáíóêõúàâôü", r"õ[^e]|ã[^oes\W]|ê[aiou]"),
    "Italian": Language(_WESTERN, "èàùòéì", r"[èàùòì]\w"),
    "Catalan": Language(_WESTERN, "óéàíèòçúïü", r"è[aeiouí]"),
    "Dutch": Language(_WESTERN, "ëéïèóöü", r"(?<![aeiouë])[ëï]|è[aeiou]"),
    "Swedish and Finnish": Language(_WESTERN, "äöåé"),
    "Danish and Norwegian": Language(_WESTERN, "åøæé", r"[aeiouy]æ|æ[aeiou]|\w{3}æ\b"),
    "Icelandic": Language(_WESTERN, "ðáíþóæöúéý", r"\bð|þ\b"),
    "Estonian": Language(("cp1252", "cp1257"), "äõüöšž"),
    "Czech": Language(_CENTRAL, "íáěéřžčýšůúňťďó", _CARON_AMID_CONSONANTS),
    "Polish": Language(_CENTRAL, "łęąóżśćńź"),
    "Hungarian": Language(_CENTRAL, "áéóöőíüúű"),
    "Slovak": Language(_CENTRAL, "áíýčžéúšťľóňôäďĺŕ", rf"[ĺŕ]\b|\b[ĺŕ]|{_CARON_AMID_CONSONANTS}"),
    "Croatian and Slovene": Language(_CENTRAL, "čšžćđ", _CARON_AMID_CONSONANTS),
    "Romanian": Language(_CENTRAL, "ăîşţâ"),
    "Turkish": Language(("cp1254",), "ıüşçğöİâî", r"\bğ"),
    "Lithuanian": Language(_BALTIC, "šėųąžįūčę", _CARON_AMID_CONSONANTS),
    "Latvian": Language(_BALTIC, "āēīšūņļžķģč"),
    "Russian": Language(_CYRILLIC, "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфёъ", r"\b[ыьъ]", is_latin=False),
    "Ukrainian": Language(
        ("cp1251", "koi8-u"), "оанивітерсклудмпязьбгчйхцїжюєшщфґ", r"\bь", is_latin=False
    ),
    "Bulgarian": Language(("cp1251",), "аоеинтрсвлдкпмзяъугбчцжщйхшфюь", is_latin=False),
    "Serbian": Language(("cp1251",), "аиоенрстјудвкмплзгбшчцћњжљхђфџ", is_latin=False),
    "Greek": Language(
        ("cp1253", "iso8859-7"), "αοτενιρσπκμυςληίάέόγήδωύχθφώβξζψϊΐϋ", r"ς\w", is_latin=False
    ),
    "Hebrew": Language(("cp1255",), "יוהלתארמבנשעםדקחפכסןצגטזךףץ", r"[םןךףץ]\w", is_latin=False),
    "Arabic and Persian": Language(
        ("cp1256", "iso8859-6"), "اليمونرتبدهعةفسكقأحجشطصخإىزضذثغکپئءچگظآؤژ", r"ة\w", is_latin=False
    ),
    "Thai": Language(
        ("cp874",),
        "านรอกเ่ง้มัียลวดทสติะปบคหแพขจใไืุ็ชูโำึ์ถผศซณธษญภฉฟฝๆฐ๊๋ฮฤฏฎฒฬฑฆฯ",
        r"(?<![ก-๎])[ะ-ฺ็-๎]|[เ-ไ][^ก-ฮ]",
        is_latin=False,
    ),
}


@dataclass(frozen=True)
class Script:
    """A script with thousands of characters. Its standard keeps the everyday ones together."""

    encodings: tuple[str, ...]
    standard: str
    everyday: tuple[int, int]  # their first and last codes in the standard
    frequent: str  # a pattern for the few that fill much of any text


SCRIPTS = {
    "Simplified Chinese": Script(
        ("gb18030",),
        "gb2312",
        (0xB0A1, 0xD7F9),
        "[的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下]",
    ),
    "Traditional Chinese": Script(
        ("cp950", "big5hkscs"),
        "big5",
        (0xA440, 0xC67E),
        "[的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下]",
    ),
    "Japanese": Script(("cp932", "euc_jp"), "euc_jp", (0xB0A1, 0xCFD3), "[ぁ-んァ-ヶー]"),
    "Korean": Script(
        ("cp949",),
        "euc_kr",
        (0xB0A1, 0xC8FE),
        "[이다는의에을를가하고지한기로서사은도리자시어수대인나니있아들그정적일해습없스]",
    ),
}
