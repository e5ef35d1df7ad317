import json
from pathlib import Path

import pytest

from bpe_viz.core.spelling import to_gpt2
from tests.support import naive
from tests.support.data import PROSE, cs336


def check(cli, corpus, listed, *flags):
    Path("list").write_text(listed if isinstance(listed, str) else repr(listed), "utf-8")
    done = cli("check", corpus, "--against", "list", "--preset", "cs336", "--json", *flags)
    report = json.loads(done.out)
    assert done.status == (report["round"] is not None)
    return report


@pytest.mark.parametrize(
    ("cause", "round", "mistake"),
    [
        ("unweighted", 1, {}),
        ("split-gpt4", 20, {}),
        ("tie-smallest", 32, {"tie": "smallest"}),
        ("tie-joined-bytes", 32, {"tie": "joined"}),
        ("tie-first", 65, {"tie": "first"}),
        ("tie-highest-id", 93, {"tie": "highest-id"}),
        ("no-overlap", 145, {"overlap": False}),
    ],
)
def test_the_usual_mistakes_on_the_cs336_corpus(cli, cause, round, mistake):
    corpus = cs336("corpus.en")
    words = naive.split(corpus.read_text("utf-8"), "gpt4" if cause == "split-gpt4" else "gpt2")
    words = dict.fromkeys(words, 1) if cause == "unweighted" else words
    report = check(cli, corpus, naive.train(words, 160, **mistake))
    # This corpus is in lower case, where the two patterns agree.
    causes = [cause, "split-gpt4o"] if cause == "split-gpt4" else [cause]
    assert (report["round"], report["causes"]) == (round, causes)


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


def test_a_list_is_never_executed(cli, prose):
    Path("list").write_text("[(open('ran', 'w').name, b'a')]")
    done = cli("check", "prose.txt", "--against", "list")
    assert (done.status, Path("ran").exists()) == (2, False)
    assert "only plain values" in done.err


def test_a_line_of_spaces_in_gpt2s_spelling_is_blank(cli, tmp_path):
    (tmp_path / "a.txt").write_text(" ab ab")
    (tmp_path / "merges.txt").write_text("Ġ a\n   \nĠa b\n", "utf-8")
    assert cli("check", "a.txt", "--against", "merges.txt").status == 0
