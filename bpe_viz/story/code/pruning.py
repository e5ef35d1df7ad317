"""A round of Unigram training, as lines of `train` and its helpers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from bpe_viz.core.support.wording import signed
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.unigram import Edge, UnigramModel
from bpe_viz.story.code import differences
from bpe_viz.story.code.state import (
    MOST_ENTRIES,
    MOST_TOKENS,
    Call,
    CodeState,
    Entry,
    Variable,
    call,
    first_of,
    number,
    text,
    tokens,
)
from bpe_viz.story.pruning.state import PRUNE, SPLIT, WEIGH, PruneState, loss_text
from bpe_viz.story.pruning.steps import PruneStep
from bpe_viz.story.pruning.timeline import Focus

# As shares of their beats, in time with the stage.
_SEARCH_ENDS = 0.9
_CHOOSING_ENDS, _REMOVING_ENDS = 0.25, 0.5

_call = partial(call, "unigram")


def path_entry(word: str, path: Sequence[Edge]) -> Entry:
    """Show a path's tokens and their sum. Of a very long path, only the last tokens are shown."""
    names = (edge.id if edge.id >= 0 else utf8(word[edge.start]) for edge in path[-MOST_TOKENS:])
    return Entry(tuple(names), signed(sum(edge.score for edge in path), 2))


def inside_best_path(word: str, edges: Iterable[Edge], best: list[Edge]) -> Call:
    """Follow `best_path`. `best` has the last edge of the best path to each place so far."""
    end = len(best)
    if not end:
        return _call("best_path", "best = [", text("word", word))
    ways = (
        path_entry(word, [*UnigramModel.path(best[: edge.start]), edge])
        for edge in edges
        if edge.end == end
    )
    latest = path_entry(word, UnigramModel.path(best))
    return _call(
        "best_path",
        "best.append",
        text("word", word),
        number("end", end),
        first_of("ways", ways),
        Variable("best[-1]", (latest,)),
    )


def _scores(step: PruneStep) -> Variable:
    ids, scores = step.likeliest(MOST_ENTRIES + 1), step.model.scores
    return first_of("scores", (Entry((id,), signed(scores[id], 2)) for id in ids))


def _splitting(step: PruneStep, focus: Focus, share: float) -> Iterator[Call]:
    word = focus.word.text
    yield _call("best_paths", "paths[word] =", text("word", word))
    ends = range(1, int(min(1, share / _SEARCH_ENDS) * len(word)) + 1)
    best = [step.best_path(word[:end])[-1] for end in ends]
    yield inside_best_path(word, step.model.lattice(word), best)


def _weighing(step: PruneStep, focus: Focus, token: int) -> Call:
    word, loss = focus.word, focus.word.times * (step.total(focus.best) - step.total(focus.second))
    return _call(
        "removal_losses",
        "loss = frequency",
        text("word", word.text),
        number("frequency", word.times),
        tokens("token", [token], is_winner=True),
        Variable("total", (Entry(figure=signed(step.total(focus.best), 2)),)),
        Variable("detour", (path_entry(word.text, focus.second),)),
        Variable("loss", (Entry(figure=loss_text(loss)),)),
    )


def _calls(state: PruneState, step: PruneStep, is_over: bool) -> Iterator[Call]:
    frame, beat, prune = state.frame, state.moment.beat, state.through(PRUNE)
    # The code sees whole words, so a part of a long one is not followed.
    focus = state.focus if state.focus and not state.focus.word.is_part else None
    scores = _scores(step)
    if is_over:
        yield _call("train", "return scores", scores)
    elif not state.moment.beats:
        yield _call("train", "scores = rescore(words, scores_from", scores)
    elif beat is SPLIT or state.hidden:
        yield _call("train", "paths = best_paths", scores)
        yield from _splitting(step, focus, state.through(SPLIT)) if focus else ()
    elif prune > _REMOVING_ENDS:
        yield _call("train", "scores = rescore(words, scores)", scores)
    else:
        cheapest = step.cheapest[: MOST_ENTRIES + 1].tolist()
        losses = first_of("losses", (Entry((id,), loss_text(step.cost(id))) for id in cheapest))
        going = first_of("going", (Entry((id,)) for id in cheapest[: len(frame.going)]))
        going = going._replace(is_winner=True)
        if beat is WEIGH:
            yield _call("train", "losses = removal_losses", scores, losses)
            if focus and focus.second and focus.token is not None:
                yield _weighing(step, focus, focus.token)
        elif prune <= _CHOOSING_ENDS:
            yield _call("train", "going = cheapest", scores, losses, going)
            yield _call("cheapest", "return order")
        else:
            yield _call("train", "del scores", losses, going)


def follow_pruning(state: PruneState) -> CodeState:
    frame, history = state.frame, state.frame.timeline.history
    step = frame.after if state.through(PRUNE) > _REMOVING_ENDS else frame.before
    is_over = state.moment.step == history.steps and history.stop is not None
    scripts = {traits.script for traits in history.task.traits.values() if traits.script}
    notes = differences.of_pruning(history.settings, mixes_scripts=len(scripts) > 1)
    return CodeState("unigram", step.snapshot, tuple(_calls(state, step, is_over)), tuple(notes))
