"""Reading a lesson's TOML, and checking all that can be checked without training."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import regex
from msgspec import Meta, Struct

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import cause_of
from bpe_viz.core.tokenizer.settings import SETTINGS, Settings
from bpe_viz.formats.common.stored_settings import settings_from_json
from bpe_viz.story.moment import Beat
from bpe_viz.teaching.lessons.lines import Location, Mistake, at, naming_lines
from bpe_viz.teaching.lessons.views import SHOWS

MOST_BYTES = 2 * limits.MB
MOST_CHARACTERS = 2000  # in any text but a corpus
CORPUS_KEYS = ("corpus", "sample", "counts")
MERGING_BEATS, PRUNING_BEATS = ("count", "pick", "merge"), ("split", "weigh", "prune")
BEAT_BY_NAME = {
    name: beat
    for names in (MERGING_BEATS, PRUNING_BEATS)
    for name, beat in zip(names, Beat, strict=True)
}

Text = Annotated[str, Meta(max_length=MOST_CHARACTERS)]
Name = Annotated[str, Meta(min_length=1, max_length=MOST_CHARACTERS)]


class RunTable(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """The keys that say what is trained. TOML has no null, so None means "not given"."""

    corpus: Annotated[str, Meta(min_length=1)] | None = None
    sample: Text | None = None
    counts: Annotated[dict[str, Any], Meta(min_length=1)] | None = None
    settings: dict[str, Any] | None = None
    across_spaces_after: Annotated[int, Meta(ge=0)] | None = None  # merges, for SuperBPE

    def given(self) -> dict[str, Any]:
        values = msgspec.structs.asdict(self)
        return {key: value for key, value in values.items() if value is not None}

    @property
    def has_corpus(self) -> bool:
        return bool(self.given().keys() & CORPUS_KEYS)


class CompareTable(RunTable, kw_only=True, frozen=True):
    name: Name


class SceneTable(RunTable, kw_only=True, frozen=True):
    """The keys that may stand at the top or on a page, and hold until a page changes them."""

    show: Text | None = None
    view: Text | None = None
    round: Annotated[int, Meta(ge=0)] | Literal["last"] | None = None
    beat: Text | None = None
    try_it: Text | None = None
    held_out: list[str] | None = None
    needs: Text | None = None
    name: Name | None = None


class PageTable(SceneTable, kw_only=True, frozen=True):
    heading: Text | None = None
    text: Text
    token: Text | None = None
    focus: Text | None = None
    steps: Annotated[int, Meta(ge=0)] | None = None
    ask: Name | None = None
    answer: Text | None = None


class RecordedTable(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """A published tokenizer's tokens for one text. Without a text, it only says what ids mean."""

    tokenizer: Name
    text: Text | None = None
    ids: list[Annotated[int, Meta(ge=0)]]
    tokens: list[Text]


class LessonFile(SceneTable, kw_only=True, frozen=True):
    title: Name
    group: Text = ""
    question: Text | None = None
    answer: Text | None = None
    pages: Annotated[list[PageTable], Meta(max_length=100)]
    compare: Annotated[list[CompareTable], Meta(max_length=5)] = []
    recorded: list[RecordedTable] = []

    def tables(self) -> list[tuple[Location, RunTable]]:
        return [
            ((), self),
            *((("pages", index), table) for index, table in enumerate(self.pages)),
            *((("compare", index), table) for index, table in enumerate(self.compare)),
        ]


# What a message says that a key must be, if that is not "a text in quotes".
_EXPECTED = {
    "pages": "a list of tables, each under [[pages]]",
    "compare": "a list of tables, each under [[compare]]",
    "recorded": "a list of tables, each under [[recorded]]",
    "ids": "a list of whole numbers",
    "tokens": "a list of texts in quotes",
    "steps": "a whole number",
    "across_spaces_after": "a whole number",
    "settings": "a table",
    "counts": "a table of words and their counts",
    "round": 'a whole number or "last"',
    "held_out": "a list of languages",
}
_TABLES: dict[str, type[Struct]] = {
    "pages": PageTable,
    "compare": CompareTable,
    "recorded": RecordedTable,
}
_CHOICES: dict[str, Collection[str]] = {
    "show": dict.fromkeys(show.name for show in SHOWS),
    "view": dict.fromkeys(show.variant for show in SHOWS),
    "beat": BEAT_BY_NAME,
}
_SETTINGS = ("preset", *(each.stored_as for each in SETTINGS.values() if each.stored_as != "base"))


def read_source(path: Path) -> str:
    try:
        if not path.is_file():
            raise BpeVizError(f"There is no lesson file {path}.")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BpeVizError(f"{path.name} cannot be read: {cause_of(error)}.") from error
    _check_size(len(data), path.name)
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BpeVizError(f"{path.name}, line {line}: Save the lesson as UTF-8.") from error


def _check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise BpeVizError(f"{name} is over {MOST_BYTES // limits.MB} MB, the limit for a lesson.")


