"""No command writes over one of its inputs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TABLE = "text\nlow low lower\n"


@pytest.mark.parametrize(
    "output", ["d/mine.csv", "./d/../d/mine.csv", "x/../d/mine.csv", "hard.csv"]
)
@pytest.mark.parametrize("corpus", ["d/mine.csv", "d"])
def test_train(cli, corpus, output):
    Path("d").mkdir()
    Path("d/mine.csv").write_text(TABLE)
    os.link("d/mine.csv", "hard.csv")
    done = cli("train", corpus, "-o", output)
    assert (done.status, Path("d/mine.csv").read_text()) == (2, TABLE)
    assert "one of the inputs" in done.err


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_through_a_link_and_from_standard_input(cli):
    Path("mine.csv").write_text(TABLE)
    Path("link.csv").symlink_to("mine.csv")
    assert cli("train", "mine.csv", "-o", "link.csv").status == 2
    with open("mine.csv") as stdin:
        command = [sys.executable, "-m", "bpe_viz", "train", "-", "-o", "mine.csv"]
        assert subprocess.run(command, stdin=stdin).returncode == 2
    assert Path("mine.csv").read_text() == TABLE


def test_convert_and_render(cli):
    Path("c.svg").write_text(TABLE)
    for _ in range(2):  # an earlier output is no input
        assert cli("train", "c.svg", "-o", "t", "--format", "gpt2").status == 0
    for command in (
        "convert t -o t --format gpt2 --step 1",
        "convert t/merges.txt -o t/vocab.json",
        "render c.svg -o c.svg",
    ):
        assert "one of the inputs" in cli(*command.split()).err
