// A worked example: lines of tokens over a table. Also the ring around a page's token.

import { chip } from "./chips.js";
import { element } from "./dom.js";
import { fitted } from "./lesson-parts.js";

function item({ token, text, look, under }) {
  const shown = token ? chip(token) : element(look === "miss" ? "s" : "bdi", { "data-look": look }, text);
  return element("span", { class: "item" }, shown, under && element("small", {}, under));
}

function items(listed) {
  return element("div", { class: "items" }, listed.map(item));
}

function table({ titles, rows, hasTotal }) {
  /** A title is covered for as long as everything under it is. */
  function coverOf(column) {
    const covers = rows.map((row) => row[column]).filter((cell) => cell.items.length).map((cell) => cell.cover);
    return covers.includes(null) ? null : covers.includes("withheld") ? "withheld" : "covered";
  }
  const heads = titles.map((title, at) => element("th", { scope: "col", class: coverOf(at) }, title));
  const body = rows.map((row, number) => {
    const isTotal = hasTotal && number === rows.length - 1;
    const cells = row.map((cell, at) => {
      const attributes = { class: cell.cover, "data-title": isTotal ? null : titles[at] };
      return element("td", attributes, cell.items.length > 0 && items(cell.items));
    });
    const cover = isTotal ? row.find((cell) => cell.items.length).cover : null;
    return element("tr", { class: cover, "data-total": isTotal }, cells);
  });
  return element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, body));
}

export function workedView(view) {
  const strips = view.strips.map((strip) => element("div", {}, element("h3", {}, strip.title), items(strip.items)));
  const content = element("div", { class: "worked" }, strips, view.rows.length > 0 && table(view));
  return fitted(content, { largest: 44, smallest: 14 });
}

const ring = element("style");

/** Rings a token wherever the page's view has it, now or later. Without one, nothing is ringed. */
export function pointOut(token) {
  const selector = token && `.lesson-view .chip[data-text="${CSS.escape(token)}"]`;
  ring.textContent = token ? `${selector} { outline: max(2px, 0.09em) solid var(--accent); }` : "";
  document.head.append(ring);
}
