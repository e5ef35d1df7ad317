// Rounds that merge, as web/merge_rounds.py recorded them: heading, text, bars and merge list.

import { chip } from "./chips.js";
import { element, figure, setText } from "./dom.js";
import { ease } from "./easing.js";
import { createFraction, createMergeHeading } from "./merge-heading.js";
import { createMergeList } from "./merge-list.js";
import { createMergeQuiz } from "./merge-quiz.js";
import { createMergeValues } from "./merge-values.js";
import { createPairBars } from "./pair-bars.js";
import { Passage } from "./passage.js";
import { createPassageView } from "./passage-view.js";
import { COUNT, MERGE, PICK } from "./playback.js";
import { Standings } from "./standings.js";
import { Tally } from "./tally.js";

const NO_MARKS = [];
const TINY_TOKENS = 22;
const FEW_TOKENS = 60; // are drawn larger

/** What a round does to a passage. An import's steps count the merges that act on its text. */
function sceneOf(passage, round, { events, steps: rounds }, vocabulary) {
  const stepAt = (step) => (events ? events.rounds.findLastIndex((at) => at <= step) + 1 : step);
  const [before, after] = [stepAt(round - 1), stepAt(Math.min(round, rounds))];
  const tokens = (step) => passage.words.flatMap((word) => passage.tokens(word, step));
  const ends = new Map(tokens(before).map(({ place, end }) => [place, end]));
  const made = tokens(after).filter(({ place, end }) => ends.get(place) !== end);
  const [pairs, winner] = [passage.pairs(before), vocabulary.merge(round)];
  const counted = pairs
    .filter(({ left, right }) => left.id === winner[0] && right.id === winner[1])
    .map(({ left, right, weight }, at) => {
      return { place: left.place, end: right.end, label: passage.isTable ? `+${figure(weight)}` : `${at + 1}` };
    });
  const marks = { picked: events ? made : counted, made: made.map((mark) => ({ ...mark, isMade: true })) };
  return { passage, before, after, pairs, ...marks };
}

function drawScene(view, { before, after, picked, made }, { through }, swept) {
  const merge = through(MERGE);
  if (merge === 1) view.draw([after, after], made, 0);
  else view.draw([before, merge ? after : before], through(PICK) ? picked : NO_MARKS, merge, swept);
}

function factsOf(timeline, round, scene) {
  if (!timeline.events) return timeline.rounds[round - timeline.first];
  const sentences = timeline.sentences[scene.after > scene.before ? "applied" : "idle"];
  return { sentences: sentences.map((said) => said.replace("{round}", figure(round))) };
}

function captionOf({ passage: { whole, table }, events }) {
  if (events) return whole ? "The saved text" : "An excerpt: the start of the saved text";
  if (whole) return table ? "Each word with its count" : "The whole corpus";
  return `An excerpt: the ${table ? "first words" : "start"} of the corpus. The counts are of all of it.`;
}

function legend({ words }, vocabulary) {
  const texts = [...new Set(words.flatMap(({ ids }) => ids))].map((id) => vocabulary.token(id).text);
  const space = [" ", "▁"].find((mark) => texts.some((text) => text.includes(mark)));
  const entry = (token, meaning, name = "chip") => element("span", {}, chip(token, { class: name, "data-text": null }), ` ${meaning}`);
  return element(
    "span",
    { class: "legend" },
    space && entry({ text: space }, "a space"),
    entry({ text: "ab", shade: 0 }, "a learned token"),
    entry({ text: "a" }, "this round's pair", "chip amber"),
  );
}

function sizeOf({ length }) {
  if (length > FEW_TOKENS) return "";
  return length > TINY_TOKENS ? "few" : "few tiny";
}

/** For a winner that is not in the excerpt: a few words of the corpus that have it. */
function createElsewhere(timeline, vocabulary, made, redraw) {
  const caption = element("p", { class: "small" });
  const view = createPassageView(vocabulary, "Elsewhere in the corpus", redraw);
  const row = element("div", { class: "elsewhere" }, caption, view.element);
  let scene = null;

  function draw(moment, { places: pieces }) {
    const isShown = Boolean(pieces) && moment.through(PICK) > 0;
    setText(caption, isShown ? "Not in the excerpt, but elsewhere in the corpus:" : "");
    view.element.style.visibility = isShown ? "" : "hidden";
    if (!isShown) return;
    const isNew = scene?.after !== moment.round || scene.width !== row.clientWidth;
    // As many of the words as fit on a line. One that is longer by itself gets more lines.
    for (let count = pieces.length; isNew && count; count--) {
      const passage = new Passage({ pieces, order: [...pieces.keys()].slice(0, count), table: true }, made);
      scene = { ...sceneOf(passage, moment.round, timeline, vocabulary), width: row.clientWidth };
      view.show(passage, scene.before, false);
      if (view.lines() === 1) break;
    }
    view.show(scene.passage, scene.before, false);
    row.style.setProperty("--lines", view.lines());
    drawScene(view, scene, moment);
  }

  return { element: row, draw };
}

