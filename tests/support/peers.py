"""Running code beside another version of tokenizers, and running our own command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.data import unavailable

KILLED = 9 if os.name == "nt" else -9  # the status after os.kill(pid, 9)


def library_tokenizer(path):
    """Ready to encode, in whichever version of tokenizers is installed."""
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(path))
    return loaded.compile() if hasattr(loaded, "compile") else loaded


def with_tokenizers(version, code, given):
    """Run code that turns `given` into `result`, under tokenizers 0.23 or 1.x."""
    env = os.environ | {"TOKENIZERS_PARALLELISM": "false"}
    folder = Path(sys.prefix, f"tokenizers-{version.rstrip('.')}")
    if folder.exists():
        env["PYTHONPATH"] = str(folder)
    elif version == "0.23":
        unavailable("tokenizers 0.23 is installed by scripts/test.py")
    program = (
        f"import json, sys, tokenizers\nassert tokenizers.__version__.startswith({version!r})\n"
        f"given = json.load(sys.stdin)\n{code}\njson.dump(result, sys.stdout)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(given).encode(),
        env=env,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout.splitlines()[-1])


_AUTO_TOKENIZER = """
from transformers import AutoTokenizer
result = {}
for folder, texts in given.items():
    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    turns = [{"role": "user", "content": texts[0]}]
    result[folder] = {
        "ids": tokenizer(texts, add_special_tokens=False)["input_ids"],
        "with_template": tokenizer.encode(texts[0]),
        "padded": tokenizer(["", texts[0]], padding=True, add_special_tokens=False).input_ids[0],
        "roles": {role: getattr(tokenizer, role + "_token") for role in ("bos", "eos", "pad")},
        "size": len(tokenizer),
        "chat": tokenizer.chat_template and tokenizer.apply_chat_template(turns, tokenize=False),
    }
"""


def in_transformers(texts_by_folder):
    """What AutoTokenizer makes of each folder. Importing it is slow, so give many at once."""
    given = {str(folder): texts for folder, texts in texts_by_folder.items()}
    found = with_tokenizers("0.23", _AUTO_TOKENIZER, given)
    return {folder: found[str(folder)] for folder in texts_by_folder}


def process(*arguments, stdin=b"", env=None, **options):
    return subprocess.run(
        [sys.executable, "-m", "bpe_viz", *map(str, arguments)],
        input=stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        timeout=240,
        **options,
    )
