"""Saved pictures, opened with other programs' libraries."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication

from bpe_viz import Settings
from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.theme import theme
from bpe_viz.teaching.worksheet import OWN_WORDS, exercises
from tests.support.peers import process
from tests.support.scenes import SCENES

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": ""}


def amber(image):
    winner = tuple(bytes.fromhex(theme("light").winner[1:]))
    return int((np.array(image.convert("RGB")) == winner).all(axis=2).sum())


def svg_texts(data):
    return [
        node.text.strip()
        for node in ElementTree.fromstring(data).iter("{http://www.w3.org/2000/svg}text")
    ]


def render(output, *arguments, **options):
    done = process("render", *arguments, "-o", output, env=NO_DISPLAY, **options)
    assert done.returncode == 0, done.stderr
    return output


@pytest.mark.slow
def test_a_gif_moves_at_twenty_frames_a_second(tmp_path):
    with Image.open(
        render(tmp_path / "a.GIF", "--lesson", "first-merges", "--rounds", "1-2")
    ) as gif:
        frames = [(frame.info["duration"], amber(frame)) for frame in ImageSequence.Iterator(gif)]
    assert len(frames) == 2 * (44 + 22 + 22) + 1
    assert sorted(duration for duration, _ in frames)[len(frames) // 2] == 50
    assert frames[44][1] == 0 < frames[88][1] < frames[66][1]  # the ends of Count, Merge and Pick


@pytest.mark.slow
def test_a_pdf_has_a_page_for_each_round(tmp_path):
    pages = PdfReader(render(tmp_path / "a.pdf", "--lesson", "cs336", "--rounds", "1-10")).pages
    assert [page.extract_text().split()[:2] for page in pages] == [
        ["Round", str(k)] for k in range(1, 11)
    ]


@pytest.mark.slow
def test_a_still_shows_the_first_round_and_markup_stays_text(tmp_path):
    svg = render(tmp_path / "a.svg", "-", "--special", "<b>&", stdin=b"<b>&ab\x01ab").read_bytes()
    assert {"Round 1", "<b>&", "‹U+0001›", "ab"} <= set(svg_texts(svg))
    with Image.open(render(tmp_path / "a.png", "--lesson", "ties")) as image:
        assert amber(image) > 1000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("render --lesson ties -o a.jpg", "must end in"),
        ("render --lesson ties --rounds 9 -o a.png", "There is no round 9"),
        ("render --lesson ties --rounds 3-1 -o a.gif", "--rounds takes"),
        ("render --lesson nothing -o a.png", "There is no lesson"),
        ("render -o a.png", "Give either"),
        ("missing.txt", "does not exist"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, cause):
    done = process(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count(b"\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert cause in done.stderr.decode()


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["train", "vocabulary", "measure", "encoding", "what-if"])
def test_everything_on_offer_can_be_copied_as_png_and_svg(app, scene):
    SCENES[scene](app)
    app.settle()
    app.press("Ctrl+P")
    offered = app.dialog.what.count()
    app.answer("Cancel")
    assert offered >= 2
    for at in range(offered):
        for kind in ("png", "svg"):
            app.press("Ctrl+P")
            app.choose(app.dialog.what, str(at))
            app.click(app.dialog.kind.buttons[kind])
            app.answer("Copy")
            if kind == "png":
                image = QApplication.clipboard().image()
                assert len(np.unique(np.frombuffer(image.constBits(), np.uint32))) > 20
            else:
                assert svg_texts(QApplication.clipboard().text().encode())
    QApplication.clipboard().clear()


@pytest.mark.slow
def test_saving_a_range_from_the_window_and_cancelling_one(app, tmp_path):
    app.press("Shift+Right", "Shift+Right", "Ctrl+P")
    app.click(app.dialog.kind.buttons["pdf"])
    app.answer("Save…")
    app.pick(tmp_path / "a.pdf")
    assert PdfReader(tmp_path / "a.pdf").pages[0].extract_text().split()[:2] == ["Round", "1"]
    app.press("Ctrl+P")
    app.click(app.dialog.kind.buttons["gif"])
    app.fill(app.dialog.last, "38")
    app.answer("Save…")
    app.pick(tmp_path / "a.gif", wait=False)
    app.until(lambda: app.window.status.text.text() == "Drawing the GIF…")
    app.click(app.window.status.cancel)
    app.settle()
    assert [path.name for path in tmp_path.iterdir()] == ["a.pdf"]


@pytest.mark.slow
def test_a_worksheet_and_its_key(app, tmp_path):
    app.menu("Learn", "Make a worksheet")
    app.fill(app.dialog.seed, "7")
    app.answer("Save…")
    app.pick(tmp_path / "w.pdf")
    sheet, key = (
        PdfReader(tmp_path / name).pages[0].extract_text().split()
        for name in ("w.pdf", "w-answers.pdf")
    )
    history = exercises(OWN_WORDS, Settings.preset("characters"), 1, 7, True, Progress())[0].history
    lengths = [str(length) for length in history.lengths[1:]]
    assert all(length in key for length in lengths)
    assert lengths[0] not in sheet


@pytest.mark.slow
def test_worksheets_for_a_class_from_the_corpus(app, tmp_path, text_file):
    app.drop(text_file("кошка мошка крошка окошко ложка дорожка картошка"))
    app.menu("Learn", "Make a worksheet")
    app.dialog.words.show_value("corpus")
    app.fill(app.dialog.copies, "3")
    app.fill(app.dialog.rounds, "2")
    app.answer("Save…")
    app.pick(tmp_path / "w.pdf")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "w.pdf").pages]
    assert len(pages) == len(PdfReader(tmp_path / "w-answers.pdf").pages) == 3
    assert all("ошка" in page and "Carry out 2 rounds" in page for page in pages)
