"""A character's script, as sentencepiece has it: by Unicode 9, and with kana counted as Han."""

from functools import cache

import regex

ANY, COMMON = 0, 1  # a combining mark goes with any script
_CODES = """
Latn Cyrl Grek Arab Hebr Deva Hang Thai Adlm Aghb Ahom Armi Armn Avst Bali Bamu Bass Batk Beng Bhks
Bopo Brah Brai Bugi Buhd Cakm Cans Cari Cham Cher Copt Cprt Dsrt Dupl Egyp Elba Ethi Geor Glag Goth
Gran Gujr Guru Hano Hatr Hluw Hmng Hung Ital Java Kali Khar Khmr Khoj Knda Kthi Lana Laoo Lepc Limb
Lina Linb Lisu Lyci Lydi Mahj Mand Mani Marc Mend Merc Mero Mlym Modi Mong Mroo Mtei Mult Mymr Narb
Nbat Newa Nkoo Ogam Olck Orkh Orya Osge Osma Palm Pauc Perm Phag Phli Phlp Phnx Plrd Prti Rjng Runr
Samr Sarb Saur Sgnw Shaw Shrd Sidd Sind Sinh Sora Sund Sylo Syrc Tagb Takr Tale Talu Taml Tang Tavt
Telu Tfng Tglg Thaa Tibt Tirh Ugar Vaii Wara Xpeo Xsux Yiii
"""
# Assigned, or moved to a script, after Unicode 9.
_LATER = (
    r"\u0589\u061c\u1c90-\u1cbf\u4db6-\u4dbf\u9fd6-\u9fff\U0002ceb0-\U0002ee5f\U00030000-\U0003ffff"
)


@cache
def _scripts() -> regex.Pattern[str]:
    """Make a pattern with a group for each script. Group 1 is script 0."""
    sets = [r"\p{Zinh}--[\u0953\u0954]", _LATER, r"\p{Hani}\p{Hira}\p{Kana}\u30fc"]
    for code in _CODES.split():
        sets.append(rf"\p{{Script={code}}}" + (r"\u0953\u0954" if code == "Deva" else ""))
    return regex.compile("(?V1)" + "|".join(f"([{members}])" for members in sets))


def script_of(character: str) -> int:
    match = _scripts().match(character)
    return (match.lastindex or 0) - 1 if match else COMMON
