// WordPiece: from the left, the longest token that fits. If none does, the word is unknown.

import { boundsOf, idsByText } from "./symbols.js";

export function createWordPiece({ prefix, longestWord }, { tokens }, vocabulary) {
  const ids = idsByText(tokens);
  const longest = tokens.reduce((most, text) => Math.max(most, text?.length ?? 0), 1);
  return (word, { step, unknown }) => {
    const [bounds, found] = [boundsOf(word), []];
    const length = bounds.length - 1;
    let [start, end] = [0, Math.min(length, longest)];
    while (start < end && length <= longestWord) {
      const id = ids.get((start ? prefix : "") + word.slice(bounds[start], bounds[end]));
      if (id !== undefined && vocabulary.round(id) <= step) {
        found.push([id, bounds[start], bounds[end]]);
        [start, end] = [end, Math.min(length, end + longest)];
      } else end--;
    }
    if (start === length) return found;
    return unknown >= 0 ? [[unknown, 0, word.length]] : [];
  };
}
