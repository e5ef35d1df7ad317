// The merges in order. There can be 50,000, so only the rows in view exist.

import { chip, inOrder } from "./chips.js";
import { element, figure } from "./dom.js";

const ROW = 24; // px

/** A training lists those so far. An import lists all that the page holds, since its file is that list. */
export function createMergeList(timeline, vocabulary, playback) {
  const isImport = Boolean(timeline.stops);
  const title = isImport ? "Merges" : "Merges so far";
  const list = element("ol", { role: "none" });
  const attributes = { class: "rows scrolls", role: "listbox", "aria-label": title, tabindex: 0 };
  const view = element("div", { ...attributes, onscroll: fill, onkeydown: press }, list);
  const section = element("div", { class: "merge-list" }, element("header", {}, element("h3", {}, title)), view);
  list.style.setProperty("--digits", figure(timeline.last).length);
  let [done, size, cursor, drawn] = [null, 0, 0, ""];

  const fitting = () => Math.max(1, Math.floor(view.clientHeight / ROW));
  const isHeld = (round) => round >= timeline.first && round <= timeline.last;

  /** The arrows and the paging keys move along the rows, and Enter or Space goes to that round. */
  function press(event) {
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -fitting(), PageDown: fitting(), Home: -size, End: size };
    if (!size || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in moves) {
      cursor = Math.min(Math.max(cursor + moves[event.key], 1), size);
      view.scrollTop = Math.min(Math.max(view.scrollTop, cursor * ROW - view.clientHeight), (cursor - 1) * ROW);
      fill();
    } else if (event.key === "Enter" || (event.key === " " && cursor !== done)) {
      if (isHeld(cursor)) playback.seek(3 * cursor);
    } else return;
    event.preventDefault();
  }

  function row(round) {
    const [left, right, made] = vocabulary.merge(round).map((id) => vocabulary.token(id));
    const times = isHeld(round) && timeline.counts && `×${figure(timeline.counts[round - timeline.first])}`;
    const node = element(
      "li",
      {
        id: `merge-${round}`,
        role: "option",
        "aria-posinset": round,
        "aria-setsize": size,
        "aria-current": round === done && "step",
        "aria-selected": `${round === cursor}`,
        "aria-disabled": !isHeld(round) && "true",
      },
      element("span", { class: "number" }, figure(round)),
      element("span", { class: "pair" }, inOrder([left, right]), element("i", {}, "→"), chip(made)),
      element("span", { class: "small" }, `id ${made.id}`),
      times && element("span", { class: "small" }, times),
    );
    node.classList.toggle("later", round > done);
    node.classList.toggle("playable", isHeld(round));
    if (isHeld(round)) node.addEventListener("click", () => playback.seek(3 * round));
    node.style.top = `${(round - 1) * ROW}px`;
    return node;
  }

  function fill() {
    const first = Math.max(0, Math.floor(view.scrollTop / ROW));
    const length = Math.max(0, Math.min(size - first, Math.ceil(view.clientHeight / ROW) + 1));
    if (drawn === `${done} ${cursor} ${first} ${length}`) return;
    drawn = `${done} ${cursor} ${first} ${length}`;
    list.replaceChildren(...Array.from({ length }, (_, at) => row(first + at + 1)));
    view.setAttribute("aria-activedescendant", cursor ? `merge-${cursor}` : "");
  }

  function draw(step) {
    if (step !== done) {
      [done, cursor, size] = [step, step, isImport ? timeline.last : step];
      list.style.height = `${size * ROW}px`;
      const [top, fits] = [view.scrollTop / ROW, fitting()];
      if (!isImport) view.scrollTop = (step - fits) * ROW;
      else if (step <= top || step > top + fits) view.scrollTop = (step - Math.ceil(fits / 2)) * ROW;
    }
    fill();
  }

  return { element: section, draw };
}
