"""The guide's job, from Parquet shards to AutoTokenizer, run as it is written."""

import shlex
import shutil

import pyarrow
import pyarrow.parquet
import pytest
import regex

from bpe_viz import load
from tests.support.data import ROOT, hub_file, translation
from tests.support.peers import process, with_tokenizers


@pytest.mark.network
def test_the_job_runs_and_shortens_the_new_language_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs/guide.md").read_text("utf-8").partition("### From Parquet shards")[2]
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
