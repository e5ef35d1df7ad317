"""What the Code view says is what a trace of the real functions in `algorithms/` finds."""

import json
import sys
from collections import Counter
from copy import copy
from fractions import Fraction
from typing import NamedTuple

import pytest

from bpe_viz import Settings
from bpe_viz.algorithms import bpe, unigram, wordpiece
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import signed
from bpe_viz.corpus.document import Document
from bpe_viz.project.training import train_document
from bpe_viz.story.code import differences
from bpe_viz.story.code.encoding import follow_encoding
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.code.listing import COLUMNS, listing, source_of
from bpe_viz.story.code.merging import follow_merging, opening_tally
from bpe_viz.story.code.state import functions_as_json
from bpe_viz.story.encoding.stages import stages_of
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.tally import Tally
from bpe_viz.story.merging.timeline import ImportTimeline
from bpe_viz.story.merging.trace import trace
from bpe_viz.story.moment import BEATS, Beat, Moment
from bpe_viz.story.pruning.state import loss_text

CORPUS = "hug hug pug pun pun bun hugs aaaa né né hug banana bananas"
MODULES = {"bpe": bpe, "wordpiece": wordpiece, "unigram": unigram}
SETTINGS = {
    "bpe": Settings(split="whitespace", merges=10),
    "wordpiece": Settings.preset("wordpiece", merges=10),
    "unigram": Settings.preset("characters", algorithm="unigram", merges=5),
}
WORDS = Counter(CORPUS.split())


def run_of(settings, text=CORPUS):
    return train_document(Document("corpus", text), settings, {}, Progress())


def moments(rounds):
    return [Moment(tick / 16) for tick in range(16 * BEATS * rounds + 1)]


class Executed(NamedTuple):
    """A line that ran: the lines that called it, and the variables before and after it."""

    stack: tuple[tuple[str, int], ...]
    outer: list  # the `Executed` of each caller
    before: dict
    after: dict


def traced(function, *arguments):
    executed, running = [], []

    def step(frame, event, _):
        code = frame.f_code
        if code.co_filename != function.__code__.co_filename or code.co_name.startswith("<"):
            return None
        values = {name: copy(value) for name, value in frame.f_locals.items()}
        if event == "call":
            running.append(None)
            return step
        if last := running.pop():
            last.after.update(values)
            executed.append(last)
        if event == "line":
            stack = (*(running[-1].stack if running else ()), (code.co_name, frame.f_lineno))
            running.append(Executed(stack, list(running), values, {}))
        return step

    earlier = sys.gettrace()
    sys.settrace(step)
    try:
        function(*arguments)
    finally:
        sys.settrace(earlier)
    return executed


def as_entry(value, name):
    """Write a value of the plain code as (its tokens' bytes, its figure)."""
    match value:
        case str():
            return (value.encode(),), ""
        case bytes():
            return (value,), ""
        case int() | float() if name in ("loss", "losses"):
            return (), loss_text(value)
        case float():
            return (), signed(value, 2)
        case int() | Fraction():
            return (), str(value)
    parts = [as_entry(part, name) for part in value]
    return sum((tokens for tokens, _ in parts), ()), "".join(figure for _, figure in parts)


def holds(variable, values, snapshot):
    values = values | {"best[-1]": values.get("best", [()])[-1]}
    if variable.name not in values:
        return False
    value, name = values[variable.name], variable.name
    shown = [
        (tuple(snapshot.token(t) if isinstance(t, int) else t for t in tokens), figure)
        for tokens, figure in variable.entries
    ]
    if isinstance(value, dict):  # its leaders are shown
        real = [as_entry(item, name) for item in value.items()]
        return set(shown) <= set(real) and bool(variable.cut or len(shown) == len(real))
    is_list = name in ("words", "merges", "going", "ways")
    real = [as_entry(item, name) for item in (value if is_list else [value] if value != [] else [])]
    parts = {"": real, "end": real[: len(shown)], "start": real[-len(shown) :]}
    return shown == parts[variable.cut]


def is_at(state, line):
    if line.stack != tuple((call.function, call.line) for call in state.calls):
        return False
    *callers, innermost = state.calls
    # While a helper works, its caller may show the old value, the value so far, or the result.
    return all(holds(each, line.after, state.snapshot) for each in innermost.variables) and all(
        any(holds(each, values, state.snapshot) for values in (at.before, at.after, line.after))
        for call, at in zip(callers, line.outer, strict=True)
        for each in call.variables
    )


def assert_found_in_order(states, executed):
    """Each state must be in the trace, and no earlier than the state before it."""
    reached = 0
    for state in states:
        places = (at for at in range(reached, len(executed)) if is_at(state, executed[at]))
        reached = next(places, None)
        assert reached is not None, state.calls


def lit_functions(states):
    return {call.function for state in states for call in state.calls}


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
@pytest.mark.parametrize("pairs_in_view", [7, 1000])
def test_merging_follows_the_real_function(algorithm, pairs_in_view):
    timeline, states = run_of(SETTINGS[algorithm]).timeline.showing(distinct=True), []
    for moment in moments(timeline.steps):
        frame = timeline.frame(moment.round)
        stage = StageState(frame, moment, frame.passage)
        seen = opening_tally(stage).seen
        tally = Tally(frame, frame.passage, seen[:pairs_in_view], len(seen) <= pairs_in_view)
        states.append(follow_merging(stage, tally))
    assert_found_in_order(states, traced(MODULES[algorithm].train, WORDS, 10))
    assert lit_functions(states) >= {"train", "count_pairs", "pick", "merge_all", "merge"}
    assert not any(state.notes for state in states)


