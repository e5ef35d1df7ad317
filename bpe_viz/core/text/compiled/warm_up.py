"""Calls the counter's kernels on a tiny input, which loads or compiles them."""

from bpe_viz.core.text.compiled.counting import count_blocks
from bpe_viz.core.text.splitting import KnownSplit


def warm_up() -> None:
    count_blocks([b"a"], KnownSplit("whitespace"), 1, 1, threads=0)
