"""Reading a lesson's TOML, and checking all that can be checked without training."""

import tomllib
from collections.abc import Collection
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import cause_of
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.story.moment import Beat
from bpe_viz.teaching.lessons.lines import Location, Mistake, at, naming_lines
from bpe_viz.teaching.lessons.page import Show

MOST_BYTES = 2 * limits.MB
MOST_CHARACTERS = 2000  # of any text but a corpus
CORPUS_KEYS = ("corpus", "sample", "counts")
BEAT_BY_NAME = {
    name: beat
    for names in (("count", "pick", "merge"), ("split", "weigh", "prune"))
    for name, beat in zip(names, Beat, strict=True)
}

_MOST_TABLES = {"pages": 100, "compare": 5}
_CHOICES = {
    "show": [show.value for show in Show],
    "beat": list(BEAT_BY_NAME),
    "view": ["text", "texts", "vocabularies", "longest", ""],
}
_RUN = (*CORPUS_KEYS, "settings")
_SCENE = (*_RUN, "show", "view", "round", "beat", "try_it", "held_out", "needs")
_KEYS = {
    "lesson": (*_SCENE, "title", "group", "question", "answer", "pages", "compare"),
    "pages": (*_SCENE, "heading", "text", "token", "answer"),
    "compare": (*_RUN, "name"),
}
_REQUIRED = {"lesson": ("title", "pages"), "pages": ("text",), "compare": ("name",)}
# A base would be read from a file or fetched.
_SETTINGS = ("preset", *(field.name for field in fields(Settings) if field.name != "base"))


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


def parsed(source: str, name: str) -> dict[str, Any]:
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
        _check_table(stored, (), "lesson")
        _check_whole(stored)
    return stored


def _line_left_open(source: str) -> int:
    """For an error at the end of the file: where a long text begins that never ends."""
    start = source.rfind('"""') if source.count('"""') % 2 else len(source.rstrip())
    return source.count("\n", 0, start) + 1


def _check_whole(stored: dict[str, Any]) -> None:
    pages = stored["pages"]
    if not pages:
        raise Mistake(("pages",), "A lesson needs at least one [[pages]].")
    runs = [(("compare", index), run) for index, run in enumerate(stored.get("compare", []))]
    for location, run in [((), stored | pages[0]), *runs]:
        if not run.keys() & CORPUS_KEYS:
            raise Mistake(location, "There is nothing to train on: give corpus, sample or counts.")
    names = [run["name"] for _, run in runs]
    for index, name in enumerate(names):
        if name in names[:index]:
            raise Mistake(("compare", index, "name"), f"Two runs have the name {name!r}.")
    if "answer" in stored and "question" not in stored:
        raise Mistake(("answer",), "There is an answer, but no question.")
    for index, page in enumerate(pages):
        if "answer" in page and ("question" in stored or index < len(pages) - 1):
            raise Mistake(("pages", index, "answer"), "Only the last page can have an answer.")
    with at():
        settings_of(stored.get("settings", {}))


def settings_of(table: dict[str, Any]) -> Settings:
    options = dict(table)
    return Settings.preset(options.pop("preset", "default"), **options)


def advice(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word, list(known), 1)
    return (
        f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(filter(None, known))}."
    )


def check_choice(location: Location, kind: str, word: str, known: Collection[str]) -> None:
    if word not in known:
        raise Mistake(location, f"Unknown {kind} {word!r}. {advice(word, known)}", word)


def _check_table(table: dict[str, Any], location: Location, kind: str) -> None:
    for key, value in table.items():
        if key not in _KEYS[kind] and key in _KEYS["lesson"]:
            raise Mistake((*location, key), f"{key} belongs at the top, before the first [table].")
        check_choice((*location, key), "key", key, _KEYS[kind])
        _check_value(key, value, (*location, key))
    for key in _REQUIRED[kind]:
        if key not in table:
            raise Mistake(location, f"The key {key} is missing.")
    if len(given := [key for key in table if key in CORPUS_KEYS]) > 1:
        raise Mistake((*location, given[1]), "Give only one of corpus, sample and counts.")


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _check_value(key: str, value: Any, location: Location) -> None:
    def require(holds: object, what: str) -> None:
        if not holds:
            raise Mistake(location, f"{key} must be {what}.")

    if key in _MOST_TABLES:
        require(_is_list_of(value, dict), f"a list of tables, each under [[{key}]]")
        require(len(value) <= _MOST_TABLES[key], f"{_MOST_TABLES[key]} tables at most")
        for index, table in enumerate(value):
            _check_table(table, (*location, index), key)
    elif key == "settings":
        require(isinstance(value, dict), "a table")
        for name in value:
            _check_setting(name, (*location, name))
    elif key == "counts":
        require(isinstance(value, dict) and value, "a table of words and their counts")
        for word, count in value.items():
            if type(count) is not int or count < 1:
                raise Mistake((*location, word), f"The count of {word!r} must be 1 or more.")
            if not word or regex.search(r"[\t\r\n]", word):
                raise Mistake(
                    (*location, word), "A word cannot be empty, or hold a tab or line end."
                )
    elif key == "round":
        require(value == "last" or (type(value) is int and value >= 0), 'a whole number or "last"')
    elif key == "held_out":
        require(_is_list_of(value, str), "a list of languages")
    else:
        require(isinstance(value, str), "a text in quotes")
        require(key == "corpus" or len(value) <= MOST_CHARACTERS, "2,000 characters at most")
        require(value or key not in ("title", "corpus", "name"), "a text that is not empty")
        if key in _CHOICES:
            check_choice(location, key, value, _CHOICES[key])


def _check_setting(name: str, location: Location) -> None:
    if name == "base":
        raise Mistake(location, "A lesson reads no other file, so it cannot have a base.")
    if name in _KEYS["lesson"]:
        raise Mistake(location, f"{name} is no setting. Move it above the settings.")
    check_choice(location, "setting", name, _SETTINGS)
