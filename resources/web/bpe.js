// BPE: spell a word in base symbols, then merge the lowest rank first, and of equals the leftmost.

import { idsByCode, idsByText, utf8 } from "./symbols.js";

/** Of numbers, the smallest first. */
class Heap {
  items = [];

  push(item) {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && items[(at - 1) >> 1] > item; at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  pop() {
    const { items } = this;
    const [smallest, last] = [items[0], items.pop()];
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (items[child + 1] < items[child]) child++;
      if (items[child] >= last) break;
      items[at] = items[child];
      at = child;
    }
    if (items.length) items[at] = last;
    return smallest;
  }
}

/** `merges` is flat: left, right, made, and so on. */
function createMerger(merges) {
  const ranks = new Map();
  const key = (left, right) => left * 2 ** 26 + right;
  for (let at = 0; at < merges.length; at += 3) ranks.set(key(merges[at], merges[at + 1]), at / 3);

  return (symbols, step = merges.length / 3) => {
    const [tokens, size, heap] = [[...symbols], symbols.length, new Heap()];
    const [before, after] = [tokens.map((_, at) => at - 1), tokens.map((_, at) => at + 1)];
    const rankAt = (at) => {
      const [left, right] = [tokens[at], tokens[after[at]]];
      return left && right ? (ranks.get(key(left[0], right[0])) ?? step) : step;
    };
    const offer = (at) => {
      const rank = at < 0 ? step : rankAt(at);
      if (rank < step) heap.push(rank * size + at);
    };
    for (let at = 0; at < size; at++) offer(at);
    while (heap.items.length) {
      const next = heap.pop();
      const [rank, at] = [Math.floor(next / size), next % size];
      if (rankAt(at) !== rank) continue; // an earlier merge took one of the two
      const gone = after[at];
      tokens[at] = [merges[3 * rank + 2], tokens[at][1], tokens[gone][2]];
      [tokens[gone], after[at]] = [null, after[gone]];
      before[after[at]] = at;
      offer(before[at]);
      offer(at);
    }
    return tokens.filter(Boolean);
  };
}

function createSpeller(rules) {
  const [inner, fallback] = [idsByCode(rules.inner), idsByCode(rules.fallback)];
  const final = rules.final ? idsByCode(rules.final) : inner;
  return (word, unknown) => {
    const symbols = [];
    let [start, wasUnseen] = [0, false];
    for (const character of word) {
      const end = start + character.length;
      const codes = rules.isBytes ? utf8(character) : [character.codePointAt(0)];
      for (let at = 0; at < codes.length; at++) {
        const id = (end === word.length && at === codes.length - 1 ? final : inner).get(codes[at]);
        if (id !== undefined) symbols.push([id, start, end]);
        else if (fallback.size) {
          for (const byte of utf8(character)) symbols.push([fallback.get(byte), start, end]);
        } else if (unknown >= 0) {
          if (rules.fusesUnknowns && wasUnseen) symbols.at(-1)[2] = end;
          else symbols.push([unknown, start, end]);
        }
        wasUnseen = id === undefined;
      }
      start = end;
    }
    if (rules.marker !== null) symbols.push([rules.marker, start, start]);
    return symbols;
  };
}

/** A run that continues a tokenizer applies all of its `inherited` merges first. */
export function createBpe(rules, { tokens, merges }, vocabulary) {
  const [spell, merge] = [createSpeller(rules), createMerger(merges)];
  const inherit = rules.inherited && createMerger(rules.inherited);
  const words = rules.wholeWords && idsByText(tokens, (id) => !(inherit && vocabulary.round(id)));
  return (word, { step, unknown }) => {
    const looksUp = words && (inherit || step === vocabulary.steps);
    if (looksUp && words.has(word)) return [[words.get(word), 0, word.length]];
    const symbols = spell(word, unknown);
    return merge(inherit ? inherit(symbols) : symbols, step);
  };
}
