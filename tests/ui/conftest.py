import gc

import pytest
from PySide6.QtWidgets import QApplication

from tests.support.driver import Driver


@pytest.fixture
def windows(qtbot):
    """Makes windows. As in the app, garbage is collected on this thread only."""
    made = []
    gc.disable()
    yield lambda *size: made.append(Driver(*size)) or made[-1]
    for driver in made:
        driver.close()
    # As at a launch, the next window is built without a style sheet, which takes half as long.
    QApplication.instance().setStyleSheet("")
    gc.collect(1)
    gc.enable()


@pytest.fixture
def app(windows):
    return windows()


@pytest.fixture
def text_file(tmp_path):
    def write(text, name="corpus.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
