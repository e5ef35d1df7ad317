"""What follows from a setting's declaration."""

from argparse import ArgumentParser

import pytest

from bpe_viz import Settings
from bpe_viz.cli.settings_options import add_settings
from bpe_viz.core.support.errors import SettingsError
from bpe_viz.core.tokenizer.settings import SETTINGS
from bpe_viz.formats.common.stored_settings import settings_from_json, settings_to_json

# Files that users have saved hold these names, in this order. A new name goes at the end.
STORED = """alphabet split pattern end_of_word attach_marker tie byte_order merges vocab_size
min_count specials algorithm score normalize split_digits max_token_length byte_fallback coverage
base bos eos pad pad_to max_line_bytes"""


def test_stored_names_keep_their_spelling_and_order():
    names = STORED.split()
    assert [each.stored_as for each in SETTINGS.values()][: len(names)] == names


def test_a_later_setting_is_stored_only_if_it_is_not_the_default():
    settings = Settings(pad_to=64, normalize=["nfc"])
    stored = settings_to_json(settings)
    assert list(stored) == [*settings_to_json(Settings()), "normalize", "pad_to"]
    assert settings_from_json(stored) == settings


@pytest.mark.parametrize("name", SETTINGS)
def test_every_setting_is_documented_and_has_a_flag(name):
    add_settings(parser := ArgumentParser())
    assert getattr(parser.parse_args([]), name) is None
    assert f" {name}: " in Settings.__doc__


@pytest.mark.parametrize("name", [name for name in SETTINGS if name != "base"])
def test_a_value_of_the_wrong_kind_is_blamed_on_its_setting(name):
    with pytest.raises(SettingsError) as raised:
        Settings(**{name: {}})
    assert raised.value.field == name
