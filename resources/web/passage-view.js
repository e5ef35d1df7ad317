// A passage as lines of chips. It scrolls, and only the lines in view exist.

import { chip } from "./chips.js";
import { element } from "./dom.js";
import { createLine } from "./passage-line.js";
import { placed, wrapped } from "./wrapping.js";
import { hasLooseBytes } from "./writing.js";

const LINE = 2.4; // em
const FOOT = 6; // px, for the numbers under the last line
const CHARACTERS = 1; // em more, where characters stand over their bytes

/** Each token's chip, made and measured once. */
function createChips(vocabulary, ruler) {
  const known = new Map();
  return {
    text: (id) => known.get(id).text,
    width: (id) => known.get(id).width,
    chip: (id) => known.get(id).node.cloneNode(true),
    /** All at once, since each measurement after a change costs a layout. */
    measure(ids, size) {
      const fresh = [...new Set(ids)].filter((id) => !known.has(id)).map((id) => vocabulary.token(id));
      const nodes = fresh.map((token) => chip(token, { "data-id": token.id }));
      ruler.append(...nodes);
      fresh.forEach(({ id, text }, at) => {
        known.set(id, { text, node: nodes[at], width: nodes[at].getBoundingClientRect().width / size });
      });
      ruler.replaceChildren();
    },
  };
}

/** `redraw` is called when the reader has scrolled. */
export function createPassageView(vocabulary, name, redraw) {
  const sheet = element("div", { class: "sheet" });
  const ruler = element("div", { class: "ruler", "aria-hidden": "true" });
  const attributes = { class: "passage scrolls", role: "group", "aria-label": name, onscroll: redraw };
  const view = element("div", attributes, sheet, ruler);
  const chips = createChips(vocabulary, ruler);
  let layout = { lines: [] };
  let shown = { lines: [] };

  const lineAt = (place) => Math.max(0, layout.lines.findLastIndex((line) => line.place <= place));

  /** The lines that are wholly in view. */
  function inView() {
    const { lines, pitch } = layout;
    const first = Math.ceil(view.scrollTop / pitch - 0.2);
    const stop = Math.floor((view.scrollTop + view.clientHeight) / pitch + 0.2);
    return lines.slice(first, Math.max(stop, first + 1));
  }

  /** Wraps the lines if need be, and keeps the reader's place. */
  function show(passage, step, mayList) {
    const steps = passage.stepsWrappedAlike(step);
    const key = `${steps} ${sheet.clientWidth}`;
    if (layout.passage === passage && layout.key === key) return;
    const top = layout.passage === passage ? inView()[0]?.place : 0;
    const size = parseFloat(getComputedStyle(view).fontSize);
    const base = passage.words.flatMap(({ ids }) => ids);
    chips.measure([...base, ...[...new Set(passage.joins)].map(passage.made)], size);
    const hasBytes = base.some((id) => hasLooseBytes(chips.text(id)));
    const [room, pitch] = [sheet.clientWidth / size, Math.round(size * (LINE + (hasBytes ? CHARACTERS : 0)))];
    const listed = mayList && passage.words.length * pitch <= view.clientHeight;
    view.style.setProperty("--pitch", `${pitch}px`);
    const lines = wrapped(passage, steps, chips, room, listed);
    if (layout.width !== sheet.clientWidth) {
      const most = wrapped(passage, passage.stepsWrappedAlike(0), chips, room, listed).length;
      view.style.setProperty("--needed", `${most * pitch + FOOT}px`);
    }
    layout = { passage, key, room, pitch, lines, width: sheet.clientWidth };
    view.classList.toggle("has-bytes", hasBytes);
    sheet.style.height = `${lines.length * pitch + FOOT}px`;
    view.scrollTop = lineAt(top) * pitch;
  }

  /** The places in view, as [first, beyond the last]. */
  function span() {
    const lines = inView();
    return [lines[0]?.place ?? 0, lines.at(-1)?.end ?? 0];
  }

  /** Turns to the next of these marks, unless one is in view. */
  function turnTo(marks) {
    const [low, high] = span();
    const next = marks.find(({ place }) => place >= low) ?? marks[0];
    if (!next || (next.place >= low && next.place < high)) return;
    const lead = inView().length > 2 ? 1 : 0;
    view.scrollTop = Math.max(0, lineAt(next.place) - lead) * layout.pitch;
  }

  /** `merge` is how far the text has come from one step to the other. */
  function draw([before, after], marks, merge, swept) {
    const { passage, room, pitch } = layout;
    const first = Math.max(0, Math.floor(view.scrollTop / pitch));
    const stop = first + Math.ceil(view.clientHeight / pitch) + 1;
    const key = `${before} ${after} ${first} ${stop}`;
    if (shown.key !== key || shown.layout !== layout || shown.marks !== marks) {
      const lines = layout.lines.slice(first, stop).map((line, at) => {
        const from = placed(passage, line, before, chips, room);
        const to = after === before ? from : placed(passage, line, after, chips, room);
        const own = marks.filter(({ place, end }) => end > line.place && place < line.end);
        const made = createLine(from, to, own, chips);
        made.element.style.top = `${(first + at) * pitch}px`;
        return made;
      });
      sheet.replaceChildren(...lines.map((line) => line.element));
      shown = { key, layout, marks, lines };
    }
    for (const line of shown.lines) {
      line.move(after === before ? 0 : merge);
      line.sweep(swept?.includes ?? (() => true), swept?.latest);
    }
  }

  return { element: view, show, lines: () => layout.lines.length, span, turnTo, draw };
}
