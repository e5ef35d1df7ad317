// The steps that web/text_stages.py makes of a normalizer.
// They work on { text, starts, ends }: for each UTF-16 unit, the span where it was typed.

import { compile, literal, longestFirst, members, rangesOf, refuse } from "./patterns.js";

const MARK = "▁";
const NEWER_THAN_THE_BROWSER = /(?!\p{Extended_Pictographic})\p{Cn}/u;
// With the letter before, which an accent may join.
const NOT_ASCII = /\p{ASCII}?\P{ASCII}+/gu;
const CLUSTERS = /\P{M}\p{M}*|\p{M}+/gu;

export function typed(text) {
  const [starts, ends] = [[], []];
  for (let at = 0; at < text.length; at++) {
    starts.push(at);
    ends.push(at + 1);
  }
  return { text, starts, ends };
}

export function slice({ text, starts, ends }, start, end) {
  return { text: text.slice(start, end), starts: starts.slice(start, end), ends: ends.slice(start, end) };
}

/** Where a span was typed. Added text has an empty span. */
export function source({ starts, ends }, start, end) {
  const right = end ? ends[end - 1] : (starts[0] ?? 0);
  return [Math.min(starts[start] ?? right, right), right];
}

/** With each [start, end, replacement] made. They come from left to right. */
function rewritten(old, changes) {
  if (!changes.length) return old;
  const [parts, starts, ends] = [[], [], []];
  let done = 0;
  for (const [start, end, replacement] of [...changes, [old.text.length, old.text.length, ""]]) {
    parts.push(old.text.slice(done, start), replacement);
    for (let at = done; at < start; at++) {
      starts.push(old.starts[at]);
      ends.push(old.ends[at]);
    }
    const [left, right] = source(old, start, end);
    for (let at = 0; at < replacement.length; at++) {
      starts.push(left);
      ends.push(right);
    }
    done = end;
  }
  return { text: parts.join(""), starts, ends };
}

function replaced(old, pattern, change) {
  const toChange = ({ 0: found, index }) => [index, index + found.length, change(found)];
  return rewritten(old, Array.from(old.text.matchAll(pattern), toChange));
}

function replace({ pattern, content }, classes) {
  const compiled = compile(pattern, classes);
  return (old) => replaced(old, compiled, () => content);
}

function shift({ shifts }) {
  const table = new Map();
  for (const [by, packed] of Object.entries(shifts)) {
    for (const [first, last] of rangesOf(packed)) {
      for (let code = first; code <= last; code++) table.set(code, code + Number(by));
    }
  }
  const pattern = new RegExp(`[${Object.values(shifts).map(members).join("")}]`, "gu");
  return (old) => replaced(old, pattern, (found) => String.fromCodePoint(table.get(found.codePointAt(0))));
}

/** Unicode never changes how a character is normalized, so both sides need only know it. */
function form({ form: name, refused }) {
  const newerThanPython = new RegExp(`[${members(refused)}]`, "u");
  return (old) => {
    refuse(old.text, newerThanPython);
    refuse(old.text, NEWER_THAN_THE_BROWSER);
    const changes = [];
    for (const { 0: run, index } of old.text.matchAll(NOT_ASCII)) {
      const whole = run.normalize(name);
      if (whole === run) continue;
      const clusters = run.match(CLUSTERS);
      const areApart = clusters.map((cluster) => cluster.normalize(name)).join("") === whole;
      let at = index;
      for (const part of areApart ? clusters : [run]) {
        if (part.normalize(name) !== part) changes.push([at, at + part.length, part.normalize(name)]);
        at += part.length;
      }
    }
    return rewritten(old, changes);
  };
}

/** A SentencePiece table's entries for single characters. */
function entriesOf({ asNfkc, others, refused }) {
  const inSequence = new RegExp(`[${members(refused)}]`, "u");
  const likeNfkc = new RegExp(`[${members(asNfkc)}]`, "u");
  return {
    keys: `[${members(asNfkc)}${literal(Object.keys(others).join(""))}]`,
    check: (text) => refuse(text, inSequence),
    lookUp(character) {
      if (!likeNfkc.test(character)) return others[character] ?? character;
      refuse(character, NEWER_THAN_THE_BROWSER);
      return character.normalize("NFKC");
    },
  };
}

/** As tokenizers applies it, which may replace a whole cluster for its first character. */
function table(step) {
  const { keys, check, lookUp } = entriesOf(step.table);
  const pattern = new RegExp(keys, "gu");
  const inCluster = new RegExp(`(?<=${keys})[${members(step.continuing)}]|\\r(?=\\n)`, "u");
  return (old) => {
    check(old.text);
    refuse(old.text, inCluster);
    return replaced(old, pattern, lookUp);
  };
}

/** As its own library applies it, along with the marking of spaces. */
function sentencepiece(step) {
  const entries = step.table && entriesOf(step.table);
  const kept = new Set(step.kept);
  const pieces = new RegExp([...longestFirst(kept), "[^]"].join("|"), "gu");
  return (old) => {
    entries?.check(old.text);
    let [isAfterSpace, hasBegun] = [step.collapsesSpaces, false];
    const changes = [];
    for (const { 0: piece, index } of old.text.matchAll(pieces)) {
      let text = kept.has(piece) || !entries ? piece : entries.lookUp(piece);
      if (!hasBegun && !(step.collapsesSpaces && text === " ")) {
        hasBegun = true;
        if (step.dummyPrefix) changes.push([index, index, MARK]);
      }
      if (isAfterSpace) text = text.replace(/^ +/, "");
      if (text) isAfterSpace = step.collapsesSpaces && text.endsWith(" ");
      text = text.replaceAll(" ", MARK);
      // What is dropped belongs to the character before it.
      if (!text && changes.length) changes.at(-1)[1] = index + piece.length;
      else changes.push([index, index + piece.length, text]);
    }
    const marked = rewritten(old, changes);
    return step.collapsesSpaces ? replaced(marked, /(?<!▁)▁+$/gu, () => "") : marked;
  };
}

const KINDS = { replace, shift, form, table, sentencepiece };

export function createNormalizer(steps, classes) {
  const changes = steps.map((step) => KINDS[step.kind](step, classes));
  return (text) => changes.reduce((soFar, change) => change(soFar), text);
}
