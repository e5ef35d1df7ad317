from argparse import ArgumentParser

import pytest
import regex

from bpe_viz import load, train
from bpe_viz.analysis.curves import measures
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.cli import settings_options
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.training import train_document
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.teaching.lessons import lessons, showing
from bpe_viz.teaching.lessons.facts import FACT, OF_MERGE, OF_PRUNING, OF_TEXT
from bpe_viz.teaching.lessons.page import TokenGroup
from bpe_viz.teaching.lessons.views import SHOWS
from tests.support.course import built_in
from tests.support.data import LANGUAGES, TRAINING_CASES, hub_file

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
    settings_options.add_settings(parser := ArgumentParser())
    document, settings = lessons.setup_of(name)
    assert settings == settings_options.settings_from(parser.parse_args(case["flags"]))
    run = train(document.raw, settings, counts=document.options.counts)
    assert [(r.left.decode(), r.right.decode(), r.count) for r in run.rounds] == [
        (r["left"], r["right"], r["count"]) for r in case["rounds"]
    ]


def pages_of(name):
    return built_in(name).pages


def captions(name):
    pages = pages_of(name)
    return [*(page.text for page in pages), pages[-1].answer]


def figures(text):
    return [float(number.replace(",", "")) for number in regex.findall(r"\d[\d,]*\.?\d*", text)]


def written_pages(name):
    stored = lessons.catalogue()[name]
    question = [{"text": stored.question}] if stored.question else []
    return [*(page.given() for page in stored.pages), *question]


def run_of(project):
    if languages := project.document.languages:
        texts, sides = ({n.name: getattr(n, key) for n in languages} for key in ("text", "side"))
        return train(texts, project.settings, parallel=sides)
    return train(project.document.raw, project.settings, counts=project.document.options.counts)


def test_the_course_starts_with_tokens_and_keeps_each_group_together():
    catalogue = lessons.catalogue()
    assert list(catalogue)[:2] == ["tokens", "first-merges"]
    groups = [stored.group for stored in catalogue.values()]
    assert groups == sorted(groups, key=groups.index)
    assert {page.show.name for name in catalogue for page in pages_of(name)} == {
        show.name for show in SHOWS
    }


def test_the_first_merges_have_no_tie_and_no_overlap():
    run = run_of(pages_of("first-merges")[-1].project)
    assert [(r.tied, r.count - r.replaced) for r in run.rounds] == [(1, 0)] * 3
    assert run.top_pairs(3, 1)[0][1] == 1


def test_captions_type_no_figure_and_speak_of_no_control():
    allowed = r"\{[^}]*\}|[Rr]ound \d+|GPT-2|CS336|Algorithm 1"
    for name, stored in lessons.catalogue().items():
        for table in (each.given() for each in (stored, *stored.pages)):
            for key in table.keys() & {"heading", "text", "question", "answer"}:
                typed = regex.sub(allowed, "", table[key])
                assert not regex.search(r"\d|[Tt]ry.it|Press|field|›", typed), (name, typed)
        assert all(0 < len(page.heading) <= 56 for page in pages_of(name)), name


def figure_on_show(fact, page, run):
    """What a placeholder must say, by the public API. It may only ask about what is on show."""
    name, argument, project = fact["name"], fact["argument"], page.project
    assert not fact["step"]
    step = project.moment.step
    tokenizer = snapshot_of(run.tokenizer(step))
    if name == "rate":
        assert page.show.name == "chart"
        history = train_document(project.document, project.settings, {}, Progress()).history
        curves = measures(
            Snapshot.final(history.vocabulary), history, project.texts, Progress()
        ).curves
        curve = next(curve for curve in curves if curve.name == (argument or "the corpus"))
        return f"{curve.bytes_per_token[step]:.2f}"
    if fact["run"] and page.recorded:
        tokenizer = page.recorded
    elif fact["run"]:
        assert page.show.name == "comparison"
        tokenizer = next(e.tokenizer for e in project.tokenizers if e.name == fact["run"])
    if name in (*OF_MERGE, *OF_PRUNING):
        # Only a vocabulary shows the tokens of other rounds.
        assert page.show.name in (("vocabulary",) if argument else ("stage", "tree", "code"))
        round = run.rounds[int(argument or project.moment.round) - 1]
        if name in ("pair", "token"):
            assert page.token in (None, round.id)
            return [(id,) for id in round.pair] if name == "pair" else [(round.id,)]
        return getattr(round, name) if name in ("count", "replaced", "tied") else None
    if name in OF_TEXT:
        text = argument or project.try_it.splitlines()[int(fact["line"] or 1) - 1]
        if text in LANGUAGES:
            assert page.view == "texts" or text in [held.name for held in project.texts]
            text = LANGUAGES[text]
        else:
            assert page.show.name not in ("tree", "chart")
            assert text in (project.document.raw if page.is_stage else project.try_it)
        ids = tuple(tokenizer.encode_ids(text))
        return {"pieces": [ids], "tokens": len(ids), "ids": ids[0]}.get(name)
    return {"merges": step, "length": run.corpus_length(step)}.get(name)


