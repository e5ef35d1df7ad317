"""Published tokenizers: the time to open each, and encoding 10 MB beside its own library.

Names after the corpus choose among them.
"""

import base64
import json
import os
import statistics
import sys
import threading
import time
import unicodedata
from functools import partial
from itertools import pairwise
from pathlib import Path

os.environ |= {"TOKENIZERS_PARALLELISM": "false", "RAYON_NUM_THREADS": "1"}

import sentencepiece
import tiktoken
import tokenizers
from huggingface_hub import hf_hub_download
from measuring import corpus_path, ms, report, timed

from bpe_viz import load
from bpe_viz.core.text.splitting import KNOWN_PATTERNS

REPEATS, LINES = 7, 5000


def by_ranks(split, path, form=None):
    lines = map(bytes.split, path.read_bytes().splitlines())
    encode = _tiktoken(split, {base64.b64decode(token): int(rank) for token, rank in lines})
    return "tiktoken", lambda text: encode(unicodedata.normalize(form, text) if form else text)


def by_tekken(path):
    document = json.loads(path.read_bytes())
    reserved = document["config"]["default_num_special_tokens"]
    entries = document["vocab"][: document["config"]["default_vocab_size"] - reserved]
    ranks = {base64.b64decode(entry["token_bytes"]): entry["rank"] + reserved for entry in entries}
    return "tiktoken", _tiktoken("tekken", ranks)


def _tiktoken(split, ranks):
    return tiktoken.Encoding(
        split, pat_str=KNOWN_PATTERNS[split], mergeable_ranks=ranks, special_tokens={}
    ).encode_ordinary


def by_sentencepiece(path):
    return "sentencepiece", sentencepiece.SentencePieceProcessor(str(path), num_threads=1).encode


def by_tokenizers(path):
    compiled = tokenizers.Tokenizer.from_file(str(path)).compile()
    return "tokenizers", lambda text: compiled.encode(text, add_special_tokens=False).ids


def makers(name):
    return partial(Path, sys.prefix, "tokenizer-makers", name)


def hub(repository, name="tokenizer.json"):
    return lambda: Path(hf_hub_download(repository, name))


FAMILIES = {
    "Llama 3": (makers("llama_models/llama3/tokenizer.model"), partial(by_ranks, "llama3")),
    "Llama 4": (makers("llama_models/llama4/tokenizer.model"), partial(by_ranks, "gpt4o")),
    "Qwen": (makers("dashscope/resources/qwen.tiktoken"), partial(by_ranks, "qwen", form="NFC")),
    "tekken": (makers("mistral_common/data/tekken_240911.json"), by_tekken),
    "Mistral v1": (makers("mistral_common/data/tokenizer.model.v1"), by_sentencepiece),
    "Whisper": (hub("openai/whisper-tiny"), by_tokenizers),
    "BERT": (hub("google-bert/bert-base-uncased"), by_tokenizers),
    "T5": (hub("google-t5/t5-small"), by_tokenizers),
    "T5 .model": (hub("google-t5/t5-small", "spiece.model"), by_sentencepiece),
    "XLM-R": (hub("FacebookAI/xlm-roberta-base"), by_tokenizers),
    "XLM-R .model": (
        hub("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
        by_sentencepiece,
    ),
}


def open_in_thread(path):
    """The tokenizer, the time taken, and the longest that the main thread had to wait."""
    opened, ticks = [], [time.perf_counter()]
    worker = threading.Thread(target=lambda: opened.append(load(path)))
    worker.start()
    while worker.is_alive():
        worker.join(0.01)
        ticks.append(time.perf_counter())
    return opened[0], ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks))


def measure(name, text):
    find, peer = FAMILIES[name]
    path = find()
    ours, opening, stall = open_in_thread(path)
    library, encode = peer(path)
    same = ours.encode(text) == encode(text)
    runs = [(timed(lambda: ours.encode(text)), timed(lambda: encode(text))) for _ in range(REPEATS)]
    mine, theirs = map(statistics.median, zip(*runs, strict=True))
    lines = text.splitlines()[:LINES]
    by_line = [timed(lambda f=f: list(map(f, lines))) / LINES for f in (ours.encode, encode)]
    report(
        name,
        f"opens in {opening:.1f} s (longest stall {ms(stall)}) | {ms(mine)}; {library} "
        f"{ms(theirs)}; {mine / theirs:.2f}× | {'same ids' if same else 'OTHER IDS'} | "
        f"a line {by_line[0] * 1e6:.0f} µs; {library} {by_line[1] * 1e6:.0f} µs",
    )


if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
corpus = corpus_path().read_text("utf-8")[:10_000_000]
for family in sys.argv[2:] or FAMILIES:
    measure(family, corpus)
