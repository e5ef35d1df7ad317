// The merges in order. There can be 50,000, so only the rows in view exist.

import { chip } from "./chips.js";
import { element, figure } from "./dom.js";

const ROW = 24; // px

/** A training lists those so far. An import lists all, since its file is that list. */
export function createMergeList(timeline, vocabulary, playback) {
  const isImport = Boolean(timeline.stops);
  const title = isImport ? "Merges" : "Merges so far";
  const list = element("ol");
  const attributes = { class: "rows", role: "group", "aria-label": title, tabindex: 0 };
  const view = element("div", { ...attributes, onscroll: fill }, list);
  const section = element("div", { class: "merge-list" }, element("header", {}, element("h3", {}, title)), view);
  list.style.setProperty("--digits", figure(timeline.last).length);
  let [done, size, drawn] = [null, 0, ""];

  function row(round) {
    const [left, right, made] = vocabulary.merge(round).map((id) => vocabulary.token(id));
    const at = round - timeline.first;
    const isHere = at >= 0 && round <= timeline.last;
    const times = isHere && timeline.counts && `×${figure(timeline.counts[at])}`;
    const node = element(
      "li",
      { "aria-posinset": round, "aria-setsize": size, "aria-current": round === done && "step" },
      element("span", { class: "number" }, figure(round)),
      element("span", { class: "pair" }, chip(left), chip(right), element("i", {}, "→"), chip(made)),
      element("span", { class: "small" }, `id ${made.id}`),
      times && element("span", { class: "small" }, times),
    );
    node.classList.toggle("later", round > done);
    node.classList.toggle("playable", isHere);
    if (isHere) node.addEventListener("click", () => playback.seek(3 * round));
    node.style.top = `${(round - 1) * ROW}px`;
    return node;
  }

  function fill() {
    const first = Math.max(0, Math.floor(view.scrollTop / ROW));
    const length = Math.max(0, Math.min(size - first, Math.ceil(view.clientHeight / ROW) + 1));
    if (drawn === `${done} ${first} ${length}`) return;
    drawn = `${done} ${first} ${length}`;
    list.replaceChildren(...Array.from({ length }, (_, at) => row(first + at + 1)));
  }

  function draw(step) {
    if (step !== done) {
      [done, size] = [step, isImport ? timeline.steps : step];
      list.style.height = `${size * ROW}px`;
      const [top, fits] = [view.scrollTop / ROW, Math.floor(view.clientHeight / ROW)];
      if (!isImport) view.scrollTop = (step - fits) * ROW;
      else if (step <= top || step > top + fits) view.scrollTop = (step - Math.ceil(fits / 2)) * ROW;
    }
    fill();
  }

  return { element: section, draw };
}
