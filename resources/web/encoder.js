// From text to ids, in the same stages as in Python: special tokens → normalize → split → model.
// It gives Python's ids or none. web/encoders.py says what it needs, or why it cannot.

import { createBpe } from "./bpe.js";
import { createNormalizer, slice, source, typed } from "./normalizers.js";
import { Refusal, refuse } from "./patterns.js";
import { createFinder, createSplitter } from "./splits.js";
import { createUnigram } from "./unigram.js";
import { createWordPiece } from "./wordpiece.js";

const MODELS = { bpe: createBpe, wordpiece: createWordPiece, unigram: createUnigram };
const LONE_SURROGATE = /\p{Cs}/u;

/** Gives each part of a text, with its place among the special tokens if it is one. */
function createCutter(data) {
  const [inTyped, inNormalized] = [data.inTyped, data.inNormalized].map((specials) => {
    return createFinder(specials, data.classes);
  });
  const [early, late, lateAfterSpecial] = [data.early, data.late, data.lateAfterSpecial].map((steps) => {
    return createNormalizer(steps, data.classes);
  });
  return function* parts(text) {
    const whole = typed(text);
    for (const [start, end, special] of inTyped(text)) {
      if (special !== undefined) {
        yield [slice(whole, start, end), special];
        continue;
      }
      const normalized = early(slice(whole, start, end));
      for (const [left, right, added] of inNormalized(normalized.text)) {
        const part = slice(normalized, left, right);
        yield added === undefined ? [(start || left ? lateAfterSpecial : late)(part)] : [part, added];
      }
    }
  };
}

function createPipeline(vocabulary) {
  const data = vocabulary.data.encoder;
  const [parts, split, models] = [createCutter(data), createSplitter(data.split, data.classes), new Map()];

  return (text, step) => {
    const stored = vocabulary.prunes ? step : vocabulary.last;
    const rules = data.models[stored];
    if (!rules) return null;
    refuse(text, LONE_SURROGATE);
    if (!models.has(stored)) models.set(stored, MODELS[rules.kind](rules, vocabulary.model(step), vocabulary));
    const [segment, specials] = [models.get(stored), vocabulary.specials(step)];
    const [ids, spans, known] = [[], [], new Map()];
    for (const [part, special] of parts(text)) {
      if (special !== undefined) {
        ids.push(specials[special].id);
        spans.push(source(part, 0, part.text.length));
        continue;
      }
      const turn = { step, unknown: specials[data.unknown]?.id ?? -1, sum: 0 };
      for (const [left, right] of split(part.text)) {
        const word = part.text.slice(left, right);
        const tokens = known.get(word) ?? segment(word, turn);
        if (rules.sumsLike !== "sentencepiece") known.set(word, tokens);
        for (const [id, start, end] of tokens) {
          ids.push(id);
          spans.push(source(part, left + start, left + end));
        }
      }
    }
    return { ids, spans };
  };
}

/**
 * `encode` gives { ids, spans }, with spans in UTF-16 units, or null if it cannot be exact.
 * Then `refused` is the character to blame, or else `limitation` says why.
 */
export function createEncoder(vocabulary) {
  let pipeline = null;
  const encoder = {
    limitation: vocabulary.data.encoder.limitation ?? "",
    refused: "",
    encode(text, step = vocabulary.last) {
      encoder.refused = "";
      if (encoder.limitation) return null;
      pipeline ??= createPipeline(vocabulary);
      try {
        return pipeline(text, step);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        encoder.refused = error.character;
        return null;
      }
    },
  };
  return encoder;
}
