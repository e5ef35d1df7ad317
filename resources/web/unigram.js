// Unigram: Viterbi's best path. Ties hang on rounding, so the sums round as Python's do.

import { boundsOf, idsByCode, idsByText, utf8 } from "./symbols.js";

const UNSEEN = -1;
const RESCALE_BELOW = -100_000; // where sentencepiece starts its running sum afresh

function scoresOf({ scores, scoreBytes }) {
  const { buffer } = Uint8Array.from(atob(scores), (byte) => byte.charCodeAt(0));
  return scoreBytes === 4 ? new Float32Array(buffer) : new Float64Array(buffer);
}

/** Each token's id by its text, and UNSEEN for a text that only begins one. */
function prefixesOf(tokens, scores) {
  const ids = idsByText(tokens, (id) => id < scores.length - 1 && !Number.isNaN(scores[id]));
  for (const text of [...ids.keys()]) {
    for (let end = text.length - 1; end > 0 && !ids.has(text.slice(0, end)); end--) {
      ids.set(text.slice(0, end), UNSEEN);
    }
  }
  return ids;
}

/** sentencepiece sums in 32 bits through a whole text, so `turn.sum` goes from word to word. */
export function createUnigram(rules, { tokens }) {
  const [scores, fallback] = [scoresOf(rules), idsByCode(rules.fallback)];
  const prefixes = prefixesOf(tokens, scores);
  const inTurn = rules.sumsLike === "sentencepiece";
  const rounded = inTurn ? Math.fround : Number;

  function bestPath(word, turn) {
    const bounds = boundsOf(word);
    const sums = bounds.map(() => (inTurn ? turn.sum : 0));
    const best = bounds.map(() => null);
    let reach = 0;
    for (let start = 0; start < bounds.length - 1; start++) {
      const base = sums[start];
      if (inTurn && base < RESCALE_BELOW) {
        for (let at = start; at <= reach; at++) sums[at] = rounded(sums[at] - base);
      }
      for (let end = start + 1; end < bounds.length; end++) {
        const id = prefixes.get(word.slice(bounds[start], bounds[end]));
        if (id >= 0 || end === start + 1) {
          const sum = rounded(sums[start] + scores.at(id ?? UNSEEN));
          if (!best[end] || sum > sums[end]) [sums[end], best[end]] = [sum, [id ?? UNSEEN, start]];
          reach = Math.max(reach, end);
        }
        if (id === undefined) break;
      }
    }
    turn.sum = sums.at(-1);
    const path = [];
    for (let end = bounds.length - 1; end > 0; end = best[end][1]) {
      path.push([best[end][0], bounds[best[end][1]], bounds[end]]);
    }
    return path.reverse();
  }

  return (word, turn) => {
    const found = [];
    const path = bestPath(word, turn);
    const isUnknown = (at) => path[at] !== undefined && [UNSEEN, turn.unknown].includes(path[at][0]);
    for (const [at, [id, start, end]] of path.entries()) {
      // The unknown token's own name counts as unseen text when it stands beside more of that.
      const isUnseen = id === UNSEEN || (isUnknown(at) && (isUnknown(at - 1) || isUnknown(at + 1)));
      if (!isUnseen) found.push([id, start, end]);
      else if (fallback.size) {
        let from = start;
        for (const character of word.slice(start, end)) {
          for (const byte of utf8(character)) found.push([fallback.get(byte), from, from + character.length]);
          from += character.length;
        }
      } else if (found.at(-1)?.[0] === turn.unknown) found.at(-1)[2] = end;
      else if (turn.unknown >= 0) found.push([turn.unknown, start, end]);
    }
    return found;
  };
}
