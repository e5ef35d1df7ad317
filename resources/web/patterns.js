// Patterns with Python's character classes, since a browser's \s and \p{L} are not the same.

/** Thrown at a character whose treatment the page cannot vouch for. */
export class Refusal extends Error {
  constructor(character) {
    super("This text cannot be encoded exactly.");
    this.character = character;
  }
}

export function refuse(text, pattern) {
  const found = text.match(pattern);
  if (found) throw new Refusal(found[0]);
}

/** The [first, last] code points of a set that web/characters.py packed. */
export function rangesOf(packed) {
  const ranges = [];
  const length = (high, low) => 26 * Number(high) + low.charCodeAt(0) - "a".charCodeAt(0);
  let end = 0;
  for (const [, ...parts] of packed.matchAll(/(\d*)(\D)(\d*)(\D)/g)) {
    const start = end + length(parts[0], parts[1]);
    end = start + length(parts[2], parts[3]);
    ranges.push([start, end - 1]);
  }
  return ranges;
}

const escaped = (code) => `\\u{${code.toString(16)}}`;

/** What goes between a pattern's brackets. */
export function members(packed) {
  return rangesOf(packed).map((range) => range.map(escaped).join("-")).join("");
}

export function literal(text) {
  return [...text].map((character) => escaped(character.codePointAt(0))).join("");
}

/** Of several texts that start at one place, this finds the longest. */
export function longestFirst(texts) {
  return [...texts].sort((a, b) => b.length - a.length).map(literal);
}

export function compile(pattern, classes, flags = "gu") {
  const source = pattern.replace(/\[[^\]]*\]|\\p\{\w+\}|\\s/g, (part) => {
    const bracketed = part.startsWith("[") ? part : `[${part}]`;
    return bracketed.replace(/\\p\{\w+\}|\\s/g, (name) => members(classes[name]));
  });
  return new RegExp(source, flags);
}
