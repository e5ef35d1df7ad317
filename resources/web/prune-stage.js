// A round of pruning: one word's lattice with its sums, over the corpus's words, beside the bars.

import { chip } from "./chips.js";
import { element, figure, setText } from "./dom.js";
import { createLattice } from "./lattice.js";
import { barRows, createBars, removedList } from "./prune-bars.js";
import { PRUNE, SPLIT, WEIGH, fades, setVariables } from "./prune-motion.js";
import { createWords } from "./prune-words.js";
import { holdsAllRounds } from "./transport.js";

const SCROLL_BAR = 10; // pixels, under the lattice of a long word
const RIGHT_TO_LEFT =
  /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+)/u;

/** Or the right-to-left tokens of a sum would swap places. */
function isolated(text) {
  return text.split(RIGHT_TO_LEFT).map((part, at) => (at % 2 ? element("bdi", {}, part) : part));
}

const sentenceOf = (text) => element("p", {}, isolated(text));
const sumsOf = (parts) => element("p", {}, parts.map((sum) => element("span", {}, isolated(sum))));
const longest = (all) => all.reduce((a, b) => (String(b).length > String(a).length ? b : a), []);

/** Builds its content anew only when the key changes. An unseen `spacer` keeps its height. */
function createSlot(name, spacer) {
  const content = element("div", { class: name });
  const room = spacer && element("div", { class: `${name} spacer`, inert: true }, spacer);
  let [shownKey, shown] = [null, null];
  function show(key, create) {
    if (key !== shownKey) {
      [shownKey, shown] = [key, create()];
      content.replaceChildren(shown.element ?? shown);
    }
    return shown;
  }
  return { element: element("div", { class: "prune-slot" }, content, room), content, show };
}

function createHeading(timeline, playBeat) {
  const [title, sizes] = [element("h2"), element("span", { class: "prune-sizes" })];
  const pills = timeline.beats.map((name, beat) =>
    element("button", { type: "button", onclick: () => playBeat(beat) }, `${beat + 1} ${name}`),
  );
  const rest = timeline.steps > 0 && [
    holdsAllRounds(timeline) && element("span", { class: "prune-of" }, `of ${figure(timeline.steps)}`),
    sizes,
    element("div", { class: "prune-beats", role: "group", "aria-label": "Parts of a round" }, pills),
  ];
  function draw(moment, text) {
    setText(title, timeline.steps ? `Round ${figure(moment.round)}` : "No rounds");
    setText(sizes, text);
    for (const [beat, pill] of pills.entries()) pill.ariaPressed = beat === moment.beat;
  }
  return { element: element("div", { class: "prune-heading" }, title, rest), draw };
}

/** Half way through Prune it fades out, and comes back as the next step has it. */
function createFocusView(focuses, tokens) {
  const times = element("span", { class: "prune-times" });
  const lattice = createSlot("prune-lattice scrolls sideways");
  const sums = createSlot("prune-sums", sumsOf(longest(focuses.map(({ before }) => before.sums))));
  const figured = element("div", { class: "prune-figure" }, times, lattice.element);

  function draw(key, focus, through) {
    const side = through[PRUNE] > 0.5 ? "after" : "before";
    const [data, searched] = [focus[side], Math.min(1, through[SPLIT] / 0.9)];
    setText(times, `${figure(focus.times)} ×`);
    const { offsetWidth: width, offsetHeight: height } = lattice.content;
    let isNew = false;
    const shown = lattice.show(`${key} ${side} ${width} ${height}`, () => {
      isNew = true;
      const weighed = side === "before" ? focus.token : null;
      return createLattice(data, tokens, weighed, width, height - SCROLL_BAR);
    });
    if (isNew && shown.centre !== null) lattice.content.scrollLeft = shown.centre - width / 2;
    shown.draw(searched, through[WEIGH] > 0.45);
    sums.show(`${key} ${side}`, () => sumsOf(data.sums)).hidden = searched < 1;
  }

  return { element: element("div", { class: "prune-focus" }, figured, sums.element), draw };
}

/** The rounds carry their own tokens, so the vocabulary is not needed. */
export function createPruneStage(timeline, _vocabulary, playback) {
  const tokens = timeline.tokens.map(([text, shade]) => ({ text, shade: shade ?? "base" }));
  const rounds = Object.values(timeline.rounds);
  const focuses = rounds.flatMap((round) => round.focuses);
  const sentences = [...rounds.flatMap((r) => r.sentences), ...focuses.map((f) => f.sentence)];
  const chosen = new Map(); // by round, the place of the focus that the reader asked for

  const beatStart = (beat) => 3 * (playback.moment.round - 1) + beat;
  const playBeat = (beat) => playback.glide(beatStart(beat), beatStart(beat) + 1);
  const heading = createHeading(timeline, playBeat);
  const sentence = createSlot("prune-sentence", sentenceOf(longest(sentences)));
  const spoken = element("p", { class: "spoken", "aria-live": "polite" });
  const focusView = focuses.length > 0 && createFocusView(focuses, tokens);
  // Words are widest in the last round, when they are in the most pieces.
  const words = createSlot("prune-corpus", createWords(rounds.at(-1), tokens, 0).element);
  const note = element("p", { class: "prune-note small" });
  const [bars, removed] = [createSlot("prune-chart"), createSlot("prune-removed")];
  const main = [heading.element, sentence.element, focusView.element, words.element, note, spoken];
  const side = [bars.element, timeline.steps > 0 && removed.element];
  const columns = [
    element("div", { class: "prune-main" }, main),
    element("div", { class: "prune-side" }, side),
  ];
  const stage = element("div", { class: "prune-stage" }, element("div", {}, columns));
  const rows = Math.max(...rounds.map(barRows));
  setVariables(stage, { "bar-rows": rows, "removed-rows": timeline.removedRows });

  function choose(place) {
    const { round, beat } = playback.moment;
    chosen.set(round, place);
    playback.seek(beatStart(Math.max(beat, WEIGH)) + 1);
    words.content.querySelector("[aria-current]").focus(); // the words were built anew
  }

  function draw(moment, moving) {
    const round = timeline.rounds[moment.round];
    const through = timeline.steps ? [SPLIT, WEIGH, PRUNE].map(moment.through) : [1, 1, 0];
    const place = chosen.get(moment.round) ?? 0;
    const [focus, key] = [round.focuses[place], `${moment.round} ${place}`];
    const text = focus && moment.beat === WEIGH ? focus.sentence : round.sentences[moment.beat];
    if (focus) focusView.draw(key, focus, through);
    setVariables(stage, fades(through));
    heading.draw(moment, round.sizes[through[PRUNE] ? 1 : 0]);
    sentence.show(text, () => sentenceOf(text));
    if (!moving) setText(spoken, text);
    const onChoice = round.focuses.length > 1 && choose;
    words.show(key, () => createWords(round, tokens, place, onChoice)).draw(through);
    setText(note, round.note);
    bars.show(key, () => createBars(round, tokens, focus?.token)).draw(through);
    removed.show(moment.step, () => removedList(timeline, tokens, moment.step));
  }

  function choices(round) {
    return timeline.rounds[round].choices.map(([token, isRight, verdict]) => {
      return { label: chip(tokens[token]), isRight, verdict: () => isolated(verdict) };
    });
  }

  const quiz = { question: "Which token would the corpus miss least? Choose it from the list.", side: columns[1], choices };
  return { element: stage, draw, quiz, chosen };
}
