"""The worked examples of a lesson, against the algorithms that are written to be read."""

import pytest

from bpe_viz.algorithms import unigram
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import signed
from bpe_viz.teaching.lessons import lessons, showing
from tests.support.course import built_in

COUNTS = {"the": 3, "he": 3, "she": 1, "me": 3, "we": 3, "at": 8}


def view_at(lesson, index, typed=None):
    page, run = lesson.pages[index], list(showing.runs_of(lesson, Progress()))[index]
    return showing.view_of(page, run, typed or page.project.try_it, (), Progress())


def table_of(view, answered=True):
    def spelled(item):
        return item.text if item.id is None else f"[{view.snapshot.token(item.id).decode()}]"

    shown = ([cell for cell in row if view.shows(cell, answered)] for row in view.rows)
    rows = ([" ".join(map(spelled, cell.items)) for cell in row if cell.items] for row in shown)
    return [row for row in rows if row]


def test_a_loss_is_worked_out_in_figures_that_add_up():
    scores = unigram.train(COUNTS, 13)
    losses = unigram.removal_losses(COUNTS, unigram.best_paths(COUNTS, scores), scores)
    assert losses["he"] == pytest.approx(18.24 + 6.08, abs=0.01)
    assert table_of(view_at(built_in("unigram"), 6)) == [
        ["he", "[he] = −1.76", "[h] [e] = −7.84", "6.08", "3 × 6.08 = 18.24"],
        ["she", "[s] [he] = −4.99", "[s] [h] [e] = −11.07", "6.08", "1 × 6.08 = 6.08"],
        ["Loss if removed: [he]", "≈ 24.3"],
    ]
    assert table_of(view_at(built_in("unigram"), 4))[-1] == ["she", "[s] [he] = −4.99"]


def test_of_a_token_that_many_words_use_the_rest_is_summed_up():
    source = 'title = "a"\nsample = "prose"\nsettings = { preset = "unigram", merges = 40 }\n'
    page = 'pages = [{ text = "{without:ed}", show = "loss", round = "last", focus = "ed" }]'
    lesson = lessons.from_source(source + page, "a", Progress())
    *rows, total = table_of(view_at(lesson, 0))
    assert (len(rows), rows[-1][0]) == (4, "other words")
    assert total[-1].endswith(lesson.pages[0].text)
    shares = sum(float(row[-1].split()[-1]) for row in rows)
    assert shares == pytest.approx(float(lesson.pages[0].text), abs=0.07)


@pytest.mark.parametrize("word", ["the", "wheat", "themethewe", "a"])
def test_paths_come_best_first(word):
    total, best = unigram.best_path(word, unigram.train(COUNTS, 13))
    rows = table_of(view_at(built_in("unigram"), 2, word))
    assert rows[0][1] == " ".join(f"[{token}]" for token in best)
    assert rows[0][2][2:] == signed(total, 2)
    sums = [float(row[2 if row is rows[0] else 1][3:]) for row in rows]
    assert sums == sorted(sums)


def test_longest_match_is_uncovered_a_token_at_a_time():
    steps = [table_of(view_at(built_in("wordpiece"), index)) for index in (4, 5, 6)]
    assert steps[2] == [
        ["bugs", "bugs bug bu", "[b]"],
        ["ugs", "##ugs ##ug", "[##u]"],
        ["gs", "[##gs]"],
        ["Result", "[b] [##u] [##gs]"],
    ]
    assert steps[:2] == [steps[2][:1], steps[2][:2]]
    asked = view_at(built_in("wordpiece"), -1)
    assert table_of(asked, answered=False) == [["bum"]]
    assert table_of(asked)[-2:] == [["m", "##m", "none"], ["Result", "[[UNK]]"]]


@pytest.mark.parametrize(
    "typed", ["   ", "[UNK]", "<unk>", "שלום", "🦊é", "hu" * 200, "b" + "u" * 23]
)
@pytest.mark.parametrize(("name", "index"), [("wordpiece", 4), ("unigram", 2)])
def test_any_typed_text_gives_a_small_table_or_a_reason(name, index, typed):
    view = view_at(built_in(name), index, typed)
    assert getattr(view, "reason", "").startswith("Type a word") or 0 < len(table_of(view)) <= 8


@pytest.mark.parametrize(("preset", "show"), [("unigram", "paths"), ("wordpiece", "matching")])
def test_a_word_that_reads_from_the_right_has_its_first_token_on_the_right(preset, show):
    source = f'title = "a"\ncorpus = "אב אב גד גד"\nsettings = {{ preset = "{preset}" }}\n'
    page = f'pages = [{{ text = "a", show = "{show}", round = 0, try_it = "אד" }}]'
    rows = table_of(view_at(lessons.from_source(source + page, "a", Progress()), 0))
    tokens = rows[0 if show == "paths" else -1][1]
    assert tokens.index("ד") < tokens.index("א")


def test_a_question_about_paths_shows_the_scores_that_answer_it():
    lesson = built_in("unigram")
    (listed,) = view_at(lesson, len(lesson.pages) - 1).strips
    assert all(item.under.startswith("−") for item in listed.items)
