// What a lesson's views have in common.

import { chip } from "./chips.js";
import { element } from "./dom.js";

const SIZES = [50, 44, 38, 34, 30, 26, 23, 20, 18, 16, 14, 12];

/** Strip the control characters that would reverse the direction of an author's words. */
export function prose(text) {
  return text.replace(/\p{Bidi_Control}/gu, "");
}

export function overId(token) {
  const drawn = chip(token, { "data-mark": token.mark });
  return element("span", { class: "over-id" }, drawn, element("span", { class: "id" }, token.id));
}

/**
 * A frame that makes its content as large as fits. `layout.accepts(size)` can refuse a size.
 * `layout.before()` and `layout.after(width)` are called around each fitting.
 */
export function fitted(content, { largest = Infinity, smallest = 0, ...layout } = {}) {
  const frame = element("div", { class: "fitted scrolls sideways" }, content);
  function fit() {
    const [width, height] = [frame.clientWidth, parseFloat(getComputedStyle(frame).minHeight)];
    if (!width) return;
    layout.before?.();
    for (const size of SIZES.filter((each) => smallest <= each && each <= largest)) {
      content.style.fontSize = `${size}px`;
      const fits = content.scrollWidth <= width && content.offsetHeight <= height;
      if (fits && (layout.accepts?.(size) ?? true)) break;
    }
    layout.after?.(width);
  }
  // The frame's own height follows the fitting, so a gauge of the room is watched instead.
  const gauge = element("div", { class: "gauge" });
  frame.append(gauge);
  new ResizeObserver(fit).observe(gauge);
  return frame;
}
