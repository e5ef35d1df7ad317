// The Code view: the plain algorithm with this moment's lines lit, as web/code.py recorded it.

import { chip, inOrder } from "./chips.js";
import { element, setText } from "./dom.js";

function sourceLine({ number, spans }, tag = "div") {
  const parts = spans.map(([text, role]) => (role === "plain" ? text : element("span", { class: role }, text)));
  return element(tag, { class: "source", "data-line": number }, parts);
}

function variableRow({ name, entries, cut, isWinner }) {
  const shown = entries.map(({ tokens, figure }) => {
    const chips = tokens.map((token) => chip(token, isWinner ? { class: "chip amber" } : {}));
    return element("span", { class: "entry" }, tokens.length > 0 && inOrder(tokens, chips), figure);
  });
  const more = (side) => cut === side && element("span", {}, "…");
  const value = shown.length ? [more("start"), shown, more("end")] : element("span", { class: "small" }, "empty");
  return [element("dt", {}, name), element("dd", { "data-name": name }, value)];
}

/** `draw` takes what the stage itself knows: the corpus's `words`, and the `sweep` of a tally. */
export function createCode(data) {
  const [main, ...helpers] = data.functions;
  const folds = helpers.map(({ name, summary, lines: [head, ...body] }) => {
    const about = element("p", { class: "small" }, summary);
    const lines = body.map((line) => sourceLine(line));
    const attributes = { "data-function": name, open: data.open.includes(name), ontoggle: () => latest && draw(...latest) };
    return element("details", attributes, sourceLine(head, "summary"), about, lines);
  });
  const attributes = { class: "listing scrolls", role: "group", "aria-label": data.file, tabindex: 0 };
  const listing = element("div", attributes, main.lines.map((line) => sourceLine(line)), element("hr"), folds);
  const [values, notes] = [element("dl"), element("p", { class: "small" })];
  const now = element("div", { class: "now scrolls", tabindex: 0, role: "group", "aria-label": "Right now" }, values, notes);
  const hint = element("span", { class: "small" }, "Open a function to follow it too");
  const title = element("header", {}, element("h3", {}, data.file), hint);
  const panel = element("aside", { class: "code", "aria-label": "Code" }, title, listing, element("h3", {}, "Right now"), now);
  let [latest, drawnLines, drawnValues] = [null, "", ""];

  function variable(place) {
    const [name, entries, cut, isWinner] = data.variables[place];
    const entry = ([figure, ...tokens]) => ({ figure, tokens: tokens.map((at) => data.tokens[at]) });
    return { name, entries: entries.map((at) => entry(data.entries[at])), cut, isWinner };
  }

  function light(calls) {
    const key = calls.map(({ line, isOpen }) => `${line} ${isOpen}`).join();
    if (key === drawnLines) return;
    drawnLines = key;
    for (const node of listing.querySelectorAll("[aria-current]")) node.removeAttribute("aria-current");
    if (!calls.length) return;
    const lit = calls.map(({ name, line, isOpen }) => {
      return listing.querySelector(isOpen ? `[data-line="${line}"]` : `[data-function="${name}"] summary`);
    });
    for (const node of lit) node.setAttribute("aria-current", "step");
    const { offsetTop, offsetHeight } = lit[calls.findLastIndex(({ isOpen }) => isOpen)];
    const least = offsetTop + 2 * offsetHeight - listing.clientHeight;
    listing.scrollTop = Math.min(Math.max(listing.scrollTop, least), offsetTop - offsetHeight);
  }

  function draw(moment, { words, sweep } = {}, isAsking = false) {
    latest = [moment, { words, sweep }, isAsking];
    const [, recorded, said] = data.frames.findLast(([from]) => from <= moment.beats);
    const calls = recorded.map((at, depth) => {
      const [name, line, variables] = data.calls[at];
      const isOpen = !depth || listing.querySelector(`[data-function="${name}"]`).open;
      return { name, line, isOpen, variables: variables.map(variable) };
    });
    if (sweep && calls.length > 1) {
      calls[0].variables.push(sweep.counts);
      Object.assign(calls[1], { line: data.sweepLines[sweep.at], variables: sweep.variables });
    }
    light(calls[0].variables.length ? calls : []); // without any, the code has nothing to do
    // Of two variables with one name, the inner wins.
    const known = new Map(calls.flatMap(({ isOpen, variables }) => (isOpen ? variables : [])).map((each) => [each.name, each]));
    if (words && known.delete("words")) known.set("words", words); // last, since it is the longest
    if (isAsking) for (const name of ["counts", "scores"]) known.delete(name); // they would give the answer
    const key = JSON.stringify([...known.values()]);
    if (key !== drawnValues) values.replaceChildren(...[...known.values()].flatMap(variableRow));
    drawnValues = key;
    setText(notes, [...data.notes[said], (sweep && data.sweepNote) ?? ""].join(" ").trim());
  }

  /** Opens one helper, or else the usual ones. */
  function openOnly(helper) {
    for (const fold of folds) fold.open = (helper ? [helper] : data.open).includes(fold.dataset.function);
    drawnLines = null;
  }

  return { element: panel, draw, openOnly };
}
