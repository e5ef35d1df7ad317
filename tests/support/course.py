"""The built-in lessons, each trained once for all the tests that read it."""

from functools import cache

from bpe_viz.core.monitor import Monitor
from bpe_viz.project import lessons


@cache
def built_in(name):
    return lessons.load(name, Monitor())
