"""Calls each kernel on a tiny input, which loads or compiles it. Also runs as a program."""

from bpe_viz.core.bpe.compiled.encoder import encode_in_order
from bpe_viz.core.bpe.compiled.trainer import CompiledTrainer
from bpe_viz.core.bpe.record import Task
from bpe_viz.core.bpe.symbols import spell_out
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.compiled.counting import count_blocks
from bpe_viz.core.vocabulary import base_vocabulary


def call_every_kernel() -> None:
    words = count_blocks([b"aab"], "whitespace", 1, 3, threads=0)
    start = base_vocabulary(Settings())
    symbols = spell_out(words, start)
    CompiledTrainer(Task(symbols, list(start.tokens.values()), "first", 1, 1, 999, {})).advance()
    encode_in_order(Snapshot.final(start), symbols, words.order, [])


if __name__ == "__main__":
    call_every_kernel()
