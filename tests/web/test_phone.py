"""At 390 × 720, caption, picture and controls are seen together, and nothing is cut off."""

import pytest

from bpe_viz.core.support.progress import Progress
from bpe_viz.web.lesson_pages import lesson_page
from tests.support.course import built_in
from tests.support.pages import page_of, trained

FAULTS = """async () => {
  for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame);
  const faults = document.documentElement.scrollWidth > screen.width ? ["too wide"] : [];
  const shown = (query) => [...document.querySelectorAll(query)]
    .filter((node) => node.checkVisibility({ visibilityProperty: true }));
  const box = (node) => node.getBoundingClientRect();
  const floor = Math.min(innerHeight, ...shown(".dock").map((dock) => box(dock).top));
  for (const node of shown(".dock")) if (box(node).bottom > innerHeight + 1) faults.push("dock");
  for (const node of shown(".words, .merge-text, .pair-bars, .prune-focus, .choices")) {
    if (box(node).bottom > floor + 1) faults.push(`${node.className} is under the fold`);
  }
  for (const node of shown("main *:not(.spoken, .sheet, svg, svg *, input, select, textarea)")) {
    const style = getComputedStyle(node);
    const isWide = style.overflowX !== "visible" && node.scrollWidth > node.clientWidth + 1;
    const isTall = style.overflowY !== "visible" && node.scrollHeight > node.clientHeight + 4;
    const hasShadow = node.matches(".scrolls") && style.backgroundImage !== "none";
    const hasSign = style.textOverflow === "ellipsis" || (hasShadow && node.matches(".sideways"));
    if (isWide && !hasSign) faults.push(`${node.className || node.tagName} is cut at its side`);
    if (isTall && !hasShadow) faults.push(`${node.className || node.tagName} is cut at its foot`);
  }
  const [text] = shown(".merge-text > .passage");
  const rings = shown(".merge-text > .passage .ring");
  const isInView = (ring) => box(ring).top >= box(text).top && box(ring).bottom <= box(text).bottom;
  if (rings.length && !rings.some(isInView)) faults.push("the winner is out of sight");
  return faults;
}"""
PHONE = {
    "width": 390,
    "height": 720,
    "is_mobile": True,
    "has_touch": True,
    "reduced_motion": "reduce",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tokens", "unigram", "superbpe"])
def test_every_page_of_a_lesson_fits(open_page, name):
    lesson = built_in(name)
    page = open_page(lesson_page(lesson, Progress()).html(), **PHONE)
    for number in range(len(lesson.pages)):
        assert page.evaluate(FAULTS) == [], number + 1
        page.keyboard.press("ArrowRight")


@pytest.mark.slow
def test_a_winner_from_elsewhere_and_the_longest_speed_are_shown_whole(open_page):
    corpus = "the cat sat. " * 2000 + " Zyxwortification Zyxwortified Zyxwortify" * 90
    timeline = trained(corpus).timeline
    round = next(n for n in range(1, 40) if timeline.history.round(n).left == b" Zyx")
    page = open_page(page_of(timeline, range(round, round + 1)), **PHONE)
    page.get_by_role("button", name="2 Pick").click()
    assert page.evaluate(FAULTS) == []
    assert page.locator(".elsewhere .chip.lit").count() >= 2
    row = page.locator(".elsewhere .passage")
    assert row.evaluate("(row) => row.scrollHeight <= row.clientHeight")
    speed = page.get_by_label("Speed")
    room = speed.bounding_box()["width"]
    assert (
        room >= speed.evaluate("(node) => (node.style.width = 'max-content', node.offsetWidth)") - 1
    )
