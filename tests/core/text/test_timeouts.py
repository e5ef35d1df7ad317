import threading
import time

import pytest
import regex

from bpe_viz.core.support import limits
from bpe_viz.core.text.timeouts import in_time, matches_in_time

ALLOWANCE = 0.1
BACKTRACKING = regex.compile(r"(?:a|aa)+$"), "a" * 60 + "b"


@pytest.fixture(autouse=True)
def short_allowance(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", ALLOWANCE)


def wait_for_other_work():
    """Past the allowance by `regex`'s clock on any system, while this thread does nothing."""

    def work():
        started = time.thread_time()
        while time.thread_time() - started < 1.5 * ALLOWANCE:
            pass

    other = threading.Thread(target=work)
    other.start()
    other.join()


@pytest.mark.parametrize("pattern", [r"\w+|\s", r"\w*", r"\b"])
def test_a_harmless_pattern_on_a_busy_machine_gives_each_match_once(pattern):
    compiled, text, found = regex.compile(pattern), "ab cd  e " * 20, []
    for match in matches_in_time(compiled, text):
        found.append(match.span())
        if len(found) in (2, 5):
            wait_for_other_work()
    assert found == [match.span() for match in compiled.finditer(text)]


def test_a_harmless_replacement_on_a_busy_machine_ends():
    def upper(match):
        if match.start() == 0:
            wait_for_other_work()
        return match[0].upper()

    assert in_time(regex.compile(r"\w+").sub, upper, "ab cd ef") == "AB CD EF"


def test_a_backtracking_pattern_is_still_stopped():
    compiled, text = BACKTRACKING
    with pytest.raises(TimeoutError):
        in_time(compiled.search, text)
    with pytest.raises(TimeoutError):
        list(matches_in_time(compiled, text))
