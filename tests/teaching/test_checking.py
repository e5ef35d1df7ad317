import json
from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bpe_viz import Settings
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.files.source import Source
from bpe_viz.story.code.listing import source_of
from bpe_viz.teaching.grading.causes import CAUSES, place_of
from bpe_viz.teaching.grading.checker import Checker
from bpe_viz.teaching.grading.merge_lists import merge_list_texts, read_merge_list, read_merge_lists
from tests.support import beginners
from tests.support.data import PROSE
from tests.support.merge_files import FORMS, lossy

TEXT = PROSE[:1500] + "\nThe banana, the Banana and the bananas:\n\n\n“café”, ананас.\n" * 9


@cache
def checker(text, merges=None):
    rules = Settings(split="gpt2", tie="largest", min_count=1, merges=merges)
    return Checker(Corpus.of_text(text), rules, Progress())


def check(listed, text=TEXT, merges=None):
    saved = listed if isinstance(listed, str) else repr(listed)
    return checker(text, merges).check(read_merge_list(saved))


@pytest.fixture(scope="module")
def right():
    return beginners.train(TEXT, 60)


@pytest.mark.parametrize("bug", beginners.BUGS)
def test_a_beginners_bug_is_named(bug):
    verdict = check(beginners.train(TEXT, 60, bug))
    assert (verdict.result, verdict.causes) == ("wrong", (bug,))
    assert verdict.report()[0] == f"Likely bug: {CAUSES[bug].words} ({bug})."
    assert verdict.report()[-1].endswith(verdict.place.line.text.strip())
    if not bug.startswith("tie-"):
        assert verdict.explanation()[0] == f"Likely bug: {CAUSES[bug].words}."


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece"])
def test_each_kind_of_bug_has_its_line_in_our_code(algorithm):
    for cause in CAUSES:
        if algorithm == "wordpiece" or not cause.startswith("score-"):
            place = place_of(cause, algorithm)
            assert place.line in place.function.around(place.line).lines[1:8]
            assert place.line.text.strip() in source_of(algorithm).splitlines()[
                place.line.number - 1
            ].replace(": Counter[Pair]", "")


def test_ties_that_follow_no_known_rule_are_valid_until_a_merge_is_not_among_the_best():
    text = "ab,cd,ef,gh,ij,ab,cd,ef,gh,ij,xy,xy,xy,kl"
    listed = [(pair[:1], pair[1:]) for pair in (b"xy", b"ef", b"ab", b"ij", b"cd", b"gh")]
    verdict = check(listed, text)
    assert (verdict.result, verdict.causes, verdict.adoptable_tie) == ("wrong", (), None)
    assert verdict.explanation()[0].startswith("Right, with another tie rule")
    verdict = check([*listed[:4], (b"k", b"l")], text)
    assert (verdict.has_other_tie_rule, verdict.beyond_ties) == (False, 5)
    assert "no tie rule would choose your merge 5" in " ".join(verdict.explanation())


def test_a_tie_that_goes_to_the_pair_seen_last():
    assert check(beginners.train(TEXT, 60, tie="last")).causes == ("tie-last",)


@pytest.mark.parametrize("bug", ["skips-last-pair", "lowercase", "once-per-word"])
def test_a_tie_rule_together_with_another_mistake(bug):
    assert check(beginners.train(TEXT, 60, bug, "first")).causes == (f"{bug}+tie-first",)


def test_where_no_mistake_fits_the_words_are_shown():
    verdict = check([(b"q", b"z")], "ab,ab,ab,abc,qz,qz,xy,xy,xy,zz,yx,cab")
    assert verdict.report()[3:] == [
        "None of the usual mistakes would give your whole list.",
        "These words count more for a + b than for the other pair: ab +3, abc +1, cab +1.",
        "These words count more for q + z than for the other pair: qz +2.",
    ]


@pytest.mark.parametrize("form", FORMS)
def test_each_way_to_save_a_list(form, right):
    verdict = check(FORMS[form](right))
    assert (verdict.result, verdict.checked) == ("right", 60)
    wrong = check(FORMS[form]([*right[:40], (b"q", b"q")]))
    assert (wrong.round, wrong.got) == (41, (b"q", b"q"))


@pytest.mark.parametrize(
    ("form", "spelling"),
    [
        ("python", "bytes"),
        ("gpt2", "GPT-2's spelling"),
        ("hex-tab", "hex"),
        ("id-triples", "ids"),
        ("latin-1", "Latin-1"),
        ("plus", "text with · for a space"),
    ],
)
def test_the_spelling_is_named(form, spelling, right):
    assert check(FORMS[form](right)).remarks()[0] == f"Read as {spelling}."


def test_a_logs_other_lines_are_counted(right):
    verdict = check(f"Loading the corpus\n{FORMS['log'](right)}Done in 3.2 s\n")
    assert (verdict.result, verdict.checked, verdict.skipped) == ("right", 60, 2)


def test_a_damaged_row_is_not_passed_over():
    with pytest.raises(BpeVizError, match="Line 2"):
        read_merge_list("(b'a', b'b')\n(b'ab', \n(b'c', b'd')\n(b'e', b'f')\n")


def test_lost_bytes_are_lossy_and_hide_no_other_mistake(right):
    assert check(lossy(right)).result == "lossy"
    assert check(lossy([*right[:50], (b"q", b"q")])).round == 51


def test_a_short_list_says_how_many_merges_remain(right):
    verdict = check(right[:20], merges=50)
    assert verdict.report() == ["Right so far: all 20 merges match.", "30 merges remain."]
    assert check("c d", "abcd").remarks()[1] == "2 merges remain before training would stop."


