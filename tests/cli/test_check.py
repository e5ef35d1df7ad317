import csv
import json
import pickle
from pathlib import Path

import pytest

from bpe_viz.core.text.spelling import to_gpt2
from tests.support import beginners, naive
from tests.support.data import PROSE, cs336
from tests.support.merge_files import FORMS, lossy


def check(cli, corpus, listed, *flags):
    Path("list").write_text(listed if isinstance(listed, str) else repr(listed), "utf-8")
    done = cli("check", corpus, "--against", "list", "--preset", "cs336", "--json", *flags)
    report = json.loads(done.out)
    assert done.status == (report["round"] is not None)
    return report


MISTAKES = {
    "unweighted": (1, {}),
    "split-gpt4": (20, {}),
    "tie-smallest": (32, {"tie": "smallest"}),
    "tie-joined-bytes": (32, {"tie": "joined"}),
    "tie-first": (65, {"tie": "first"}),
    "tie-highest-id": (93, {"tie": "highest-id"}),
    "no-overlap": (145, {"overlap": False}),
}


def test_the_usual_mistakes_on_the_cs336_corpus(cli):
    corpus, expected = cs336("corpus.en"), {}
    Path("lists").mkdir()
    for cause, (round, mistake) in MISTAKES.items():
        words = naive.split(corpus.read_text("utf-8"), "gpt4" if cause == "split-gpt4" else "gpt2")
        words = dict.fromkeys(words, 1) if cause == "unweighted" else words
        Path("lists", cause).write_text(repr(naive.train(words, 160, **mistake)))
        # This corpus is in lower case, where the two patterns agree.
        expected[cause] = round, [cause, "split-gpt4o"] if cause == "split-gpt4" else [cause]
    done = cli("check", corpus, "--against", "lists", "--preset", "cs336", "--csv")
    rows = csv.DictReader(done.out.splitlines())
    assert {row["file"]: (int(row["round"]), row["causes"].split()) for row in rows} == expected


@pytest.fixture
def prose(cli):
    Path("prose.txt").write_text(PROSE)
    return naive.train(naive.split(PROSE), 30)


def test_every_way_to_write_a_right_list(cli, prose):
    cli("train", "prose.txt", "--preset", "cs336", "--merges", 30, "-o", "m.model")
    cli("convert", "m.model", "-o", "ours.json")
    cli("convert", "m.model", "-o", "tokenizer.json")
    spelled = [(to_gpt2(a), to_gpt2(b)) for a, b in prose]
    texts = [(a.decode(), b.decode()) for a, b in prose]
    forms = [
        "#version: 0.2\r\n" + "\r\n".join(map(" ".join, spelled)),
        "\n".join(map(" ".join, texts)) + "\n",
        "\n".join(map("\t".join, texts)),
        "\n".join(map(repr, prose)),
        f"merges = {texts!r}",
        json.dumps(spelled, indent=1),
        *(Path(name).read_text("utf-8") for name in ("m.model", "ours.json", "tokenizer.json")),
    ]
    for form in [prose, *forms]:
        assert check(cli, "prose.txt", form)["round"] is None


def test_a_wrong_list_gets_both_pairs_with_true_counts(cli, prose):
    report = check(cli, "prose.txt", [(b"e", b"r"), *prose[1:]])
    counts = naive.count(naive.split(PROSE))
    assert report == {
        "round": 1,
        "expected": [part.decode() for part in prose[0]],
        "got": ["e", "r"],
        "expected_count": counts[prose[0]],
        "got_count": counts[b"e", b"r"],
        "causes": [],
    }
    assert "None of the usual" in cli("check", "prose.txt", "--against", "list").out
    assert check(cli, "prose.txt", prose, "--merges", 31)["got"] is None


def test_counting_special_tokens_is_recognised(cli):
    text = "go<|eod|>go<|eod|>up<|eod|>"
    Path("c.txt").write_text(text)
    report = check(cli, "c.txt", naive.train(naive.split(text), 3), "--special", "<|eod|>")
    assert "specials-counted" in report["causes"]


