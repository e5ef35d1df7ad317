// A text's tokens, drawn twice: as colours under the text, and as chips over their ids.
// A token here is a `Vocabulary.token` with its `span`.

import { chip } from "./chips.js";
import { element } from "./dom.js";

// What is drawn as one with the character before it.
const JOINED = /\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic}?/gu;

/** Keeps the children at both ends that stay the same, so a keystroke builds only a few. */
function createList(parent, keyOf, build) {
  let [keys, nodes] = [[], []];
  return (items) => {
    const next = items.map(keyOf);
    const shared = Math.min(keys.length, next.length);
    let [head, tail] = [0, 0];
    while (head < shared && keys[head] === next[head]) head++;
    while (tail < shared - head && keys.at(-1 - tail) === next.at(-1 - tail)) tail++;
    for (const node of nodes.slice(head, nodes.length - tail)) node.remove();
    const built = items.slice(head, items.length - tail).map(build);
    const kept = nodes.slice(nodes.length - tail);
    for (const node of built) parent.insertBefore(node, kept[0] ?? null);
    [keys, nodes] = [next, [...nodes.slice(0, head), ...built, ...kept]];
  };
}

/** Tokens that share a letter, as its bytes or its accents do, share one box. */
function boxesOf(text, tokens) {
  const inside = new Set();
  for (const { 0: run, index } of text.matchAll(JOINED)) {
    for (let unit = 0; unit < run.length; unit++) inside.add(index + unit);
  }
  const boxes = [];
  let done = 0;
  for (const { span, shade } of tokens) {
    const [start, end] = span;
    if (start === end) continue;
    if (boxes.length && (start < done || (start === done && inside.has(start)))) {
      boxes.at(-1).text += text.slice(done, Math.max(done, end));
      boxes.at(-1).isShared = true;
    } else {
      if (done < start) boxes.push({ text: text.slice(done, start) });
      boxes.push({ text: text.slice(start, end), shade });
    }
    done = Math.max(done, end);
  }
  // The space gives a last, empty line its height.
  return [...boxes, { text: `${text.slice(done)} ` }];
}

/** It lies under a field with the same font, which draws the text itself and so shapes it whole. */
export function createUnderlay() {
  const underlay = element("div", { class: "underlay", dir: "auto", "aria-hidden": "true" });
  const show = createList(
    underlay,
    ({ text, shade, isShared }) => `${shade} ${isShared} ${text}`,
    ({ text, shade, isShared }) => element("span", { "data-shade": shade, class: isShared && "shared" }, text),
  );
  return { element: underlay, show: (text, tokens) => show(boxesOf(text, tokens)) };
}

export function createStrip() {
  const strip = element("ol", { class: "strip", tabindex: 0, "aria-label": "Tokens and ids" });
  const show = createList(
    strip,
    ({ id, shade, text }) => `${id} ${shade} ${text}`,
    (token) => element("li", { "data-id": token.id }, chip(token), element("span", { class: "id" }, token.id)),
  );
  return { element: strip, show };
}