def test_the_sweep_over_running_text_is_count_pairs_on_each_occurrence():
    frame = run_of(SETTINGS["bpe"]).timeline.frame(1)
    states = [follow_frame(frame, Moment(tick / 200)) for tick in range(1, 201)]
    states = [type(state)("bpe", state.snapshot, state.calls[1:]) for state in states]
    occurrences = [(bpe.spell(word), 1) for word in CORPUS.split()]
    assert_found_in_order(states, traced(bpe.count_pairs, occurrences))
    assert len(set(states)) > 30


def test_pruning_follows_the_real_function():
    timeline = run_of(SETTINGS["unigram"]).timeline
    states = [follow_frame(timeline.frame(at.round), at) for at in moments(timeline.steps)]
    assert_found_in_order(states, traced(unigram.train, WORDS, timeline.by_step[-1].size))
    assert lit_functions(states) >= {"train", "best_path", "removal_losses", "cheapest"}
    assert not any(state.notes for state in states)


@pytest.mark.parametrize("algorithm", MODULES)
@pytest.mark.parametrize("word", ["hugbananas", "aaaaané", "pugx"])
def test_encoding_follows_the_real_function(algorithm, word):
    final = run_of(SETTINGS[algorithm]).final
    learned = {
        "bpe": lambda: bpe.train(WORDS, 10),
        "wordpiece": lambda: wordpiece.vocabulary(WORDS, wordpiece.train(WORDS, 10)),
        "unigram": lambda: unigram.train(WORDS, len(final.model.scores)),
    }[algorithm]()
    timeline = stages_of(final, word).timeline
    states = [follow_encoding(timeline, moment) for moment in moments(timeline.steps)]
    assert_found_in_order(states, traced(MODULES[algorithm].tokenize, word, learned))
    assert len({state.calls[0].line for state in states}) > 1


def test_in_a_text_of_several_words_each_round_is_a_pass_over_one_of_them():
    final, text = run_of(SETTINGS["bpe"]).final, "pun hugs banana"
    merges = bpe.train(WORDS, 10)
    executed = [line for word in text.split() for line in traced(bpe.tokenize, word, merges)]
    timeline, replay = stages_of(final, text).timeline, ImportTimeline(trace(final, text))
    states = [follow_encoding(timeline, moment) for moment in moments(timeline.steps)]
    picks = [Moment.after(round, Beat.PICK) for round in replay.stops]
    for state in (*states, *(follow_frame(replay.frame(at.round), at) for at in picks)):
        assert any(is_at(state, line) for line in executed), state.calls
        assert state.notes == (differences.ONE_WORD,)


@pytest.mark.parametrize("algorithm", MODULES)
def test_the_listing_is_the_real_source_and_fits_a_narrow_column(algorithm):
    source = source_of(algorithm).splitlines()
    for function in (*listing(algorithm, "train"), *listing(algorithm, "tokenize")):
        assert function.summary
        for line in function.lines:
            assert len(line.text) <= COLUMNS, line
            assert "".join(text for text, _ in line.spans) == line.text
            kept = iter(source[line.number - 1])  # only type hints are left out
            assert all(character in kept for character in line.text)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (Settings.preset("cs336"), "largest pair"),
        (Settings.preset("sennrich"), "end-of-word marker"),
        (Settings(max_token_length=3), "more than 3"),
        (Settings.preset("bert"), "highest count"),
        (Settings.preset("unigram", merges=3, max_token_length=4), "at most 4"),
    ],
)
def test_one_sentence_says_what_a_setting_changes(settings, named):
    (note,) = follow_frame(run_of(settings).timeline.frame(1), Moment(2)).notes
    assert named in note


@pytest.mark.parametrize("algorithm", MODULES)
@pytest.mark.parametrize("text", ["", "a", CORPUS, "ab" * 400], ids=len)
def test_any_state_is_plain_data(algorithm, text):
    timeline = run_of(SETTINGS[algorithm], text).timeline
    for moment in moments(min(timeline.steps, 1)):
        state = follow_frame(timeline.frame(1), moment)
        data = json.loads(json.dumps([state.as_json(), functions_as_json(state.functions)]))
        numbers = {line["number"] for function in data[1] for line in function["lines"]}
        assert {call["line"] for call in data[0]["calls"]} <= numbers


def test_a_word_that_is_too_long_for_wordpiece_is_named_as_a_difference():
    timeline = stages_of(run_of(SETTINGS["wordpiece"]).final, "a" * 101).timeline
    assert follow_encoding(timeline, Moment(1)).notes == (differences.LONG_WORD,)


def test_a_winner_that_is_to_be_guessed_stays_hidden():
    frame = run_of(SETTINGS["bpe"]).timeline.frame(2)
    stage = StageState(frame, Moment.after(2, Beat.COUNT), frame.passage, hidden=True)
    shown = follow_merging(stage).variables(opened={"count_pairs"})
    assert [each.name for each in shown] == ["round", "words", "merges"]
