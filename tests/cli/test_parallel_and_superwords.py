"""`--parallel` and `--split superwords`, and the projects that keep such runs."""

import json
from pathlib import Path

import pytest

from bpe_viz import Settings, load, train
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.files import open_corpus
from bpe_viz.files.options import ReadOptions
from bpe_viz.project import project_file
from bpe_viz.project.training import train_document
from tests.support.data import LANGUAGES, PROSE

SIDES = "--parallel", "en.txt=dev.en", "--parallel", "lang=ru.txt=dev.ru"
TRAIN = "train", "en.txt", "lang=ru.txt", "--merges", 60


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"en.txt": PROSE, "lang=ru.txt": LANGUAGES["Russian"] * 2}
    for name, text in (
        texts | {"dev.en": LANGUAGES["English"], "dev.ru": LANGUAGES["Russian"]}
    ).items():
        Path(name).write_text(text, "utf-8")


def test_the_steps_name_their_source_and_python_gives_the_same(cli):
    done = cli(*TRAIN, *SIDES, "--steps", "-o", "tokenizer.json")
    sources = [json.loads(line)["source"] for line in done.out.splitlines()]
    assert (sources[0], set(sources)) == (1, {0, 1})
    parallel = {"en.txt": Path("dev.en"), "lang=ru.txt": LANGUAGES["Russian"]}
    run = train(list(map(Path, parallel)), Settings(merges=60), parallel=parallel)
    assert [round.source for round in run.rounds] == sources
    tokenizer = load("tokenizer.json")
    assert tokenizer.merges == run.tokenizer().merges
    assert f"{len(tokenizer.encode(LANGUAGES['English']))} for en.txt" in done.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (SIDES[:2], "lang=ru.txt has no parallel text"),
        ((*SIDES, "--parallel", "zh.txt=dev.zh"), "dev.zh is given as the parallel text of"),
        ((*SIDES, "--parallel", "en.txt=dev.ru"), "en.txt is given two parallel texts"),
        ((*SIDES[:3], "lang=ru.txt=gone"), "gone"),
        (("--parallel", "dev.en"), "takes a source and a file"),
        ((*SIDES, "-o", "dev.en", "--format", "json", "--force"), "dev.en"),
    ],
)
def test_a_mistake_is_refused_by_name(cli, flags, message):
    done = cli(*TRAIN, *flags)
    assert done.status != 0
    assert message in done.err


def test_a_project_holds_its_parallel_texts():
    sides = (Path("en.txt"), Path("dev.en")), (Path("lang=ru.txt"), Path("dev.ru"))
    document = open_corpus([source for source, _ in sides], ReadOptions(parallel=sides))
    path = Path("work.bpeviz").absolute()
    path.write_bytes(project_file.to_bytes(project_file.Project(document=document), path))
    Path("dev.ru").unlink()
    opened, notices = project_file.load(path, Progress())
    first, again = (
        train_document(d, Settings(), {}, Progress()) for d in (document, opened.document)
    )
    assert (again.history.turns.tolist(), notices) == (first.history.turns.tolist(), [])


@pytest.mark.parametrize("base", ["base.json", "tokenizer.json", "base.tiktoken"])
def test_superwords_replace_the_split_of_any_base(cli, base):
    cli("train", "en.txt", "--merges", 200, "-o", base)
    done = cli("train", "en.txt", "--from", base, "--split", "superwords", "-o", "super.json")
    assert "not used" not in done.err
    assert len(load("super.json").encode(" of the")) == 1


def test_a_corpus_that_is_given_as_a_side_by_a_slip_is_pointed_out(cli):
    assert "times as long" not in cli(*TRAIN, *SIDES, "--steps").err
    Path("dev.en").write_text(LANGUAGES["English"] * 30, "utf-8")
    assert "dev.en is 21 times as long as dev.ru" in cli(*TRAIN, *SIDES, "--steps").err