@example("[·", 2)
@example("),", 1)
@example("\n" * 30, 20)
@example("[[:", 2)
@example("\r\r\r\r", 2)
@settings(max_examples=25, deadline=None)
@given(st.text("ab12 \r\n\t,+'\"[(#\\·Ġé中", min_size=2, max_size=30), st.integers(1, 20))
def test_no_right_list_is_ever_called_wrong(text, rounds):
    if merges := beginners.train(text, rounds):
        for form, save in FORMS.items():
            verdict = check(save(merges), text)
            assert (verdict.result, verdict.checked) == ("right", len(merges)), form
        assert check(lossy(merges), text).result in ("right", "lossy")


def test_lists_from_spreadsheets_and_markdown(right):
    ids, gpt2 = FORMS["id-triples"](right), FORMS["gpt2"](right)
    for saved in (ids.replace(",", ";"), ids + ",,\n", f"```csv\n{ids}```\n", gpt2 + "   \n"):
        assert (check(saved).result, check(saved).checked) == ("right", 60)
    with pytest.raises(BpeVizError, match="Merge 61 has '#REF!' where an id should be"):
        check(ids + "#REF!,97,316\n")


def id_rows(right):
    return [tuple(map(int, row.split(","))) for row in FORMS["id-triples"](right).split()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: json.dumps({f"{a},{b}": new for a, b, new in rows}),
        lambda rows: json.dumps({new: [a, b] for a, b, new in rows}),
        lambda rows: json.dumps([{"left": a, "right": b, "id": new} for a, b, new in rows]),
        lambda rows: repr({(a, b): new - 256 for a, b, new in rows}),
        lambda rows: repr([(float(a), float(b), float(new)) for a, b, new in rows]),
        "{0} {1} {2}",
        "{2}\t{0}\t{1}",
        "{0}.0,{1}.0,{2}.0",
        "[{0}][{1}] -> [{2}]",
        "[{0}] [{1}] [{2}]",
        "({0}, {1}) -> {2}",
        "{2}: ({0}.0, {1}.0)",
        "{0} + {1} = {2}",
    ],
    ids=range(13),
)
@pytest.mark.parametrize("title", ["", "My merges, run 2\n\n"])
def test_rows_that_carry_their_new_id_may_stand_in_any_order(right, save, title):
    def saved(rows):
        lines = (save.format(*row) + "\n" for row in rows)
        return title + ("".join(lines) if isinstance(save, str) else save(rows))

    rows = id_rows(right)
    for order in (rows, sorted(rows), rows[::-1]):
        verdict = check(saved(order))
        assert (verdict.result, verdict.checked) == ("right", 60)
    rows[40] = (113, 113, 296)
    assert check(saved(sorted(rows))).round == 41


def test_ids_that_contradict_the_order_of_the_rows_count(right):
    rows = id_rows(right)
    rows[:2] = (*rows[0][:2], 257), (*rows[1][:2], 256)
    assert check("".join("{} {} {}\n".format(*row) for row in rows)).round == 1


@pytest.mark.parametrize("form", ["gpt2", "gpt2-bare", "hex-tab", "ids", "python", "dots"])
@pytest.mark.parametrize("title", ["Learned merges\n", "# Слияния\n", "left,right\n"])
def test_a_title_is_passed_over_but_a_wrong_first_merge_is_not(right, form, title):
    assert check(title + FORMS[form](right)).result == "right"
    assert check(title + FORMS[form]([(b"q", b"q"), *right])).round == 1


def test_minbpes_vocab_file_is_read():
    listed = "[a] 97\n[b] 98\n[c][\\u000a] -> [c\\u000a] 257\n[a][b] -> [ab] 256\n"
    rules = Settings(split="none", min_count=1)
    corpus = Corpus.of_text("abc\nabxabc\nc\nab")
    assert Checker(corpus, rules, Progress()).check(read_merge_list(listed)).result == "right"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_list_may_be_saved_in_any_usual_encoding(encoding):
    data = "t é\nté €\n".encode(encoding)
    readings = read_merge_lists(merge_list_texts(Source("m.txt", data=data)))
    rules = Settings.preset("characters")
    assert (
        Checker(Corpus.of_text("té€ té€ té"), rules, Progress()).check(readings).result == "right"
    )


@pytest.mark.parametrize("bug", sorted(set(beginners.BUGS) - {"unweighted", "count-assigned"}))
def test_a_bug_is_named_where_the_text_is_not_split(bug, monkeypatch):
    monkeypatch.setattr(beginners, "GPT2", r"(?s).+")
    text = TEXT[-900:] + "aaaaaaaaaaaaaaaaaaaaab aaaaaaaaaaaaaaaaaaaa"
    merges = beginners.train(text, 120, bug)
    rules = Settings(split="none", tie="largest", min_count=1)
    verdict = Checker(Corpus.of_text(text), rules, Progress()).check(read_merge_list(repr(merges)))
    assert (bug in verdict.causes) == (merges != beginners.train(text, 120))


def test_a_header_says_which_columns_hold_the_pair(right):
    rows = "".join(f"{new},{b},{a:.2E}\n" for a, b, new in sorted(id_rows(right)))
    assert check(f"sep=,\nid,right,left\n{rows}").result == "right"


def test_a_row_without_its_id_is_named(right):
    saved = {f"{a},{b}": None if new == 260 else new for a, b, new in sorted(id_rows(right))}
    with pytest.raises(BpeVizError, match="has no id"):
        check(json.dumps(saved))
