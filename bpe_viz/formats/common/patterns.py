"""Carrying split patterns between `regex`, Oniguruma (tokenizers) and fancy-regex (tiktoken).

Only constructs known to mean the same in all three get through. A few more are rewritten.
"""

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.splitting import KNOWN_PATTERNS, SUPERWORDS, SplitRule, Splitter


class NotPortable(BpeVizError):
    pass


_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}" + "\u200c\u200d"
_END = r"(?![\s\S])"
_REWRITTEN = {
    r"\w": f"[{_WORD}]",
    r"\W": f"[^{_WORD}]",
    r"\b": f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))",
    "^": r"\A",
    "$": rf"(?=\n?{_END})",
    r"\Z": _END,
    r"\z": _END,
}
_NO_WIDTH = (r"\A", r"\b", "^", "$", r"\Z", r"\z")
_SAME = {f"\\{letter}" for letter in "sSdDnrtf"}
_LOOKAROUND = ("(?=", "(?!", "(?<=", "(?<!")
_LIGATURES = ("ss", "st", "ff", "fi", "fl")  # what ß, ﬆ, ﬀ, ﬁ and ﬂ fold to
_ESCAPE = r"\\(?:[pP]\{[^}]*\}|[pP].|x..|u.{4}|U.{8}|.)"
_PART = regex.compile(
    rf"(?s){_ESCAPE}|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P?<\w+>|\(\?(?:<?[=!]|[:>]|i:)|\([?*][^)]*\)?"
    r"|(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})[?+]?|\{[^}]*\}|."
)
_CLASS_PART = regex.compile(rf"(?s){_ESCAPE}|\[:\^?\w+:\]|--|&&|.")
_CATEGORY = regex.compile(
    r"L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfo]|Alphabetic"
)
_QUANTIFIER = regex.compile(r"([*+?]|\{(\d*)(,?)(\d*)\})([?+]?)")
# A Σ that ends a word. It is beyond the rules below, but tested against tokenizers.
_CASED, _SKIPPED = r"[^\P{Cased}\p{Case_Ignorable}]", r"\p{Case_Ignorable}*"
FINAL_SIGMA = f"Σ(?<={_CASED}{_SKIPPED}Σ)(?!{_SKIPPED}{_CASED})"

# The place before each character that may combine with the one before. It matches no text.
BEFORE_COMBINING = (
    "(?<=[\\s\\S])(?=[\\p{M}\u200c\u200d\u0e33\u0eb3\u11a8-\u11c2\uff9e\uff9f])|(?<=\\r)(?=\\n)"
)
# The place before a vowel or a last consonant of Korean that is not part of a syllable.
BEFORE_KOREAN_LETTER = "(?<=[\\s\\S])(?=[\u1161-\u1175\u11a8-\u11c2])"
_SET = r"(?:\\.|[^\[\]\\&])+"
_INTERSECTION = regex.compile(rf"(?<!\\)\[(?!\^)({_SET})&&\[(\^?)({_SET})\]\]")


def _refuse(part: str) -> NotPortable:
    return NotPortable(f"its split pattern uses {part}, which regex engines read differently")


def _escape(part: str, in_class: bool) -> str:
    if part in _SAME:
        return part
    if part[1] in "pP":
        name = part[2:].strip("{}")
        try:
            if _CATEGORY.fullmatch(name) or regex.compile(rf"\p{{Script={name}}}"):
                return f"\\{part[1]}{{{name}}}"
        except regex.error:
            pass
    elif (
        regex.fullmatch(r"\\[xuU][0-9a-fA-F]+", part) and not 0xD800 <= int(part[2:], 16) <= 0xDFFF
    ):
        return _literal(chr(int(part[2:], 16)), in_class)
    elif not part[1].isalnum():
        return _literal(part[1], in_class)
    raise _refuse(part)


def _literal(character: str, in_class: bool) -> str:
    if character < " ":
        return f"\\x{ord(character):02x}"
    special = "\\[]^-&~" if in_class else "\\[](){}.*+?^$|"
    return "\\" + character if character in special else character


def literal(text: str) -> str:
    """Return a pattern that matches just this text, in every engine."""
    return "".join(_literal(character, in_class=False) for character in text)


def _character_class(part: str, rewrite: bool) -> str:
    opener = "[^" if part.startswith("[^") else "["
    members = _CLASS_PART.findall(part[len(opener) : -1])
    written = []
    for at, member in enumerate(members):
        if member == r"\w" and rewrite:
            written.append(_WORD)
        elif member.startswith("\\"):
            written.append(_escape(member, in_class=True))
        elif len(member) > 1 or (member == "[" and (not rewrite or "[:" in part)):
            raise _refuse("a set inside a set")
        elif member == "-" and 0 < at < len(members) - 1:
            sides = members[at - 1] + members[at + 1]
            written.append(r"\-" if regex.search(r"\\[sSdDwpP]", sides) else "-")
        else:
            written.append(_literal(member, in_class=True))
    return opener + "".join(written) + "]"


