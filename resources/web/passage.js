// The stage's text at any step, read from the step at which each boundary closed.

const DOCUMENT_END = -1;
const REWRAP_AT = 0.85; // lines are wrapped anew each time the text has shrunk by this factor

/** Of web/excerpts.py's data. A place counts the tokens of the first step along the text. */
export class Passage {
  /** `made(step)` is the id of the token that a step makes. */
  constructor({ pieces, order, table }, made) {
    this.made = made;
    this.isTable = table;
    this.length = 0;
    this.words = order.map((number) => {
      const wall = [number === DOCUMENT_END ? [] : [-2 - number], [0, 0], 0];
      const [ids, joins, count] = pieces[number] ?? wall;
      this.length += ids.length;
      return { start: this.length - ids.length, ids, joins, count };
    });
    const inner = this.words.flatMap(({ joins }) => joins.slice(1, -1));
    this.joins = inner.filter(Boolean).sort((a, b) => a - b);
  }

  /** As { id, place, end }. One that reaches beyond an excerpt's edge is left out. */
  tokens({ start, ids, joins }, step) {
    const isClosed = (at) => joins[at] > 0 && joins[at] <= step;
    const tokens = [];
    let [first, latest] = [0, 0];
    for (let at = 1; at <= ids.length; at++) {
      if (isClosed(at)) {
        latest = Math.max(latest, joins[at]);
        continue;
      }
      const id = latest ? this.made(latest) : ids[first];
      if (!isClosed(first)) tokens.push({ id, place: start + first, end: start + at });
      [first, latest] = [at, 0];
    }
    return tokens;
  }

  /** All neighbours within words, as { left, right, weight }. */
  pairs(step) {
    return this.words.flatMap((word) => {
      const [tokens, weight] = [this.tokens(word, step), this.isTable ? word.count : 1];
      return tokens.slice(1).map((right, at) => ({ left: tokens[at], right, weight }));
    });
  }

  /** The first and last step of the rounds that keep their line breaks, from this step's. */
  stepsWrappedAlike(step) {
    let first = 0;
    for (let length = this.length * REWRAP_AT; ; length *= REWRAP_AT) {
      const last = this.joins[Math.floor(this.length - length)];
      if (last === undefined) return [first, Math.max(first, this.joins.at(-1) ?? 0)];
      if (step < last) return [first, last];
      first = last;
    }
  }
}
