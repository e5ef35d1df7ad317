"""Web pages for tests."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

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


@contextmanager
def served(folder):
    """Serve a folder on the loopback address, as a static web host would."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        thread = Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            thread.join()
