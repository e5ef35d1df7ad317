import io
from collections import Counter

import pytest
from subword_nmt.get_vocab import get_vocab

from bpe_viz import BpeVizError, train
from bpe_viz.reading.tables import parse_table

ROWS = [("low", 1234), ("lower", 2), ("new", 6)]


@pytest.mark.parametrize(
    "text",
    [
        "low\t1234\nlower\t2\nnew\t6",
        "low 1234\r\n\r\nlower   2\r\nnew 6\r\n",
        "word,count\nlow,1234\nlower,2\n,\nnew,6",
        "My words 2024\n\nWord;Frequency\nlow;1.234\nlower;2\nnew;6;",
        'Wort,Anzahl\n"low","1,234"\n"lower","2"\n"new","6"',
        "low 1,234\nlower 2\nnew 6",
        "low\t1 234\nlower\t2.0\nnew\t6",
        "   1234 low\n      2 lower\n      6 new",
        "low: 1234\nlower: 2\nnew: 6",
        "low,1.234E+03\nlower,2E+00\nnew,6.00E+00",
        "low;1,234E+03\nlower;2e0\nnew;6",
        "1.234000000000000000e+03,low\n2e+00,lower\n6,new",
        '{"low": 1.234e3, "lower": 2.0, "new": 6}',
        "low x1234\nlower x 2\nnew ×6",
        ",word,count\n0,low,1234\n1,lower,2\n2,new,6",
        "| word | count |\n|---|---|\n| low | 1234 |\n| lower | 2 |\n| new | 6 |",
        '{"low": 1234, "lower": 2, "new": 6}',
        "vocab = {\n 'low': 1_234,\n 'lower': 2,\n 'new': 6,\n}",
        "Counter({'low': 1234, 'lower': 2, 'new': 6})",
        "[('low', 1234), ('lower', 2), ('new', 6)]",
    ],
)
def test_every_way_to_write_a_table(text):
    assert parse_table(text)[0] == ROWS


def test_words_are_taken_as_they_are():
    rows = [(" new", 2), ("a, b: 3", 1), ('"', 4), ("12", 5), (" ", 1)]
    assert parse_table("".join(f"{word}\t{count}\n" for word, count in rows))[0] == rows


@pytest.mark.parametrize("text", ["ab 2\ncd 1\nab 3", "{'ab': 2, 'cd': 1, 'ab': 3}"])
def test_repeated_words_add_up(text):
    assert train(text, counts=True).top_pairs(0) == [((97, 98), 5), ((99, 100), 1)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("low 5\nlower two\nnew 6", 2),
        ("low -5\nlower 2", 1),
        ("low 5\n\nlower 2.5", 3),
        ("low,5\nlower,1,234\nnew,6", 2),
        ("low 0", 1),
        ("word,count\nlow,n/a\nlower,2", 2),
        ("word,count\nlow,\nlower,2", 2),
        ("low,n/a\nlower,2", 1),
        ("low,5 times\nlower,2", 1),
        ("the total\nlower 2", 1),
        ("New York\nParis\t5\nRome\t2", 1),
        ("Low five\nlower 2", 1),
        ("low\nlower 2", 1),
        ("new york\nlower\t2", 1),
        ("Wort;Anzahl\nHaus;viele\nMaus;2", 2),
        ("number,n/a\nlower,2", 1),
        ("low 5\nlower 2.5E+00", 2),
        ("low 5\nlower 2E-01", 2),
        ("low 5\nlower 2E+99", 2),
        ("12 5\n13 6", 1),
        ("just some prose", 1),
        ("{'low': 5,\n 'lower': 'x'}", 2),
    ],
)
def test_a_bad_or_ambiguous_row_is_named_by_its_line(text, line):
    with pytest.raises(BpeVizError, match=f"Line {line}\\b"):
        parse_table(text)


@pytest.mark.parametrize(
    "text", ["sub 3\nsum 2\ntotal 5", "total 5\nsub 3\nsum 2", "sub,3\nsum,2\nTotal,70"]
)
def test_a_doubtful_total_is_asked_about(text):
    with pytest.raises(BpeVizError, match=r"could be a word, or the sum.*--total-row"):
        parse_table(text)
    assert parse_table(text, "skip")[0] == [("sub", 3), ("sum", 2)]
    assert len(parse_table(text, "keep")[0]) == 3


def test_a_total_beyond_doubt_needs_no_question():
    assert parse_table("word,count\na,3\nb,2\nTotal,5")[0] == [("a", 3), ("b", 2)]
    assert len(parse_table("".join(f"w{n} 2\n" for n in range(10)) + "total 20")[0]) == 10
    assert parse_table("a 3\nb 2\ntotal 4")[0][-1] == ("total", 4)


def test_what_is_skipped_is_said():
    assert "Line 1" in parse_table("Some title\nlow 5")[1][0]


@pytest.mark.parametrize(
    "text",
    [
        "low low \t",
        "\t \t low",
        "low low a\tb x\t",
        "low low new new \tlow",
        "low low \xa0 \u2028 \x0c a\u3000b",
        "low " * 2 + " ".join(f"w{n}" for n in range(300)) + " \t\t",
    ],
    ids=range(6),
)
def test_words_of_subword_nmt_may_hold_any_whitespace_but_a_space(text):
    get_vocab(io.StringIO(text), listed := io.StringIO())
    assert dict(parse_table(listed.getvalue())[0]) == Counter(text.split(" "))


def test_indentation_is_no_part_of_a_word():
    assert parse_table("\tlow 5\n\tnew 2")[0] == [("low", 5), ("new", 2)]
