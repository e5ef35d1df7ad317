"""Reading plain answers out of the package's records, as only the tests need to."""

import numpy as np

from bpe_viz.core.tokenizer.models.merging import merge_in_place


def merge_word(symbols, ranks, merges, step):
    """Return a word's tokens after the first `step` merges, and the symbol where each starts."""
    ids = list(symbols)
    for _ in merge_in_place(ids, ranks, merges, step):
        pass
    starts = [start for start, id in enumerate(ids) if id >= 0]
    return [ids[start] for start in starts], starts


def traced_ids(traced):
    """List the tokens that a trace ends with."""
    return [token.id for token in traced.passage.tokens(0, len(traced.ranks))]


def row_ids(timeline, moment):
    """List the tokens that stand in the model's row of an encoding."""
    is_over = moment.step == moment.round
    return [
        symbol.id
        for column in range(len(timeline.columns))
        for symbols, becomes in timeline.row(column, moment)
        for symbol in (becomes if is_over and becomes is not None else symbols)
        if symbol.id >= 0
    ]


def exact_scores(history, step):
    """Return a Unigram run's whole-number scores at a step, by text."""
    losses = history.by_step[step]
    texts = (history.pieces[token] for token in losses.tokens.tolist())
    return dict(zip(texts, losses.scores.tolist(), strict=True))


def weights(symbols):
    """Return, for each position, how often its word occurs."""
    return np.repeat(symbols.counts, np.diff(symbols.offsets))
