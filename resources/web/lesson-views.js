// A lesson page's view, as web/lesson_views.py worked it out.

import { visible } from "./chips.js";
import { element, plural } from "./dom.js";
import { chartView, countsView } from "./lesson-charts.js";
import { treeView } from "./lesson-diagrams.js";
import { fitted, overId, prose } from "./lesson-parts.js";
import { workedView } from "./worked.js";

/** A row wraps rather than shrink below this size. */
const largestWrapped = () => (innerWidth < 600 ? 18 : 26);

function row({ label, isText, backwards, tokens, withheld }) {
  const shown = isText ? label.replace(/[\p{Cc}\p{Bidi_Control}]/gu, visible) : prose(label);
  const name = element("bdi", { class: isText ? "typed" : "name" }, shown);
  const count = element("span", { class: "count" }, plural(tokens.length, "token"));
  const chips = element("div", { class: "with-ids", dir: backwards && "rtl" }, tokens.map(overId));
  if (withheld) for (const part of [count, chips]) part.classList.add("withheld");
  return element("div", { class: "token-row" }, element("p", {}, name, " ", count), chips);
}

function rowsView({ columns }) {
  const titled = columns.map(({ title, rows }) => {
    const heading = columns.length > 1 && element("h3", {}, prose(title));
    return element("div", {}, heading, rows.map(row));
  });
  const content = element("div", { class: "token-rows" }, titled);
  const lines = [...content.querySelectorAll(".with-ids")];
  const wraps = (line) => line.firstChild?.offsetTop !== line.lastChild?.offsetTop;
  return fitted(content, {
    smallest: 16,
    accepts: (size) => size <= largestWrapped() || !lines.some(wraps),
  });
}

const VIEWS = {
  rows: rowsView,
  counts: countsView,
  tree: treeView,
  chart: chartView,
  worked: workedView,
  empty: () => fitted(element("div")),
};

export function createView(view) {
  const note = element("p", { class: "lesson-note" }, view.note);
  return element("div", { class: "still", "data-kind": view.kind }, VIEWS[view.kind](view), note);
}
