// A token's tree, and the stages of an encoding.

import { chip, visible } from "./chips.js";
import { element, svg } from "./dom.js";
import { fitted, overId } from "./lesson-parts.js";

export function treeView({ root }) {
  const [edges, merges] = [[], []];
  function grow({ token, parts }, parent) {
    const own = chip(token);
    if (parent) edges.push([parent, own]);
    const below = element("div", {}, parts.map((part) => grow(part, own)));
    if (parts.length) {
      const [left, right] = parts.map((part) => visible(part.token.text));
      merges.push(`${left} and ${right} make ${visible(token.text)}.`);
    }
    const isCutShort = !parts.length && token.round;
    return element("div", { class: "subtree" }, own, parts.length ? below : isCutShort ? "…" : "");
  }
  const lines = svg("path");
  const tree = element("div", { class: "merge-tree", role: "img" }, svg("svg", {}, lines), grow(root));
  tree.setAttribute("aria-label", merges.join(" ") || `${visible(root.token.text)} has no parts.`);

  function drawLines() {
    const gap = parseFloat(tree.style.fontSize);
    const middle = (node) => node.offsetLeft + node.offsetWidth / 2;
    const curves = edges.map(([parent, part]) => {
      const [from, to, y] = [middle(parent), middle(part), parent.offsetTop + parent.offsetHeight];
      const bend = `${from} ${y + 0.6 * gap} ${to} ${y + 0.4 * gap} ${to} ${y + gap}`;
      return `M${from} ${y}C${bend}V${part.offsetTop}`;
    });
    lines.setAttribute("d", curves.join(""));
  }
  return fitted(tree, { largest: 44, after: drawLines });
}

function cell({ stretches, chips, tokens, note }) {
  const typed = stretches?.map(({ text, mark }) => {
    return element("span", { "data-mark": mark }, visible(text));
  });
  const symbols = chips?.map((symbol) => chip(symbol, { "data-mark": symbol.mark }));
  return element(
    "td",
    {},
    typed && element("bdi", { class: "typed" }, typed),
    symbols && element("div", { class: "symbols" }, symbols),
    tokens && element("div", { class: "with-ids" }, tokens.map(overId)),
    note && element("small", {}, note),
  );
}

function table(rows, start, end) {
  const lines = rows.map(({ title, note, isModel, cells }) => {
    const heading = element("th", { scope: "row" }, title, element("small", {}, note));
    return element("tr", { "data-model": isModel }, heading, cells.slice(start, end).map(cell));
  });
  return element("table", {}, element("tbody", {}, lines));
}

/** Put the words into one table if they fit side by side, and otherwise into several. */
export function encodingView({ rows }) {
  const whole = table(rows);
  const content = element("div", { class: "encoding-stages" });
  whole.classList.add("whole");

  function divide(room) {
    if (whole.offsetWidth <= room) return;
    const [heading, ...widths] = [...whole.rows[0].cells].map((each) => each.offsetWidth);
    const starts = [];
    let used = Infinity;
    for (const [at, width] of widths.entries()) {
      if (used + width > room) {
        starts.push(at);
        used = heading;
      }
      used += width;
    }
    content.replaceChildren(...starts.map((start, at) => table(rows, start, starts[at + 1])));
  }
  const before = () => content.replaceChildren(whole);
  return fitted(content, { largest: 26, smallest: 14, before, after: divide });
}
