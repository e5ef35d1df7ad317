"""The sentences that go with rounds."""

from typing import TypeAlias

from bpe_viz.core.support.wording import plural, times
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory, Ratio, Round
from bpe_viz.story.merging.standings import score_text

Sentences: TypeAlias = tuple[str, str, str]  # one a beat

_NO_COUNTS = "There are no counts: this tokenizer's corpus is unknown."


def throughout(sentence: str) -> Sentences:
    return sentence, sentence, sentence


def nothing_to_merge(history: MergeHistory) -> Sentences:
    if not history.lengths[0]:
        return throughout(
            "The corpus is empty. Type or paste some text on the left, or open a file."
        )
    return throughout(f"Nothing to merge. Training {history.why_it_stopped}.")


def training_round(facts: Round, pairs: int, picked: str) -> Sentences:
    there = "is only one" if pairs == 1 else f"are {pairs:,} different pairs"
    counting = f"Count every pair of neighbouring tokens. There {there}."
    return counting, picked, _merged(facts)


def _tie(facts: Round, tie: str) -> str:
    others = plural(facts.tied - 1, "other pair")
    return f"tied with {others} and wins because {TIE_RULES[tie].reason}"


def won_by_count(facts: Round, top: int, tie: str, has_rival: bool) -> str:
    """Say why a pair won. `has_rival` means that another is as frequent, but may not merge."""
    occurs = f"This pair occurs {times(facts.count)}"
    among = " that may merge" if has_rival else ""
    if facts.forced:
        return f"{occurs}. You forced it; the highest count{among} is {top:,}."
    if facts.tied == 1:
        return f"{occurs}, more than any other{among}, so it wins."
    return f"{occurs}. It is {_tie(facts, tie)}."


def won_by_ratio(facts: Round, scores: dict[Pair, Ratio], top_count: int, tie: str) -> str:
    """Say why a pair won under WordPiece's score. `scores` must be in winning order."""
    own, best = scores[facts.pair], next(iter(scores.values()))
    score = score_text(own)
    counts = f"This pair occurs {times(own.pair)}, and its parts {own.left:,} and {own.right:,}"
    counts += " times" if own.right > 1 else " time"
    if facts.forced:
        return f"{counts}: a score of {score}. You forced it; the best score is {score_text(best)}."
    if facts.tied > 1:
        return f"{counts}. At a score of {score} it is {_tie(facts, tie)}."
    if facts.count < top_count:
        return (
            f"This pair occurs only {times(own.pair)}, but its parts are rare too, "
            f"so its score of {score} wins."
        )
    return f"{counts}. Its score of {score} is the highest, so it wins."


def passed_over(name: str, count: int, obstacle: Obstacle) -> str:
    return f"{name} ({times(count)}) is passed over: {obstacle.title}."


def _merged(facts: Round) -> str:
    shrinks = f"from {facts.tokens + facts.replaced:,} to {plural(facts.tokens, 'token')}"
    if facts.replaced == facts.count:
        return f"The pair becomes one token, {times(facts.replaced)}. The corpus shrinks {shrinks}."
    return (
        f"Counted {times(facts.count)} but replaced {times(facts.replaced)}: overlapping pairs "
        f"share a token. The corpus shrinks {shrinks}."
    )


def no_history(model: Model) -> str:
    return f"A {model.title} file keeps its tokens, but not how they were learned."


def no_merges(model: Model) -> str:
    if model.merges_apply:
        return "Its list of merges is empty, so every word stays in its base symbols."
    return f"{no_history(model)} The Encode tab shows how it picks among them for your text."


def imported_round(number: str, applies: bool) -> Sentences:
    """Caption an imported merge. `number` is text, since a web page passes a placeholder."""
    effect = "It applies to your text." if applies else "It does not apply to your text."
    return (
        f"{_NO_COUNTS} Play to watch its merges build up your text.",
        f"The file lists this as merge {number}. {effect}",
        "The pair becomes one token." if applies else effect,
    )


def branch_summary(branch: History, greedy: History) -> str:
    """Compare a run that has forced rounds with the greedy one, at the last step that both have."""
    step = min(branch.steps, greedy.steps)
    ours, theirs = int(branch.lengths[step]), int(greedy.lengths[step])
    made = [
        {history.vocabulary.tokens[id] for _, _, id in history.vocabulary.merges[:step]}
        for history in (branch, greedy)
    ]
    other = len(made[0] - made[1])
    change = f"{abs(ours - theirs):,} {'fewer' if ours < theirs else 'more'} than"
    return (
        f"After {plural(step, 'merge')} the corpus has {plural(ours, 'token')}, "
        f"{change if ours != theirs else 'as many as'} without forcing. "
    ) + (
        f"Unforced, {other:,} of these merges are not made."
        if other
        else "Both make the same tokens."
    )
