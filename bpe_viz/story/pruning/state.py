"""One moment of a round of pruning, and what is said about it."""

from dataclasses import dataclass

from bpe_viz.core.support.wording import plural, shortened, signed
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.models.unigram import Edge
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.pruning.steps import PruneStep
from bpe_viz.story.pruning.timeline import Focus, PruneFrame

SPLIT, WEIGH, PRUNE = Beat


@dataclass(frozen=True, eq=False)
class PruneState:
    frame: PruneFrame
    moment: Moment
    focus: Focus | None
    hidden: bool = False  # the cheapest token has yet to be guessed
    remark: str | None = None  # in place of the sentence

    def through(self, beat: Beat) -> float:
        """Return how far a beat has come. A run without rounds stands weighed, but not pruned."""
        if not self.frame.timeline.steps:
            return 0.0 if beat is PRUNE else 1.0
        return self.moment.through(beat)

    @property
    def sizes(self) -> str:
        before, after = self.frame.before.size, self.frame.after.size
        if self.through(PRUNE):
            return f"{before:,} → {plural(after, 'token')}"
        return plural(before, "token")

    @property
    def sentence(self) -> str:
        frame = self.frame
        if not frame.timeline.steps:
            return (
                f"Nothing is pruned: training {frame.timeline.history.why_it_stopped}. "
                "Ask for a smaller vocabulary, or use a longer corpus."
            )
        if self.remark:
            return self.remark
        if self.moment.beat is SPLIT:
            return _splitting(frame)
        return _weighing(frame, self.focus) if self.moment.beat is WEIGH else _pruning(frame)


def loss_text(loss: float) -> str:
    if loss < 0.005:
        return "< 0.01" if loss else "0"
    return f"{loss:,.2f}" if loss < 10 else f"{loss:,.1f}"


def cut_text(count: int) -> str:
    return f"these {count:,} go" if count > 1 else "this one goes"


def words_note(shown: int, total: int, clickable: bool) -> str:
    what = "The corpus's words" if shown == total else f"{shown:,} of {total:,} distinct words"
    hint = " Click a word to see its lattice." if clickable else ""
    return f"{what}, with their counts.{hint}"


def _name(step: PruneStep, id: int) -> str:
    return shortened(visible(step.model.tokens[id]), 18)


def _quoted(step: PruneStep, id: int) -> str:
    """In a sentence, a token such as "me" or "the" would read as one of its words."""
    return f"“{_name(step, id)}”"


def _splitting(frame: PruneFrame) -> str:
    tokens = plural(frame.before.size, "token")
    start = f"Start with too many: {tokens}." if frame.round == 1 else f"{tokens} are left."
    return f"{start} Each word takes its best path, the one whose scores have the highest sum."


def _weighing(frame: PruneFrame, focus: Focus | None) -> str:
    if focus is None or focus.token is None:
        return "This word's best path has only single characters, and those are never removed."
    before, id = frame.before, focus.token
    name, fate = _quoted(before, id), "so it goes" if frame.goes[id] else "so it stays"
    if_free = fate if frame.goes[id] else "but enough others go before it in this round"
    if not before.uses[id]:
        return f"No word's best path uses {name}. Removing it costs nothing, {if_free}."
    if not before.costs[id]:
        return f"Without {name}, its words have other paths that are just as good, {if_free}."
    if id == before.cheapest[0]:
        rank = "no other token costs less"
    elif frame.goes[id]:
        rank = f"that is among the {len(frame.going):,} lowest"
    else:
        rank = f"{plural(int((before.cheapest == id).argmax()), 'token')} would go first"
    return (
        f"Without {name}, each word that uses it takes another path, and the corpus's loss "
        f"grows by {loss_text(before.cost(id))}: {rank}, {fate}."
    )


def _pruning(frame: PruneFrame) -> str:
    count = len(frame.going)
    going = f"The {count:,} cheapest tokens go" if count > 1 else "The cheapest token goes"
    them = "them" if count > 1 else "it"
    effect = (
        f", and the words that used {them} fall apart"
        if len(frame.going_in_use)
        else f". No word used {them}"
    )
    return (
        f"{going}{effect}. The other {frame.after.size:,} are scored anew: the loss goes from "
        f"{loss_text(frame.before.loss)} to {loss_text(frame.after.loss)}."
    )


def sums(before: PruneStep, focus: Focus, longest: int = 48) -> list[str]:
    """Write out the best path's sum and, if the word uses the token, what it loses without it."""

    def along(path: list[Edge]) -> str:
        names = " + ".join(_name(before, edge.id) for edge in path)
        return f"{shortened(names, longest)}  ({signed(before.total(path), 2)})"

    scope = "in this part, " if focus.word.is_part else ""
    parts = [f"{scope}best: {along(focus.best)}"]
    if focus.second and focus.token is not None:
        gap, cost = before.total(focus.best) - before.total(focus.second), before.cost(focus.token)
        share = focus.word.times * gap
        product = f"{focus.word.times:,} × {gap:.2f} = {loss_text(share)}"
        if loss_text(share) != loss_text(cost):
            product += f", of {loss_text(cost)} in all"
        parts += [f"without {_name(before, focus.token)}: {along(focus.second)}", product]
    return parts


def question(pressed_on: bool) -> str:
    if pressed_on:
        return "Pick a token first, or press again to see the answer without a guess."
    return "Which token would the corpus miss least? Click it in the list."


def verdict(frame: PruneFrame, guess: int) -> tuple[bool, str]:
    """Judge a guess, and say why. Any token with the lowest loss is right."""
    before, cheapest = frame.before, int(frame.before.cheapest[0])
    cost = f"Removing {_quoted(before, guess)} costs {loss_text(before.cost(guess))}"
    if before.costs[guess] == before.costs[cheapest]:
        return True, f"Right! {cost}, and no token costs less."
    lowest = f"{_quoted(before, cheapest)} only {loss_text(before.cost(cheapest))}"
    return False, f"Not quite. {cost}, but removing {lowest}."
