// A token's tree.

import { chip, visible } from "./chips.js";
import { element, svg } from "./dom.js";
import { fitted } from "./lesson-parts.js";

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
