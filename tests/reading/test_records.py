import csv
import io
import json

import pytest

from bpe_viz import BpeVizError, Settings, train
from bpe_viz.reading.questions import UnclearField, UnclearHeader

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


RECORDS = [{"id": 1, "text": "мир"}, {"id": 2, "text": "two"}]


@pytest.mark.parametrize("name", ["f.json", "f.jsonl", "f"])
@pytest.mark.parametrize(
    "text",
    [
        lines(*RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=1),
        json.dumps(["мир", "two"]),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        lines(RECORDS[:1], RECORDS[1:]),
        json.dumps([record | {"score": float("nan")} for record in RECORDS]),
        lines(*(record | {"score": float("nan")} for record in RECORDS)),
    ],
    ids=range(8),
)
def test_json_gives_its_records_in_any_form_and_under_any_name(documents, name, text):
    assert documents(name, text)[0] == documents(name, text, field="text")[0] == ["мир", "two"]
    with pytest.raises(BpeVizError, match="cut off"):
        documents(name, text.rstrip()[:-1])


def test_a_comment_above_a_json_list_is_damage(documents):
    with pytest.raises(BpeVizError, match="not valid at line 1"):
        documents("f.json", f"// exported today\n{json.dumps(RECORDS)}")


def test_json_that_holds_no_records_is_plain_text(documents):
    for value in ({"name": "x", "files": [{"a": "b"}]}, [1, 2]):
        assert documents("f.json", text := json.dumps(value, indent=1))[0] == [text]
    assert documents("f.json", '{"a": "one"}', field="a")[0] == ["one"]


def test_records_inside_an_object_are_not_trained_on_as_json(documents):
    text = json.dumps({"version": 2, "data": [{"text": "Мир велик."}, {"text": "It is so."}]})
    with pytest.raises(UnclearField, match=r"data\.text"):
        documents("f.json", text)
    assert documents("f.json", '{"text": ["one", "two"]}')[0] == ["one", "two"]
    assert documents("f.json", text, field="data.text")[0] == ["Мир велик.", "It is so."]


def test_half_a_character_is_replaced_with_a_notice(documents):
    found, said = documents("f.jsonl", lines({"text": "a\ud800"}, {"text": "b"}))
    assert found == ["a\ufffd", "b"]
    assert "half characters in 1 text" in said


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


def test_prose_beside_a_field_named_text_is_named(documents):
    found, said = documents("f.jsonl", lines({"title": "why it is so", "text": "because"}))
    assert found == ["because"]
    assert "left out the text in title" in said


@pytest.mark.parametrize(
    "records",
    [
        [{"question": "Why buzz?", "answer": "because it is so " * 15}],
        [{"问": "为什么会这样", "答": "因为天气很冷" * 9}],
        [{"text": "one of them", "content": "and the other"}],
        [{"document": "a.pdf", "passage": "It was a cold day."}],
        [{"a": "this is prose"}] * 300 + [{"a": "so is this", "b": "and this comes late"}],
        [{"text": "this is prose"}] * 300 + [{"prompt": "this would be lost"}],
        [{"text": "one"}] * 300 + [{"content": "two"}],
        [{"en": "Good morning to you", "de": "Guten Morgen"}],
        [{"question": "Which city is it?", "answer": "Paris"}],
        [{"message": "how are you today", "response": "fine, and you"}],
    ],
    ids=range(10),
)
def test_several_fields_of_prose_are_asked_about(documents, records):
    with pytest.raises(UnclearField, match="--field"):
        documents("f.jsonl", lines(*records))


def test_the_only_column_of_prose_is_taken(documents):
    rows = [
        f"{n},Ann Lee,https://example.org/a/long/address/{n},{label},it was no. {n}\n"
        for n, label in enumerate(["very good", "very bad"] * 20)
    ]
    found = documents("f.csv", "".join(["id,author,url,label,remark\n", *rows]))[0]
    assert found == [f"it was no. {n}" for n in range(40)]


def test_a_field_named_text_may_begin_late(documents):
    records = [{"id": "abc", "text": None}] * 300 + [{"id": "abc", "text": "late"}]
    assert documents("f.jsonl", lines(*records))[0] == ["late"]


@pytest.mark.parametrize(
    ("name", "table", "texts"),
    [
        ("f.csv", "text,id,text\na,1,b\nc,2,d\n", ["a", "b", "c", "d"]),
        ("f.csv", "text\nplain\ntext\nmore\n", ["plain", "text", "more"]),
        ("f.csv", "id,text\n1,a\nid,text\n2,b\n", ["a", "b"]),
        (
            "f.csv",
            "It was fine.,\nIt was not.,2\nSo so.,3\n",
            ["It was fine.", "It was not.", "So so."],
        ),
        ("f.tsv", "Well, it was fine.\nYes, it was.\n", ["Well, it was fine.", "Yes, it was."]),
        ("f.csv", "text\na; b\nc; d\n", ["a; b", "c; d"]),
        ("f.csv", 'id;text\n1;"' + "a, b\n" * 300 + '"\n2;c\n', ["a, b\n" * 300, "c"]),
        ("f.csv", '1,"' + "a; b\n" * 300 + '"\n2,c d\n', ["a; b\n" * 300, "c d"]),
    ],
    ids=range(8),
)
def test_no_row_or_column_of_a_table_disappears(documents, name, table, texts):
    assert documents(name, table)[0] == texts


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


@pytest.mark.parametrize(
    "rows",
    [
        ["apple", "pear", "plum"],
        ["answer", "pear", "plum"],
        ["I loved it", "the film was an awful waste of time"],
        ["hello", "world", "text", "more"],
    ],
)
def test_a_first_row_that_could_be_either_is_asked_about(documents, rows):
    table = "\n".join(rows)
    with pytest.raises(UnclearHeader, match=f"Line 1, '{rows[0]}'.*--no-header"):
        documents("f.csv", table)
    for flags in ({"field": "1"}, {"header": False}):
        assert documents("f.csv", table, **flags)[0] == rows
    for flags in ({"field": rows[0]}, {"header": True}):
        assert documents("f.csv", table, **flags)[0] == rows[1:]


def test_a_title_above_one_column(documents):
    assert documents("f.csv", "Export\n\ntext\none\ntwo\n")[0] == ["one", "two"]
