// What the models share. A token is [id, start, end], in UTF-16 units of its word.

const encoder = new TextEncoder();

export function utf8(character) {
  return character < "\x80" ? [character.charCodeAt(0)] : encoder.encode(character);
}

/** Ids by byte or code point, from runs of [first code, first id, length]. */
export function idsByCode(runs) {
  const ids = new Map();
  for (const [code, id, length] of runs) {
    for (let at = 0; at < length; at++) ids.set(code + at, id + at);
  }
  return ids;
}

/** Where each character starts, and where the last one ends. */
export function boundsOf(word) {
  const bounds = [0];
  for (const character of word) bounds.push(bounds.at(-1) + character.length);
  return bounds;
}

/** Of two tokens with one text, the higher id counts. */
export function idsByText(tokens, counts = () => true) {
  const ids = new Map();
  tokens.forEach((text, id) => {
    if (text !== null && counts(id)) ids.set(text, id);
  });
  return ids;
}
