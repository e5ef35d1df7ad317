"""The figures and tokens in a lesson's captions, computed from what its page shows."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import signed
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot, check_step
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.state import loss_text
from bpe_viz.story.pruning.steps import PruneStep
from bpe_viz.teaching.lessons.lesson_file import advice
from bpe_viz.teaching.lessons.lines import Location, Mistake
from bpe_viz.teaching.lessons.page import Caption, TokenGroup

BRACES = regex.compile(r"(\{\{|\}\}|\{[^{}]*\}|[{}])")
FACT = regex.compile(
    r"\{(?P<name>\w+)(?:#(?P<line>[0-9]+))?(?:@(?P<step>[0-9]+))?"
    r"(?: of (?P<run>[^:}]+))?(?::(?P<argument>[^}]*))?\}"
)
OF_MERGE = ("pair", "token", "count", "replaced", "tied", "id", "score", "ratio")
OF_PAIRS = ("rival", "passed", "once")
OF_PRUNING = ("before", "removed", "free", "cheapest", "dearest", "cost", "loss")
OF_TOKEN = ("probability", "log", "without")
OF_STEP = ("merges", "rounds", "size", "length", "chip")
OF_TEXT = ("pieces", "longest", "ids", "tokens", "ordinary", "bytes", "characters", "rate")
NAMES = (*OF_MERGE, *OF_PAIRS, *OF_PRUNING, *OF_TOKEN, *OF_STEP, *OF_TEXT)


class Filled(NamedTuple):
    caption: Caption
    text: str


@dataclass(frozen=True)
class Scene:
    """What a page shows. A placeholder takes from it whatever it does not name itself."""

    history: History
    moment: Moment
    try_it: str
    compared: Mapping[str, History]
    recorded: Mapping[str, BaseTokenizer]  # published tokenizers, by name
    texts: Mapping[str, str]  # the translations, which a placeholder may name as its text


def filled(written: str, scene: Scene, location: Location) -> Filled:
    """Replace each placeholder, such as {count}, by the figure or the tokens that it asks for."""
    parts: list[Filled | str] = []
    for index, part in enumerate(BRACES.split(written)):
        if index % 2 == 0:
            parts.append(part)
        elif part in ("{{", "}}"):
            parts.append(part[0])
        else:
            try:
                parts.append(_fact(part, scene))
            except BpeVizError as error:
                raise Mistake(location, f"{part} cannot be filled in. {error}", part) from error
    return _joined(*parts)


def _joined(*parts: Filled | str) -> Filled:
    whole = [Filled((part,), part) if isinstance(part, str) else part for part in parts]
    caption: list[str | TokenGroup] = []
    for item in (item for part in whole for item in part.caption if item):
        if isinstance(item, str) and caption and isinstance(caption[-1], str):
            caption[-1] += item
        else:
            caption.append(item)
    return Filled(tuple(caption), "".join(part.text for part in whole))


def _fact(written: str, scene: Scene) -> Filled | str:
    if not (match := FACT.fullmatch(written)):
        raise BpeVizError("For a brace itself, write two: {{ or }}.")
    name, argument, history = match["name"], match["argument"], scene.history
    if name not in NAMES:
        raise BpeVizError(f"There is no such placeholder. {advice(name, NAMES)}")
    step, number = scene.moment.step, scene.moment.round
    if match["run"] in scene.recorded and match["run"] not in scene.compared:
        if name not in ("pieces", "ids", "tokens"):
            raise BpeVizError("A recorded tokenizer has only pieces, ids and tokens.")
        recorded = scene.recorded[match["run"]]
        text = _text(argument, match["line"], scene)
        return _of_ids(name, text, recorded.encode_ids(text), recorded)
    if match["run"]:
        if match["run"] not in scene.compared:
            raise BpeVizError(f"No [[compare]] or [[recorded]] has the name {match['run']!r}.")
        history = scene.compared[match["run"]]
        step = number = history.steps
    step = int(match["step"] or step)
    check_step(step, history.steps)
    snapshot = Snapshot(history.vocabulary, step)
    if name == "rate" and argument is None and not match["line"]:
        return _rate(history.words.text_bytes, history.lengths[step])
    if name in OF_TEXT:
        return _of_text(name, _text(argument, match["line"], scene), snapshot)
    if name in OF_STEP:
        return _of_step(name, argument or "", snapshot, history)
    if name in (*OF_PRUNING, *OF_TOKEN):
        if not isinstance(history, PruneHistory):
            raise BpeVizError("Only Unigram has scores, and prunes.")
        if name in OF_TOKEN:
            return _of_token(name, argument or "", PruneStep.of(history, snapshot))
        return _of_pruning(name, _round_named(argument, number, history), history)
    if not isinstance(history, MergeHistory):
        raise BpeVizError("Unigram has no pairs.")
    if name in OF_PAIRS:
        return _of_pairs(name, argument or "", snapshot, history)
    number = _round_named(argument, number, history)
    return _of_merge(name, number, Snapshot(history.vocabulary, max(step, number)), history)


def _round_named(argument: str | None, otherwise: int, history: History) -> int:
    if argument is not None and not argument.strip().isdecimal():
        raise BpeVizError("After the colon comes the number of a round.")
    number = int(argument or otherwise)
    check_round(number, history, 1)
    return number


def check_round(number: int, history: History, first: int) -> None:
    if not first <= number <= history.steps:
        raise BpeVizError(f"There is no round {number}: this run has {history.steps}.")


def _text(argument: str | None, line: str | None, scene: Scene) -> str:
    if argument is not None:
        return scene.texts.get(argument, argument)
    lines = scene.try_it.splitlines()
    if not line and len(lines) != 1:
        raise BpeVizError("Give a text after a colon, or a line of try_it, such as #1.")
    if not 1 <= (number := int(line or 1)) <= len(lines):
        raise BpeVizError(f"try_it has no line {number}.")
    return lines[number - 1]


def id_of(text: str, snapshot: Snapshot) -> int:
    specials = {id: special.text.encode() for id, special in snapshot.special_by_id.items()}
    for id, token in (specials | snapshot.ordinary()).items():
        if token == text.encode():
            return id
    raise BpeVizError(f"There is no token {text!r} after {snapshot.step} rounds.")


def _chip(id: int, snapshot: Snapshot) -> Filled:
    return Filled((TokenGroup(snapshot, (id,)),), f"‘{visible(snapshot.token(id))}’")


def _chips(ids: Iterable[int], tokenizer: BaseTokenizer) -> Filled:
    chips = TokenGroup(tokenizer, tuple(ids))
    text = " | ".join(visible(tokenizer.token(id)) for id in chips.ids)
    return Filled((chips,) if chips.ids else (), text)


def _pair(pair: Pair, snapshot: Snapshot) -> Filled:
    return _joined(_chip(pair[0], snapshot), " + ", _chip(pair[1], snapshot))


def _worked_ratio(pair: Pair, step: int, history: MergeHistory) -> str:
    ratio = history.ratio(pair, step)
    if not ratio.pair:
        raise BpeVizError(f"That pair does not occur after {step} rounds.")
    return f"{ratio.pair}/({ratio.left} × {ratio.right}) = {ratio.value}"


def _of_merge(name: str, number: int, snapshot: Snapshot, history: MergeHistory) -> Filled | str:
    round = history.round(number)
    if name == "pair":
        return _pair(round.pair, snapshot)
    if name == "token":
        return _chip(round.id, snapshot)
    if name == "score":
        return str(history.ratio(round.pair, number - 1).value)
    if name == "ratio":
        return _worked_ratio(round.pair, number - 1, history)
    return str(round.id) if name == "id" else f"{getattr(round, name):,}"


def _of_pairs(name: str, argument: str, snapshot: Snapshot, history: MergeHistory) -> Filled | str:
    step = snapshot.step
    if name == "once":  # how many of the merges so far joined a pair that occurred once
        return str(sum(history.round(number).count == 1 for number in range(1, step + 1)))
    if name == "passed":  # the most frequent pair that may not merge
        if not (history.start.constraints and (passed := history.passed_over(step, 1))):
            raise BpeVizError(f"No pair is passed over after {step} rounds.")
        return _joined(_pair(passed[0][0], snapshot), f", with a count of {passed[0][1]}")
    if len(tokens := argument.split()) != 2:
        raise BpeVizError("After the colon come two tokens, with a space between them.")
    return _worked_ratio((id_of(tokens[0], snapshot), id_of(tokens[1], snapshot)), step, history)


def _of_pruning(name: str, number: int, history: PruneHistory) -> Filled | str:
    round, before = history.round(number), Snapshot(history.vocabulary, number - 1)
    if name in ("cheapest", "dearest"):
        return _chip(id_of(round.removed[0 if name == "cheapest" else -1], before), before)
    facts = {
        "before": str(round.size),
        "removed": str(len(round.removed)),
        "free": str(round.costs.count(0)),
        "cost": loss_text(round.costs[-1]),  # of the dearest token that was removed
        "loss": loss_text(round.loss),
    }
    return facts[name]


def _of_token(name: str, token: str, step: PruneStep) -> str:
    id = id_of(token, step.snapshot)
    if (score := step.snapshot.ordinary_scores.get(id)) is None:
        raise BpeVizError(f"{token!r} has no score.")
    if name == "without":
        return loss_text(step.cost(id))
    return signed(score, 2) if name == "log" else f"{math.exp(score):.2g}"


def _of_step(name: str, token: str, snapshot: Snapshot, history: History) -> Filled | str:
    step = snapshot.step
    if name == "chip":
        return _chip(id_of(token, snapshot), snapshot)
    figures = {"size": snapshot.size, "length": history.lengths[step]}
    return f"{figures.get(name, step):,}"


def _rate(size: int, tokens: int) -> str:
    return f"{size / max(tokens, 1):.2f}"


def _of_text(name: str, text: str, snapshot: Snapshot) -> Filled | str:
    pipeline = snapshot.longest_match if name == "longest" else snapshot.pipeline
    return _of_ids(name, text, pipeline.encode_ids(text, special=name != "ordinary"), snapshot)


def _of_ids(name: str, text: str, ids: list[int], tokenizer: BaseTokenizer) -> Filled | str:
    if name in ("pieces", "longest"):
        return _chips(ids, tokenizer)
    if name == "rate":
        return _rate(len(text.encode()), len(ids))
    if name == "ids":
        return " ".join(map(str, ids))
    figures = {"bytes": len(text.encode()), "characters": len(text)}
    return f"{figures.get(name, len(ids)):,}"
