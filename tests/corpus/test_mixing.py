"""Choosing, weighting and sampling the sources of a corpus."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.cli.main import main
from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus import mixing
from bpe_viz.corpus.files import open_corpus
from bpe_viz.corpus.sampling import Sampler
from bpe_viz.files.options import ReadOptions, exact_size, parse_size
from bpe_viz.project import project_file

LINES = [f"line {n:04}\n" for n in range(1000)]
ONE = Settings(merges=1, min_count=1)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data/ru").mkdir(parents=True)
    (tmp_path / "data/en.txt").write_text("ab\nab\nab")
    (tmp_path / "data/ru/a.md").write_text("xy\nxy")
    return tmp_path / "data"


def winner(*corpus, **options):
    first = train(*corpus, ONE, **options).rounds[0]
    return first.left + first.right, first.count


def parts_of(paths, **options):
    text = b"".join(open_corpus(paths, ReadOptions(**options)).corpus()[0].read())
    return [part.decode() for part in text.split(b"\xff") if part]


def test_a_weight_counts_a_source_or_a_part_of_it_several_times(data):
    assert winner(data) == (b"ab", 3)
    assert winner(data, weight={data / "ru": 4}) == (b"xy", 8)
    assert winner(data, weight={data: 5, data / "en.txt": 1}) == (b"xy", 10)
    assert winner(data / "en.txt", weight={str(data / "en.txt"): 2}) == (b"ab", 6)
    (table := data / "table").write_text("low 5\n")
    assert winner(table, counts=True, weight={table: 3}) == (b"lo", 15)


@pytest.mark.parametrize("glob", ["*.md", "ru/*", "**/*.md", "**/ru/a.*"])
def test_only_included_files_are_read(data, glob):
    assert winner(data, include=glob) == (b"xy", 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--weight", "nowhere=2"], "no file or folder of the corpus"),
        (["--weight", "data=0"], "from 1 to 1,000"),
        (["--weight", "data=0.5"], "whole number"),
        (["--include", "*.csv"], "It holds en.txt, ru/a.md"),
        (["--sample", "lots"], "not a size"),
        (["--sample", "1"], "No line or document"),
        (["--sample", "1k", "--counts"], "not of a table"),
    ],
)
def test_bad_flags_are_explained(data, flags, message, capsys):
    assert main(["train", str(data), *flags]) == 2
    assert message in capsys.readouterr().err


def test_the_command_says_each_sources_share(data, capsys, monkeypatch):
    monkeypatch.chdir(data)
    assert main(["train", "en.txt", "ru", "--weight", "ru/=8", "--steps", "--merges", "1"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["count"] == 16
    assert "ru: 5 bytes, counted 8 times, 83% of the corpus." in err


@pytest.mark.parametrize("most_held", [0, limits.MB])
def test_a_sample_is_spread_evenly_over_the_files_of_a_source(tmp_path, monkeypatch, most_held):
    monkeypatch.setattr(mixing, "_MOST_HELD", most_held)
    (tmp_path / "a").write_text("".join(LINES[:505]), newline="")
    (tmp_path / "b").write_text("".join(LINES[505:]), newline="")
    assert parts_of([tmp_path], sample=1000) == LINES[::10]
    assert parts_of([tmp_path], sample=10_000) == parts_of([tmp_path])


def test_a_sample_takes_whole_documents_past_the_corpus_limit(tmp_path, monkeypatch):
    texts = [line + "and more" for line in LINES]
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
    monkeypatch.setattr(limits, "CORPUS_BYTES", 5000)
    with pytest.raises(BpeVizError, match=r"larger than the limit.*--sample"):
        open_corpus([path])
    taken = parts_of([path], sample=1800)
    assert len(taken) == 100
    assert taken == sorted(set(taken) & set(texts))
    assert taken[-1] >= texts[985]


@given(st.lists(st.integers(0, 60), min_size=1), st.integers(1, 200), st.integers(1, 50))
def test_a_sample_is_whole_lines_within_its_size_however_blocks_fall(lengths, most, block):
    lines = [b"%d%s\n" % (n, b"x" * length) for n, length in enumerate(lengths)]
    text = b"".join(lines)

    def sample(blocks):
        return b"".join(Sampler(most, len(text)).of(blocks, b"\n")).split(b"\xff")[:-1]

    taken = sample(text[at : at + block] for at in range(0, len(text), block))
    assert taken == sample([text])
    assert Counter(taken) <= Counter(lines)
    assert sum(map(len, taken)) <= most


def test_sizes_are_read_as_they_are_shown():
    sizes = [parse_size(text) for text in ("7", "1.5 GB", "64k", "2MiB")]
    assert sizes == [7, 1_500_000_000, 64_000, 2 << 20]
    assert [parse_size(exact_size(size)) for size in sizes] == sizes


def test_any_iterable_of_texts_is_a_corpus_of_documents(data):
    assert winner(text for text in ["ab", "a", "b", "", "ab"]) == (b"ab", 2)
    assert winner([["ab", "a"], ["b"]]) == (b"ab", 1)
    assert winner(data.glob("*.txt")) == (b"ab", 3)
    for corpus, message in (([{"text": "a"}], "Item 1.*dict"), (["a", Path()], "Item 2")):
        with pytest.raises(BpeVizError, match=message):
            train(corpus)


def test_a_sample_of_a_generator_does_not_fall_in_with_its_period():
    run = train(("ab" if n % 2 else "xy" for n in range(20_000)), Settings(), sample="1kB")
    counts = [round.count for round in run.rounds]
    assert sum(counts) == 500
    assert len(counts) == 2
    assert min(counts) > 200


def test_a_project_keeps_the_mix_when_its_corpus_moves(data, tmp_path):
    options = ReadOptions(include=("*.*",), weights=((data, 2), (data / "ru", 5)), sample=9)
    document, path = open_corpus([data], options), tmp_path / "a.bpeviz"
    text = b"".join(document.stream.read())
    path.write_bytes(project_file.to_bytes(project_file.Project(document=document), path))
    assert json.loads(path.read_text())["version"] == 3
    assert project_file.load(path, Progress())[0].document.options == options
    moved, notices = project_file.load(path, Progress(), [data.rename(tmp_path / "moved")])
    assert (b"".join(moved.document.stream.read()), notices) == (text, [])
