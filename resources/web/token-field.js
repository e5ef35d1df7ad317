// A text field with its tokens' colours under the text.
// The boxes are measured on an unbroken copy of the text, which is shaped and wrapped as the
// field's is. With an element around each token, lines would break elsewhere.

import { element } from "./dom.js";

// What is drawn as one with the character before it.
const JOINS = /^(?:\p{M}|\p{Emoji_Modifier}|\u200d)/u;

/** Tokens that share a letter, as its bytes or its accents do, share one box. */
function boxesOf(text, tokens) {
  const boxes = [];
  for (const { span, shade } of tokens) {
    const [[start, end], last] = [span, boxes.at(-1)];
    if (start === end) continue;
    const joins = JOINS.test(text.slice(start, start + 2)) || text[start - 1] === "\u200d";
    if (last && (start < last.end || (start === last.end && joins))) {
      [last.end, last.isShared] = [Math.max(last.end, end), true];
    } else boxes.push({ start, end, shade });
  }
  return boxes;
}

export function createTokenField(textarea) {
  const copy = document.createTextNode("");
  const underlay = element("div", { class: "underlay", dir: "auto", "aria-hidden": "true" }, copy);
  const colours = element("div", { class: "colours" });
  const field = element("div", { class: "field scrolls" }, element("div", {}, colours, underlay, textarea));
  const range = document.createRange();
  let [boxes, frame] = [[], 0];

  function rectangles({ start, end }) {
    range.setStart(copy, start);
    range.setEnd(copy, end);
    return [...range.getClientRects()];
  }

  function firstBelow(y) {
    let [low, high] = [0, boxes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (rectangles(boxes[middle]).at(-1)?.bottom < y) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Only the lines in view, and two on each side. */
  function draw() {
    const [view, origin] = [field.getBoundingClientRect(), underlay.getBoundingClientRect()];
    const near = boxes.slice(firstBelow(view.top - 64), firstBelow(view.bottom + 64) + 1);
    const drawn = document.createDocumentFragment();
    for (const box of near) {
      for (const { left, top, width, height } of rectangles(box).filter((each) => each.width)) {
        const place = `left:${left - origin.left}px;top:${top - origin.top}px`;
        const style = `${place};width:${width}px;height:${height}px`;
        drawn.append(element("span", { "data-shade": box.shade, class: box.isShared && "shared", style }));
      }
    }
    colours.replaceChildren(drawn);
  }

  function drawSoon() {
    if (frame) return;
    frame = requestAnimationFrame(() => {
      frame = 0;
      draw();
    });
  }
  field.addEventListener("scroll", drawSoon);
  new ResizeObserver(drawSoon).observe(underlay);

  function show(text, tokens) {
    // The space gives a last, empty line its height.
    if (copy.data !== `${text} `) copy.data = `${text} `;
    boxes = boxesOf(text, tokens);
    drawSoon();
  }
  return { element: field, show };
}
