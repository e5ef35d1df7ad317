import pytest

from bpe_viz.story.scripts import (
    begun_note,
    joint_note,
    reads_right_to_left,
    script_begun,
    split_characters,
)


@pytest.mark.parametrize(
    ("character", "length", "script"),
    [("क", 2, "Devanagari"), ("д", 1, "Cyrillic"), ("水", 1, "Chinese"), ("ف", 1, "Arabic"),
     ("ש", 1, "Hebrew"), ("한", 2, "Hangul"), ("🙂", 3, "emoji"), ("क", 3, "")],
)  # fmt: skip
def test_a_fragment_is_named_by_the_script_that_it_begins(character, length, script):
    assert script_begun(b" " + character.encode()[:length]) == script


def test_a_pair_that_completes_a_character_is_named_by_it():
    data = "क".encode()
    assert joint_note(b" " + data[:2], data[2:]) == "क"
    assert joint_note(b"a", b"b") == ""


def test_a_fragment_is_explained_in_words():
    assert begun_note("水".encode()[:2]) == "starts a Chinese character"
    assert begun_note("ف".encode()[:1]) == "starts an Arabic character"
    assert begun_note("🙂".encode()[:3]) == "starts an emoji"
    assert joint_note(b"\xe6", b"\xb0") == joint_note(b"\xb0", b"\xb4") == "part of a character"


def test_only_characters_that_span_tokens_are_split():
    data = "é水a".encode()
    assert split_characters([data[:3], data[3:4], data[4:]]) == [("水", 0, 2, 2, 1)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [(" في".encode(), True), ("##של".encode(), True), (b" \xd8", True), (b"\xa7\xd9", True),
     ("ab في".encode(), False), ("١٢".encode(), False), (b"\xa7", False), (b"\xd0", False),
     (b"", False)],
)  # fmt: skip
def test_the_first_letter_or_a_begun_one_decides_the_direction(data, expected):
    assert reads_right_to_left(data) is expected
