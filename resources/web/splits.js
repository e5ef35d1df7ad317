// Cutting a text: first at its special tokens, and later into words.

import { compile, longestFirst } from "./patterns.js";

/** Gives [start, end, place], with the special token's place in their list, or none for text. */
export function createFinder(specials, classes) {
  const byText = new Map(specials.map(([text, ...rest]) => [text, rest]));
  const pattern = new RegExp(longestFirst(byText.keys()).join("|") || "[]", "gu");
  const space = compile("\\s", classes, "u");
  return (text) => {
    const stretches = [];
    let done = 0;
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const [place, stripsLeft, stripsRight] = byText.get(found);
      let [start, end] = [stripsLeft ? Math.max(done, index) : index, index + found.length];
      while (stripsLeft && start > done && space.test(text[start - 1])) start--;
      while (stripsRight && end < text.length && space.test(text[end])) end++;
      if (done < start) stretches.push([done, start]);
      if (start < end) stretches.push([start, end, place]);
      done = end;
    }
    if (done < text.length) stretches.push([done, text.length]);
    return stretches;
  };
}

/** Gives the [start, end] of each word. Each rule cuts the words of the one before. */
export function createSplitter(rules, classes) {
  const patterns = rules.map(({ pattern }) => compile(pattern, classes));

  function cut(text, spans, rule) {
    const [words, pattern, { keepsGaps }] = [[], patterns[rule], rules[rule]];
    for (const [start, end] of spans) {
      const part = text.slice(start, end);
      let done = start;
      // Not matchAll, which would copy this long pattern for every word.
      for (let match = pattern.exec(part); match; match = pattern.exec(part)) {
        if (keepsGaps && done < start + match.index) words.push([done, start + match.index]);
        done = start + pattern.lastIndex;
        words.push([start + match.index, done]);
      }
      if (keepsGaps && done < end) words.push([done, end]);
    }
    return words;
  }

  return (text) => rules.reduce((spans, _, rule) => cut(text, spans, rule), [[0, text.length]]);
}
