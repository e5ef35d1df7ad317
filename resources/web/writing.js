// Making tokens readable in any script: characters that span tokens, and reading direction.

const encoder = new TextEncoder();
const decoder = new TextDecoder();
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function bytesOf(text) {
  return [...text].flatMap((character) => {
    const loose = character.codePointAt(0) - 0xdc00;
    return loose >= 0x80 && loose <= 0xff ? loose : [...encoder.encode(character)];
  });
}

export function hasLooseBytes(text) {
  return /[\udc80-\udcff]/u.test(text);
}

export function continuesCharacter(text) {
  return /^[\udc80-\udcbf]/u.test(text);
}

/** The characters whose bytes lie in several tokens. `from` and `to` are [token, share of it]. */
export function splitCharacters(texts) {
  if (!texts.some(hasLooseBytes)) return [];
  const bytes = texts.flatMap((text, token) =>
    bytesOf(text).map((value, at, { length }) => ({ value, token, at, length })),
  );
  return bytes.flatMap((first, index) => {
    if (first.value < 0xc2) return [];
    const own = bytes.slice(index, index + Math.clz32(~first.value << 24));
    const [last, text] = [own.at(-1), decoder.decode(Uint8Array.from(own, ({ value }) => value))];
    if (last.token === first.token || text.includes("\ufffd")) return [];
    const to = [last.token, (last.at + 1) / last.length];
    return { text, from: [first.token, first.at / first.length], to };
  });
}

/** "rtl", "ltr", "number" or "neutral". */
export function directionOf(texts) {
  const whole = texts.some(hasLooseBytes)
    ? decoder.decode(Uint8Array.from(texts.flatMap(bytesOf)))
    : texts.join("");
  const letter = whole.match(/\p{L}/u)?.[0];
  if (letter) return RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr";
  return /\p{Nd}/u.test(whole) ? "number" : "neutral";
}

export function isStrong(direction) {
  return direction === "rtl" || direction === "ltr";
}

/** Whether each runs against its line. A neutral one follows neighbours that agree. */
export function againstLine(directions, line) {
  return directions.map((direction, at) => {
    if (direction === "number") return line === "rtl";
    if (isStrong(direction)) return direction !== line;
    const sides = [directions.slice(0, at).findLast(isStrong), directions.slice(at).find(isStrong)];
    return sides.every((side) => side && side !== line);
  });
}
