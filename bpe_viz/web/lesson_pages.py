"""A whole lesson as one web page: the data that lesson.js reads."""

from collections.abc import Iterable

from bpe_viz.core.support.progress import Progress
from bpe_viz.project.importing.opening import WELL_KNOWN
from bpe_viz.project.training import TrainedRun
from bpe_viz.teaching.lessons.page import Caption, Lesson, LessonPage
from bpe_viz.teaching.lessons.showing import lacks_published, runs_of, snapshot_of, view_of
from bpe_viz.teaching.lessons.views import Named
from bpe_viz.web.lesson_views import view_data
from bpe_viz.web.pages import WebPage, sample_data, timeline_data
from bpe_viz.web.vocabularies import Data, Pool, Vocabularies, token_data

_SHORT_RUN = 50  # rounds
_SMALL_VOCABULARY = 200  # tokens; pruning stores a whole vocabulary for each round
_WIDEST_GAP = 10  # rounds; a few more cost less than another excerpt of the corpus


def lesson_page(lesson: Lesson, progress: Progress) -> WebPage:
    """Record a lesson. What its pages share is stored once, and referred to by an index."""
    trained = list(zip(lesson.pages, runs_of(lesson, progress), strict=True))
    vocabularies = Vocabularies()
    recorded: list[tuple[TrainedRun, range]] = []
    samples, views = Pool(), Pool()
    held: list[range] = []
    pages = []
    for index, (page, run) in enumerate(trained):
        progress.report("Recording the lesson", index, len(trained))
        step, text, data = snapshot_of(page, run).step, page.project.try_it, _words(page)
        if page.is_stage:
            staged = (each for each, its in trained if its is run and each.is_stage)
            rounds = _rounds_around(page, staged, run)
            if (run, rounds) not in recorded:
                recorded.append((run, rounds))
            steps = range(rounds.start - 1, rounds.stop)
            data |= {"timeline": recorded.index((run, rounds)), "beats": page.project.moment.beats}
        else:
            steps = range(step, step + 1)
            view = view_data(view_of(page, run, text, _at_hand(page), progress))
            data |= {"view": views.place(view), "step": step}
        data["vocabulary"] = vocabularies.number(run.final, steps)
        pages.append(data)
        held.append(steps)
    for data, steps, (page, run) in zip(pages, held, trained, strict=True):
        last = vocabularies.furthest(run.final)
        data["sample"] = samples.place(sample_data(last, page.project.try_it, steps))
    timelines = [
        timeline_data(run.timeline, rounds, vocabularies, progress) for run, rounds in recorded
    ]
    progress.check()
    listings = Pool()  # a lesson's runs mostly have the same code
    for code in filter(None, (timeline.get("code") for timeline in timelines)):
        code["functions"] = listings.place(code["functions"])
    story = {
        "listings": listings.items,
        "pages": pages,
        "timelines": timelines,
        "views": views.items,
        "samples": samples.items,
    }
    return WebPage(lesson.title, {"lesson": story, "vocabularies": vocabularies.data()})


def _rounds_around(page: LessonPage, staged: Iterable[LessonPage], run: TrainedRun) -> range:
    """Choose the rounds to record: all of a short run, or else those near the page's round."""
    last = run.timeline.steps
    is_cheap = run.merging is not None or run.final.earlier(0).size <= _SMALL_VOCABULARY
    if not last or (last <= _SHORT_RUN and is_cheap):
        return range(1, last + 1)
    needed = sorted({each.project.moment.round for each in staged})
    groups = [range(needed[0], needed[0] + 1)]
    for round in needed[1:]:
        is_near = round - groups[-1].stop <= (_WIDEST_GAP if is_cheap else 0)
        groups.append(range(groups.pop().start if is_near else round, round + 1))
    return next(group for group in groups if page.project.moment.round in group)


def _at_hand(page: LessonPage) -> list[Named]:
    """Find the tokenizer that the page needs among its project's own. Nothing is fetched."""
    return [
        (entry.name, entry.tokenizer)
        for entry in page.project.tokenizers
        if page.needs and entry.remote == page.needs and entry.tokenizer
    ]


def _words(page: LessonPage) -> Data:
    data: Data = {
        "show": page.show.name,
        "heading": page.heading,
        "caption": _caption(page.caption),
    }
    if page.show.has_code:
        data["code"] = page.helper
    if page.answer:
        data["answer"] = _caption(page.answer_caption)
    if page.focus and not (page.is_stage and page.project.settings.algorithm == "unigram"):
        data["focus"] = page.focus  # Unigram's stage has its focus in its timeline
    if page.needs and lacks_published(page, page.project.try_it) and not _at_hand(page):
        name = WELL_KNOWN.get(page.needs, page.needs)
        data["offer"] = f"The bpe-viz app can put {name} beside this tokenizer."
    return data


def _caption(caption: Caption) -> list[str | list[Data]]:
    return [
        part if isinstance(part, str) else [token_data(part.tokenizer, id) for id in part.ids]
        for part in caption
    ]
