"""Auditing Llama 4's 200,000 tokens, beside tiktoken encoding each token's text."""

import sys
from pathlib import Path

import tiktoken
from measuring import median_time, ms, race, report

from bpe_viz import audit, load
from bpe_viz.api.tokenizer import snapshot_of

path = Path(sys.prefix, "tokenizer-makers", "llama_models", "llama4", "tokenizer.model")
ours = load(path)
snapshot = snapshot_of(ours)
tokens = snapshot.ordinary()
theirs = tiktoken.Encoding(
    "llama4",
    pat_str=snapshot.vocabulary.splitter.rules[0].pattern,
    mergeable_ranks={data: id for id, data in tokens.items()},
    special_tokens={},
)
texts = [data.decode(errors="ignore") for data in tokens.values()]
mine = median_time(lambda: audit(ours))
peer = median_time(lambda: [theirs.encode_ordinary(text) for text in texts])
report("Auditing 200,000 tokens", f"{ms(mine)}; tiktoken, only encoding each, {ms(peer)}")
seconds, _ = race({"audit": (["-m", "bpe_viz", "audit", path, "--json"], {})})["audit"]
report("The same from the command line, with opening the file", ms(seconds))