def test_a_set_of_split_words_is_recognised(cli, prose):
    words = dict.fromkeys((tuple(bytes([b]) for b in w.encode()) for w in PROSE.split()), 1)
    report = check(cli, "prose.txt", naive.train(words, 30))
    assert "split-whitespace+unweighted" in report["causes"]


def test_a_list_is_never_executed(cli, prose):
    Path("list").write_text("[(open('ran', 'w').name, b'a')]")
    done = cli("check", "prose.txt", "--against", "list")
    assert (done.status, Path("ran").exists()) == (2, False)
    assert "only plain values" in done.err


def test_a_line_of_spaces_in_gpt2s_spelling_is_blank(cli, tmp_path):
    (tmp_path / "a.txt").write_text(" ab ab")
    (tmp_path / "merges.txt").write_text("Ġ a\n   \nĠa b\n", "utf-8")
    assert cli("check", "a.txt", "--against", "merges.txt").status == 0


CAFE = "the cat sat on the mat. the café “cat” ate the café tea.\n\nthe “tea” sat.\n\n"


@pytest.mark.parametrize(
    ("save", "title", "spelling"),
    [
        (FORMS["hex-tab"], "Right", "hex"),
        (FORMS["id-triples"], "Right", "ids"),
        (FORMS["latin-1"], "Right", "Latin-1"),
        (FORMS["list-a-line"], "Right", "GPT-2's spelling"),
        (lossy, "Lossy", "plain text"),
    ],
)
def test_right_lists_as_students_publish_them(cli, save, title, spelling):
    Path("c.txt").write_text(CAFE, "utf-8")
    Path("list").write_text(save(beginners.train(CAFE, 22)), "utf-8")
    done = cli("check", "c.txt", "--preset", "cs336", "--against", "list")
    assert done.status == 0
    assert done.out.startswith(f"{title}: all 22 merges match")
    assert ("U+FFFD" in done.out) == (title == "Lossy")
    assert f"Read as {spelling}." in done.err


def test_a_class_is_graded_despite_a_damaged_file(cli, prose):
    Path("class/d").mkdir(parents=True)
    Path("class/=a.txt").write_text(FORMS["hex-tab"](prose))
    Path("class/b, é.txt").write_text(repr(beginners.train(PROSE, 30, "unweighted")))
    Path("class/c.pkl").write_bytes(pickle.dumps(prose))
    Path("class/d/merges.txt").write_text(repr(prose[:10]))
    Path("class/.DS_Store").write_bytes(b"\0")
    command = "check", "prose.txt", "--preset", "cs336", "--merges", 30, "--against", "class"
    done = cli(*command, "--csv")
    rows = list(csv.DictReader(done.out.splitlines()))
    assert done.status == 1
    assert [(row["file"], row["result"], row["causes"], row["remaining"]) for row in rows] == [
        ("./=a.txt", "right", "", ""),
        ("b, é.txt", "wrong", "unweighted", ""),
        ("c.pkl", "unreadable", "", ""),
        ("d/merges.txt", "short", "", "20"),
    ]
    assert [rows[at]["round"] for at in (0, 2, 3)] == ["", "0", "11"]
    assert rows[2]["problem"]
    table = cli(*command)
    assert table.out.splitlines()[1].split() == ["=a.txt", "right", "30", "hex"]
    assert "1 right, 1 short, 1 wrong, 1 unreadable." in table.err
    reports = map(json.loads, cli(*command, "--json").out.splitlines())
    assert [report["result"] for report in reports] == [row["result"] for row in rows]


def test_an_empty_folder_is_refused(cli, prose):
    Path("class").mkdir()
    done = cli("check", "prose.txt", "--against", "class")
    assert (done.status, "no files" in done.err) == (2, True)
