// Predict: each round's outcome stays hidden until the reader has guessed it.

import { element, setText } from "./dom.js";
import { COUNT, MERGE, momentAt } from "./playback.js";

/**
 * The stage's `quiz` has a `question`, a `side` to put the choices in, and `choices(round)`.
 * A choice is { label, isRight, verdict }. The stage may offer more of them through `onGuess`.
 */
export function createPredict({ element: stage, quiz }, playback) {
  const answers = new Map(); // by round: the reader's choice, or null if they made none
  let [isOn, warned, drawn] = [false, null, null];

  const button = element("button", { type: "button", title: "Guess each round before you see it", onclick: () => turn(!isOn) }, "Predict");
  const [said, score] = [element("p", { role: "status" }), element("span", { class: "small" })];
  const onward = element("button", { type: "button", onclick: goOn });
  const line = element("div", { class: "predict" }, said, score, onward);
  const choices = element("div", { class: "choices", role: "group", "aria-label": "Your guess" });
  quiz.side.prepend(choices);

  const hides = (round) => isOn && !answers.has(round);
  const counted = (round) => 3 * (round - 1) + COUNT + 1;
  const isLast = (round) => 3 * round >= playback.end;

  function answer(choice) {
    const { round } = playback.moment;
    if (!hides(round)) return;
    const hadFocus = choices.contains(document.activeElement);
    answers.set(round, choice);
    playback.glide(counted(round), counted(round) + 1);
    if (hadFocus) onward.focus({ preventScroll: true });
  }

  function goOn() {
    const { round, beats } = playback.moment;
    if (hides(round)) answer(null);
    else playback.glide(beats, isLast(round) ? playback.end : counted(round + 1));
  }

  function turn(on) {
    const { round, beat } = playback.moment;
    [isOn, warned] = [on, null];
    answers.clear();
    playback.isPredicting = on;
    if (!on) return playback.pause();
    // A round whose winner is already on show is no question.
    const asked = beat === COUNT ? round : isLast(round) ? playback.start / 3 + 1 : round + 1;
    playback.seek(counted(asked));
  }

  function words(round, beat) {
    if (!hides(round)) return answers.get(round)?.verdict() ?? [beat === MERGE ? "" : "You made no guess in this round."];
    return [warned === round ? "Make a guess first, or press again to see the answer." : quiz.question];
  }

  function show() {
    const { round, beat, beats } = playback.moment;
    const key = [isOn, round, hides(round), warned, beats === playback.end].join();
    if (key === drawn) return;
    drawn = key;
    button.setAttribute("aria-pressed", isOn);
    [line.hidden, choices.hidden] = [!isOn, !hides(round)];
    stage.toggleAttribute("data-asking", hides(round));
    if (!isOn) return;
    const guesses = [...answers.values()].filter(Boolean);
    said.replaceChildren(...words(round, beat));
    setText(score, guesses.length ? `Score: ${guesses.filter(({ isRight }) => isRight).length} of ${guesses.length}` : "");
    setText(onward, hides(round) ? "Show me" : isLast(round) ? "Finish" : "Next round");
    onward.hidden = beats === playback.end;
    const offered = hides(round) ? quiz.choices(round) : [];
    choices.replaceChildren(
      ...offered.map((choice) => element("button", { type: "button", onclick: () => answer(choice) }, choice.label)),
    );
  }

  playback.gate = (beats) => {
    const { round } = momentAt(beats, playback.start);
    return hides(round) ? Math.min(beats, counted(round)) : beats;
  };
  // Going on without a guess takes two presses, so that a stray one gives nothing away.
  playback.addEventListener("blocked", () => {
    if (warned === playback.moment.round) return answer(null);
    warned = playback.moment.round;
    show();
  });
  playback.addEventListener("change", show);
  quiz.onGuess = answer;
  show();
  return { element: line, button, stop: () => turn(false) };
}