export function createMergeStage(timeline, vocabulary, playback) {
  if (timeline.notice) return { element: element("p", { class: "merge-notice" }, timeline.notice), draw() {} };
  const { events, rounds = [] } = timeline;
  const made = (step) => (events ? events.made[step - 1] : vocabulary.merge(step)[2]);
  const redraw = () => draw(playback.moment, playback.moving);
  const passage = new Passage(timeline.passage, made);
  const heading = createMergeHeading(timeline, vocabulary, playback);
  const text = createPassageView(vocabulary, "The text as tokens", redraw);
  const elsewhere = rounds.some(({ places }) => places) && createElsewhere(timeline, vocabulary, made, redraw);
  const fraction = rounds.some(({ ratio }) => ratio) && createFraction(vocabulary);
  const values = createMergeValues(passage, timeline.passage, vocabulary);
  const standings = new Standings(timeline, vocabulary);
  const bars = !events && createPairBars(vocabulary, timeline.notes);
  const list = timeline.steps > 0 && createMergeList(timeline, vocabulary, playback);
  const caption = element("p", { class: "about small" }, element("span", {}, captionOf(timeline)), legend(passage, vocabulary));
  const side = element("div", { class: "merge-side" }, bars.element, list.element);
  const quiz = !events && { ...createMergeQuiz(timeline, vocabulary, standings, passage), side };
  const main = [heading.element, caption, text.element, elsewhere.element, fraction.element];
  const stage = element(
    "div",
    { class: `merge-stage ${sizeOf(passage)}` },
    element("div", { class: "merge-text" }, main),
    side,
  );
  text.element.tabIndex = 0;
  let [scene, turned, fitted] = [null, null, null];

  // In Predict, a click on a token and then on its neighbour guesses that pair.
  text.element.addEventListener("click", ({ target }) => {
    const [first, second] = [text.element.querySelector(".chosen"), target.closest(".chip[data-place]")];
    first?.classList.remove("chosen");
    if (!second || !stage.hasAttribute("data-asking")) return;
    const places = [first, second].map((node) => Number(node?.dataset.place));
    const pair = scene.pairs.find(({ left, right }) => places.includes(left.place) && places.includes(right.place));
    const guess = pair && quiz.inText(scene.pairs, pair, scene.round);
    if (guess) quiz.onGuess(guess);
    else if (first !== second) second.classList.add("chosen");
  });

  function tallyAt({ round, beat, progress }) {
    if (events || beat !== COUNT || !progress || Tally.isDone(progress)) return null;
    const span = text.span();
    if (scene.span !== `${span}`) {
      scene.span = `${span}`;
      scene.tally = new Tally(scene.pairs, span, standings.counted(round - 1));
    }
    return scene.tally;
  }

  function drawBars(moment, tally, moving) {
    const rows = bars.room();
    const standing = standings.at(moment, rows, tally, moving);
    const leaders = tally ? standings.counted(moment.round - 1).slice(0, rows) : standing.bars;
    const key = leaders.map((bar) => `${bar.key} ${bar.count}`).join();
    if (key !== fitted) bars.fit(leaders, Math.max(0, ...leaders.map(({ count }) => count)));
    fitted = key;
    bars.draw(standing);
  }

  /** Returns a function that gives the Code view its values of this moment. */
  function draw(moment, moving) {
    if (!stage.clientWidth) return;
    const { round, through } = moment;
    if (scene?.round !== round) scene = { round, ...sceneOf(passage, round, timeline, vocabulary) };
    const facts = factsOf(timeline, round, scene);
    stage.style.setProperty("--lit", ease(through(PICK), 0.1, 0.55) * (1 - ease(through(MERGE), 0.5, 0.9)));
    stage.style.setProperty("--ringed", ease(through(PICK), 0.1, 0.55));
    stage.style.setProperty("--numbered", 1 - ease(through(MERGE), 0, 0.3));
    heading.draw(moment, facts, moving);
    if (fraction) fraction.draw(moment, facts);
    if (elsewhere) elsewhere.draw(moment, facts);
    text.show(passage, scene.before, passage.isTable);
    // Only once a beat, so that the reader can scroll away.
    const turn = `${round} ${moment.beat} ${stage.clientWidth} ${text.element.clientHeight}`;
    if (through(PICK) && turn !== turned) text.turnTo(scene.picked);
    turned = turn;
    const tally = tallyAt(moment);
    drawScene(text, scene, moment, tally?.swept(tally.passed(moment.progress)));
    if (bars) drawBars(moment, tally, moving);
    if (list) list.draw(moment.step);
    return () => (events ? {} : values(moment, tally));
  }

  return { element: stage, draw, quiz };
}
