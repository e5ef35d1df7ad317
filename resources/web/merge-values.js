// The Code view's variables that follow the stage's own text, in the form that code.js draws.

import { figure } from "./dom.js";

const MOST_ENTRIES = 8;
const MOST_TOKENS = 32;

export function createMergeValues(passage, { pieces, whole }, vocabulary) {
  const entry = (ids, amount = "") => ({ tokens: ids.slice(0, MOST_TOKENS).map((id) => vocabulary.token(id)), figure: amount });
  const idsOf = (word, step) => passage.tokens(word, step).map(({ id }) => id);
  const listed = (name, entries, hasMore) => ({ name, entries, cut: hasMore ? "end" : "" });
  let words = {};

  function wordsAt(step) {
    if (words.step !== step) {
      const entries = pieces.slice(0, MOST_ENTRIES).map(([ids, joins, count]) => {
        return entry(idsOf({ start: 0, ids, joins }, step), figure(count));
      });
      words = { step, ...listed("words", entries, !whole || pieces.length > MOST_ENTRIES) };
    }
    return words;
  }

  /** What `count_pairs` holds when the tally has passed this many pairs. */
  function sweep(tally, passed, step) {
    const ranked = tally.ranked(passed);
    const leaders = ranked.slice(0, MOST_ENTRIES).map(({ pair, count }) => entry(pair, figure(count)));
    const counts = listed("counts", leaders, ranked.length > MOST_ENTRIES);
    if (!passed) return { at: "start", counts, variables: [] };
    const { left, right, weight } = tally.pairs[passed - 1];
    const tokens = passage.tokens(passage.words.findLast(({ start }) => start <= left.place), step);
    const place = tokens.findIndex((token) => token.place === left.place);
    const first = place + 2 > MOST_TOKENS ? place : 0; // or the pair would be out of sight
    const cut = first ? "start" : tokens.length > MOST_TOKENS ? "end" : "";
    const variables = [
      { name: "word", entries: [entry(tokens.slice(first).map(({ id }) => id))], cut },
      listed("frequency", [entry([], figure(weight))]),
      listed("pair", [entry([left.id, right.id])]),
    ];
    return { at: "pair", counts, variables };
  }

  return ({ step, progress }, tally) => ({ words: wordsAt(step), sweep: tally && sweep(tally, tally.passed(progress), step) });
}
