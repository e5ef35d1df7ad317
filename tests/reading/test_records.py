import csv
import io
import json

import pytest

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.reading.fields import UnclearField

SAID = ["Hi there", "Hello"]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def turns(speaker="role", speech="content", wrap=lambda text: text):
    roles = ["user", "assistant"]
    return [{speaker: role, speech: wrap(text)} for role, text in zip(roles, SAID, strict=True)]


def parts(text):
    return [{"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "text", "text": text}]


CHATS = [
    {"source": "a-long-name-for-a-collection-of-chats", "messages": turns()},
    {"id": "x1", "conversations": turns("from", "value")},
    {"source": "web", "messages": turns(wrap=parts)},
    {"contents": turns(speech="parts", wrap=lambda text: [{"text": text}])},
    {"prompt": SAID[0], "messages": [*turns(), {"role": "assistant", "content": None}]},
    {"data": {"dialog": turns("speaker", "text")}},
    turns(),
]


@pytest.mark.parametrize("chat", CHATS)
def test_chat_is_read_without_a_flag(documents, chat):
    assert documents("f.jsonl", lines(chat, chat))[0] == SAID * 2
    assert documents("f.json", json.dumps([chat, chat], indent=1))[0] == SAID * 2
    assert documents("f.json", json.dumps(chat))[0] == SAID


def test_other_json_stays_plain_text_unless_a_field_is_asked_for(documents):
    text = json.dumps([{"a": "one"}, {"a": "two"}])
    assert documents("f.json", text)[0] == [text]
    assert documents("f.json", text, field="a")[0] == ["one", "two"]
    with pytest.raises(BpeVizError, match="not valid in or after the record on line 1"):
        documents("f.json", text[:-1], field="a")


NESTED = {"source": "web", "n": 3, "a.b": "dotted", "a": {"b": "hidden", "c.d": ["x", "y"]}}


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        ("a.b", ["dotted"]),
        ("a.c.d", ["x", "y"]),
        (["a.c.d", "SOURCE", "source"], ["x", "y", "web"]),
        ("messages.role", ["user", "assistant"]),
        ("messages", SAID),
        ("messages.content", SAID),
        ("messages.content.text", SAID),
    ],
)
def test_fields_by_path(documents, field, texts):
    record = NESTED | {"messages": turns(wrap=parts)}
    assert documents("f.jsonl", lines(record), field=field)[0] == texts


def test_a_field_may_first_appear_late(documents):
    text = lines(*[{"a": "x"}] * 300, {"b": "late"})
    assert documents("f.jsonl", text, field="b")[0] == ["late"]


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (["source", "a.z"], r"no text field 'a\.z'.*a\.c\.d"),
        ("n", "not a text"),
        (["none", "source"], "no other field"),
        ([1], "by its name"),
    ],
)
def test_bad_fields_are_explained(documents, field, cause):
    with pytest.raises(BpeVizError, match=cause):
        documents("f.jsonl", lines(NESTED), field=field)


@pytest.mark.parametrize(
    ("records", "offered"),
    [
        ([{"source": "web", "page": {"body": "A whole sentence or two."}}], "page.body"),
        ([{"chosen": turns(), "rejected": turns()}], "rejected.content"),
        ([{"text": "Some prose"}, {"messages": turns()}], "messages.content"),
        ([{"context": "long prose " * 30, "messages": turns()}], "context"),
    ],
)
def test_an_unclear_choice_lists_the_fields(documents, records, offered):
    with pytest.raises(UnclearField, match=offered) as caught:
        documents("f.jsonl", lines(*records))
    assert offered in caught.value.choices


def test_prose_that_is_left_out_is_named(documents):
    record = {"question": "why is it so " * 6, "answer": "because it is so " * 15}
    assert "left out the text in question" in documents("f.jsonl", lines(record))[1]


def test_train_takes_several_fields(tmp_path):
    (path := tmp_path / "f.jsonl").write_text(lines({"q": "ab", "r": {"a": "ab"}}))
    assert train(path, Settings(), field=["q", "r.a"]).top_pairs(0) == [((97, 98), 2)]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Never closed', "second", "third"],
        ['"Never closed', "second", 'a nail of 5"'],
        ['"Yes," she said', '"One', '"Two', 'plain "inner" quotes'],
        ['"', "second"],
    ],
)
@pytest.mark.parametrize("row", ["{n}\t{text}\n", "{n}\t{text}\tx\r\n"])
def test_a_stray_quote_in_tsv_swallows_nothing(documents, texts, row):
    rows = [row.format(n=n, text=text) for n, text in enumerate(texts)]
    found, said = documents("f.tsv", row.format(n="id", text="text") + "".join(rows))
    assert found == texts
    assert "kept quotes that enclose no cell, first on line 2" in said


def test_tsv_as_spreadsheets_quote_it(documents):
    texts = ['"Yes," she said', "two\n\nlines", "a\ttab", "plain"]
    csv.writer(out := io.StringIO(), "excel-tab").writerows([("id", "text"), *enumerate(texts)])
    assert documents("f.tsv", out.getvalue())[0] == texts
    assert documents("f.tsv", out.getvalue() + '7\t"stray\n8\tend')[0] == [*texts, '"stray', "end"]


def test_an_unclosed_quote_in_csv_is_named_where_it_opens(documents):
    with pytest.raises(BpeVizError, match="Line 2 is not valid CSV"):
        documents("f.csv", 'id,text\n1,"open\n2,b\n3,c\n')


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("1,first one\n2,second one\n", ["first one", "second one"]),
        ("ham\tsee you soon\nspam\twin money\nham\tokay", ["see you soon", "win money", "okay"]),
        ('1, "one,two"\n2, three four\n', ["one,two", "three four"]),
        ("n/a,It was fine.\n2,It was not.\n", ["It was fine.", "It was not."]),
        ("d1;good morning\nd2;good evening\n", ["good morning", "good evening"]),
        ("The cat sat down.\nThe dog ran.\n", ["The cat sat down.", "The dog ran."]),
        ("今天天气很好。,好\n明天下雨。,坏\n", ["今天天气很好。", "明天下雨。"]),
        ("2024-01-02,a quiet day\n2024-01-03,a busy day\n", ["a quiet day", "a busy day"]),
    ],
)
def test_a_table_without_a_header_keeps_its_first_record(documents, table, texts):
    found, said = documents("f.csv", table)
    assert found == texts
    assert "no header" in said


@pytest.mark.parametrize(
    "header", ["Nr,Kommentar", "id,What did you think of it?", ",0", "0,1", "1,text"]
)
def test_a_header_is_no_record(documents, header):
    assert documents("f.csv", f"{header}\n1,good one\n2,bad one")[0] == ["good one", "bad one"]


def test_where_the_first_row_could_be_either_that_is_said(documents):
    found, said = documents("f.csv", "apple\npear\nplum\n")
    assert found == ["pear", "plum"]
    assert "took line 1, 'apple', as the header" in said
    assert documents("f.csv", "apple\npear\nplum\n", field="1")[0] == ["apple", "pear", "plum"]


def test_a_title_above_one_column(documents):
    assert documents("f.csv", "Export\n\ntext\none\ntwo\n")[0] == ["one", "two"]
