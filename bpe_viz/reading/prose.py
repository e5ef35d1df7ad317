"""Which field of some records holds the text, where that is beyond doubt."""

from collections.abc import Sequence

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading import fields
from bpe_viz.reading.fields import Record
from bpe_viz.reading.questions import UnclearField

_LOOKED_AT = 200  # characters of a text
_WORD = regex.compile(r"(?<!\S)\p{P}*\p{L}[\p{L}\p{M}\p{Cf}'’-]*\p{P}*(?!\S)")
_SENTENCE_END = regex.compile(r"[\p{L}\p{M}\d] ?[.!?…][\"'”’»]?$|[。！？，、]")
_WITHOUT_SPACES = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]{4}"
)
_IDENTIFIER = regex.compile(r"\S*[\d/@_]\S*|\P{L}*")
# A few words with capitals are a name only in a field like these. Elsewhere they may be a title.
_NAME_FIELD = regex.compile(
    r"(?i)name|author|user|speaker|sender|_by$|city|country|place|location|source|publisher"
    r"|category|genre|language|label|date|time|created"
)
# However short these are, they are the other half of what was said.
_REPLY_FIELD = regex.compile(r"(?i)answers?|response|reply|completion|output|translation")
_LONGEST_LABEL = 3  # words


def is_phrase(text: str) -> bool:
    """Whether it reads like running text, and not like a name, a label, a number or an address."""
    text = text[:_LOOKED_AT].strip()
    words = _WORD.findall(text)
    if len(words) > _LONGEST_LABEL or _WITHOUT_SPACES.search(text):
        return True
    if words and _SENTENCE_END.search(text):
        return True
    if len(text) > 60 and len(text.split()) > _LONGEST_LABEL:  # such as code or a formula
        return True
    return len(words) > 1 and not all(word[0].isupper() for word in words)


def _has_words(text: str) -> bool:
    return len(_WORD.findall(text[:_LOOKED_AT])) > 1


def _texts(sample: Sequence[Record], path: str) -> list[str]:
    return [text for record in sample for text in fields.texts_at(record, path)]


def is_prose(sample: Sequence[Record], path: str) -> bool:
    texts = _texts(sample, path)
    distinct = set(texts)
    if _REPLY_FIELD.fullmatch(path):
        return any(_WORD.search(text[:_LOOKED_AT]) for text in distinct)
    has_names = _NAME_FIELD.search(path)
    phrases = [text for text in distinct if is_phrase(text) or (not has_names and _has_words(text))]
    is_short = all(len(text.split()) == 2 and not _SENTENCE_END.search(text) for text in phrases)
    if is_short and 1 < len(distinct) <= len(texts) // 10:  # labels, such as "very good"
        return False
    return 10 * len(phrases) >= len(distinct) > 0


def unclear(choices: Sequence[str]) -> UnclearField:
    return UnclearField(
        f"Which field holds the text? Choose one or more of: {fields.listed(choices)}.",
        tuple(choices),
        "Name each with --field.",
    )


def obvious_field(sample: Sequence[Record], choices: Sequence[str]) -> str:
    """Return a chat, a field that is named like `text`, or the only field of prose.

    Anything else is a question for the user, and so is nested text that is no chat.
    """
    if not choices:
        raise BpeVizError("No record has a text field.")
    filled = [choice for choice in choices if _texts(sample, choice)] or list(choices)
    named = fields.named_as_text(filled)
    prose = [choice for choice in filled if is_prose(sample, choice)]
    if chats := fields.chat_fields(sample):
        candidates = _chat(sample, chats, named, prose)
    else:
        candidates = _column(sample, filled, named, prose)
    if len(candidates) != 1:
        raise unclear(choices)
    best = candidates[0]
    # Records of another shape would be lost whole.
    holders = [record for record in sample if fields.texts_at(record, best)]
    if holders and not all(_texts(holders, other) for other in (*named, *prose)):
        raise unclear(choices)
    if not chats and not any(best in record for record in sample):
        raise unclear(choices)
    return best


def _column(
    sample: Sequence[Record], filled: list[str], named: list[str], prose: list[str]
) -> list[str]:
    exact = [name for name in named if name.strip().lower() == "text"]
    # Another name from the list may head mere labels, as `document` does file names.
    if named_prose := [name for name in named if name in prose or name in exact]:
        return named_prose if exact else [*named_prose, *filter(_REPLY_FIELD.fullmatch, prose)]
    if prose:
        return [*named, *prose]
    if named or len(filled) == 1:
        return named or filled
    if all(map(fields.is_turn, sample)):
        return [name for name in filled if name in fields.SPEECH_KEYS]
    return [name for name in filled if not all(map(_IDENTIFIER.fullmatch, _texts(sample, name)))]


def _chat(
    sample: Sequence[Record], chats: Sequence[str], named: list[str], prose: list[str]
) -> list[str]:
    letters = {path: fields.letters_in(sample, path) for path in (*chats, *named, *prose)}
    most = max(letters[chat] for chat in chats)
    if named:  # such as the same chat, with a template applied
        return named if 2 * letters[named[0]] >= most else []
    # A short prompt or source does not rival a chat, but a passage that it is about does.
    passages = (path for path in prose if path not in chats and _is_long(_texts(sample, path)))
    return [*chats, *(path for path in passages if letters[path] > 2 * most)]


def _is_long(texts: list[str]) -> bool:
    return sum(map(len, texts)) > 80 * len(texts)
