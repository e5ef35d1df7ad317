"""The built-in lessons, each trained once for all the tests that read it."""

from functools import cache

from bpe_viz.core.support.progress import Progress
from bpe_viz.teaching.lessons import lessons


@cache
def built_in(name):
    return lessons.load(name, Progress())
