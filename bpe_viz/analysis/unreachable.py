"""The tokens that their own text does not encode to.

A token is tried where it could stand: `ing` and `##ing` inside a word, and so without the space or
the marker that encoding would add around them. Part of a character is judged by the merges alone.
"""

from collections.abc import Callable, Iterable

import numpy as np

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.arrays import offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.splitting import GPT_LIKE_SPLITS, compile_pattern, longest_first
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.reachability import unreachable_parts
from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel
from bpe_viz.core.tokenizer.snapshot import Snapshot

_WORD_STARTS = ("0", "a", ".", " ")  # one of these may stand before a `##` token
_NEIGHBOUR = "|"  # no normalizer changes it or joins it to a character


def unreachable_ids(snapshot: Snapshot, progress: Progress) -> list[int]:
    snapshot = snapshot.flattened()
    model, step = snapshot.model, snapshot.step
    added = tuple(s.text for s in snapshot.specials if s.ordinary and s.matched)
    find_added = longest_first(added).search if added else None
    found, partial, words = list[int](), list[int](), dict[int, str]()
    vocabulary, exempt = snapshot.vocabulary, {*model.fallback, model.base.marker}
    is_respelled = isinstance(model, WordPieceModel) or bool(model.word_ends)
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
    if isinstance(model, WordPieceModel):  # the longest match of a token's text is that token
        found += (id for id, text in words.items() if len(text) > model.longest_word)
    elif not model.merges_apply:
        found += _off_the_best_path(snapshot, words, progress)
    elif snapshot.features & {Feature.WHOLE_WORDS, Feature.BYTE_SPLIT}:
        for id, text in words.items():
            is_looked_up = model.whole_word(text, step) == id
            if not is_looked_up and model.segment(text, step, snapshot.unknown).ids != [id]:
                found.append(id)
        found += unreachable_parts(model, step, progress, partial)
    else:
        found += unreachable_parts(model, step, progress, [*partial, *words])
    return sorted(found)


def _is_plain_word(text: str) -> bool:
    """Letters, of which only the first may be a capital, after at most one space."""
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
    if isinstance(model, WordPieceModel) and model.continues_word(id):
        longer = (normalizer.normalized(start + typed) for start in _WORD_STARTS)
        return any(word.endswith(text) and word != text for each in longer for word in words(each))
    return list(words(text)) == [text]


def _off_the_best_path(snapshot: Snapshot, texts: dict[int, str], progress: Progress) -> list[int]:
    model, spelled = snapshot.model, [text.encode() for text in texts.values()]
    bounds = offsets_of(np.array([len(data) for data in spelled], np.int64))
    words = Words(b"".join(spelled), bounds, np.ones(len(spelled), np.int64), np.empty(0, np.int32))
    ids, offsets = model.segment_all(words, snapshot.step, snapshot.unknown, progress)
    own = np.array(list(texts), np.int64)
    is_reached = (np.diff(offsets) == 1) & (np.append(ids, -1)[offsets[:-1]] == own)
    return [int(id) for id in own[~is_reached]]
