// The round's number, its merge as an equation, its beats, and WordPiece's score as a fraction.

import { chip, inOrder } from "./chips.js";
import { element, figure, setText } from "./dom.js";
import { ease } from "./easing.js";
import { PICK } from "./playback.js";
import { holdsAllRounds } from "./transport.js";

export function createMergeHeading(timeline, vocabulary, playback) {
  const [title, equation] = [element("h2"), element("div", { class: "equation" })];
  const [sentence, spoken] = [element("p", { class: "sentence" }), element("p", { class: "spoken", "aria-live": "polite" })];
  const pills = timeline.beats.map((name, beat) => {
    const onclick = () => playback.glide(3 * (drawn - 1) + beat, 3 * (drawn - 1) + beat + 1);
    const disabled = Boolean(timeline.stops) && beat < PICK;
    return element("button", { type: "button", onclick, disabled }, `${beat + 1} ${name}`);
  });
  const beats = timeline.steps > 0 && element("div", { class: "pills", role: "group", "aria-label": "Parts of a round" }, pills);
  let drawn = null;

  function name(round, facts) {
    if (!timeline.steps) return setText(title, "No merges");
    title.replaceChildren(`Round ${figure(round)} `, element("span", {}, holdsAllRounds(timeline) && `of ${figure(timeline.steps)}`));
    const [left, right, made] = vocabulary.merge(round).map((id) => vocabulary.token(id));
    const notes = [`id ${made.id}`, facts.begun, facts.forced && "forced"];
    const [lit, sign] = [{ class: "chip lit" }, (text) => element("i", {}, text)];
    const note = element("small", {}, notes.filter(Boolean).join(" · "));
    equation.replaceChildren(inOrder([left, right], [chip(left, lit), sign("+"), chip(right, lit)]), sign("→"), chip(made), note);
    equation.classList.toggle("long", [...made.text].length > 7);
  }

  function draw({ round, beat, through }, facts, moving) {
    if (round !== drawn) name(round, facts);
    drawn = round;
    const shown = ease(through(PICK), 0.2, 0.7);
    Object.assign(equation.style, { opacity: shown, visibility: shown ? "" : "hidden" });
    pills.forEach((pill, at) => pill.setAttribute("aria-pressed", at === beat));
    setText(sentence, facts.sentences[beat]);
    if (moving) return;
    const parts = [...equation.children].map((part) => part.textContent).join(" ");
    const said = [title.textContent, beat >= PICK && parts, facts.sentences[beat]];
    setText(spoken, said.filter(Boolean).join(". "));
  }

  const top = element("header", {}, title, equation, beats);
  return { element: element("div", { class: "merge-heading" }, top, sentence, spoken), draw };
}

/** In words at first, then with the winner's counts. */
export function createFraction(vocabulary) {
  const fraction = element("div", { class: "fraction" });
  let drawn = null;

  function draw({ round, through }, { count, ratio }) {
    const shown = ease(through(PICK), 0.2, 0.8);
    fraction.style.opacity = Math.abs(2 * shown - 1);
    const key = shown > 0.5 ? round : 0;
    if (key === drawn) return;
    drawn = key;
    const [left, right] = vocabulary.merge(round).map((id) => () => chip(vocabulary.token(id)));
    const above = key ? [`${figure(count)} of `, left(), right()] : "count of the pair";
    const below = key
      ? [`${figure(ratio[0])} of `, left(), ` × ${figure(ratio[1])} of `, right()]
      : "count of left × count of right";
    const divided = element("span", { class: "spoken" }, " divided by ");
    const parts = element("span", { class: "parts" }, element("span", {}, above), divided, element("span", {}, below));
    fraction.replaceChildren("score =", parts, element("b", {}, key ? `= ${ratio[2]}` : ""));
  }

  return { element: fraction, draw };
}
