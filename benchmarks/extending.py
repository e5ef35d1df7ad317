"""Continuing Llama 3, as a whole process, beside training as many tokens from nothing."""

import sys
import tempfile
from pathlib import Path

from measuring import corpus_path, race, report

LLAMA_3 = Path(sys.prefix, "tokenizer-makers/llama_models/llama3/tokenizer.model")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        train = ["-m", "bpe_viz", "train", corpus_path(), "--merges", 5000]
        commands = {
            f"Llama 3 + 5,000 tokens, to {format} (target: 10 s)": (
                [*train, "--from", LLAMA_3, "--format", format, "-o", Path(folder, format)],
                {},
            )
            for format in ("transformers", "tiktoken", "json")
        }
        commands["5,000 tokens from nothing"] = ([*train, "--split", "gpt4"], {})
        for name, (seconds, megabytes) in race(commands).items():
            report(name, f"{seconds:.1f} s, {megabytes:.0f} MB")


main()
