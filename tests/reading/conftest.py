import pytest

from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.options import ReadOptions


@pytest.fixture
def documents(tmp_path):
    """The documents that a file gives, and what was said about it."""

    def read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        document = open_corpus([tmp_path / name], ReadOptions(**options))
        data = b"".join(document.corpus()[0].read()).removesuffix(b"\xff")
        return [part.decode() for part in data.split(b"\xff")], " ".join(document.notices)

    return read
