// A text's tokens as chips over their ids. Each is a `Vocabulary.token` with its `span`.

import { chip } from "./chips.js";
import { element } from "./dom.js";

function item(token) {
  return element("li", { "data-id": token.id }, chip(token), element("span", { class: "id" }, token.id));
}

/** Builds only the chips that change: a keystroke keeps both ends, and a merge keeps places. */
export function createStrip() {
  const strip = element("ol", { class: "strip scrolls", tabindex: 0, "aria-label": "Tokens and ids" });
  let shown = [];

  function show(tokens) {
    const next = tokens.map((token) => ({ token, key: `${token.id} ${token.shade} ${token.text}` }));
    const shared = Math.min(shown.length, next.length);
    let [at, tail] = [0, 0];
    for (; at < shared && shown[at].key === next[at].key; at++) next[at].node = shown[at].node;
    for (; tail < shared - at && shown.at(-1 - tail).key === next.at(-1 - tail).key; tail++) {
      next.at(-1 - tail).node = shown.at(-1 - tail).node;
    }
    const end = shown.length - tail;
    for (const entry of next.slice(at, next.length - tail)) {
      while (at < end && shown[at].token.span[0] < entry.token.span[0]) shown[at++].node.remove();
      if (at < end && shown[at].key === entry.key) entry.node = shown[at++].node;
      else entry.node = strip.insertBefore(item(entry.token), shown[at]?.node ?? null);
    }
    while (at < end) shown[at++].node.remove();
    shown = next;
  }
  return { element: strip, show };
}
