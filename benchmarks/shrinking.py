"""Verifying and shrinking Qwen's 150,000 tokens, in seconds of processor time."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from measuring import corpus_path, report

from bpe_viz import load, save, shrink, verify

QWEN = Path(sys.prefix, "tokenizer-makers", "dashscope", "resources", "qwen.tiktoken")


def processor_time(call, *paths):
    """The tokenizers are opened afresh each time, so that no run gains from an earlier one."""
    seconds = []
    for _ in range(3):
        opened = [load(path) for path in paths]
        began = time.process_time()
        result = call(*opened)
        seconds.append(time.process_time() - began)
    return f"{statistics.median(seconds):.1f} s", result


with tempfile.TemporaryDirectory() as folder:
    copy, text = Path(folder, "tokenizer.json"), Path(folder, "text.txt")
    save(load(QWEN), copy)
    text.write_text(corpus_path().read_text("utf-8")[:10_000_000], "utf-8")
    taken, found = processor_time(verify, QWEN, copy)
    assert found.agree
    report("Verifying Qwen against its tokenizer.json, once both are open", taken)
    taken, small = processor_time(lambda qwen: shrink(qwen, text), QWEN)
    report(f"Shrinking Qwen on 10 MB, to {small.vocab_size:,} tokens, once it is open", taken)
