// Tokens as chips, spelled as the window spells them.

import { element, figure } from "./dom.js";
import { directionOf } from "./writing.js";

const LONGEST = 28;
const MARKS = { " ": "·", "\n": "↵", "\t": "→", "\r": "‹CR›", "\xa0": "°", "\u200d": "‹ZWJ›" };
const INVISIBLE = /[\s\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const LOOSE_BYTES = /([\udc80-\udcff]+)/u;

function hex(number, digits) {
  return number.toString(16).toUpperCase().padStart(digits, "0");
}

function byteOf(character) {
  return hex(character.charCodeAt(0) - 0xdc00, 2);
}

/** With a mark for everything that would not show: · for a space, ‹E2› for a byte. */
export function visible(text) {
  const marked = text.replace(INVISIBLE, (character) => {
    if (LOOSE_BYTES.test(character)) return `‹${byteOf(character)}›`;
    return MARKS[character] ?? `‹U+${hex(character.codePointAt(0), 4)}›`;
  });
  return /^\p{M}/u.test(marked) ? `◌${marked}` : marked;
}

function label(text) {
  const characters = [...text];
  const shown = characters.length > LONGEST ? `${characters.slice(0, LONGEST - 1).join("")}…` : text;
  if (!shown) return "‹empty›";
  return shown.split(LOOSE_BYTES).map((part, at) => {
    if (at % 2 === 0) return visible(part);
    return element("span", { class: "bytes" }, [...part].map(byteOf).join(" "));
  });
}

/** Of a `Vocabulary.token`, or of any { text, shade }. */
export function chip({ id, text, shade = "base", round }, attributes = {}) {
  const notes = [id === undefined ? "" : `id ${id}`, round ? `merge ${figure(round)}` : ""];
  const title = notes.filter(Boolean).join(", ") || null;
  const direction = LOOSE_BYTES.test(text) ? "ltr" : "auto";
  const own = { class: "chip", "data-shade": shade, "data-text": text, dir: direction, title };
  return element("span", { ...own, ...attributes }, label(text));
}

/** Neighbouring tokens, in the direction of their script, so that a pair looks the same everywhere. */
export function inOrder(tokens, parts = tokens.map((token) => chip(token))) {
  const direction = directionOf(tokens.map(({ text }) => text)) === "rtl" ? "rtl" : "ltr";
  return element("span", { class: "in-order", dir: direction }, parts);
}
