"""The app that scripts/bundle.py builds. BPE_VIZ_APP names its folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from bpe_viz import Settings, load, train
from bpe_viz.files.compression import COMPRESSIONS
from tests.support.data import PROSE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("BPE_VIZ_APP" not in os.environ, reason="BPE_VIZ_APP names no built app"),
]


@pytest.fixture
def folder():
    app = Path(os.environ["BPE_VIZ_APP"]).absolute()
    return app / "bpe-viz.app/Contents/MacOS" if sys.platform == "darwin" else app


@pytest.fixture
def command(folder, tmp_path):
    """Runs the app's command line with no Python on the path."""
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "QT_"))}
    variables |= {"PATH": str(tmp_path), "BPE_VIZ_OFFLINE": "1"}
    (tmp_path / "corpus.txt").write_text(PROSE, "utf-8", newline="")

    def run(*arguments):
        whole = [shutil.which("bpe-viz", path=folder), *arguments]
        done = subprocess.run(whole, cwd=tmp_path, env=variables, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


@pytest.mark.parametrize(
    ("preset", "name"),
    [("default", "tokenizer.json"), ("unigram", "u.model"), ("bert", "vocab.txt")],
)
def test_it_trains_and_exports_as_the_checkout_does(command, tmp_path, preset, name):
    command("train", "corpus.txt", "--preset", preset, "--vocab-size", "300", "-o", name)
    ours = train(PROSE, Settings.preset(preset, vocab_size=300)).tokenizer()
    assert load(tmp_path / name).encode(PROSE) == ours.encode(PROSE)


def test_it_reads_parquet_and_every_kind_of_packed_file(command, tmp_path):
    pq.write_table(pa.table({"text": [PROSE]}), tmp_path / "corpus.parquet", compression="zstd")
    names = ["corpus.parquet"]
    for kind in COMPRESSIONS:
        names.append(f"corpus.txt{kind.suffix}")
        (tmp_path / names[-1]).write_bytes(kind.module.compress(PROSE.encode()))
    plain = command("train", "corpus.txt", "--merges", "20", "--steps")
    assert len(plain.splitlines()) == 20
    for name in names:
        assert command("train", name, "--merges", "20", "--steps") == plain


def test_it_draws_and_has_the_lessons_and_the_plain_code(command, tmp_path):
    command("render", "corpus.txt", "-o", "round.png")
    with Image.open(tmp_path / "round.png") as picture:
        assert len(picture.convert("RGB").getcolors(1 << 24)) > 200  # text has many shades
    command("render", "--lesson", "sennrich", "-o", "lesson.html")
    assert "Sennrich" in (tmp_path / "lesson.html").read_text("utf-8")
    command("render", "corpus.txt", "-o", "mine.py")
    assert "def train(" in (tmp_path / "mine.py").read_text("utf-8")


def test_it_runs_a_chat_template(command, tmp_path):
    (tmp_path / "chat.jinja").write_text("{% for m in messages %}<{{ m.content }}>{% endfor %}")
    (tmp_path / "chat.json").write_text(json.dumps([{"role": "user", "content": "a"}]))
    command("train", "corpus.txt", "--merges", "0", "--chat-template", "chat.jinja", "-o", "t.json")
    assert json.loads(command("encode", "t.json", "--chat", "chat.json", "--json"))["ids"] == [
        *b"<a>"
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="the other systems have installers")
def test_install_adds_the_app_and_its_file_type_and_takes_them_away(folder, tmp_path):
    variables = {"HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run([folder / "install.sh"], env=variables, check=True)
    entry = tmp_path / ".local/share/applications/bpe-viz.desktop"
    assert f'Exec="{folder}/bpe-viz-gui" %f' in entry.read_text()
    assert "*.bpeviz" in (tmp_path / ".local/share/mime/packages/bpe-viz.xml").read_text()
    assert (tmp_path / ".local/bin/bpe-viz").resolve() == (folder / "bpe-viz").resolve()
    subprocess.run([folder / "install.sh", "--remove"], env=variables, check=True)
    assert not entry.exists()
    assert not (tmp_path / ".local/bin/bpe-viz").exists()
