// The stages that turn a text into ids, with the model's work played as web/encoding.py recorded it.

import { chip, visible } from "./chips.js";
import { element, setText } from "./dom.js";
import { createLattice } from "./lattice.js";
import { fitted, overId } from "./lesson-parts.js";
import { Playback } from "./playback.js";
import { withTransport } from "./player.js";

const LATTICE_HEIGHT = 150;

const marked = (symbol) => chip(symbol, { "data-mark": symbol.mark });

function cell({ stretches, chips, tokens, note }, column) {
  const typed = stretches?.map(({ text, mark }) => element("span", { "data-mark": mark }, visible(text)));
  return element(
    "td",
    { "data-column": column },
    typed && element("bdi", { class: "typed" }, typed),
    chips && element("div", { class: "symbols" }, chips.map(marked)),
    tokens && element("div", { class: "with-ids" }, tokens.map(overId)),
    note && element("small", {}, note),
  );
}

function table(rows, start = 0, end = undefined) {
  const lines = rows.map(({ title, note, isModel, isResult, cells }) => {
    const heading = element("th", { scope: "row" }, title, element("small", {}, note));
    const own = cells.slice(start, end).map((each, at) => cell(each, start + at));
    return element("tr", { "data-model": isModel, "data-result": isResult }, heading, own);
  });
  return element("table", {}, element("tbody", {}, lines));
}

/** Puts the words into one table if they fit side by side, and otherwise into several. */
function createTables(rows, hasLattice, redraw) {
  const content = element("div", { class: "encoding-stages" });

  function before() {
    content.replaceChildren(table(rows));
    content.firstChild.classList.add("whole");
  }
  function after(room) {
    const whole = content.firstChild;
    if (whole.offsetWidth > room) {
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
    requestAnimationFrame(redraw);
  }
  return fitted(content, { largest: hasLattice ? 18 : 26, smallest: 14, before, after });
}

/** A group is [its symbols, how the round treats it], where a symbol is a place in `symbols`. */
function modelCell(groups, symbols) {
  return groups.map(([own, state]) => {
    return element("span", { class: "group", "data-state": state }, own.map((at) => marked(symbols[at])));
  });
}

function optionRow([own, amount, isChosen], symbols) {
  const chips = element("span", { class: "group", "data-state": isChosen && "picked" }, own.map((at) => marked(symbols[at])));
  return element("li", { "aria-current": isChosen && "true" }, chips, element("span", { class: "small" }, amount));
}

export function createEncodingPlayer(data) {
  const { rows, symbols, groups, options, sentences, frames, lattices, steps } = data;
  const timeline = { first: 1, last: steps, steps, summary: data.summary, code: data.code };
  const playback = new Playback(timeline);
  let [drawn, drawnLattice] = [{}, {}];
  const tables = createTables(rows, lattices.length > 0, () => {
    drawn = {};
    draw(playback.moment, false);
  });
  const list = element("ol", { class: "scrolls", "aria-label": data.optionsTitle });
  const titles = element("h3", {}, data.optionsTitle, element("span", { class: "small" }, data.figureTitle && ` with their ${data.figureTitle}`));
  const choices = steps > 0 && element("div", { class: "options" }, titles, list);
  const lattice = lattices.length > 0 && element("div", { class: "word-lattice scrolls sideways" });
  const stage = element("div", { class: "still encoding" }, tables);
  const sentence = element("p", { class: "narration" });

  /** The lattice stands under the table that has its word. */
  function drawLattice({ round }, { reached, focus }) {
    const home = tables.querySelector(`[data-column="${focus}"]`).closest("table");
    if (home.nextSibling !== lattice) home.after(lattice);
    const width = lattice.clientWidth;
    if (drawnLattice.round !== round || drawnLattice.width !== width) {
      drawnLattice = { round, width, ...createLattice(lattices[round - 1], symbols, null, width, LATTICE_HEIGHT) };
      lattice.replaceChildren(drawnLattice.element);
    }
    drawnLattice.draw((reached + 0.5) / lattices[round - 1].arrivals.length, false);
  }

  function draw(moment, moving) {
    const frame = frames.findLast(({ from }) => from <= moment.beats);
    sentence.setAttribute("aria-live", moving ? "off" : "polite");
    stage.toggleAttribute("data-unfinished", moment.beats < playback.end);
    if (frame === drawn || !stage.clientWidth) return;
    for (const node of tables.querySelectorAll("[data-model] td")) {
      const [column, before] = [node.dataset.column, drawn.cells?.[node.dataset.column]];
      if (frame.cells[column] !== before) node.firstChild.replaceChildren(...modelCell(groups[frame.cells[column]], symbols));
    }
    for (const note of tables.querySelectorAll("[data-model] th small")) setText(note, sentences[frame.note]);
    setText(sentence, sentences[frame.sentence]);
    list.replaceChildren(...options[frame.options].map((option) => optionRow(option, symbols)));
    list.scrollTop = data.listsGradually ? list.scrollHeight : 0;
    list.dataset.empty = data.noOptions;
    if (lattice) drawLattice(moment, frame);
    if (moving && frame.focus !== drawn.focus) {
      (lattice || tables.querySelector(`[data-model] [data-column="${frame.focus}"]`))?.scrollIntoView({ block: "nearest" });
    }
    drawn = frame;
  }

  return withTransport({ element: stage, draw }, playback, timeline, { said: [choices, sentence] });
}