@pytest.mark.parametrize("name", lessons.catalogue())
def test_a_captions_figures_and_chips_are_those_on_show(name):
    for page, written in zip(pages_of(name), written_pages(name), strict=True):
        run, project = run_of(page.project), page.project
        chips = [part for part in page.caption if isinstance(part, TokenGroup)]
        for fact in FACT.finditer(written["text"]):
            expected = figure_on_show(fact, page, run)
            if isinstance(expected, list):
                assert set(expected) <= {part.ids for part in chips}, page.text
            elif isinstance(expected, str):
                assert expected in page.text
            elif expected is not None:
                assert expected in figures(page.text), page.text
        if page.show.name == "tree":
            assert [part.ids for part in chips] == [(page.token,)]
        if page.show.name == "text" and not page.answer:
            tokenizer = snapshot_of(run.tokenizer(project.moment.step))
            for part in chips:
                its = page.recorded if part.tokenizer is page.recorded else tokenizer
                lines = [its.encode_ids(line) for line in project.try_it.splitlines()]
                assert any(set(part.ids) <= set(ids) for ids in lines), page.text


@pytest.mark.parametrize(
    ("name", "page", "claim"),
    [
        ("unseen-words", 1, "de | serial | ization"),
        ("unseen-words", 3, "Donau | dampf | schiff | fahrt"),
        ("unseen-words", 5, "into t | ear."),
        ("unseen-words", 5, "give tea | r."),
        ("superbpe", 2, "makes ‘·of·the’"),
        ("parity", 2, "merges ‘·’ + ‘‹D0›’"),
        ("across-spaces", 2, "‘·low·low’: one token for two words"),
        ("bytes-and-characters", 1, "becomes <unk>"),
        ("bytes-and-characters", 3, "The smile is now 1 token. The fox takes 3"),
        ("leading-space", 1, "it is ·keeper."),
        ("spelling", 0, "gets 1 token"),
        ("digits", 0, "that is 2020. The next year is 20 | 2 | 1"),
        ("digits", 1, "1 | 25 | 0 and 3 | 1 | 25"),
        ("trailing-space", 2, "·high would make two spaces. The model must go on with h | i"),
        ("capitals", 2, "each spelling is ·harbour."),
        ("sentencepiece", 2, "only 3. The pair ‘▁’ + ‘1’, with a count of 4, is passed over"),
        ("wordpiece", 1, "‘##g’ + ‘##s’ wins with 5/(20 × 5) = 1/20"),
        ("wordpiece", 6, "“bugs” is b | ##u | ##gs"),
        ("hugging-face-course", 3, "‘hu’ + ‘##gs’ wins with 5/(15 × 5) = 1/15"),
        ("hugging-face-course", 3, "‘hu’ + ‘##g’. That pair scores only 10/(15 × 15) = 2/45"),
        ("digits", 2, "into 12 | 50 and 3 | 125."),
        ("beside-gpt2", 2, "into The | ·keeper | ·wrote,"),
        ("cs336", -1, "‘n’ + ‘e’."),
        ("wordpiece", -1, "As [UNK] alone"),
        ("ratio-or-count", 0, "with 1/("),
        ("unigram", 6, "removing ‘he’ would be a loss of 24.3"),
        ("unigram", 9, "“the” is now t | he."),
        ("unigram", -1, "w | he | at."),
    ],
)
def test_what_a_caption_claims_in_words_holds(name, page, claim):
    assert claim in captions(name)[page]


