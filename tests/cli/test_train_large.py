"""`train` on a file large enough for every kernel, in a process of its own."""

import json
import subprocess
import sys

import bpe_viz
from bpe_viz.core import kernels
from bpe_viz.core.monitor import Monitor
from tests.support.data import PROSE

PROGRAM = """
import sys
from bpe_viz.cli.main import main
status = main(sys.argv[1:])
print([status, int("numba.np.linalg" in sys.modules)])
"""


def test_cached_kernels_give_the_same_file_without_numbas_registries(tmp_path):
    corpus, output, expected = (tmp_path / name for name in ("a.txt", "b.json", "c.json"))
    numbers = " ".join(map(str, range(10_000)))
    text = PROSE * (3_000_000 // len(PROSE)) + numbers
    corpus.write_bytes(text.encode())
    for group in (kernels.COUNTING, kernels.BPE_TRAINING):
        kernels.load(group, Monitor())
    bpe_viz.save(bpe_viz.train(text, bpe_viz.Settings(merges=300)).tokenizer(), expected)

    arguments = ["train", corpus, "--merges", "300", "-o", output]
    child = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], capture_output=True)
    assert child.returncode == 0, child.stderr
    assert json.loads(child.stdout) == [0, 0]
    assert output.read_bytes() == expected.read_bytes()
