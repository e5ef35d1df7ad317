"""The tokens that their own text does not encode to.

A token is tried where it could stand: `ing` and `##ing` inside a word, and so without the space or
the marker that encoding would add around them. Part of a character is judged by the merges alone.
"""

from collections.abc import Callable, Iterable

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.splitting import GPT_LIKE_SPLITS, compile_pattern, longest_first
from bpe_viz.core.tokenizer.snapshot import Snapshot

_WORD_STARTS = ("0", "a", ".", " ")  # one of these may stand before a `##` token
_NEIGHBOUR = "|"  # no normalizer changes it or joins it to a character


def unreachable_ids(snapshot: Snapshot, progress: Progress) -> list[int]:
    snapshot = snapshot.flattened()
    model, step = snapshot.model, snapshot.step
    added = tuple(s.text for s in snapshot.specials if s.ordinary and s.matched)
    find_added = longest_first(added).search if added else None
    found, partial, words = list[int](), list[int](), dict[int, str]()
    vocabulary, exempt = snapshot.vocabulary, {*model.fallback, model.symbol_ids.marker}
    is_respelled = bool(model.prefix or model.word_ends)
    # Then a plain word is known to stay whole, which spares most tokens the pattern.
    keeps_words = vocabulary.splitter.name in GPT_LIKE_SPLITS and not (
        vocabulary.normalizer.steps or is_respelled
    )
    splitter = vocabulary.splitter
    split = compile_pattern(splitter.rules[0].pattern).findall if splitter.name else splitter.words
    for done, (id, data) in enumerate(snapshot.ordinary().items()):
        if done % 4096 == 0:
            progress.check()
        if id in exempt:
            continue
        try:
            text = (model.text_of(id) if is_respelled else data).decode()
        except UnicodeDecodeError:
            partial.append(id)
            continue
        is_whole = (keeps_words and _is_plain_word(text)) or _stays_whole(snapshot, id, text, split)
        if is_whole and not (find_added and find_added(text)):
            words[id] = text
        else:
            found.append(id)
    return sorted([*found, *model.unreachable(words, partial, step, snapshot.unknown, progress)])


def _is_plain_word(text: str) -> bool:
    """Whether this is letters after at most one space, with no capital but the first."""
    letters = text.removeprefix(" ")
    return letters.isalpha() and letters[1:].islower()


def _stays_whole(
    snapshot: Snapshot, id: int, text: str, words: Callable[[str], Iterable[str]]
) -> bool:
    """Whether the normalizer and the split hand this text to the model as it is."""
    model, normalizer = snapshot.model, snapshot.vocabulary.normalizer

    typed = text
    if normalizer.steps:
        typed = text if id in model.word_ends else stands_for(snapshot, id).decode()
        if text not in normalizer.normalized(_NEIGHBOUR + typed + _NEIGHBOUR):
            return False
    if model.continues_word(id):
        longer = (normalizer.normalized(start + typed) for start in _WORD_STARTS)
        return any(word.endswith(text) and word != text for each in longer for word in words(each))
    return list(words(text)) == [text]
