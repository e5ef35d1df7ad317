"""A word's length under longest match, at every step of a training."""

from collections.abc import Iterator

from bpe_viz.core.tokenizer.models.wordpiece import WordPieceModel


def length_changes(model: WordPieceModel, word: str, last: int) -> Iterator[tuple[int, int]]:
    """(step, tokens more than at the step before). Only a longer match can change the cut."""
    if len(word) > model.longest_word:
        yield 0, 1
        return
    matches: dict[int, list[tuple[int, int]]] = {}  # (end, round), the longest first

    def matches_at(start: int) -> list[tuple[int, int]]:
        if start not in matches:
            ends = range(len(word), start, -1)
            ids = ((end, model.by_name.get(model.spelled(word, start, end))) for end in ends)
            matches[start] = [(end, model.rounds.get(id, 0)) for end, id in ids if id is not None]
        return matches[start]

    step = before = 0
    while step <= last:
        start, length, next_change = 0, 0, last + 1
        while start < len(word):
            for end, round in matches_at(start):
                if round <= step:
                    start, length = end, length + 1
                    break
                next_change = min(next_change, round)
            else:  # the whole word is unknown
                start, length = len(word), 1
        yield step, length - before
        step, before = next_change, length
