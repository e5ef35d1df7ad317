// One line of chips, with its marks, between the step before a merge and the step after it.

import { visible } from "./chips.js";
import { element } from "./dom.js";
import { ease, mix } from "./easing.js";
import { countLabel } from "./wrapping.js";
import { splitCharacters } from "./writing.js";

const PADDING = 0.26; // em, of a chip

function spanOf(boxes) {
  const x = Math.min(...boxes.map((box) => box.x));
  return { x, width: Math.max(...boxes.map((box) => box.x + box.width)) - x };
}

function covered(boxes, { place, end }) {
  return boxes.filter((box) => box.end > place && box.place < end);
}

/** Where a token's chip is headed: its share of the chip that it becomes part of. */
function destination(box, before, after) {
  if (box.word) return after.find((other) => other.word === box.word) ?? box;
  const whole = covered(after, box)[0];
  if (!whole) return box;
  const parts = covered(before, whole);
  if (parts.length === 1) return whole;
  // Without their padding, so that their letters meet those of the new chip.
  const inner = (boxes) => boxes.reduce((sum, { width }) => sum + width - 2 * PADDING, 0);
  const scale = inner([whole]) / inner(parts);
  const lead = inner(parts.filter(({ x }) => x < box.x));
  return { x: whole.x + PADDING + lead * scale, width: inner([box]) * scale };
}

function characters(boxes, chips) {
  const tokens = boxes.filter((box) => !box.word);
  const point = ([token, share]) => {
    const { x, width, rtl } = tokens[token];
    return { x: x + width * (rtl ? 1 - share : share), width: 0 };
  };
  return splitCharacters(tokens.map(({ id }) => chips.text(id))).map(({ text, from, to }) => {
    const label = element("bdi", {}, visible(text));
    return [element("span", { class: "over" }, label), spanOf([point(from), point(to)])];
  });
}

/**
 * `before` and `after` are its placed boxes, the same list unless a merge is under way.
 * `marks` are the winner's occurrences, as { place, end, label }.
 */
export function createLine(before, after, marks, chips) {
  const sprites = [];
  const add = (node, from, to = from, fades = "") => sprites.push({ node, from, to, fades });
  for (const box of before) {
    const to = destination(box, before, after);
    if (box.word) {
      add(element("span", { class: "times" }, element("small", {}, countLabel(box.word))), box, to);
      continue;
    }
    const node = chips.chip(box.id);
    node.dataset.place = box.place;
    node.classList.toggle("lit", marks.some((mark) => !mark.isMade && covered([box], mark).length));
    add(node, box, to, covered(after, box)[0]?.id === box.id ? "" : "out");
  }
  for (const box of after.filter(({ word }) => !word)) {
    const parts = covered(before, box);
    if (parts.length > 1) add(chips.chip(box.id), spanOf(parts), box, "in");
  }
  for (const [node, span] of characters(before, chips)) add(node, span, span, "early");
  if (after !== before) {
    for (const [node, span] of characters(after, chips)) add(node, span, span, "late");
  }
  for (const mark of marks) {
    const [from, to] = [before, after].map((boxes) => covered(boxes, mark));
    if (!from.length || !to.length) continue;
    const ring = element("span", { class: "ring" }, element("small", {}, mark.label));
    add(ring, spanOf(from), spanOf(to));
  }
  const cursor = element("span", { class: "cursor", hidden: true });
  let drawn = null;

  function move(merge) {
    if (merge === drawn) return;
    drawn = merge;
    const [moved, fused] = [ease(merge, 0.05, 0.55), ease(merge, 0.4, 0.7)];
    const [early, late] = [1 - ease(merge, 0, 0.2), ease(merge, 0.7, 0.9)];
    const opacities = { in: fused, out: 1 - ease(merge, 0.6, 0.8), early, late };
    for (const { node, from, to, fades } of sprites) {
      node.style.left = `${mix(from.x, to.x, moved)}em`;
      node.style.width = `${mix(from.width, to.width, moved)}em`;
      if (fades) node.style.opacity = opacities[fades];
    }
  }

  /** Dims what a tally has yet to reach, and points at the pair that it has just counted. */
  function sweep(isSwept, pair) {
    for (const { node, from } of sprites) {
      if (from.id !== undefined) node.classList.toggle("unswept", !isSwept(from.place));
    }
    const boxes = pair ? covered(before, { place: pair.left.place, end: pair.right.end }) : [];
    cursor.hidden = !boxes.length;
    if (cursor.hidden) return;
    const { x, width } = spanOf(boxes);
    Object.assign(cursor.style, { left: `${x}em`, width: `${width}em` });
  }

  const nodes = sprites.map(({ node }) => node);
  return { element: element("div", { class: "line" }, nodes, cursor), move, sweep };
}
