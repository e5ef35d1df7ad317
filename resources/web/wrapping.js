// Where each chip stands. Lengths are in em, and `chips` knows each token's text and width.

import { figure } from "./dom.js";
import { againstLine, continuesCharacter, directionOf, isStrong } from "./writing.js";

const TOKEN_GAP = 0.1;
const WORD_GAP = 0.5;

export function countLabel(word) {
  return `×${figure(word.count)}`;
}

function countWidth(passage, { word, endsWord }) {
  return passage.isTable && endsWord ? 0.9 + 0.46 * countLabel(word).length : 0;
}

function within(tokens, { place, end }) {
  return tokens.filter((token) => token.place >= place && token.place < end);
}

function widthOf(tokens, chips) {
  return tokens.reduce((sum, { id }) => sum + chips.width(id) + TOKEN_GAP, 0);
}

/** What stays on one line: the word or, in a long one, what has become a token by the end. */
function unitsOf(passage, word, [first, last], chips, room) {
  const tokens = passage.tokens(word, first);
  const hasBreak = tokens.slice(0, -1).some(({ id }) => chips.text(id).includes("\n"));
  const isLong = hasBreak || widthOf(tokens, chips) > room - countWidth(passage, { word, endsWord: true });
  const starts = new Set(isLong ? passage.tokens(word, last).map(({ place }) => place) : []);
  const groups = [];
  for (const token of tokens) {
    const isInCharacter = continuesCharacter(chips.text(token.id)) && groups.at(-1)?.length < 8;
    if (!groups.length || (starts.has(token.place) && !isInCharacter)) groups.push([]);
    groups.at(-1).push(token);
  }
  return groups.map((group, at) => {
    const texts = group.map(({ id }) => chips.text(id));
    return {
      word,
      place: group[0].place,
      end: group.at(-1).end,
      endsWord: at === groups.length - 1,
      endsLine: !passage.isTable && texts.some((text) => text.includes("\n")),
      direction: directionOf(texts),
      width: widthOf(group, chips),
    };
  });
}

/** Lines, as { units, direction, place, end }, that hold for all of `steps`. `listed`: a word a line. */
export function wrapped(passage, steps, chips, room, listed) {
  const paragraphs = [[]];
  for (const word of passage.words) {
    for (const unit of unitsOf(passage, word, steps, chips, room)) {
      paragraphs.at(-1).push(unit);
      if (unit.endsLine) paragraphs.push([]);
    }
    if (!word.ids.length || listed) paragraphs.push([]);
  }
  return paragraphs.flatMap((paragraph) => {
    const direction = paragraph.map((unit) => unit.direction).find(isStrong) ?? "ltr";
    const lines = [];
    let used = Infinity;
    for (const unit of paragraph) {
      const width = unit.width + countWidth(passage, unit);
      if (used + width > room) {
        lines.push({ units: [], direction, place: unit.place });
        used = 0;
      }
      lines.at(-1).units.push(unit);
      lines.at(-1).end = unit.end;
      used += width + (unit.endsWord ? WORD_GAP : 0);
    }
    return lines;
  });
}

/** A line's tokens and its words' counts, in reading order, each with `x`, `width` and `rtl`. */
export function placed(passage, line, step, chips, room) {
  const turned = againstLine(line.units.map((unit) => unit.direction), line.direction);
  const words = new Set(line.units.map(({ word }) => word));
  const tokens = within([...words].flatMap((word) => passage.tokens(word, step)), line);
  const runs = [];
  let x = 0;
  line.units.forEach((unit, at) => {
    if (!at || turned[at] !== turned[at - 1]) runs.push({ isTurned: turned[at], boxes: [] });
    const counts = countWidth(passage, unit) ? [{ word: unit.word }] : [];
    for (const box of [...within(tokens, unit), ...counts]) {
      const width = box.word ? countWidth(passage, unit) : chips.width(box.id);
      runs.at(-1).boxes.push({ ...box, x, width });
      x += width + TOKEN_GAP;
    }
    if (unit.endsWord) x += WORD_GAP;
  });
  const isRtl = line.direction === "rtl";
  return runs.flatMap(({ isTurned, boxes }) =>
    boxes.map((box) => {
      const span = boxes[0].x + boxes.at(-1).x + boxes.at(-1).width;
      const along = isTurned ? span - box.x - box.width : box.x;
      return { ...box, x: isRtl ? room - along - box.width : along, rtl: isRtl !== isTurned };
    }),
  );
}
