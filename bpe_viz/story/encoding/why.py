"""Finds the word that was asked about, and tells its story: for the window, and for `trace`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.best_path import BestPathStory
from bpe_viz.story.encoding.columns import columns_of
from bpe_viz.story.encoding.matching import MatchingStory
from bpe_viz.story.encoding.merging import MergingStory
from bpe_viz.story.encoding.word_story import GAP, Sentence, SpecialStory, StoryLine, WordStory
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.story.scripts import reads_right_to_left

_STORIES: dict[str, type[WordStory]] = {
    "bpe": MergingStory,
    "wordpiece": MatchingStory,
    "unigram": BestPathStory,
}
_NUMBERS = "no one two three four five six seven eight nine".split()  # noqa: SIM905
_MOST_LINES, _MOST_SYMBOLS = 400, 300  # that the window shows of a story, and of one line


class TypedWord(NamedTuple):
    """The word at a position of the try-it text.

    A normalizer can turn one character into several words. Then `token` tells which is meant.
    """

    position: int
    token: int = -1


class StagedWord(NamedTuple):
    """A word that is already normalized and split, as those on the stage are."""

    text: str


AskedWord: TypeAlias = TypedWord | StagedWord


def staged_word(state: StageState, place: int) -> StagedWord | None:
    """Return the word at a place on the stage, or None if a special token stands there."""
    frame, number = state.frame, int(state.passage.order[state.passage.index_at(place)])
    if frame.trace:
        found = (word for word, parts in frame.trace.parts.items() if number in parts)
        text = next(found, "")
    else:
        text = (
            frame.history.words[number].decode(errors="ignore")
            if frame.history and number >= 0
            else ""
        )
    return StagedWord(text) if text else None


@dataclass(frozen=True, eq=False)
class Explanation:
    """A word's story, worked out in full and ready to be painted."""

    snapshot: Snapshot
    title: str
    rule: str
    lines: list[StoryLine]
    ending: Sentence
    right_to_left: bool
    spoken: str  # the whole story as text, for a screen reader


def _stories(
    snapshot: Snapshot, text: str, special: bool, last_step: int
) -> Iterator[tuple[Span, WordStory]]:
    """Yield the story of each word and special token, with its span in the typed text."""
    for part in snapshot.pipeline.parts(text, special):
        if part.special:
            story = SpecialStory(snapshot, part.text, last_step, part.special.id)
            yield part.source((0, len(part.text))), story
            continue
        spans = list(snapshot.vocabulary.splitter.spans(part.text))
        words = [part.text[start:end] for start, end in spans]
        stories = _STORIES[snapshot.model.kind].in_turn(snapshot, words, last_step)
        yield from zip(map(part.source, spans), stories, strict=True)


def _story_at(
    stories: Iterator[tuple[Span, WordStory]], asked: TypedWord, progress: Progress
) -> WordStory:
    """Between two words, take the next. Past the end of the text, take the last."""
    before, here, after = list[WordStory](), list[WordStory](), list[WordStory]()
    for (start, end), story in stories:
        progress.check()
        if start > asked.position:
            after = [story]
            break
        if max(end, start + 1) > asked.position:
            here.append(story)
        else:
            before = [story]
    if not (near := [*here, *after, *before]):
        raise BpeVizError("There is no word here. Type one in Try it.")
    # A token with no text of its own, such as `</w>`, stands just past the end of its word.
    holding = (s for s in (*here, *before) if any(each.id == asked.token for each in s.tokens))
    return next(holding, near[0])


def explain(
    snapshot: Snapshot,
    asked: AskedWord,
    text: str = "",
    special: bool = True,
    last_step: int | None = None,
    progress: Progress | None = None,
    is_ahead: bool = False,
) -> Explanation:
    """Tell a word's story.

    `last_step` keeps later merges secret, while they are being guessed. `is_ahead` says that the
    user is looking at an earlier round than the snapshot's, so the title must name that.
    """
    when = f" after round {snapshot.step:,}" if snapshot.step else " before round 1"
    if snapshot.is_final:
        when = " after the last round" if is_ahead else ""
    last_step = snapshot.vocabulary.steps if last_step is None else last_step
    snapshot = snapshot.flattened()  # so that inherited merges are told too
    if isinstance(asked, StagedWord):
        story = next(_STORIES[snapshot.model.kind].in_turn(snapshot, [asked.text], last_step))
    else:
        stories = _stories(snapshot, text, special, last_step)
        story = _story_at(stories, asked, progress or Progress())
    if len(story.word) > STAGED_CHARACTERS:
        raise BpeVizError(
            f"This word has {len(story.word):,} characters, and the window follows words of up to "
            f"{STAGED_CHARACTERS:,}. In Python, bpe_viz.trace follows a word of any length."
        )
    lines = list(islice(story.lines(), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        lines[-1] = StoryLine("and so on", [GAP])
    lines.append(StoryLine("ids", story.tokens, figures=[str(token.id) for token in story.tokens]))
    lines = [_cut(line) for line in lines]
    title, ending = _title(story) + when, story.ending()
    spoken = [title, story.rule, *(_spoken(story, line) for line in lines), story.as_text(ending)]
    right_to_left = reads_right_to_left(utf8(story.word))
    return Explanation(snapshot, title, story.rule, lines, ending, right_to_left, "\n".join(spoken))


def _cut(line: StoryLine) -> StoryLine:
    if len(line.symbols) <= _MOST_SYMBOLS:
        return line
    figures = line.figures and [*line.figures[:_MOST_SYMBOLS], ""]
    return line._replace(symbols=[*line.symbols[:_MOST_SYMBOLS], GAP], figures=figures)


def _title(story: WordStory) -> str:
    word, count = shortened(visible(utf8(story.word)), 28), len(story.tokens)
    if reads_right_to_left(utf8(story.word)):  # its leading space belongs on the right
        word = f"\u200f{word}\u200f"
    number = _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"
    return f"Why “{word}”\u200e is {number} {'token' if count == 1 else 'tokens'}"


def _spoken(story: WordStory, line: StoryLine) -> str:
    symbols = (visible(story.spelled(symbol)[:80]) for symbol in line.symbols)
    return " ".join([f"{line.label}:", *symbols, *line.figures, line.total]).rstrip()


def entries_of(snapshot: Snapshot, text: str, special: bool) -> list[dict[str, Any]]:
    """Make the entries that `trace` returns."""
    stories = (story for _, story in _stories(snapshot, text, special, snapshot.step))
    entries = []
    for column in columns_of(snapshot, text, special):
        story = next(stories) if column.branch else None  # dropped text alone has no branch
        entries.append(
            {
                "text": "".join(stretch.text for stretch in column.typed),
                "normalized": "".join(stretch.text for stretch in column.normalized),
                "word": column.word,
                "symbols": [s.text if s.id < 0 else snapshot.token(s.id) for s in column.symbols],
                "merges": [],
                **(story.fields() if story else {}),
                "tokens": [snapshot.token(token.id) for token in column.tokens],
                "ids": [token.id for token in column.tokens],
                "why": story.as_text(story.ending()) if story else "This text is dropped.",
            }
        )
    return entries
