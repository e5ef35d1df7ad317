// Parity-aware BPE, as web/parity_rounds.py recorded it: a race, over the stage of the language that wins it.

import { element, figure, setText } from "./dom.js";
import { ease, mix } from "./easing.js";
import { createMergeStage } from "./merge-stage.js";
import { COUNT, MERGE, PICK } from "./playback.js";

const FINISH = 0.7; // the share of the race after which the longest bar has stopped
const FOCUSABLE = "button, [tabindex]";

/** The race takes the first `share` of Count, so the tally starts later and runs faster. */
function afterRace(moment, share) {
  if (moment.beat !== COUNT || !moment.progress) return moment;
  const progress = Math.max(1e-6, (moment.progress - share) / (1 - share));
  return { ...moment, progress, through: (beat) => (beat === COUNT ? progress : 0) };
}

function createLane() {
  const [name, bar, tokens, note] = ["name", "bar", "tokens", "remark"].map((part) => element("span", { class: part }));
  const node = element("li", {}, name, element("span", { class: "track" }, bar, tokens, note));
  return { node, name, tokens, note };
}

/** All bars grow at one speed, each until its text ends. The merge then shortens them. */
function createRace({ title, scale, share }, count) {
  const lanes = Array.from({ length: count }, createLane);
  const list = element("ol", { "aria-label": title }, lanes.map(({ node }) => node));
  const race = element("div", { class: "race" }, element("p", { class: "small" }, title), list);

  /** Returns how far the winner has been revealed, from 0 to 1. */
  function draw({ beat, progress, through }, recorded) {
    const racing = beat === COUNT && progress ? Math.min(1, progress / share) : 1;
    const [decided, merged] = [ease(racing, FINISH, 1), ease(through(MERGE), 0.3, 0.9)];
    const longest = Math.max(...recorded.map(([, before]) => before));
    recorded.forEach(([language, before, after, wins, isOut], at) => {
      const { node, name, tokens, note } = lanes[at];
      const counted = Math.min(before, Math.round((longest * racing) / FINISH));
      const standing = isOut ? "no pair left" : wins ? "gets the round" : "";
      setText(name, language);
      setText(tokens, figure(merged > 0.5 ? after : counted));
      setText(note, merged > 0.5 && after < before ? `−${figure(before - after)}` : standing);
      node.style.setProperty("--length", mix(counted, after, merged) / scale);
      node.classList.toggle("wins", wins && decided > 0.5);
      node.classList.toggle("out", isOut);
    });
    race.classList.toggle("picked", through(PICK) > 0.25);
    return decided;
  }

  return { element: race, draw };
}

export function createParityStage(timeline, vocabulary, playback) {
  const [{ first, turns }, { share }] = [timeline, timeline.race];
  const race = createRace(timeline.race, timeline.lanes[0].length);
  const [outer, choices] = [element("div", { class: "parity-stage" }), element("div", { class: "choices-slot" })];
  // A language's stage also redraws by itself, and must then see the same delayed clock.
  const delayed = new Proxy(playback, {
    get(real, name) {
      if (name === "moment") return afterRace(real.moment, share);
      return typeof real[name] === "function" ? real[name].bind(real) : real[name];
    },
  });
  const stages = new Map();
  const quiz = { side: choices, choices: (round) => stageOf(round).quiz.choices(round) };
  Object.defineProperty(quiz, "question", { get: () => stageOf(playback.moment.round).quiz.question });
  let shown = null;

  function stageOf(round) {
    const language = turns[round - first];
    if (!stages.has(language)) {
      const stage = createMergeStage({ ...timeline, ...timeline.stages[language] }, vocabulary, delayed);
      stage.quiz.onGuess = (guess) => quiz.onGuess(guess);
      const own = timeline.stages[language].passage.whole ? "The training text" : "The start of the training text";
      const [name] = timeline.lanes[round - first].find(([, , , wins]) => wins);
      setText(stage.element.querySelector(".about > span"), `${own}: ${name}`);
      stages.set(language, stage);
    }
    return stages.get(language);
  }

  const passOnAsking = () => shown?.element.toggleAttribute("data-asking", outer.hasAttribute("data-asking"));
  new MutationObserver(passOnAsking).observe(outer, { attributeFilter: ["data-asking"] });

  /** Puts another language's stage in place, and keeps the focus on the same control. */
  function show(stage) {
    const focused = [...outer.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    stage.element.querySelector(".merge-heading").after(race.element);
    stage.quiz.side.prepend(choices);
    outer.replaceChildren(stage.element);
    outer.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
    shown = stage;
    passOnAsking();
  }

  function draw(moment, moving) {
    const stage = stageOf(moment.round);
    if (stage !== shown) show(stage);
    outer.style.setProperty("--decided", race.draw(moment, timeline.lanes[moment.round - first]));
    return stage.draw(afterRace(moment, share), moving);
  }

  return { element: outer, draw, quiz };
}
