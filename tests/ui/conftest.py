import gc

import pytest
from PySide6.QtWidgets import QApplication

from bpe_viz.ui.shell.tabs import PANELS
from tests.support.driver import Driver, PanelDriver


@pytest.fixture
def drivers(qtbot):
    """Closes the drivers in this list. As in the app, garbage is collected on this thread only."""
    made = []
    gc.disable()
    yield made
    for driver in made:
        driver.close()
    # As at a launch, the next window is built without a style sheet, which takes half as long.
    QApplication.instance().setStyleSheet("")
    gc.collect(1)
    gc.enable()


@pytest.fixture
def windows(drivers):
    def make(*size):
        drivers.append(Driver(*size))
        return drivers[-1]

    return make


@pytest.fixture
def alone(drivers):
    """Shows a tab's panel, or what `make(session, appearance)` gives, without the window."""

    def show(make, size=(1100, 560)):
        drivers.append(PanelDriver(PANELS.get(make, make), size))
        if make in PANELS:
            drivers[-1].workspace.navigation.go_to(make)
            drivers[-1].settle()
        return drivers[-1]

    return show


@pytest.fixture
def app(windows):
    return windows()


@pytest.fixture
def text_file(tmp_path):
    def write(text, name="corpus.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
