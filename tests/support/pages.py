"""Web pages for tests."""

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import ReadOptions
from bpe_viz.project.training import train_document
from bpe_viz.web.pages import timeline_page


def trained(text, settings=None, counts=False):
    document = Document("corpus", text, ReadOptions(counts=counts))
    return train_document(document, settings or Settings(), {}, Progress())


def page_of(timeline, rounds=None, try_it="the lowest"):
    return timeline_page("A run", timeline, rounds, try_it, Progress()).html()
