// The corpus's words, each on its best path.

import { chip } from "./chips.js";
import { element, figure } from "./dom.js";
import { PRUNE, SPLIT, ease, setVariables } from "./prune-motion.js";

const SWEEP = 0.6; // the share of Split in which the words begin, one after another

function pieces(path, tokens) {
  let end = 0;
  return path.map((token) => ({ token, start: end, end: (end += tokens[token].text.length) }));
}

/** `--slide` is how many chips' edges lie between where a chip starts out and where it rests. */
function paths(word, tokens, going, weighed) {
  const [before, after] = [pieces(word.before, tokens), pieces(word.after ?? [], tokens)];
  const has = (path, { start, end }) => path.some((e) => e.start === start && e.end === end);
  const old = before.map((piece, at) =>
    chip(tokens[piece.token], {
      "data-weighed": piece.token === weighed,
      "data-goes": going.includes(piece.token),
      "data-kept": has(after, piece),
      style: `--slide:${at}`,
    }),
  );
  const fresh = after.map((piece, at) =>
    chip(tokens[piece.token], {
      "data-kept": has(before, piece),
      style: `--slide:${at - before.findIndex(({ end }) => end > piece.start)}`,
    }),
  );
  const text = word.before.map((token) => tokens[token].text).join("");
  return element(
    "span",
    { class: word.after ? "paths falls" : "paths" },
    element("span", { class: "whole", "aria-hidden": "true" }, chip({ text })),
    element("span", { class: "before" }, old),
    word.after && element("span", { class: "after" }, fresh),
  );
}

/** `chosen` is the place of the focus on show. Words are buttons if there is a `choose`. */
export function createWords(round, tokens, chosen, choose) {
  const weighed = round.focuses[chosen]?.token;
  const words = round.words.map((word) =>
    element(
      choose ? "button" : "span",
      {
        class: "prune-word",
        "aria-current": word.focus === chosen && "true",
        onclick: choose && (() => choose(word.focus)),
      },
      element("span", { class: "small" }, `${figure(word.times)} ×`),
      paths(word, tokens, round.going, weighed),
      word.isPart && element("span", { class: "small" }, "…"),
    ),
  );
  const root = element("div", { class: "prune-words scrolls", "data-many": words.length >= 20 }, words);

  function draw(through) {
    const prune = through[PRUNE];
    root.dataset.paths = prune <= 0.35 ? "before" : prune < 0.9 ? "both" : "after";
    for (const [at, word] of words.entries()) {
      const start = (SWEEP * at) / words.length;
      setVariables(word, { split: ease(through[SPLIT], start, start + 1 - SWEEP) });
    }
  }

  return { element: root, draw };
}
