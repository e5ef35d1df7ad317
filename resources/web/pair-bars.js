// The leading pairs as bars: they are tallied in Count, light up in Pick, and re-rank in Merge.

import { chip, inOrder } from "./chips.js";
import { element, figure, setText } from "./dom.js";

function createRow({ key, pair }, vocabulary, note) {
  const tokens = pair.map((id) => vocabulary.token(id));
  const chips = tokens.map((token) => chip(token));
  const label = element("span", { class: "pair" }, inOrder(tokens, chips), note && element("bdi", {}, note));
  const [body, score, count, remark] = ["body", "score", "count", "remark"].map((name) =>
    element("span", { class: name }),
  );
  const amount = element("span", { class: "amount" }, body, score, count, remark);
  return { node: element("li", { "data-pair": key }, label, amount), chips, score, count, remark };
}

/** `notes` say, by pair, what character its bytes make. */
export function createPairBars(vocabulary, notes) {
  const [heading, beside] = [element("h3"), element("span", { class: "small" })];
  const list = element("ol", { "aria-label": "Leading pairs" });
  const section = element("div", { class: "pair-bars" }, element("header", {}, heading, beside), list);
  let rows = new Map();

  /** Wide enough for the longest pair, in characters, and for the longest number. */
  function fit(pairs, top) {
    const length = (key, pair) =>
      pair.reduce((sum, id) => sum + chip(vocabulary.token(id)).textContent.length, 0) +
      (notes[key] ? notes[key].length + 1 : 0);
    list.style.setProperty("--letters", Math.max(4, ...pairs.map(({ key, pair }) => length(key, pair))));
    list.style.setProperty("--digits", figure(top).length);
  }

  function draw({ bars, title, aside }) {
    setText(heading, title);
    setText(beside, aside);
    const order = [...rows.keys()].join(" ");
    rows = new Map(bars.map((bar) => [bar.key, rows.get(bar.key) ?? createRow(bar, vocabulary, notes[bar.key])]));
    if ([...rows.keys()].join(" ") !== order) {
      list.replaceChildren(...[...rows.values()].map(({ node }) => node));
    }
    for (const bar of bars) {
      const { node, chips, score, count, remark } = rows.get(bar.key);
      const states = { wins: bar.wins, latest: bar.isLatest, passed: bar.obstacle, scored: bar.score };
      for (const [name, holds] of Object.entries(states)) node.classList.toggle(name, Boolean(holds));
      for (const each of chips) each.classList.toggle("lit", Boolean(bar.wins));
      node.style.setProperty("--row", bar.row);
      node.style.setProperty("--length", Math.min(bar.length ?? 0, 1));
      node.style.opacity = bar.opacity;
      setText(score, bar.obstacle ? "" : (bar.score ?? ""));
      setText(count, figure(bar.count));
      setText(remark, bar.obstacle ? `passed over: ${bar.obstacle}` : (bar.note ?? ""));
    }
  }

  /** How many the style sheet has made room for. */
  const room = () => Number(getComputedStyle(list).getPropertyValue("--rows"));
  return { element: section, room, fit, draw };
}
