// The buttons, the scrubber and the keys that drive playback.

import { element, figure, plural, setText, svg } from "./dom.js";
import { SPEEDS } from "./playback.js";

const SCROLLING_KEYS = ["PageUp", "PageDown", "Home", "End"];
const ICONS = {
  start: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 12 4 8 8l4 4-1.5 1.5L5 8z",
  forward: "M5.5 2.5 4 4l4 4-4 4 1.5 1.5L11 8z",
  end: "M11 3h2v10h-2zM3 3v10l7-5z",
  play: "M4 2.5v11L13 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
};

function icon(name) {
  const path = svg("path", { d: ICONS[name] });
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, path);
}

function iconButton(name, title, onclick) {
  return element("button", { type: "button", "aria-label": title, title, onclick }, icon(name));
}

/** The corpus's length at each step. */
function curve(lengths = [1, 1]) {
  const top = Math.max(...lengths, 1);
  const points = lengths.map((length, at) => {
    return `${at / Math.max(lengths.length - 1, 1)},${1 - (0.9 * length) / top}`;
  });
  const box = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  const area = `0,1 ${points.join(" ")} 1,1`;
  return [
    svg("svg", box, svg("polygon", { points: area }), svg("polyline", { points: points.join(" ") })),
    svg("svg", { ...box, class: "played" }, svg("polygon", { points: area })),
  ];
}

function status({ lengths, corpusLengths, first, last, steps, summary, stops }, step) {
  if (!lengths) return stops ? `${figure(step)} of ${plural(last, "merge")}` : (summary ?? "");
  const [atStart, now, atEnd] = [corpusLengths[0], lengths[step - first + 1], corpusLengths[1]];
  const others = [step > 0 && `${figure(atStart)} at first`, last === steps && step < steps && `${figure(atEnd)} at the end`];
  return [`The corpus: ${plural(now, "token")} now`, ...others].filter(Boolean).join(" · ");
}

/** A heading may say "of 38" only if all of those rounds can be played. */
export function holdsAllRounds({ first, last, steps }) {
  return first === 1 && last === steps;
}

function heldNote({ first, last, steps }) {
  const rounds = first === last ? `round ${figure(first)}` : `rounds ${figure(first)} to ${figure(last)}`;
  return element("p", { class: "held small" }, `This page holds only ${rounds}. There are ${figure(steps)} rounds in all.`);
}

/** It shows the step, except while the reader is typing another into it. */
function createStepField(playback, range) {
  const field = element("input", { type: "number", class: "go-to", ...range });
  let isEdited = false;
  function show() {
    if (!isEdited && field.value !== `${playback.moment.step}`) field.value = playback.moment.step;
  }
  function settle() {
    const wanted = isEdited ? Math.round(field.valueAsNumber) : Number.NaN;
    isEdited = false;
    if (!Number.isNaN(wanted)) playback.seek(3 * wanted);
    show();
  }
  field.addEventListener("input", () => (isEdited = true));
  for (const type of ["change", "blur"]) field.addEventListener(type, settle);
  field.addEventListener("keydown", ({ key }) => key === "Enter" && settle());
  playback.addEventListener("change", show);
  show();
  return field;
}

export function createTransport(playback, timeline, modes) {
  const play = element("button", {
    type: "button",
    class: "primary play",
    title: "Play or pause (Space)",
    onclick: () => playback.toggle(),
  });
  const speed = element(
    "select",
    { "aria-label": "Speed", title: "Speed ([ and ])" },
    [...SPEEDS.keys()].map((name) => element("option", {}, name)),
  );
  speed.addEventListener("change", () => playback.setSpeed(speed.value));
  const range = { min: timeline.first - 1, max: timeline.last };
  const slider = element("input", { type: "range", "aria-label": "Rounds done", ...range });
  slider.addEventListener("input", () => playback.seek(3 * slider.valueAsNumber));
  const summary = element("span", { class: "summary small" });
  const scrubber = element("div", { class: "scrubber" }, curve(timeline.lengths), slider);

  function show() {
    const { step, beats } = playback.moment;
    const title = playback.playing ? "Pause" : "Play";
    if (play.textContent !== title) play.replaceChildren(icon(title.toLowerCase()), element("span", {}, title));
    [speed.value, slider.value] = [playback.speed, step];
    setText(summary, status(timeline, step));
    slider.setAttribute("aria-valuetext", `${figure(step)} of ${figure(timeline.last)}`);
    const played = (beats - playback.start) / Math.max(playback.end - playback.start, 1);
    scrubber.style.setProperty("--played", `${100 * played}%`);
  }
  playback.addEventListener("change", show);
  show();

  const buttons = [
    iconButton("start", "Start", () => playback.seek(playback.start)),
    iconButton("back", "Step back", () => playback.previousBeat()),
    play,
    iconButton("forward", "Step forward", () => playback.nextBeat()),
    iconButton("end", "End", () => playback.seek(playback.end)),
  ];
  const about = "How many rounds are complete. Type a number to go there (Ctrl+G)";
  const goTo = element("label", { class: "small", title: about }, "Rounds done ", createStepField(playback, range));
  return element(
    "div",
    { class: "transport", role: "group", "aria-label": "Playback" },
    element("div", { class: "buttons" }, buttons, speed),
    element("div", { class: "timeline" }, goTo, summary, scrubber),
    element("div", { class: "modes" }, modes),
    !holdsAllRounds(timeline) && heldNote(timeline),
  );
}

/** What the window's keys do, by the names that `listenToKeys` gives them. */
export function playbackKeys(playback) {
  return {
    " ": () => playback.toggle(),
    ArrowRight: () => playback.nextBeat(),
    PageDown: () => playback.nextBeat(),
    ArrowLeft: () => playback.previousBeat(),
    PageUp: () => playback.previousBeat(),
    "Shift+ArrowRight": () => playback.nextRound(),
    "Shift+ArrowLeft": () => playback.previousRound(),
    Home: () => playback.seek(playback.start),
    End: () => playback.seek(playback.end),
    "]": () => playback.changeSpeed(1),
    "[": () => playback.changeSpeed(-1),
    "Ctrl+g": () => document.querySelector(".go-to")?.select(),
  };
}

/** `currentKeys` gives the table that holds now. A control keeps the keys that it needs. */
export function listenToKeys(currentKeys) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape") target.blur();
    const isControl = (event.ctrlKey || event.metaKey) && !event.altKey;
    const isTaken =
      event.defaultPrevented ||
      target.matches("textarea, input:not([type=range]), select") ||
      (target.closest(".scrolls:not(.sideways)") && SCROLLING_KEYS.includes(key)) ||
      (target.matches("[type=range]") && key.startsWith("Arrow")) ||
      (target.matches("button:focus-visible, summary") && key === " ");
    const modifier = isControl ? "Ctrl+" : event.shiftKey && key.length > 1 ? "Shift+" : "";
    const action = currentKeys()[modifier + key];
    if (action && (isControl || !isTaken) && !(event.altKey && key.length > 1)) {
      event.preventDefault();
      action();
    }
  });
  // After a click, Space still plays.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail) target.closest("button")?.blur();
  });
}
