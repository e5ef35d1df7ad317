// A vocabulary's tokens at any step, as web/vocabularies.py stored them.

export class Vocabulary {
  #rounds = null;

  constructor(data) {
    this.data = data;
    this.steps = data.steps;
    this.last = data.last; // the last step that the page holds
    this.prunes = data.prunes;
  }

  /** Merging has one model for all steps, and pruning one for each. */
  model(step) {
    return this.data.models[this.prunes ? step : this.last];
  }

  /** The special tokens. Ours are numbered right after the last merge, at every step. */
  specials(step) {
    const shift = this.#specialShift(step);
    return this.data.specials.map((special) => ({ ...special, id: special.id - shift }));
  }

  #specialShift(step) {
    return this.data.specialsFollow && !this.prunes ? this.steps - step : 0;
  }

  /** [left, right, made] */
  merge(round) {
    return this.model(this.last).merges.slice(3 * round - 3, 3 * round);
  }

  /** The round that made a token, or 0. */
  round(id) {
    if (!this.#rounds) {
      const { merges } = this.model(this.last);
      this.#rounds = new Map();
      for (let round = merges.length / 3; round > 0; round--) {
        this.#rounds.set(merges[3 * round - 1], round);
      }
    }
    return this.#rounds.get(id) ?? 0;
  }

  /** In `text`, a byte that is no whole character is U+DC00 plus its value. */
  token(id, step = this.last) {
    const shift = this.#specialShift(step);
    const special = this.data.specials.find((each) => each.id - shift === id);
    if (special) return { id, text: special.text, shade: "special", round: 0 };
    const { tokens, shades } = this.model(step);
    const shade = shades[id] === "b" ? "base" : shades[id];
    return { id, text: tokens[id], shade, round: this.round(id) };
  }
}
