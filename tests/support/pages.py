"""Web pages for tests."""

from bpe_viz import Settings
from bpe_viz.core.monitor import Monitor
from bpe_viz.project.training import train_document
from bpe_viz.reading.document import Document
from bpe_viz.reading.options import ReadOptions
from bpe_viz.web.pages import timeline_page


def trained(text, settings=None, counts=False):
    document = Document("corpus", text, ReadOptions(counts=counts))
    return train_document(document, settings or Settings(), {}, Monitor())


def page_of(timeline, rounds=None, try_it="the lowest"):
    return timeline_page("A run", timeline, rounds, try_it, Monitor()).html()
