"""A short line of a corpus, for Try it to start with."""

import regex

from bpe_viz.core.training.history import History

SAMPLE_SENTENCE = "The painter is waiting in the kitchen"
_OPENING_WORDS = 60
_HEAD = 20_000  # characters that are looked at
_SHORTEST, _LONGEST = 12, 48
_ENGLISH = frozenset({"the", "and", "of", "that", "with", "you", "it", "this", "are", "his", "she"})
_LEAST_ENGLISH = 0.04  # the share of those words above which a text is English
_LEAST_ACCENTED = 0.05  # the share of words beyond ASCII above which another text is foreign
_FEW_LETTERS = 200  # in all distinct words
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_SENTENCE = regex.compile(r"\p{L}[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{STerm}\ufffd]*\p{STerm}?")
_AFTER_SENTENCE = regex.compile(rf"(?<=.{{{_SHORTEST}}}\p{{STerm}})\s")
_CLUSTER = regex.compile(r"\X")


def _is_foreign(text: str) -> bool:
    words = _WORD.findall(text.lower())
    if sum(word in _ENGLISH for word in words) > _LEAST_ENGLISH * len(words):
        return False
    # A few plain words, as in a worked example, are too little to tell by.
    accented = sum(not word.isascii() for word in words)
    return accented > _LEAST_ACCENTED * len(words) or sum(map(len, set(words))) > _FEW_LETTERS


def foreign_line(corpus: str) -> str:
    """Pick a line of a corpus that does not seem to be English. For any other, return ""."""
    head = corpus[:_HEAD]
    if not _is_foreign(head):
        return ""
    sentences: list[str] = [sentence.strip() for sentence in _SENTENCE.findall(head)]
    return _cut(next((s for s in sentences if len(s) >= _SHORTEST), max(sentences, key=len)))


def _cut(line: str) -> str:
    clusters = _CLUSTER.findall(line)
    if len(clusters) <= _LONGEST:
        return line
    line = "".join(clusters[:_LONGEST])
    return line[:space] if (space := line.rfind(" ")) >= _SHORTEST else line


def opening_line(history: History) -> str:
    """Rebuild a corpus's first line from its counted words, since the text itself is not kept."""
    words, spaces_dropped = history.words, not history.vocabulary.splitter.keeps_all_text
    numbers = words.order[words.order >= 0][:_OPENING_WORDS].tolist()
    first = [words[number] for number in numbers or range(min(len(words), _OPENING_WORDS))]
    text = (b" " if spaces_dropped or not numbers else b"").join(first)[:_HEAD]
    lines = text.decode(errors="ignore").replace("▁", " ").strip().splitlines()
    return _cut(_AFTER_SENTENCE.split(lines[0])[0]) if lines else SAMPLE_SENTENCE
