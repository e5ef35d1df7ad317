"""Errors and public values survive a copy, and the way to and from a worker process."""

import copy
import inspect
import pickle
import pkgutil
from importlib import import_module

import pytest

import bpe_viz
from bpe_viz import Settings, load, save, train
from bpe_viz.core.support.errors import SettingsError
from tests.support.data import PROSE

pytestmark = pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))],
    ids=["copy", "deepcopy", "pickle"],
)


def our_exceptions():
    found = set()
    for module in pkgutil.walk_packages(bpe_viz.__path__, "bpe_viz."):
        if not module.name.endswith("__main__"):
            for _, kind in inspect.getmembers(import_module(module.name), inspect.isclass):
                if issubclass(kind, BaseException) and kind.__module__ == module.name:
                    found.add(kind)
    return found


def example_of(kind):
    if not inspect.isfunction(kind.__init__):
        return kind("a message")
    return kind(**{name: f"its {name}" for name in inspect.signature(kind).parameters})


def test_every_exception_keeps_its_message_and_fields(duplicate):
    kinds = our_exceptions()
    assert SettingsError in kinds
    for kind in kinds:
        error = example_of(kind)
        error.add_note("a note")
        twin = duplicate(error)
        assert (type(twin), str(twin), vars(twin)) == (kind, str(error), vars(error))


@pytest.mark.parametrize(
    "settings",
    [
        Settings(merges=30, specials=["<s>"]),
        Settings(merges=30, pattern=r"\w+|\W"),
        Settings.preset("subword-nmt"),
    ],
)
def test_public_values_work_as_before_even_once_used(duplicate, settings, tmp_path):
    run, text = train(PROSE[:600], settings), PROSE[:200]
    save(run.tokenizer(), tmp_path / "before.json")
    for tokenizer in (run.tokenizer(), load(tmp_path / "before.json")):
        encoding, longest = (
            tokenizer.encode_with_spans(text),
            tokenizer.encode(text, longest_match=True),
        )
        twin = duplicate(tokenizer)
        assert twin.encode_with_spans(text) == duplicate(encoding) == encoding
        assert twin.encode(text, longest_match=True) == longest
        save(tokenizer, tmp_path / "original.json")
        save(twin, tmp_path / "twin.json")
        assert (tmp_path / "twin.json").read_bytes() == (tmp_path / "original.json").read_bytes()
    rounds, pairs = run.rounds, run.top_pairs(3)
    twin = duplicate(run)
    assert (twin.settings, twin.rounds, twin.top_pairs(3)) == (settings, rounds, pairs)
    assert (duplicate(settings), duplicate(rounds[0])) == (settings, rounds[0])
