// What each token's removal would cost, the line where the round cuts, and what has gone.

import { chip } from "./chips.js";
import { element, figure } from "./dom.js";
import { WEIGH, ease, setVariables } from "./prune-motion.js";

function titled(title, note, list) {
  const top = [element("h3", {}, title), element("span", { class: "small" }, note)];
  return element("div", {}, element("div", { class: "prune-title" }, top), list);
}

function barRow([token, share, text], tokens, weighed, goes) {
  const marks = { "data-weighed": token === weighed, "data-goes": goes };
  const bar = element("span", { class: "length", style: `--share:${share}` });
  return element(
    "li",
    { class: "prune-bar", ...marks },
    chip(tokens[token], marks),
    element("span", { class: "measure" }, bar, element("span", {}, text)),
  );
}

function barList(kind, bars, rows) {
  const longest = Math.max(0, ...bars.map(([, , text]) => text.length));
  return element("ol", { class: `prune-bars ${kind}`, style: `--figures:${longest}ch` }, rows);
}

function lossList(losses, rows) {
  const lines = [...rows];
  if (losses.going) {
    lines.splice(losses.going, 0, element("li", { class: "prune-cut small" }, losses.cut));
  }
  if (losses.skipped) {
    const text = `⋮  ${figure(losses.skipped)} more`;
    lines.splice(losses.skippedAt, 0, element("li", { class: "prune-skipped small" }, text));
  }
  return barList("losses", losses.bars, lines);
}

/** The most rows that the round's bars take. */
export function barRows({ likeliest, losses }) {
  const lossRows = losses ? losses.bars.length + (losses.skipped ? 2 : 1) : 0;
  return Math.max(likeliest.length, lossRows);
}

/** Until Weigh, the scores stand in the losses' place. */
export function createBars({ likeliest, losses }, tokens, weighed) {
  const scoreRows = likeliest.map((bar) => barRow(bar, tokens));
  const scoreList = barList("scores", likeliest, scoreRows);
  const scores = titled("Likeliest tokens", "score (log probability)", scoreList);
  const rows = losses?.bars.map((bar, at) => barRow(bar, tokens, weighed, at < losses.going)) ?? [];
  const costs = losses && titled("Loss if removed", "lowest first", lossList(losses, rows));

  function draw(through) {
    if (!costs) return;
    scores.hidden = through[WEIGH] > 0;
    costs.hidden = !scores.hidden;
    for (const [at, row] of rows.entries()) {
      const start = (0.4 * at) / rows.length;
      setVariables(row, { shown: ease(through[WEIGH], start, start + 0.3) });
    }
  }

  return { element: element("div", {}, scores, costs), draw };
}

/** The last rounds up to `step`. */
export function removedList({ removed, removedRows }, tokens, step) {
  const rows = [];
  for (let round = Math.max(1, step - removedRows + 1); round <= step; round++) {
    const { tokens: gone, sizes } = removed[round];
    const more = sizes[0] - sizes[1] > gone.length && "…";
    rows.push(
      element(
        "li",
        {},
        element("span", {}, figure(round)),
        element("span", { class: "gone" }, gone.map((token) => chip(tokens[token])), more),
        element("span", {}, sizes.map(figure).join(" → ")),
      ),
    );
  }
  const list = element("ol", { class: "small" }, step ? rows : element("li", {}, "None yet."));
  return titled("Removed so far", "", list);
}