WITH_GPT2 = "spelling", "digits", "trailing-space", "capitals", "untrained-tokens", "beside-gpt2"


@pytest.mark.parametrize("name", WITH_GPT2)
def test_every_page_about_gpt2_shows_it_with_no_download(name):
    lesson = built_in(name)
    staged = zip(lesson.pages, showing.runs_of(lesson, Progress()), strict=True)
    about_it = [(page, run) for page, run in staged if page.needs or "GPT-2" in page.heading]
    assert about_it
    for page, run in about_it:
        view = showing.view_of(page, run, page.project.try_it, (), Progress())
        title, rows = view.columns[-1]
        assert (title or rows[-1].label) == "GPT-2"
        assert len(rows) == 3 or page.view != "vocabularies"


@pytest.mark.network
@pytest.mark.slow
def test_the_recorded_tokens_are_those_of_the_real_gpt2():
    gpt2 = snapshot_of(load(hub_file("openai-community/gpt2")))
    tables = [table for stored in lessons.catalogue().values() for table in stored.recorded]
    assert {table.tokenizer for table in tables} == {"hf:openai-community/gpt2"}
    for table in tables:
        assert table.text is None or gpt2.encode_ids(table.text) == table.ids
        assert [escaped(gpt2.token(id)) for id in table.ids] == table.tokens


def test_no_built_in_lesson_leaves_a_compared_run_to_be_named_by_its_settings():
    pages = (page for name in lessons.catalogue() for page in pages_of(name))
    compared = [page for page in pages if page.needs or page.show.name == "comparison"]
    assert [page.name for page in compared if regex.search("=|after|lesson", page.name)] == []


def test_sharing_the_merges_helps_hindi_and_costs_english():
    english, _, hindi = figures(captions("languages")[1])
    shared_hindi, shared_english = figures(captions("languages")[2])
    assert english < shared_english < shared_hindi < hindi


def test_parity_closes_the_gap_and_superwords_shorten_the_phrase():
    plain_english, plain_greek, english, greek = figures(captions("parity")[4])
    assert plain_english < english <= greek < plain_greek
    across, as_usual = figures(captions("superbpe")[4])
    assert across < as_usual


def test_the_ratio_compresses_worse_than_the_count():
    pages = captions("ratio-or-count")
    merges, once, by_ratio = figures(pages[1])
    assert once > merges / 2
    assert by_ratio < 0.6 * figures(pages[2])[0]
    assert figures(pages[3])[0] < 0.7 * figures(pages[3])[1]


def test_the_unigram_lessons_first_cut_has_losses_and_a_tie_that_the_alphabet_decides():
    project = pages_of("unigram")[0].project
    history = train_document(project.document, project.settings, {}, Progress()).history
    first, step = history.round(1), PruneTimeline(history).by_step[0]
    assert (first.size, first.removed) == (13, ("th", "the", "me"))
    assert 0 == first.costs[0] < first.costs[1] < first.costs[2]
    me, we = step.id_of("me"), step.id_of("we")
    assert (step.costs[me], step.scores[me]) == (step.costs[we], step.scores[we])
    assert step.id_of("she") is None


def test_only_the_two_that_have_bytes_give_the_text_back():
    project = pages_of("four-algorithms")[-1].project
    own = snapshot_of(run_of(project).tokenizer())
    all_four, text = [own, *(entry.tokenizer for entry in project.tokenizers)], project.try_it
    back = [t.decode(t.encode_ids(text)) == text.encode() for t in all_four]
    assert back == [True, True, False, False]
    assert all(t.unknown in t.encode_ids(text) for t in all_four[2:])
    assert all(len(t.encode_ids("keeper" if t is not own else " keeper")) == 1 for t in all_four)
    cuts = r"·re \| t \| urn \| ed.*return \| ##ed.*▁returned\."
    assert regex.search(cuts, captions("four-algorithms")[1])
