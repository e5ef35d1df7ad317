from argparse import ArgumentParser

import pytest
import regex

from bpe_viz import train
from bpe_viz.cli import options
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.tokenizer import snapshot_of
from bpe_viz.project import lessons
from tests.support.data import LANGUAGES, TRAINING_CASES

COURSES = {
    "minbpe": "classic-first-seen",
    "wikipedia": "classic-smallest",
    "cs336": "cs336-handout",
    **{
        name: name
        for name in (
            "jurafsky-martin-marker",
            "jurafsky-martin-spaces",
            "hugging-face-course",
            "sennrich",
            "subword-nmt",
        )
    },
}


@pytest.mark.parametrize(("name", "source"), COURSES.items())
def test_a_course_example_has_its_sources_settings_and_merges(name, source):
    case = next(case for case in TRAINING_CASES if case["name"] == source)
    options.add_settings(parser := ArgumentParser())
    document, settings = lessons.setup_of(lessons.stored_lesson(name), name)
    assert settings == options.settings_from(parser.parse_args(case["flags"]))
    run = train(document.raw, settings, counts=document.options.counts)
    assert [(r.left.decode(), r.right.decode(), r.count) for r in run.rounds] == [
        (r["left"], r["right"], r["count"]) for r in case["rounds"]
    ]


def test_captions_type_no_figure_but_names_and_the_numbers_of_rounds():
    allowed = r"\{[^}]*\}|[Rr]ound \d+|GPT-2|CS336|Algorithm 1|the 256 of them"
    for name, stored in lessons.catalogue().items():
        for caption in (
            stored["question"],
            stored["answer"],
            *(p["text"] for p in stored["pages"]),
        ):
            assert not regex.search(r"\d", regex.sub(allowed, "", caption)), (name, caption)


def caption(name, page):
    return lessons.load(name, Monitor()).pages[page].text


def test_what_the_captions_claim_in_words_holds():
    assert "de | serial | ization" in caption("unseen-words", 0)
    assert "Donau | dampf | schiff | fahrt" in caption("unseen-words", 1)
    assert regex.search(r"gives t \| ear.*give tea \| r", caption("unseen-words", 2))
    assert "‘·low·low’: one token for two words" in caption("across-spaces", 2)
    assert "becomes <unk>" in caption("bytes-and-characters", 1)
    assert "it is ·keeper." in caption("leading-space", 1)
    project = lessons.load("first-merges", Monitor()).pages[-1].project
    assert train(project.document.raw, project.settings).top_pairs(3, 1)[0][1] == 1
    project = lessons.load("languages", Monitor()).pages[-1].project
    english = train(project.document.raw, project.settings).tokenizer().encode(LANGUAGES["English"])
    assert len(english) < len(
        train("\n\n".join(LANGUAGES.values()), project.settings)
        .tokenizer()
        .encode(LANGUAGES["English"])
    )


def captions(name):
    pages = lessons.load(name, Monitor()).pages
    return [*(page.text for page in pages), pages[-1].answer]


def figures(text):
    return [int(number.replace(",", "")) for number in regex.findall(r"\d[\d,]*", text)]


def test_the_sentencepiece_lesson_passes_over_a_more_frequent_digit():
    pages = captions("sentencepiece")
    assert "count of only 3. The pair ‘▁’ + ‘1’, with a count of 4, is passed over" in pages[2]
    assert "▁ | <0x63> | a | <0x66> | <0xC3> | <0xA9>" in pages[3]


def test_the_wordpiece_lesson_corrects_the_course():
    pages = captions("wordpiece")
    assert "‘##g’ + ‘##s’ wins with 5/(20 × 5) = 1/20" in pages[1]
    assert (
        "‘hu’ + ‘##g’ 1/15 too, and learns ‘hug’. That pair scores 10/(15 × 15) = 2/45" in pages[3]
    )
    assert pages[-1].startswith("As [UNK] alone")


def test_the_ratio_compresses_worse_than_the_count():
    pages = captions("ratio-or-count")
    merges, once, _, by_ratio = figures(pages[1])
    assert once > merges / 2
    assert figures(pages[2])[0] < 0.6 * by_ratio
    assert "still th | ##e" in pages[1]
    assert "makes ‘the’" in pages[2]
    assert figures(pages[3])[0] < 0.7 * figures(pages[3])[1]


def test_the_unigram_lesson_prunes_free_tokens_first():
    pages = captions("unigram")
    assert "Removing ‘pug’ costs 55.2, and its word falls apart into p | u | g" in pages[4]
    project = lessons.load("unigram", Monitor()).pages[-1].project
    first, _, third = train(project.document.raw, project.settings, counts=True).rounds
    assert "hu" in first.removed
    assert max(first.costs) == 0 < min(third.costs)


def test_only_the_two_that_have_bytes_give_the_sentence_back():
    project = lessons.load("four-algorithms", Monitor()).pages[-1].project
    own = snapshot_of(train(project.document.raw, project.settings).tokenizer())
    all_four, text = [own, *(entry.tokenizer for entry in project.tokenizers)], project.try_it
    assert [t.decode(t.encode_ids(text)) == text.encode() for t in all_four] == [
        True,
        True,
        False,
        False,
    ]
    assert all(len(t.encode_ids("keeper" if t is not own else " keeper")) == 1 for t in all_four)
    pages = captions("four-algorithms")
    assert regex.search(r"·re \| t \| urn \| ed.*return \| ##ed.*▁returned\.", pages[1])
    assert min(figures(pages[3])[:2]) > 256 > max(figures(pages[3])[2:])