def parsed(source: str, name: str) -> LessonFile:
    try:
        _check_size(len(source.encode()), name)
        stored = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        number = regex.search(r"\d+", where)
        line = number[0] if number else _line_left_open(source)
        raise BpeVizError(f"{name}, line {line}: This is not valid TOML. {cause}.") from error
    except BpeVizError:
        raise
    except (RecursionError, ValueError) as error:  # endless nesting or digits, or no Unicode
        raise BpeVizError(f"{name} cannot be read as TOML.") from error
    with naming_lines(source, name):
        try:
            lesson = msgspec.convert(stored, LessonFile)
        except msgspec.ValidationError as error:
            raise _in_plain_words(error) from None
        for location, table in lesson.tables():
            _check_table(table, location)
        _check_whole(lesson)
    return lesson


def _line_left_open(source: str) -> int:
    """Find the line to blame for an error at the very end: that of a long text left open."""
    start = source.rfind('"""') if source.count('"""') % 2 else len(source.rstrip())
    return source.count("\n", 0, start) + 1


def _in_plain_words(error: msgspec.ValidationError) -> Mistake:
    """Reword a message such as "Expected `str`, got `int` - at `$.pages[1].heading`"."""
    problem, _, path = str(error).partition(" - at `$")
    steps: list[str] = regex.findall(r"\w+", path)
    location = tuple(int(step) if step.isdecimal() else step for step in steps)
    key = next((step for step in reversed(location) if isinstance(step, str)), "")
    if missing := regex.match(r"Object missing required field `(\w+)`", problem):
        return Mistake(location, f"The key {missing[1]} is missing.")
    if unknown := regex.match(r"(?s)Object contains unknown field `(.*)`", problem):
        word = unknown[1]
        if word in LessonFile.__struct_fields__:
            return Mistake(
                (*location, word), f"{word} belongs at the top, before the first [table]."
            )
        known = _TABLES.get(key, LessonFile).__struct_fields__
        return Mistake((*location, word), f"Unknown key {word!r}. {advice(word, known)}", word)
    expected = _EXPECTED.get(key, "a text in quotes")
    if most := regex.search(r"`(str|array)` of length <= (\d+)", problem):
        expected = f"{int(most[2]):,} {'characters' if most[1] == 'str' else 'tables'} at most"
    elif "`str` of length >=" in problem:
        expected = "a text that is not empty"
    return Mistake(location, f"{key} must be {expected}.")


def _check_table(table: RunTable, location: Location) -> None:
    given = table.given()
    for key, known in _CHOICES.items():
        if key in given:
            check_choice((*location, key), key, given[key], known)
    if len(corpora := [key for key in CORPUS_KEYS if key in given]) > 1:
        raise Mistake((*location, corpora[1]), "Give only one of corpus, sample and counts.")
    for word, count in (table.counts or {}).items():
        place = (*location, "counts", word)
        if type(count) is not int or count < 1:
            raise Mistake(place, f"The count of {word!r} must be 1 or more.")
        if not word or regex.search(r"[\t\r\n]", word):
            raise Mistake(place, "A word cannot be empty, or hold a tab or line end.")
    for name in table.settings or {}:
        place = (*location, "settings", name)
        if name == "base":
            raise Mistake(place, "A lesson reads no other file, so it cannot have a base.")
        if name in LessonFile.__struct_fields__:
            raise Mistake(place, f"{name} is no setting. Move it above the settings.")
        check_choice(place, "setting", name, _SETTINGS)


def _check_whole(lesson: LessonFile) -> None:
    nothing = "There is nothing to train on: give corpus, sample or counts."
    if not lesson.pages:
        raise Mistake(("pages",), "A lesson needs at least one [[pages]].")
    if not (lesson.has_corpus or lesson.pages[0].has_corpus):
        raise Mistake((), nothing)
    for index, run in enumerate(lesson.compare):
        if not run.has_corpus:
            raise Mistake(("compare", index), nothing)
        if any(run.name == earlier.name for earlier in lesson.compare[:index]):
            raise Mistake(("compare", index, "name"), f"Two runs have the name {run.name!r}.")
    has_question = lesson.question is not None
    if lesson.answer is not None and not has_question:
        raise Mistake(("answer",), "There is an answer, but no question.")
    for index, page in enumerate(lesson.pages):
        if page.answer is not None and (has_question or index < len(lesson.pages) - 1):
            raise Mistake(("pages", index, "answer"), "Only the last page can have an answer.")
        if page.ask is not None and page.answer is None:
            raise Mistake(("pages", index, "ask"), "A page that has ask needs an answer.")
    with at():
        settings_of(lesson)


def settings_of(table: RunTable) -> Settings:
    stored = table.settings or {}
    return settings_from_json(stored, stored.get("preset", "default"))


def advice(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word, list(known), 1)
    return (
        f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(filter(None, known))}."
    )


def check_choice(location: Location, kind: str, word: str, known: Collection[str]) -> None:
    if word not in known:
        raise Mistake(location, f"Unknown {kind} {word!r}. {advice(word, known)}", word)
