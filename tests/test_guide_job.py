"""The guide's recipes, which end in AutoTokenizer, run as they are written."""

import shlex
import shutil

import pyarrow
import pyarrow.parquet
import pytest
import regex

from bpe_viz import load
from tests.support.data import PROSE, ROOT, hub_file, translation
from tests.support.peers import process, with_tokenizers


@pytest.mark.network
def test_the_job_runs_and_shortens_the_new_language_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs/guide.md").read_text("utf-8").partition("## Extend a tokenizer")[2]
    commands, python = regex.findall(r"(?s)```(?:bash|python)\n(.*?)```", guide)[:2]
    lines = translation("ru").splitlines()
    for folder in ("shards", "base"):
        (tmp_path / folder).mkdir()
    for shard in (0, 1):
        table = pyarrow.table({"text": lines[shard::3]})
        pyarrow.parquet.write_table(table, f"shards/{shard}.parquet", row_group_size=100)
    (tmp_path / "held-out.txt").write_text("\n".join(lines[2::3]), "utf-8")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hub_file("HuggingFaceTB/SmolLM2-135M-Instruct", name), f"base/{name}")

    for command in commands.splitlines():
        done = process(*shlex.split(command)[1:])
        assert done.returncode == 0, done.stderr
    result = "result = [batch.input_ids, batch.attention_mask, len(tokenizer), len(replaces)]"
    rows, masks, size, added = with_tokenizers("0.23", python + result, None)

    russian, english = (
        [id for id, kept in zip(*row, strict=True) if kept] for row in zip(rows, masks, strict=True)
    )
    base = load("base")
    assert russian == load("extended").encode("Открыть файл")
    assert len(russian) < len(base.encode("Открыть файл"))
    assert english == base.encode("Open the file")
    assert size % 64 == 0 and added == size - base.vocab_size


_CHECK_SHRUNK = """
base = AutoTokenizer.from_pretrained("base")
chat = [{"role": "system", "content": given}]
ids = [each.apply_chat_template(chat, return_dict=False) for each in (base, tokenizer)]
result = {
    "rows": [embeddings[ids[0]].tolist(), small_embeddings[ids[1]].tolist()],
    "sizes": [len(tokenizer), len(small_embeddings), max(tokenizer.get_vocab().values()) + 1],
    "eos": [base.eos_token_id, old_ids[tokenizer.eos_token_id]],
    "unseen": tokenizer.decode(tokenizer.encode("Открыть 🦊")),
}
"""


@pytest.mark.network
@pytest.mark.slow
def test_the_recipe_for_shrinking_feeds_the_model_the_same_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs/guide.md").read_text("utf-8").partition("## Shrink a tokenizer")[2]
    commands, python = regex.findall(r"(?s)```(?:bash|python)\n(.*?)```", guide)[:2]
    (tmp_path / "base").mkdir()
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hub_file("HuggingFaceTB/SmolLM2-135M-Instruct", name), f"base/{name}")
    chat = f"<|im_start|>system\n{PROSE}<|im_end|>\n"
    (tmp_path / "corpus.txt").write_text(chat, "utf-8")

    for command in commands.splitlines():
        done = process(*shlex.split(command)[1:])
        assert done.returncode == 0, done.stderr
    model = "import numpy\nembeddings = numpy.arange(49152) / 2\n"
    found = with_tokenizers("0.23", model + python + _CHECK_SHRUNK, PROSE)
    assert found["rows"][0] == found["rows"][1]
    assert found["sizes"] == [load("small").vocab_size] * 3 < [5000]
    assert (found["eos"], found["unseen"]) == ([2, 2], "Открыть 🦊")
