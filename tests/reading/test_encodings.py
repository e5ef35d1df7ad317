"""Prose in older encodings is read as it was written. The sentences are model-written."""

import pytest

from bpe_viz.reading import source
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.source import Source
from tests.support.data import LANGUAGES, PROSE, translation

CENTRAL = "cp1250 iso8859-2"
SENTENCES = [
    ("Ve městě je řeka, přes kterou vede starý most.", CENTRAL),
    ("Bydlím ve městě.", CENTRAL),
    ("Každý večer čtu dětem knížku o zvířatech.", CENTRAL),
    ("A gyűrűt az első fiókban őrzöm, a könyvek között.", CENTRAL),
    ("Az idő ma hűvös, és délután eső várható.", CENTRAL),
    ("Wczoraj kupiłem świeży chleb i książkę o żeglarstwie.", CENTRAL),
    ("Ľudia v našej dedine radi chodia na dlhé prechádzky.", CENTRAL),
    ("Sutra ćemo ručati kod bake, a navečer idemo u šetnju.", CENTRAL),
    ("Dimineaţa mergem în piaţă şi cumpărăm pâine.", CENTRAL),
    ("Yarın sabah çocuklarla dağa çıkıp güneşi izleyeceğiz.", "cp1254"),
    ("Rytoj važiuosime į mišką rinkti grybų ir uogų.", "cp1257"),
    ("Où est passée la clé ? Mon frère l’a déjà cherchée.", "cp1252 mac-roman"),
    ("Le système marche bien.", "cp1252"),
    ("Sizes: 3 × 4, 5 × 6 and 7 × 8.", "cp1252"),
    ("Così andò in città, perché lì c'è più lavoro.", "cp1252"),
    ("As lições de amanhã não são difíceis para você.", "cp1252"),
    ("På søndag skal vi læse en bog og gå en tur på øen.", "cp1252"),
    ("Það er kalt úti og við ætlum að vera heima.", "cp1252"),
    ("It costs £5, or 6 € – about 20 °C and 3 × 4 m².", "cp1252"),
    ("¿Mañana vendrás a la reunión? ¡Qué bien!", "cp1252"),
    (LANGUAGES["German"], "cp1252 cp850"),
    (LANGUAGES["Russian"], "cp1251 koi8-r cp866 iso8859-5"),
    ("Увечері ми п'ємо чай і слухаємо, як їде потяг.", "cp1251 koi8-u"),
    (LANGUAGES["Greek"], "cp1253 iso8859-7"),
    ("בבוקר אנחנו הולכים לים ואוכלים גלידה.", "cp1255"),
    ("في الصباح نذهب إلى السوق ونشتري الخبز.", "cp1256"),
    ("พรุ่งนี้เราจะไปตลาดเพื่อซื้อผลไม้", "cp874"),
    (LANGUAGES["Chinese"], "gbk"),
    ("明天我們要去市場買水果，然後回家做飯。", "big5"),
    (LANGUAGES["Japanese"], "shift_jis euc_jp iso2022_jp"),
    ("내일 아침에 시장에 가서 과일을 사려고 합니다.", "euc_kr iso2022_kr"),
]
WIDE = {"zh_CN": "gbk", "zh_TW": "big5", "ja": "cp932 euc_jp iso2022_jp", "ko": "euc_kr"}
TRANSLATIONS = (
    WIDE
    | dict.fromkeys(["de", "fr", "es", "it", "pt_BR", "da", "sv", "ca"], "cp1252")
    | dict.fromkeys(["cs", "hu", "pl", "sk", "hr"], CENTRAL)
    | {"tr": "cp1254", "lv": "cp1257", "ru": "cp1251 koi8-r", "he": "cp1255", "ar": "cp1256"}
)


def each(pairs):
    return [(first, encoding) for first, encodings in pairs for encoding in encodings.split()]


def assert_read_back(text, encoding):
    data = text.encode(encoding, "ignore")
    found, notices = read_text(Source("f.txt", data=data, size=len(data)))
    is_same = found == data.decode(encoding)  # a diff of texts this long takes minutes
    assert is_same, notices
    assert "was read as" in notices[0]


@pytest.mark.parametrize(("text", "encoding"), each(SENTENCES), ids=lambda value: value[:12])
def test_one_sentence_is_enough(text, encoding):
    assert_read_back(text, encoding)


@pytest.mark.parametrize(("language", "encoding"), each(TRANSLATIONS.items()))
def test_pages_and_long_files(language, encoding):
    text = translation(language).encode(encoding, "ignore").decode(encoding)
    assert_read_back(text[5000:7000], encoding)
    assert_read_back(text * (1 + 210_000 // len(text)), encoding)


@pytest.mark.parametrize(("language", "encoding"), each(WIDE.items()))
@pytest.mark.parametrize("line_end", ["\n", ""])
def test_the_sample_may_end_inside_a_character(language, encoding, line_end, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 9_999)
    text = translation(language).replace("\n", line_end)
    text = text.encode(encoding, "ignore").decode(encoding)
    for offset in range(8):
        assert_read_back("x" * offset + text[offset * 37 :] + text * 6, encoding)


@pytest.mark.parametrize(("text", "encoding"), each([SENTENCES[0], SENTENCES[-2]]))
def test_a_long_start_in_ascii_hides_nothing(text, encoding):
    start = PROSE.encode("ascii", "ignore").decode()
    assert_read_back(start * (1 + 1_200_000 // len(start)) + text, encoding)


def test_ruled_tables_do_not_outweigh_the_words():
    row = f"├{'─' * 40}┼{'─' * 20}┤\n│{LANGUAGES['Chinese'][:12]}│abc│\n"
    assert_read_back(row * 50, "gbk")


def test_an_escape_may_straddle_two_blocks(monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 8)
    for offset in range(8):
        assert_read_back("x" * offset + "日本語", "iso2022_jp")


def test_terminal_escapes_are_no_encoding():
    log = "\x1b[1mbold\x1b(B\x1b[m plain\n"
    assert read_text(Source("f", data=log.encode())) == (log, ())


def test_damaged_iso_2022_is_pointed_out():
    data = "日本語".encode("iso2022_jp")[:-4]
    assert "escapes of ISO-2022" in read_text(Source("f", data=data))[1][0]
