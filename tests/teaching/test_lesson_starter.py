import pytest

from bpe_viz import BpeVizError, Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.settings import PRESETS
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import ReadOptions
from bpe_viz.project.project_file import Project
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.teaching.lessons import lessons, samples, starter
from bpe_viz.teaching.lessons.views import SHOWS, STAGE, show_named

AWKWARD = '\n"""ab""" \\ ab\t\x7f\x00 {ab} [[pages]]\n\nкот кот \u2028 🦊 "'


def first_page(text=AWKWARD, show=STAGE, counts=False, **project):
    document = Document("a", text, ReadOptions(counts=counts))
    made = Project(document=document, **project)
    source, left_out = starter.starter(made, show, "Mine", Progress())
    return lessons.from_source(source, "mine.toml", Progress()).pages[0], left_out


@pytest.mark.parametrize("preset", PRESETS)
def test_a_starter_loads_with_the_same_corpus_and_settings(preset):
    settings = Settings.preset(preset, merges=3, specials=("<|e|>",))
    page, left_out = first_page(settings=settings, try_it=AWKWARD)
    project = page.project
    assert (project.document.raw, project.settings, project.try_it) == (AWKWARD, settings, AWKWARD)
    assert not left_out


@pytest.mark.parametrize(
    "show", [show for show in SHOWS if show is show_named(show.name) and not show.algorithm]
)
def test_it_opens_on_the_view_and_round_that_were_on_show(show):
    page, _ = first_page(show=show, try_it="ab", moment=Moment.after(2))
    assert (page.show, page.project.moment) == (show, Moment.after(2))


@pytest.mark.parametrize(
    ("preset", "said", "hint"),
    [
        ("default", "wins this round, with a count of", "{count}"),
        ("wordpiece", "wins this round, with a score of", "{ratio}"),
        ("bert", "wins this round, with a count of", "{count}"),
        ("unigram", "This round removes", "{removed}"),
    ],
)
def test_a_new_lessons_text_fits_its_algorithm(preset, said, hint):
    settings = Settings.preset(preset, merges=3)
    project = Project(document=samples.sample("harbour"), settings=settings)
    source, _ = starter.starter(project, STAGE, "Mine", Progress())
    assert said in lessons.from_source(source, "mine.toml", Progress()).pages[0].text
    assert hint in source.partition("title")[0]
    assert (
        ('beat = "prune"' in source)
        == (preset == "unigram")
        == ("tree" not in source.partition("title")[0])
    )


def test_counts_stay_a_table_and_what_is_left_out_is_named():
    moment = Moment.after(1, Beat.PICK)
    page, left_out = first_page(
        "low 5\nlower 2\n", counts=True, forced=((1, (1, 2)),), moment=moment
    )
    assert page.project.document.corpus()[0].table == (("low", 5), ("lower", 2))
    assert page.project.moment == moment
    assert left_out == "Left out: forced rounds."


def test_a_corpus_without_merges_gives_a_lesson_and_an_empty_one_is_refused():
    assert first_page("a", show_named("tree"))[0].text == "The vocabulary has 256 tokens."
    with pytest.raises(BpeVizError, match="corpus is empty"):
        first_page("")