def _quantifier(match: regex.Match[str]) -> tuple[str, bool]:
    """Return a quantifier's portable form, and whether it allows zero repeats."""
    body, least, comma, most, mode = match.groups()
    if least is None:
        return match[0], body != "+"
    if mode == "+":
        raise _refuse(match[0])
    return f"{{{least or 0}{comma}{most}}}{mode if comma else ''}", int(least or 0) == 0


def _folds_to_i(part: str) -> bool:
    """Only `regex` takes the Turkish İ and ı for cases of i."""
    if part[0] != "[" and not part.isalpha():
        return False
    try:
        return len({bool(regex.fullmatch(f"(?i){part}", letter)) for letter in "İıé"}) > 1
    except regex.error:
        return False


def without_intersections(pattern: str) -> str:
    """Spell `[A&&[^B]]`, as other engines read it, so that `regex` reads it the same."""
    return _INTERSECTION.sub(
        lambda found: f"(?:(?{'!' if found[2] else '='}[{found[3]}])[{found[1]}])", pattern
    )


def as_tiktoken_splits(pattern: str) -> Splitter:
    """Return a splitter that does what tiktoken does with this pattern, or raise `NotPortable`."""
    if pattern not in KNOWN_PATTERNS.values():
        parts = _PART.findall(without_intersections(pattern))
        pattern = "".join(_END if part == "$" else part for part in parts)
        # These mean the same to tiktoken as to us, though not to tokenizers.
        portable(regex.sub(r"(\{[\d,]+\})\+", r"\1", pattern))
        if any(regex.match(r"\[.*(?<!\\)\[", part) for part in _PART.findall(pattern)):
            raise _refuse("a set inside a set")
    return Splitter.custom(pattern, keeps_gaps=False)


def portable(pattern: str, *, rewrite: bool = True) -> str:
    """Return a pattern without capturing groups that splits alike in every engine.

    Without `rewrite` the pattern is another engine's, so only what they all share gets through.
    """
    if pattern in (*KNOWN_PATTERNS.values(), FINAL_SIGMA, BEFORE_COMBINING, BEFORE_KOREAN_LETTER):
        return pattern
    if pattern.startswith("(?i)"):
        pattern = f"(?i:{pattern[4:]})"
    written: list[str] = []
    # For each open group: its opening, and its branches as "can be empty" flags, one an item.
    groups: list[tuple[str, list[list[bool]]]] = [("", [[]])]
    for part in _PART.findall(pattern):
        openings = [opener for opener, _ in groups]
        branch = groups[-1][1][-1]
        if "(?i:" in openings and (not part.isascii() or regex.search(r"\\[pPwWxuU]", part)):
            raise _refuse("(?i) beyond plain ASCII letters")
        if "(?i:" in openings and _folds_to_i(part):
            raise _refuse("(?i) on the letter i")
        if (repeat := _QUANTIFIER.fullmatch(part)) and branch:
            if any(opener.startswith("(?<") for opener in openings):
                raise _refuse("a repeat inside a lookbehind")
            part, optional = _quantifier(repeat)
            if branch[-1]:
                raise _refuse("a repeat of something that can be empty")
            branch[-1] = optional
        elif part.startswith("("):
            if part == "(" or regex.fullmatch(r"\(\?P?<\w+>", part):
                part = "(?:"
            elif part not in (*_LOOKAROUND, "(?:", "(?>", "(?i:"):
                raise _refuse(part)
            groups.append((part, [[]]))
        elif part == ")" and len(groups) > 1:
            opener, branches = groups.pop()
            groups[-1][1][-1].append(opener in _LOOKAROUND or any(map(all, branches)))
        elif part == "|":
            groups[-1][1].append([])
        else:
            branch.append(part in _NO_WIDTH)
            part = _item(part, rewrite)
            if "(?i:" in openings and (written[-1] + part).lower() in _LIGATURES:
                raise _refuse("(?i) on letters that also fold from a ligature")
        written.append(part)
    if len(groups) > 1:
        raise _refuse("an unclosed group")
    if any(map(all, groups[0][1])):
        raise NotPortable("its split pattern can match empty text; write + in place of *")
    return "".join(written)


def _item(part: str, rewrite: bool) -> str:
    if part in _REWRITTEN and rewrite:
        return _REWRITTEN[part]
    if part in (".", r"\A"):
        return part
    if part in _REWRITTEN or (part.startswith("{") and len(part) > 1):
        raise _refuse(part)
    if len(part) == 1:
        return _literal(part, in_class=False)
    return _character_class(part, rewrite) if part[0] == "[" else _escape(part, in_class=False)


def matching_everything(rule: SplitRule) -> str:
    """Return a portable pattern that also matches the gaps, for tools that would drop them."""
    pattern = portable(rule.pattern)
    complete = [known for name, known in KNOWN_PATTERNS.items() if Splitter.of(name).keeps_all_text]
    if not rule.keeps_gaps or (pattern in complete and rule.name != SUPERWORDS):
        return pattern
    return rf"(?:{pattern})|(?:(?!{pattern})[\s\S])+"
